#pragma once

#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/permute/kernel/generic_permute_kernel.hpp"
#include "ck_tile/ops/permute/permute.hpp"
