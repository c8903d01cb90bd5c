// The cache bits of a buffer instruction, whose encoding differs from chip to chip.
#pragma once

#include "ck_tile/core/config.hpp"

namespace ck_tile::detail::amd {

/// Translates the value of an amd_buffer_coherence_enum, which is gfx942's encoding, to the chip's.
consteval int encode_cache_bits(int coherence) {
    [[maybe_unused]] const bool sc0 = (coherence & 1) != 0, streams = (coherence & 2) != 0,
                                sc1 = (coherence & 16) != 0;
#if defined(__gfx94__)
    return coherence;
#elif defined(__gfx12__)
    // Bits 0 to 2 are a temporal hint, and bits 3 and 4 a scope. GROUP_NT0 has the value of glc,
    // which reaches the whole device on earlier RDNA chips.
    constexpr int non_temporal = 1, device = 2 << 3, system = 3 << 3;
    return (streams ? non_temporal : 0) | (sc0 && sc1 ? system : sc0 || sc1 ? device : 0);
#else
    // There are no scopes. glc skips the first cache, and on gfx10 it takes dlc to skip the second.
    constexpr int glc = 1, slc = 2;
#ifdef __GFX10__
    constexpr int dlc = 4;
#else
    constexpr int dlc = 0;
#endif
    return (streams ? slc : 0) | (sc0 ? glc : 0) | (sc1 ? glc | dlc : 0);
#endif
}

// Expands F(bits, text) for each value of the cache bits on gfx9, with its text in assembly.
#if defined(__gfx94__)
// clang-format off
#define CK_TILE_DETAIL_CACHE_POLICIES(F) \
    F(0, "") F(1, " sc0") F(2, " nt") F(3, " sc0 nt") \
    F(16, " sc1") F(17, " sc0 sc1") F(18, " nt sc1") F(19, " sc0 nt sc1")
// clang-format on
#else
#define CK_TILE_DETAIL_CACHE_POLICIES(F) F(0, "") F(1, " glc") F(2, " slc") F(3, " glc slc")
#endif

/// May be added to a coherence. It marks the access as swizzled, which is no part of the
/// instruction, but keeps the compiler from merging it with its neighbours.
inline constexpr int never_merged = 8;

template <int Flags>
inline constexpr int cache_bits = encode_cache_bits(Flags & ~never_merged) |
#ifdef __gfx12__
                                  (Flags & never_merged) << 3;
#else
                                  (Flags & never_merged);
#endif

} // namespace ck_tile::detail::amd
