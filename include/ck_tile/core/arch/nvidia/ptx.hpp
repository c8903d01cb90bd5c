// Statements of PTX for headers that every back end parses. Where the target lacks them they stop
// the kernel, and no kernel gets that far: their callers ask has_mma or has_warpgroups first.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"
#include "ck_tile/core/utility/stop.hpp"

namespace ck_tile::detail::arch {

CK_TILE_DEVICE void lacks_ptx() { stop("the target lacks this instruction"); }

inline constexpr bool has_mma = CK_TILE_BACKEND_NVIDIA && CK_TILE_WARP_SIZE == 32;

// wgmma, the bulk copy engine and what goes with them. The host pass cannot see the chip.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && CK_TILE_WARP_SIZE == 32
#define CK_TILE_DETAIL_SM90A 1
#define CK_TILE_DETAIL_PTX90(...) asm volatile(__VA_ARGS__)
#else
#define CK_TILE_DETAIL_SM90A 0
#define CK_TILE_DETAIL_PTX90(...) ::ck_tile::detail::arch::lacks_ptx()
#endif
inline constexpr bool has_warpgroups = CK_TILE_DETAIL_SM90A;

} // namespace ck_tile::detail::arch
