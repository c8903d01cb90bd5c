// The architecture layer for NVIDIA. With CK_TILE_WARP_SIZE=64 a warp is a pair of hardware warps,
// which meet at a named barrier: all of its lanes must then reach each cross-lane operation.
#pragma once

#include "ck_tile/core/arch/memory_kinds.hpp"
#include "ck_tile/core/utility/bit_cast.hpp"
#include "ck_tile/core/utility/call_site.hpp"
#include "ck_tile/core/utility/stop.hpp"

namespace ck_tile::detail::arch {

inline constexpr bool has_checked_buffers = false;
inline constexpr bool needs_aligned_words = true;
inline constexpr bool pairs_warps = CK_TILE_WARP_SIZE == 64;

/// The most that a kernel can declare statically.
inline constexpr index_t lds_capacity = 49152;
/// What an operator lets a block take, within every chip's limit and with room for a second block.
inline constexpr std::size_t dynamic_lds_budget = 98304;

// Within 2 units of the last place, and with subnormals flushed.
#define CK_TILE_DETAIL_QUICK(NAME, PTX)                                                            \
    CK_TILE_DEVICE float quick_##NAME(float x) {                                                   \
        asm(PTX ".approx.ftz.f32 %0, %0;" : "+f"(x));                                              \
        return x;                                                                                  \
    }
CK_TILE_DETAIL_QUICK(exp2, "ex2")
CK_TILE_DETAIL_QUICK(reciprocal, "rcp")
CK_TILE_DETAIL_QUICK(rsqrt, "rsqrt")
#undef CK_TILE_DETAIL_QUICK

CK_TILE_DEVICE std::uint32_t flat_thread_id() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

CK_TILE_DEVICE index_t lane_id() {
    std::uint32_t lane = flat_thread_id();
    if constexpr (!pairs_warps) {
        asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    }
    return static_cast<index_t>(lane % CK_TILE_WARP_SIZE);
}
CK_TILE_DEVICE index_t uniform(index_t value) { return value; }

/// The same global address, which the compiler no longer takes apart to add it up at each use.
template <typename T>
CK_TILE_DEVICE T* summed(T* address) {
    asm volatile("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
    return address;
}

/// Asks for a global address ahead of its load.
CK_TILE_DEVICE void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/// Barrier 0 is the block's, which leaves 15 for pairs.
CK_TILE_DEVICE void pair_barrier() {
    const std::uint32_t pair = flat_thread_id() / 64;
    if (pair >= 15) {
        stop("64-lane warps on NVIDIA are limited to blocks of 960 threads");
    }
    const bool has_partner = pair * 64 + 32 < blockDim.x * blockDim.y * blockDim.z;
    asm volatile("barrier.sync %0, %1;" : : "r"(pair + 1), "r"(has_partner ? 64 : 32) : "memory");
}

/// The value of a lane of the pair. A template, so that only its users pay for the array.
template <typename Word>
CK_TILE_DEVICE Word pair_exchange(Word value, std::uint32_t lane) {
    __shared__ Word values[960];
    const std::uint32_t thread = flat_thread_id();
    pair_barrier();
    values[thread] = value;
    pair_barrier();
    return values[thread / 64 * 64 + lane];
}

CK_TILE_DEVICE std::uint32_t shuffle(std::uint32_t value, std::uint32_t lane, call_site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, lane % 64);
    } else {
        return __shfl_sync(__activemask(), value, static_cast<int>(lane));
    }
}

/// All lanes make the call, and it waits for those that are still in a branch or loop.
CK_TILE_DEVICE std::uint32_t shuffle_all(std::uint32_t value, std::uint32_t lane, call_site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, lane % 64);
    } else {
        return __shfl_sync(~0U, value, static_cast<int>(lane));
    }
}

CK_TILE_DEVICE std::uint32_t read_first_lane(std::uint32_t value, call_site) {
    if constexpr (pairs_warps) {
        return pair_exchange(value, 0);
    } else {
        const unsigned active = __activemask();
        return __shfl_sync(active, value, __ffs(static_cast<int>(active)) - 1);
    }
}

/// The hardware waits for a load where its result is used, and a barrier orders the rest. That
/// leaves asynchronous copies, which cannot be counted singly.
template <index_t Vm, index_t, index_t>
CK_TILE_DEVICE void wait() {
    if constexpr (Vm < 63) {
        asm volatile("cp.async.wait_all;" ::: "memory");
    } else {
        asm volatile("" ::: "memory");
    }
}

/// Unlike __syncthreads, this form may stand in a branch that other warps leave by exiting.
CK_TILE_DEVICE void block_barrier(call_site) { asm volatile("barrier.sync 0;" ::: "memory"); }

