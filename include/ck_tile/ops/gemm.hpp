#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/gemm/gemm.hpp"
