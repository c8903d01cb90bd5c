// The common HIP runtime names, on every back end.
#pragma once

#include "ck_tile/core/config.hpp"

#if CK_TILE_BACKEND_NVIDIA
#include "ck_tile/core/arch/nvidia/runtime.hpp"
#elif CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/runtime.hpp"
#endif