/// Orders the lanes' memory accesses during its life against those before and after.
class warp_order {
  public:
    CK_TILE_DEVICE explicit warp_order(call_site) : lanes_(__activemask()) { meet(); }
    CK_TILE_DEVICE void meet() const {
        if constexpr (pairs_warps) {
            pair_barrier();
        } else {
            __syncwarp(lanes_);
        }
    }

  private:
    unsigned lanes_;
};

CK_TILE_DEVICE void* dynamic_lds() {
    extern __shared__ dwords<4> ck_tile_dynamic_lds[];
    return ck_tile_dynamic_lds;
}

template <typename Word>
using native = std::conditional_t<sizeof(Word) == 16, uint4,
                                  std::conditional_t<sizeof(Word) == 8, uint2, Word>>;

enum class cache_policy { normal, skip_l1, streaming };

template <address_space_enum Space, amd_buffer_coherence_enum Coherence>
inline constexpr cache_policy policy_for =
    Space != address_space_enum::global || static_cast<int>(Coherence) == 0 ? cache_policy::normal
    : Coherence == amd_buffer_coherence_enum::slc ? cache_policy::streaming
                                                  : cache_policy::skip_l1;

template <typename Word, address_space_enum Space, amd_buffer_coherence_enum Coherence>
CK_TILE_DEVICE Word load(const void* address) {
    const auto* from = static_cast<const native<Word>*>(address);
    if constexpr (Coherence == read_once && sizeof(Word) == 16) {
        Word data;
        asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(data.at[0]), "=r"(data.at[1]), "=r"(data.at[2]), "=r"(data.at[3])
                     : "l"(from)
                     : "memory");
        return data;
    } else if constexpr (policy_for<Space, Coherence> == cache_policy::streaming) {
        return bit_cast<Word>(__ldcs(from));
    } else if constexpr (policy_for<Space, Coherence> == cache_policy::skip_l1) {
        return bit_cast<Word>(__ldcg(from));
    } else {
        const native<Word> data = *from;
        return bit_cast<Word>(data);
    }
}
template <address_space_enum Space, amd_buffer_coherence_enum Coherence, typename Word>
CK_TILE_DEVICE void store(Word data, void* address) {
    auto* to = static_cast<native<Word>*>(address);
    if constexpr (policy_for<Space, Coherence> == cache_policy::streaming) {
        __stcs(to, bit_cast<native<Word>>(data));
    } else if constexpr (policy_for<Space, Coherence> == cache_policy::skip_l1) {
        __stcg(to, bit_cast<native<Word>>(data));
    } else if constexpr (Space == address_space_enum::global && sizeof(Word) == 16) {
        // Beside a slow path, nvcc splits a plain assignment into four stores.
        asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"(to), "r"(data.at[0]), "r"(data.at[1]), "r"(data.at[2]), "r"(data.at[3])
                     : "memory");
    } else if constexpr (Space == address_space_enum::global && sizeof(Word) == 8) {
        asm volatile("st.global.v2.u32 [%0], {%1, %2};"
                     :
                     : "l"(to), "r"(data.at[0]), "r"(data.at[1])
                     : "memory");
    } else {
        *to = bit_cast<native<Word>>(data);
    }
}

/// The 16 bytes that start `skew` bytes into two neighbouring words.
CK_TILE_DEVICE dwords<4> join_words(dwords<4> low, dwords<4> high, std::uint32_t skew) {
    std::uint32_t all[8] = {low.at[0],  low.at[1],  low.at[2],  low.at[3],
                            high.at[0], high.at[1], high.at[2], high.at[3]};
    dwords<4> joined;
    CK_TILE_DETAIL_UNROLL
    for (index_t i = 0; i < 6; ++i) {
        all[i] = (skew & 8) != 0 ? all[i + 2] : all[i];
    }
    CK_TILE_DETAIL_UNROLL
    for (index_t i = 0; i < 5; ++i) {
        all[i] = (skew & 4) != 0 ? all[i + 1] : all[i];
    }
    CK_TILE_DETAIL_UNROLL
    for (index_t i = 0; i < 4; ++i) {
        joined.at[i] = __funnelshift_r(all[i], all[i + 1], 8 * skew);
    }
    return joined;
}

// There is no range check in hardware, so these are never called.
template <typename Word, amd_buffer_coherence_enum, typename... Args>
CK_TILE_DEVICE_EXTERN Word checked_load(Args...) = delete;
template <amd_buffer_coherence_enum, typename... Args>
CK_TILE_DEVICE_EXTERN void checked_store(Args...) = delete;

} // namespace ck_tile::detail::arch
