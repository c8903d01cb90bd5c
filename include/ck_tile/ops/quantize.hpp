#pragma once

#include "ck_tile/ops/rows/fused/quantize.hpp"
