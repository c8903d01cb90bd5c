#pragma once

#include "ck_tile/ops/rows/fused/backward.hpp"
