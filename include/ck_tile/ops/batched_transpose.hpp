#pragma once

#include "ck_tile/ops/batched_transpose/batched_transpose.hpp"
#include "ck_tile/ops/batched_transpose/kernel/batched_transpose_kernel.hpp"
#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_lds_pipeline.hpp"
#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_lds_problem.hpp"
#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_pipeline.hpp"
#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_problem.hpp"
#include "ck_tile/ops/common.hpp"
