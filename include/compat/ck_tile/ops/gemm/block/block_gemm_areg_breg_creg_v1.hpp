#pragma once

#include "ck_tile/block/gemm/block_gemm_names.hpp"
