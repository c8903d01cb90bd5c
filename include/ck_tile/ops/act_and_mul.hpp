#pragma once

#include "ck_tile/ops/rows/fused/act_and_mul.hpp"
