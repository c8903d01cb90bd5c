// The architecture layer for NVIDIA. The emulator runs this same file over its own instructions.
// With CK_TILE_WARP_SIZE=64 a warp is a pair of hardware warps, which meet at a named barrier: all
// of its lanes must then reach each cross-lane operation.
#pragma once

#include "ck_tile/core/arch/nvidia/ptx.hpp"

#if CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/nvidia/instructions.hpp"
#else
#include "ck_tile/core/arch/nvidia/instructions.hpp"
#endif

namespace ck_tile::detail::arch {

inline constexpr bool has_checked_buffers = false;
inline constexpr bool needs_aligned_words = true;
inline constexpr bool pairs_warps = CK_TILE_WARP_SIZE == 64;

/// The most that a kernel can declare statically.
inline constexpr index_t lds_capacity = 49152;
/// What an operator lets a block take, within every chip's limit and with room for a second block.
inline constexpr std::size_t dynamic_lds_budget = 98304;

// Within 2 units of the last place, and with subnormals flushed.
CK_TILE_DEVICE float quick_exp2(float x) { return ptx::ex2_approx(x); }
CK_TILE_DEVICE float quick_reciprocal(float x) { return ptx::rcp_approx(x); }
CK_TILE_DEVICE float quick_rsqrt(float x) { return ptx::rsqrt_approx(x); }

CK_TILE_DEVICE float quick_tanh(float x) { return ptx::tanh_approx(x); }

CK_TILE_DEVICE std::uint32_t flat_thread_id() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

CK_TILE_DEVICE index_t lane_id() {
    const std::uint32_t lane = pairs_warps ? flat_thread_id() : ptx::laneid();
    return static_cast<index_t>(lane % CK_TILE_WARP_SIZE);
}
CK_TILE_DEVICE index_t uniform(index_t value) { return value; }

/// The same global address, which the compiler no longer takes apart to add it up at each use.
template <typename T>
CK_TILE_DEVICE T* summed(T* address) {
    return ptx::opaque_global(address);
}

/// Asks for a global address ahead of its load.
CK_TILE_DEVICE void prefetch(const void* address) { ptx::prefetch_l2(address); }

/// Barrier 0 is the block's, which leaves 15 for pairs.
CK_TILE_DEVICE void pair_barrier(call_site site) {
    const std::uint32_t pair = flat_thread_id() / 64;
    if (pair >= 15) {
        stop("64-lane warps on NVIDIA are limited to blocks of 960 threads");
    }
    const bool has_partner = pair * 64 + 32 < blockDim.x * blockDim.y * blockDim.z;
    ptx::barrier_sync(pair + 1, has_partner ? 64 : 32, site);
}

/// The value of a lane of the pair. A template, so that only its users pay for the array.
template <typename Word>
CK_TILE_DEVICE Word pair_exchange(Word value, std::uint32_t lane, call_site site) {
    __shared__ Word values[960];
    const std::uint32_t thread = flat_thread_id();
    pair_barrier(site);
    values[thread] = value;
    pair_barrier(site);
    return values[thread / 64 * 64 + lane];
}

CK_TILE_DEVICE std::uint32_t shuffle(std::uint32_t value, std::uint32_t lane, call_site site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, lane % 64, site);
    } else {
        return ptx::shfl_sync(ptx::activemask(), value, lane, site);
    }
}

/// All lanes make the call, and it waits for those that are still in a branch or loop.
CK_TILE_DEVICE std::uint32_t shuffle_all(std::uint32_t value, std::uint32_t lane, call_site site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, lane % 64, site);
    } else {
        return ptx::shfl_sync(~0U, value, lane, site);
    }
}

/// One step of a butterfly: the value of the lane whose number differs in the bit Distance. With
/// AllLanes it is a shuffle_all. The last parameter matters only to AMD.
template <std::uint32_t Distance, bool AllLanes, bool>
CK_TILE_DEVICE std::uint32_t shuffle_xor(std::uint32_t value, call_site site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, lane_id() ^ Distance, site);
    } else {
        return ptx::shfl_bfly(AllLanes ? ~0U : ptx::activemask(), value, Distance, site);
    }
}

CK_TILE_DEVICE bool any_lane(bool holds, call_site site) {
    const std::uint32_t in_half = ptx::vote_any(holds, site) ? 1 : 0;
    if constexpr (pairs_warps) {
        return (in_half | pair_exchange(in_half, lane_id() ^ 32, site)) != 0;
    } else {
        return in_half != 0;
    }
}

