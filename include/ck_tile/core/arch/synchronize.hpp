// Synchronisation of other groups than the whole block: a warp, some warps, or the kernel before.
#pragma once

#include "ck_tile/core/arch/target.hpp"
#include "ck_tile/core/utility/rules.hpp"

namespace ck_tile {
namespace detail {

template <index_t Threads, bool TargetHasThem>
struct check_named_barrier : rule {
    static_assert(Threads > 0 && Threads <= 1024 && Threads % 32 == 0,
                  "a named barrier's Threads must be a multiple of 32, from 32 to 1024");
    static_assert(TargetHasThem,
                  "named barriers need NVIDIA with warps of 32 lanes: ask "
                  "target::has_named_barriers in a template, and otherwise use block_sync_lds");
};

template <index_t Threads, bool Waits>
CK_TILE_DEVICE void reach_named_barrier(index_t id, [[maybe_unused]] call_site site) {
    static_assert(check_named_barrier<Threads, target::has_named_barriers>::checked);
    if (id < 1 || id > 15) {
        stop("a named barrier's id must be from 1 to 15: barrier 0 is block_sync_lds's");
    }
#if CK_TILE_DETAIL_NVIDIA_LAYER
    if constexpr (Waits) {
        ptx::barrier_sync(id, Threads, site);
    } else {
        ptx::barrier_arrive(id, Threads, site);
    }
#endif
}

} // namespace detail

/// Waits for the warp's other lanes, and orders their memory accesses before it against those
/// after it. Every lane that has not exited must make the call.
CK_TILE_DEVICE void sync_warp(detail::call_site site = detail::here()) {
    [[maybe_unused]] const detail::arch::warp_order order(site, true);
}

/// Waits until `Threads` threads, in whole warps, have reached barrier `id` (1 to 15) through this
/// call or named_barrier_arrive. Their earlier memory accesses are then visible to the caller.
/// Compiles only where target::has_named_barriers.
template <index_t Threads>
CK_TILE_DEVICE void named_barrier_sync(index_t id, detail::call_site site = detail::here()) {
    detail::reach_named_barrier<Threads, true>(id, site);
}
/// Counts the caller's warp towards barrier `id`, and goes on without waiting.
template <index_t Threads>
CK_TILE_DEVICE void named_barrier_arrive(index_t id, detail::call_site site = detail::here()) {
    detail::reach_named_barrier<Threads, false>(id, site);
}

/// The values of a kernel's `kDependentLaunch`. With programmatic dependent launch, which exists
/// from sm_90 on, a kernel starts while the one before it in the stream is still ending.
enum class dependent_launch {
    off,           ///< The default: the kernel starts when the one before it has ended.
    wait_at_start, ///< The launcher calls wait_for_earlier_kernels before the kernel's own code.
    kernel_waits,  ///< The kernel makes that call, after work that touches no global memory.
};

/// Lets the next kernel in the stream start, once each block of this one has made the call or
/// ended. That kernel still waits for all of this one before it touches global memory.
CK_TILE_DEVICE void start_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Waits until the earlier kernels in the stream have ended and their writes are visible, and then
/// by default calls start_next_kernel. Under dependent_launch::kernel_waits, every thread calls
/// this before its first access to global memory. Where kernels never overlap it does nothing.
CK_TILE_DEVICE void wait_for_earlier_kernels(bool starts_next = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    if (starts_next) {
        start_next_kernel();
    }
}

} // namespace ck_tile
