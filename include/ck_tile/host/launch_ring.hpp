// Launching a kernel that is written on a block_ring.
#pragma once

#include "ck_tile/block/ring/main_loop.hpp"
#include "ck_tile/block/tile_scheduler.hpp"
#include "ck_tile/host/launch_tiles.hpp"

namespace ck_tile {
namespace detail {

template <typename Kernel>
struct ring_kernel_traits {
    using Ring = typename Kernel::Ring;

    static constexpr bool is_supported() {
        if constexpr (requires { Kernel::kIsSupported; }) {
            return Kernel::kIsSupported;
        } else {
            return true;
        }
    }
    /// Without TMA, a second block hides the first's barriers, if LDS has room for it.
    static constexpr index_t resident_blocks(bool uses_tma) {
        if constexpr (requires { Kernel::kMinBlocks; }) {
            return uses_tma ? Ring::kTmaBlocks : Kernel::kMinBlocks;
        } else {
            return uses_tma ? Ring::kTmaBlocks : Ring::kSharesUnit ? 2 : 1;
        }
    }
    /// Two smaller blocks fit whatever registers they take, and AMD would read 2 as two waves for
    /// each SIMD, which they cannot give.
    static constexpr index_t launch_bound() {
        return requires {
            Kernel::kMinBlocks;
        } || Ring::kThreads == 256 || Ring::kUsesTma ? resident_blocks(Ring::kUsesTma) : 1;
    }
};
template <typename Kernel, typename Tiles>
struct ring_kernel_traits<main_loop_kernel<Kernel, Tiles>> : ring_kernel_traits<Kernel> {};

template <typename Kernel>
struct ring_entry {
    using Traits = ring_kernel_traits<Kernel>;
    using Ring = typename Kernel::Ring;
    static constexpr index_t kBlockSize = Ring::block_size(Ring::kUsesTma);
    static constexpr index_t kMinBlocks = Traits::launch_bound();
    static constexpr bool kIsSupported = Traits::is_supported();
    static constexpr auto kDependentLaunch = dependent_launch::kernel_waits;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(index_t, const Kernel& kernel) const {
        Ring::run(kernel);
    }

    /// The threads that the code for the current device was compiled for.
    CK_TILE_HOST static index_t compiled_threads() {
        return compiled_block_size<ring_entry, Kernel>();
    }
    CK_TILE_HOST static bool uses_tma() {
        return Ring::kMayUseTma && compiled_threads() == Ring::block_size(true);
    }
    CK_TILE_HOST static void launch(hipStream_t stream, const Kernel& kernel, long_index_t blocks,
                                    index_t cluster, bool with_tma) {
        // A longer grid would be cut into several, and its blocks would not know their numbers.
        if (blocks > UINT32_MAX / Ring::block_size(with_tma) || cluster < 1 || cluster > 2) {
            throw std::invalid_argument("launch_ring: a grid has fewer than 2^32 threads, and a "
                                        "cluster 1 or 2 blocks");
        }
        cluster = with_tma && target::cluster_limit > 1 ? cluster : 1;
        launch_tiles<ring_entry>(
            stream,
            {blocks, Ring::block_size(with_tma), Ring::lds_bytes(kernel, with_tma), cluster},
            kernel);
    }
};

} // namespace detail

/// Runs `kernel(ring)` in each of `blocks` blocks, where `ring` is the calling thread's end of a
/// Kernel::Ring. With a `cluster` of 2, blocks 2i and 2i + 1 are a pair whose copies may be shared,
/// and both must go through the same number of stages. It does not wait.
template <typename Kernel>
CK_TILE_HOST void launch_ring(hipStream_t stream, const Kernel& kernel, index_t blocks,
                              index_t cluster = 1) {
    using Entry = detail::ring_entry<Kernel>;
    Entry::launch(stream, kernel, blocks, cluster, Entry::uses_tma());
}

/// Whether the program holds code for launch_ring of this kernel on the current device. Only a
/// kernel whose kIsSupported depends on the target can lack it.
template <typename Kernel>
CK_TILE_HOST bool can_launch_ring() {
    return detail::ring_entry<Kernel>::compiled_threads() > 0;
}

/// Runs a kernel's `fill` and `consume` for each tile of a scheduler: a GemmPairScheduler, a
/// GemmTileScheduler, or any type whose `for_each(f)` gives a block its tiles, each with a number
/// of `steps`. With TMA, or if `persistent`, or if the scheduler has no `count()`, it starts only
/// as many blocks as the device runs at once. It does not wait.
template <typename Kernel, typename Tiles>
CK_TILE_HOST void launch_main_loop(hipStream_t stream, const Kernel& kernel, const Tiles& tiles,
                                   bool persistent = false) {
    using Entry = detail::ring_entry<detail::main_loop_kernel<Kernel, Tiles>>;
    const bool uses_tma = Entry::uses_tma();
    index_t cluster = 1;
    long_index_t count = INT32_MAX;
    if constexpr (requires { tiles.cluster(); }) {
        cluster = tiles.cluster();
    }
    if constexpr (requires { tiles.count(); }) {
        count = tiles.count();
    }
    detail::main_loop_kernel<Kernel, Tiles> whole{kernel, tiles};
    index_t resident = Entry::Traits::resident_blocks(uses_tma);
    if constexpr (detail::chooses_depth<Kernel>) {
        ring_depth& depth = whole.depth = kernel.depth;
        resident = uses_tma ? depth.blocks : resident;
        if (count <= resident * multiprocessor_count() / cluster * cluster &&
            depth.stages_for_one_tile > depth.stages &&
            is_any_of<Tiles, GemmTileScheduler, GemmPairScheduler>::value) {
            depth.stages = depth.stages_for_one_tile;
            depth.is_for_one_tile = true;
        }
    }
    const index_t most =
        uses_tma || persistent || count == INT32_MAX ? resident * multiprocessor_count() : 1 << 21;
    Entry::launch(stream, whole, min(count, max(most / cluster, 1) * cluster), cluster, uses_tma);
}

/// The same as can_launch_ring, for launch_main_loop.
template <typename Kernel, typename Tiles>
CK_TILE_HOST bool can_launch_main_loop() {
    return can_launch_ring<detail::main_loop_kernel<Kernel, Tiles>>();
}

} // namespace ck_tile