CK_TILE_DEVICE std::uint32_t read_first_lane(std::uint32_t value, call_site site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, 0, site);
    } else {
        return ptx::shfl_from_first(value, site);
    }
}

/// The hardware waits for a load where its result is used, and a barrier orders the rest. That
/// leaves asynchronous copies, which cannot be counted singly.
template <index_t Vm, index_t, index_t>
CK_TILE_DEVICE void wait() {
    if constexpr (Vm < 63) {
        ptx::cp_async_wait_all();
    } else {
        ptx::compiler_fence();
    }
}

CK_TILE_DEVICE void block_barrier(call_site site) { ptx::barrier_sync(site); }

/// Orders the lanes' memory accesses during its life against those before and after. With
/// `all_lanes` it waits for every lane that has not exited, as CUDA guarantees. Otherwise it may
/// stand in a divergent branch, and orders the lanes that are there together.
class warp_order {
  public:
    CK_TILE_DEVICE explicit warp_order(call_site site, bool all_lanes = false)
        : lanes_(all_lanes ? ~0U : ptx::activemask()), site_(site), all_lanes_(all_lanes) {
        meet(site);
    }
    CK_TILE_DEVICE void meet(call_site site = {}) const {
        if constexpr (pairs_warps) {
            pair_barrier(site_);
        } else if (all_lanes_) {
            ptx::bar_warp_sync_all(site);
        } else {
            ptx::bar_warp_sync(lanes_, site);
        }
    }

  private:
    std::uint32_t lanes_;
    call_site site_;
    bool all_lanes_;
};

CK_TILE_DEVICE void* dynamic_lds() { return ptx::dynamic_lds(); }

template <address_space_enum Space, amd_buffer_coherence_enum Coherence>
inline constexpr ptx::cache_policy policy_for =
    Space != address_space_enum::global || static_cast<int>(Coherence) == 0
        ? ptx::cache_policy::normal
    : Coherence == amd_buffer_coherence_enum::slc ? ptx::cache_policy::streaming
                                                  : ptx::cache_policy::skip_l1;

template <typename Word, address_space_enum Space, amd_buffer_coherence_enum Coherence>
CK_TILE_DEVICE Word load(const void* address) {
    constexpr bool bypasses = Coherence == read_once && sizeof(Word) == 16;
    constexpr auto policy =
        bypasses ? ptx::cache_policy::no_allocate : policy_for<Space, Coherence>;
    return ptx::ld<Word, policy>(address);
}
template <address_space_enum Space, amd_buffer_coherence_enum Coherence, typename Word>
CK_TILE_DEVICE void store(Word data, void* address) {
    ptx::st<Space, policy_for<Space, Coherence>>(data, address);
}

/// The 16 bytes that start `skew` bytes into two neighbouring words.
CK_TILE_DEVICE dwords<4> join_words(dwords<4> low, dwords<4> high, std::uint32_t skew) {
    std::uint32_t all[8] = {low.at[0],  low.at[1],  low.at[2],  low.at[3],
                            high.at[0], high.at[1], high.at[2], high.at[3]};
    dwords<4> joined;
    CK_TILE_UNROLL
    for (index_t i = 0; i < 6; ++i) {
        all[i] = (skew & 8) != 0 ? all[i + 2] : all[i];
    }
    CK_TILE_UNROLL
    for (index_t i = 0; i < 5; ++i) {
        all[i] = (skew & 4) != 0 ? all[i + 1] : all[i];
    }
    CK_TILE_UNROLL
    for (index_t i = 0; i < 4; ++i) {
        joined.at[i] = ptx::funnel_shift(all[i], all[i + 1], 8 * skew);
    }
    return joined;
}

/// A branch costs the other lanes nothing here.
CK_TILE_DEVICE bool in_any_lane(bool vote) { return vote; }

// There is no range check in hardware, so these are never called.
template <typename Word, amd_buffer_coherence_enum, bool, typename... Args>
CK_TILE_DEVICE_EXTERN Word checked_load(Args...) = delete;
template <amd_buffer_coherence_enum, bool, typename... Args>
CK_TILE_DEVICE_EXTERN void checked_store(Args...) = delete;
template <typename T, typename Offset, amd_buffer_coherence_enum, index_t N, index_t Count>
class vector_batch;
template <std::size_t Bytes>
class in_registers;
template <typename... Args>
CK_TILE_DEVICE_EXTERN void update_half_dword(Args...) = delete;
template <typename Integer>
CK_TILE_DEVICE_EXTERN Integer unshared(Integer) = delete;

} // namespace ck_tile::detail::arch
