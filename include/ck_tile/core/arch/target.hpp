// What the chip that is being compiled for can do. A kernel chooses with `if constexpr` on these.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/arch/nvidia/ptx.hpp"

namespace ck_tile::detail {

/// A GPU compiler's host pass instantiates device code and throws it away. Costly code that calls
/// nothing of the user's can leave itself out there.
inline constexpr bool is_host_pass = !CK_TILE_DETAIL_DEVICE_PASS && !CK_TILE_BACKEND_EMULATOR;

} // namespace ck_tile::detail

namespace ck_tile::target {

// nvcc's host pass cannot see the chip, and these two are false there. The host learns of them
// through compiled_block_size and max_cluster_size.

/// Whether there are wgmma, TMA, mbarriers and register budgets, as on sm_90a.
inline constexpr bool has_warpgroups = detail::arch::has_warpgroups;
/// Whether the blocks of a cluster can read each other's LDS, as they can from sm_90 on.
inline constexpr bool has_clusters = CK_TILE_DETAIL_SM >= 90;

/// Whether some chip of this back end has warpgroups. The host can see this.
inline constexpr bool may_have_warpgroups = detail::arch::has_mma;
/// Whether there is NVIDIA's warp-level matrix instruction, mma.sync.
inline constexpr bool has_mma = detail::arch::has_mma;
/// Whether named_barrier_sync and named_barrier_arrive compile.
inline constexpr bool has_named_barriers = CK_TILE_DETAIL_NVIDIA_LAYER && CK_TILE_WARP_SIZE == 32;
/// Whether global memory can be reached through a descriptor with a range check, as on AMD.
inline constexpr bool has_buffer_loads = detail::arch::has_checked_buffers;
/// Whether a vector must be aligned to its size to move in one instruction, as on NVIDIA.
inline constexpr bool needs_aligned_vectors = detail::arch::needs_aligned_words;

/// Whether the matrix instructions take subnormal 16-bit inputs for zero, as gfx90a's do. Only
/// device code knows.
#if defined(__gfx90a__) || CK_TILE_EMULATED_GFX == 90
inline constexpr bool flushes_matrix_subnormals = true;
#else
inline constexpr bool flushes_matrix_subnormals = false;
#endif

/// Whether prefetch_global can ask for a run of bytes, which is TMA's work.
inline constexpr bool has_bulk_prefetch = has_warpgroups;

/// The most blocks that this back end puts into a cluster. Every device that has clusters has room
/// for a pair.
inline constexpr index_t cluster_limit = CK_TILE_BACKEND_NVIDIA ? 8 : 1;
/// The bytes of dynamic LDS that a block can take and still leave room for a second block.
inline constexpr std::size_t dynamic_lds_budget = detail::arch::dynamic_lds_budget;

/// Consecutive blocks take turns among this many chiplets, each with an L2 cache of its own. Only
/// device code knows the number.
#if defined(__gfx942__) || defined(__gfx950__) || CK_TILE_EMULATED_GFX == 942 ||                   \
    CK_TILE_EMULATED_GFX == 950
inline constexpr index_t chiplets = 8;
#else
inline constexpr index_t chiplets = 1;
#endif

} // namespace ck_tile::target
