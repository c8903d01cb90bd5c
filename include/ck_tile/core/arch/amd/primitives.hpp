// The architecture layer for AMD. The emulator runs this same file over its own instructions.
#pragma once

#include "ck_tile/core/arch/amd/cache_bits.hpp"
#include "ck_tile/core/config.hpp"

#if CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/instructions.hpp"
#else
#include "ck_tile/core/arch/amd/instructions.hpp"
#endif

namespace ck_tile::detail::arch {

inline constexpr bool has_checked_buffers = true;
inline constexpr bool needs_aligned_words = false;
inline constexpr bool is_gfx9 = CK_TILE_WARP_SIZE == 64;
/// Only device code knows this, so it may choose instructions but not types.
#if defined(__gfx950__) || CK_TILE_EMULATED_GFX == 950
inline constexpr bool is_gfx950 = true;
#else
inline constexpr bool is_gfx950 = false;
#endif

inline constexpr index_t lds_capacity = CK_TILE_TARGET_GFX == 950 ? 163840 : 65536;

/// What an operator lets a block take, with room for a second block: half of the LDS, less
/// one unit of allocation for the kernel's own arrays.
inline constexpr std::size_t dynamic_lds_budget =
    lds_capacity / 2 - (CK_TILE_TARGET_GFX == 950 ? 1280 : 512);

/// No vector needs to be joined from two, so this is never called.
template <typename Word>
CK_TILE_DEVICE_EXTERN Word join_words(Word, Word, std::uint32_t);

// Within 2 units of the last place, and with subnormals flushed.
CK_TILE_DEVICE float quick_exp2(float x) { return amd::v_exp(x); }
CK_TILE_DEVICE float quick_reciprocal(float x) { return amd::v_rcp(x); }
CK_TILE_DEVICE float quick_rsqrt(float x) { return amd::v_rsq(x); }

/// There is no such instruction, so this is 1 - 2 / (1 + e^2x).
CK_TILE_DEVICE float quick_tanh(float x) {
    constexpr float two_log2_e = 2.88539008F;
    return 1 - 2 * amd::v_rcp(1 + amd::v_exp(two_log2_e * x));
}

CK_TILE_DEVICE index_t lane_id() {
    const std::uint32_t lane = amd::mbcnt();
    if (lane >= CK_TILE_WARP_SIZE) {
        __builtin_unreachable();
    }
    return static_cast<index_t>(lane);
}
CK_TILE_DEVICE index_t uniform(index_t value) { return amd::assume_uniform(value); }
template <typename T>
CK_TILE_DEVICE T* summed(T* address) {
    return address;
}
CK_TILE_DEVICE void prefetch(const void*) {}

CK_TILE_DEVICE bool any_lane(bool holds, call_site site) { return amd::ballot(holds, site) != 0; }

CK_TILE_DEVICE std::uint32_t read_first_lane(std::uint32_t value, call_site site) {
    return amd::readfirstlane(value, site);
}
CK_TILE_DEVICE std::uint32_t shuffle(std::uint32_t value, std::uint32_t lane, call_site site) {
    return amd::ds_bpermute(lane * 4, value, site);
}
/// All lanes make the call.
CK_TILE_DEVICE std::uint32_t shuffle_all(std::uint32_t value, std::uint32_t lane, call_site site) {
    return shuffle(value, lane, site);
}

/// One step of a butterfly: the value of the lane whose number differs in the bit Distance.
/// LowerAgree says that lanes which differ only in lower bits hold the same value. DPP serves the
/// steps within a row of 16 lanes, since it joins the next instruction while ds_bpermute goes
/// through LDS.
template <std::uint32_t Distance, bool AllLanes, bool LowerAgree>
CK_TILE_DEVICE std::uint32_t shuffle_xor(std::uint32_t value, call_site site) {
    constexpr int quad_perm_1032 = 0xB1, quad_perm_2301 = 0x4E;
    constexpr int row_half_mirror = 0x141, row_shl_4 = 0x104, row_shr_4 = 0x114, row_ror_8 = 0x128;
    if constexpr (Distance <= 2) {
        return amd::v_mov_dpp<(Distance == 1 ? quad_perm_1032 : quad_perm_2301)>(value, site);
    } else if constexpr (Distance == 4 && LowerAgree) {
        return amd::v_mov_dpp<row_half_mirror>(value, site);
    } else if constexpr (Distance == 4) {
        constexpr int even_quads = 0b0101, odd_quads = 0b1010;
        const std::uint32_t even = amd::v_mov_dpp<row_shl_4, even_quads>(value, site, value);
        return amd::v_mov_dpp<row_shr_4, odd_quads>(value, site, even);
    } else if constexpr (Distance == 8) {
        return amd::v_mov_dpp<row_ror_8>(value, site);
    } else if constexpr (Distance == 16 && !is_gfx9) {
        return amd::v_permlanex16(value, site);
    } else {
        return shuffle(value, lane_id() ^ Distance, site);
    }
}

/// Waits until at most so many global, export and LDS instructions are pending.
template <index_t Vm, index_t Exp, index_t Lgkm>
CK_TILE_DEVICE void wait() {
    if constexpr (is_gfx9) {
        amd::wave_fence();
        amd::s_waitcnt<(Vm & 15) | (Exp << 4) | (Lgkm << 8) | (Vm >> 4 << 14)>();
        amd::wave_fence();
    } else {
        amd::block_fence(); // RDNA's counters differ from one generation to the next.
    }
}

CK_TILE_DEVICE void block_barrier(call_site site) {
    amd::wave_fence();
    amd::s_barrier(site);
    if constexpr (is_gfx9) {
        amd::wave_fence();
    } else {
        amd::block_fence();
    }
}

/// Orders the lanes' memory accesses during its life against those before and after.
class warp_order {
  public:
    CK_TILE_DEVICE explicit warp_order(call_site site, bool /*all_lanes*/ = false) { meet(site); }
    CK_TILE_DEVICE void meet(call_site site = {}) const {
        amd::wave_fence();
        amd::wave_barrier(site);
        amd::wave_fence();
    }
};

CK_TILE_DEVICE void* dynamic_lds() { return amd::dynamic_lds(); }

template <amd_buffer_coherence_enum Coherence>
inline constexpr bool is_streaming = (static_cast<int>(Coherence) & 2) != 0;

template <typename Word, address_space_enum Space, amd_buffer_coherence_enum Coherence>
CK_TILE_DEVICE Word load(const void* address) {
    return amd::pointer_load<Word, Space, is_streaming<Coherence>>(address);
}
template <address_space_enum Space, amd_buffer_coherence_enum Coherence, typename Word>
CK_TILE_DEVICE void store(Word data, void* address) {
    amd::pointer_store<Space, is_streaming<Coherence>>(data, address);
}

/// A raw buffer descriptor: the address, the size in bytes, and the chip's format word.
CK_TILE_DEVICE dwords<4> buffer_resource(const void* base, std::uint32_t bytes) {
#if defined(__GFX10__) || defined(__gfx1030__)
    constexpr std::uint32_t format = 0x31014000;
#else
    constexpr std::uint32_t format = is_gfx9 ? 0x00020000 : 0x31004000;
#endif
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    return {{static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(address >> 32), bytes,
             format}};
}

/// An invalid access goes past the end of any buffer, and far enough from 2^32 that a constant
/// which the compiler moves into the instruction cannot wrap it back in.
CK_TILE_DEVICE std::uint32_t masked(std::uint32_t offset, bool valid) {
    return valid ? offset : 0x80000000;
}

/// The compiler merges neighbouring accesses, and the hardware drops the whole of a merged access
/// that starts before the buffer. So one whose offset may be negative is marked to stay as it is.
template <amd_buffer_coherence_enum Coherence, bool MayBeNegative>
inline constexpr int access_flags =
    static_cast<int>(Coherence) | (MayBeNegative ? amd::never_merged : 0);

/// Accesses with the hardware's range check: outside `bytes`, loads give 0 and stores vanish.
template <typename Word, amd_buffer_coherence_enum Coherence, bool MayBeNegative>
CK_TILE_DEVICE Word checked_load(const void* base, std::uint32_t bytes, std::uint32_t offset,
                                 bool valid) {
    return amd::buffer_load<Word, access_flags<Coherence, MayBeNegative>>(
        buffer_resource(base, bytes), masked(offset, valid));
}
template <amd_buffer_coherence_enum Coherence, bool MayBeNegative, typename Word>
CK_TILE_DEVICE void checked_store(Word data, void* base, std::uint32_t bytes, std::uint32_t offset,
                                  bool valid) {
    amd::buffer_store<access_flags<Coherence, MayBeNegative>>(data, buffer_resource(base, bytes),
                                                              masked(offset, valid));
}

} // namespace ck_tile::detail::arch
