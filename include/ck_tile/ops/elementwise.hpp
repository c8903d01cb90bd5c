#pragma once

#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/elementwise/functors.hpp"
