// What matrix multiplication needs to know of the target. Not part of core.hpp.
#pragma once

#include "ck_tile/core/arch/nvidia/warpgroup.hpp"

#if CK_TILE_DETAIL_EMULATED_SM != 0
#include "ck_tile/emulator/nvidia/mma.hpp"
#else
#include "ck_tile/core/arch/nvidia/mma.hpp"
#endif

#if CK_TILE_BACKEND_EMULATOR && !CK_TILE_DETAIL_NVIDIA_LAYER
#include "ck_tile/emulator/mfma.hpp"
#include "ck_tile/emulator/wmma.hpp"
#elif CK_TILE_BACKEND_AMD
#include "ck_tile/core/arch/amd/mfma.hpp"
#include "ck_tile/core/arch/amd/wmma.hpp"
#endif

namespace ck_tile::detail::arch {

using ptx::ldmatrix;
using ptx::mma;
using ptx::stmatrix;

#if CK_TILE_DETAIL_NVIDIA_LAYER
inline constexpr bool prefers_mfma = false, prefers_wmma = false;
template <typename T, index_t Bytes = 8>
inline constexpr bool has_mfma = false;
template <index_t Size, index_t PerLane, typename Sum, typename A, typename B>
CK_TILE_DEVICE_EXTERN void mfma(Sum*, const A*, const B*, call_site);
inline constexpr index_t wmma_per_lane = 0;
template <typename T>
inline constexpr bool has_wmma = false;
template <typename Sum, typename A, typename B>
CK_TILE_DEVICE_EXTERN void wmma(Sum*, const A*, const B*, call_site);
template <index_t Mask>
CK_TILE_DEVICE_EXTERN std::uint32_t quad_xor(std::uint32_t, call_site);
/// As AMD's, whose selectors are bytes and not nibbles. Constant ones cost nothing to convert.
CK_TILE_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high,
                                        std::uint32_t picks) {
    const std::uint32_t pairs = picks | picks >> 4;
    return __byte_perm(low, high, (pairs & 0xFF) | (pairs >> 8 & 0xFF00));
}

// The 16-byte chunk c of a panel's row of RowBytes lies at c xor this key, which repeats after
// swizzle_period rows. TMA and wgmma prescribe it.
template <index_t RowBytes>
inline constexpr index_t swizzle_period = 8;
template <index_t RowBytes>
CK_TILE_HOST_DEVICE constexpr index_t swizzle_key(index_t row) {
    return RowBytes == 128 ? row & 7 : RowBytes == 64 ? row >> 1 & 3 : row >> 2 & 1;
}
#else
inline constexpr bool prefers_mfma = is_gfx9, prefers_wmma = !is_gfx9;
using amd::has_mfma;
using amd::has_wmma;
using amd::mfma;
using amd::pick_bytes;
using amd::wmma;
using amd::wmma_per_lane;

/// Returns the value of lane (own xor Mask) of the same quad.
template <index_t Mask>
CK_TILE_DEVICE std::uint32_t quad_xor(std::uint32_t value, call_site site) {
    constexpr int quad_perm_0123 = 0xE4, each_lane = 0x55;
    return amd::v_mov_dpp < quad_perm_0123 ^ Mask * each_lane > (value, site);
}

// A 16-byte read serves lanes 0-3 with lanes 20-23, and so on. This key keeps those apart for the
// 16 x 16 and 32 x 32 operands, swizzled or not.
template <index_t RowBytes>
inline constexpr index_t swizzle_period = RowBytes == 128 ? 64 : 16;
template <index_t RowBytes>
CK_TILE_HOST_DEVICE constexpr index_t swizzle_key(index_t row) {
    return RowBytes == 128  ? (row & 7) ^ (((row >> 1) ^ (row >> 3)) & 4) ^ (row >> 3 & 2)
           : RowBytes == 64 ? (row >> 1 & 3) ^ (row >> 2 & 2)
                            : ((row >> 2) ^ (row >> 3)) & 1;
}
#endif

} // namespace ck_tile::detail::arch
