#pragma once

#include "ck/utility/common_header.hpp"

#define __CK_WRAPPER_LAUNCH_BOUNDS__                                                               \
    __launch_bounds__(CK_TILE_MAX_THREAD_PER_BLOCK, CK_TILE_MIN_BLOCK_PER_CU)
