#pragma once

#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/epilogue/default_2d_epilogue.hpp"
#include "ck_tile/ops/epilogue/functors.hpp"
