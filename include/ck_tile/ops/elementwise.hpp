#pragma once

#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/elementwise/elementwise.hpp"
#include "ck_tile/ops/elementwise/functors.hpp"
#include "ck_tile/ops/elementwise/kernel/elementwise_kernel.hpp"
