// Thread ids, barriers and cross-lane operations, the same on every back end.
#pragma once

#include "ck_tile/core/arch/observe.hpp"
#include "ck_tile/core/arch/runtime.hpp"
#include "ck_tile/core/numeric/integral_constant.hpp"

#if CK_TILE_DETAIL_NVIDIA_LAYER
#include "ck_tile/core/arch/nvidia/async_copy.hpp"
#include "ck_tile/core/arch/nvidia/atomics.hpp"
#include "ck_tile/core/arch/nvidia/primitives.hpp"
#else
#include "ck_tile/core/arch/amd/async_copy.hpp"
#include "ck_tile/core/arch/amd/atomics.hpp"
#include "ck_tile/core/arch/amd/checked_vectors.hpp"
#endif

namespace ck_tile {

/// A constant, unlike the built-in of that name. Outside this namespace write ck_tile::warpSize.
inline constexpr index_t warpSize = CK_TILE_WARP_SIZE;

CK_TILE_HOST_DEVICE constexpr index_t get_warp_size() { return CK_TILE_WARP_SIZE; }
CK_TILE_HOST bool is_wave32() { return CK_TILE_WARP_SIZE == 32; }

/// Bytes of LDS that a kernel can declare.
CK_TILE_HOST_DEVICE constexpr index_t get_smem_capacity() { return detail::arch::lds_capacity; }

/// The `lds_bytes` that the launch asked for, aligned to 16 bytes.
CK_TILE_DEVICE void* get_dynamic_lds() { return detail::arch::dynamic_lds(); }

CK_TILE_DEVICE index_t get_thread_id() { return static_cast<index_t>(threadIdx.x); }
CK_TILE_DEVICE index_t get_block_id() { return static_cast<index_t>(blockIdx.x); }
CK_TILE_DEVICE index_t get_block_size() { return static_cast<index_t>(blockDim.x); }
CK_TILE_DEVICE index_t get_grid_size() { return static_cast<index_t>(gridDim.x); }
CK_TILE_DEVICE index_t get_thread_local_1d_id() { return get_thread_id(); }
CK_TILE_DEVICE index_t get_block_1d_id() { return get_block_id(); }
CK_TILE_DEVICE index_t get_thread_global_1d_id() {
    return static_cast<index_t>(blockIdx.x * blockDim.x + threadIdx.x);
}

CK_TILE_DEVICE index_t get_lane_id() { return detail::arch::lane_id(); }

template <bool Uniform = true>
CK_TILE_DEVICE index_t get_warp_id(bool_constant<Uniform> = {}) {
    const auto warp = static_cast<index_t>(threadIdx.x / CK_TILE_WARP_SIZE);
    return Uniform ? detail::arch::uniform(warp) : warp;
}

struct waitcnt_arg {
    static constexpr index_t kMaxVmCnt = 63;
    static constexpr index_t kMaxExpCnt = 7;
    static constexpr index_t kMaxLgkmCnt = 15;
};

namespace detail {

template <index_t Vm, index_t Exp, index_t Lgkm>
CK_TILE_DEVICE void wait_for_counts() {
    static_assert(0 <= Vm && Vm <= waitcnt_arg::kMaxVmCnt && 0 <= Exp &&
                      Exp <= waitcnt_arg::kMaxExpCnt && 0 <= Lgkm &&
                      Lgkm <= waitcnt_arg::kMaxLgkmCnt,
                  "the counts of s_waitcnt are limited to 63, 7 and 15");
    arch::wait<Vm, Exp, Lgkm>();
    CK_TILE_DETAIL_CHECK(wait_for_accesses(Vm < waitcnt_arg::kMaxVmCnt ? Vm : INT32_MAX));
}

} // namespace detail

/// Waits until at most Vm global and Lgkm LDS instructions of this warp are pending.
template <index_t Vm = waitcnt_arg::kMaxVmCnt, index_t Exp = waitcnt_arg::kMaxExpCnt,
          index_t Lgkm = waitcnt_arg::kMaxLgkmCnt>
CK_TILE_DEVICE void s_waitcnt([[maybe_unused]] detail::call_site site = detail::here()) {
    detail::wait_for_counts<Vm, Exp, Lgkm>();
    if constexpr (Vm < waitcnt_arg::kMaxVmCnt || Lgkm < waitcnt_arg::kMaxLgkmCnt) {
        const detail::arch::warp_order order(site);
    }
}

/// The same, then a barrier for all warps of the block that have not exited.
template <index_t Vm = waitcnt_arg::kMaxVmCnt, index_t Exp = waitcnt_arg::kMaxExpCnt,
          index_t Lgkm = waitcnt_arg::kMaxLgkmCnt>
CK_TILE_DEVICE void s_waitcnt_barrier(detail::call_site site = detail::here()) {
    detail::wait_for_counts<Vm, Exp, Lgkm>();
    detail::arch::block_barrier(site);
}

/// Finishes this warp's LDS accesses, then a barrier. It does not wait for global memory.
template <index_t Lgkm = 0>
CK_TILE_DEVICE void block_sync_lds(detail::call_site site = detail::here()) {
    s_waitcnt_barrier<waitcnt_arg::kMaxVmCnt, waitcnt_arg::kMaxExpCnt, Lgkm>(site);
}

/// Finishes this warp's global and LDS accesses, then a barrier.
template <index_t Vm = 0>
CK_TILE_DEVICE void block_sync_lds_direct_load(detail::call_site site = detail::here()) {
    s_waitcnt_barrier<Vm, waitcnt_arg::kMaxExpCnt, 0>(site);
}

CK_TILE_DEVICE void s_nop(index_t = 0) {}

namespace detail {

/// Passes an object of any size through a 4-byte cross-lane operation.
template <typename T, typename F>
CK_TILE_DEVICE T across_lanes(T value, F move) {
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (std::uint32_t& word : words) {
        word = move(word);
    }
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

} // namespace detail

/// The value of the first active lane.
template <typename T>
CK_TILE_DEVICE T amd_wave_read_first_lane(T value, detail::call_site site = detail::here()) {
    return detail::across_lanes(
        value, [=](std::uint32_t word) { return detail::arch::read_first_lane(word, site); });
}

/// The value of another lane. Lane numbers wrap around the warp.
template <typename T>
CK_TILE_DEVICE T warp_shuffle(T value, std::uint32_t lane,
                              detail::call_site site = detail::here()) {
    return detail::across_lanes(value, [=](std::uint32_t word) {
        return detail::arch::shuffle(word, lane % CK_TILE_WARP_SIZE, site);
    });
}
template <typename T>
CK_TILE_DEVICE T warp_shuffle_down(T value, std::uint32_t distance,
                                   detail::call_site site = detail::here()) {
    return warp_shuffle(value, get_lane_id() + distance, site);
}
template <typename T>
CK_TILE_DEVICE T warp_shuffle_up(T value, std::uint32_t distance,
                                 detail::call_site site = detail::here()) {
    return warp_shuffle(value, get_lane_id() - distance, site);
}

/// Returns whether `holds` is true in any lane. Every lane of the warp must make the call.
CK_TILE_DEVICE bool warp_any(bool holds, detail::call_site site = detail::here()) {
    return detail::arch::any_lane(holds, site);
}

} // namespace ck_tile

// The AMD builtins that existing kernels call directly.
#if !CK_TILE_BACKEND_AMD
CK_TILE_DEVICE int
__builtin_amdgcn_readfirstlane(int value,
                               ck_tile::detail::call_site site = ck_tile::detail::here()) {
    return ck_tile::amd_wave_read_first_lane(value, site);
}
CK_TILE_DEVICE void
__builtin_amdgcn_s_barrier(ck_tile::detail::call_site site = ck_tile::detail::here()) {
    ck_tile::detail::arch::block_barrier(site);
}
CK_TILE_DEVICE void __builtin_amdgcn_sched_barrier(int) {}
CK_TILE_DEVICE void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
CK_TILE_DEVICE void __builtin_amdgcn_iglp_opt(int) {}
CK_TILE_DEVICE void __builtin_amdgcn_s_setprio(short) {}
#endif
