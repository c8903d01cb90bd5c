// A ring on Hopper. A warpgroup of producers keeps TMA filling the stages, and the other warps
// consume them.
#pragma once

#include "ck_tile/block/reduce/engine.hpp"
#include "ck_tile/block/ring/stage_array.hpp"
#include "ck_tile/block/ring/tile_sink.hpp"
#include "ck_tile/block/ring/tma_stages.hpp"
#include "ck_tile/core/arch/register_budget.hpp"

namespace ck_tile::detail {

template <typename Kernel>
concept chooses_depth = std::is_same_v<remove_cv_t<decltype(Kernel::depth)>, ring_depth>;
inline constexpr index_t most_chosen_stages = 16;

/// The shape of a ring. Boxes are the LDS through which its consumers store by TMA, and
/// so many Blocks share a multiprocessor.
template <typename StageType, index_t Stages, index_t Threads, typename ResidentStages,
          bool HasBoxes, index_t Blocks>
struct tma_layout {
    using Stage = StageType;
    using Residents = ResidentStages;
    static constexpr index_t stages = Stages, threads = Threads, blocks = Blocks;
    static constexpr bool has_boxes = HasBoxes;

    /// The kernel's own depth, or else this one.
    template <typename Kernel>
    CK_TILE_HOST_DEVICE static constexpr ring_depth
    depth_of([[maybe_unused]] const Kernel& kernel) {
        if constexpr (chooses_depth<Kernel>) {
            return kernel.depth;
        } else {
            return {Stages, sizeof(Stage), Blocks};
        }
    }
};

template <typename Layout>
struct tma_ring_lds {
    using Residents = typename Layout::Residents;
    stage_barriers<most_chosen_stages> barriers;
    stage_barriers<max(Residents::kCount, 1)> resident_barriers;
    [[no_unique_address]] Residents residents;
    [[no_unique_address]] stage_array<sink_boxes, Layout::has_boxes ? Layout::threads / 32 : 0>
        boxes;
    typename Layout::Stage first_stage; ///< The others follow it.

    CK_TILE_HOST_DEVICE static constexpr std::size_t bytes_before_stages(const ring_depth& depth) {
        const std::size_t of_boxes =
            Layout::has_boxes ? Layout::threads / 32 * sizeof(sink_boxes) : 0;
        return sizeof(tma_ring_lds) - sizeof(first_stage) - (depth.is_for_one_tile ? of_boxes : 0);
    }
};

/// What a kernel gets: the stages, the resident ones, and the calls of all consumers together.
template <typename Layout, bool Produces, stage_handover Handover>
class tma_ring_end
    : public tma_stages_end<typename Layout::Stage, most_chosen_stages, Produces, Handover> {
    using Base = tma_stages_end<typename Layout::Stage, most_chosen_stages, Produces, Handover>;
    using Residents = typename Layout::Residents;
    using Consumers = within_block<Layout::threads>;
    static constexpr index_t warps = Layout::threads / 32;

  public:
    static constexpr Consumers consumers{};
    tma_stages_end<typename Residents::Stage, max(Residents::kCount, 1), Produces> resident;

    CK_TILE_DEVICE tma_ring_end(tma_ring_lds<Layout>& lds, ring_depth depth, ring_gate& gate,
                                index_t warp)
        : Base(reinterpret_cast<typename Layout::Stage*>(reinterpret_cast<std::byte*>(&lds) +
                                                         lds.bytes_before_stages(depth)),
               depth, lds.barriers, gate, warp),
          resident(lds.residents.data(),
                   {Residents::kCount, sizeof(typename Residents::Stage), depth.blocks},
                   lds.resident_barriers, gate, warp),
          lds_(lds) {}

    /// For the main loop, after a tile's last step.
    CK_TILE_DEVICE void end_steps(call_site site = here()) {
        if (this->depth_.is_for_one_tile) {
            Consumers::sync(site);
        }
    }

    CK_TILE_DEVICE void sync([[maybe_unused]] call_site site = here()) {
        if constexpr (!Produces) {
            arch::wait_for_written_boxes();
            Consumers::sync(site);
        }
    }

    template <typename T, tile_access Access, typename Tile, typename Origin = tile_origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store([[maybe_unused]] const tile_sink<T, Access>& sink, [[maybe_unused]] const Tile& tile,
          [[maybe_unused]] Origin origin, [[maybe_unused]] call_site site = here()) {
        if constexpr (!Produces && Layout::has_boxes &&
                      tile_sink<T, Access>::template suits_boxes<Tile, warps>()) {
            sink.template store_boxes<warps>(tile, origin, this->warp_,
                                             lds_.boxes.data()[this->warp_], site);
        } else if constexpr (!Produces && Layout::has_boxes &&
                             tile_sink<T, Access>::template suits_turned_boxes<Tile, warps>()) {
            sink.template store_turned_boxes<warps>(tile, origin, this->warp_,
                                                    lds_.boxes.data()[this->warp_], site);
        } else if constexpr (!Produces) {
            sink.store(tile, origin, site);
        }
    }

    template <typename T, tile_access Access, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    add([[maybe_unused]] const tile_sink<T, Access>& sink, [[maybe_unused]] const Tile& tile,
        [[maybe_unused]] tile_origin origin, [[maybe_unused]] call_site site = here()) {
        using Sink = tile_sink<T, Access>;
        // The warpgroups lie one above the other, or side by side.
        constexpr index_t down = Sink::template suits_boxes<Tile, warps>() ? warps : 4;
        if constexpr (!Produces && Layout::has_boxes &&
                      Sink::template adds_by_boxes<Tile, down, warps / down>) {
            sink.template add_boxes<down, warps / down>(tile, origin, this->warp_,
                                                        lds_.boxes.data()[this->warp_], site);
        } else if constexpr (!Produces) {
            sink.add(tile, origin, site);
        }
    }

  private:
    tma_ring_lds<Layout>& lds_;
};

/// Gives each warp its role, and calls kernel(ring). Only one lane of a producer warp runs it.
///
/// The way to the first TMA load is about a microsecond of dependent instructions and cache misses.
/// So if a kernel says that it `kAcquiresFirst`, before it touches global memory, its producers go
/// that way while the kernel before ends.
template <typename Layout, typename Kernel>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void run_tma_ring(const Kernel& kernel) {
    constexpr index_t threads = Layout::threads;
    constexpr index_t warps = threads / 32, all = threads + 32 * producer_warps;
    // A producer's instructions would take longer than a small stage's loads and products.
    constexpr bool is_small = threads == 128 && sizeof(typename Layout::Stage) <= 16384;
    constexpr stage_handover handover =
        requires { Kernel::kIsMainLoop; } ? stage_handover{is_small, 1} : stage_handover{};
    using Producer = tma_ring_end<Layout, true, handover>;
    auto& lds = dynamic_lds<tma_ring_lds<Layout>>();
    const ring_depth depth = Layout::depth_of(kernel);
    const index_t warp = arch::uniform_warp_id();
    if (warp < warps && arch::is_elected_lane()) {
        lds.barriers.init(warp, warps, depth.stages, Producer::fillers, handover.releasers);
        if constexpr (Layout::Residents::kCount > 0) {
            constexpr index_t count = Layout::Residents::kCount, lanes = stage_handover{}.releasers;
            lds.resident_barriers.init(warp, warps, count, producer_warps, lanes);
        }
    } else if (get_thread_id() == threads) {
        if constexpr (requires { kernel.prefetch(); }) {
            kernel.prefetch();
        }
    }
    arch::arrive_after_inits();
    arch::wait_for_inits();

    // The producers keep few registers, and the consumers share the rest of the block's.
    constexpr index_t few = threads > 128 && threads * Layout::blocks > 256 ? 32 : 40;
    constexpr index_t of_block = 65536 / Layout::blocks / all / 8 * 8 * all;
    constexpr index_t many = (of_block - few * (all - threads)) / threads / 8 * 8;
    constexpr bool shares_out = many < 256 && (Layout::blocks != 2 || threads > 128);
    // Where the next kernel's blocks can join this one, they start only as its last loads do.
    // Otherwise they would crowd onto the multiprocessors that happen to have room.
    const bool is_alone = Layout::blocks == 1 || depth.blocks == 1;
    ring_gate gate(is_alone);
    if (warp >= warps) {
        if constexpr (shares_out) {
            decrease_register_budget<few>();
        }
        if (arch::is_elected_lane()) {
            Producer ring(lds, depth, gate, warp);
            if constexpr (!requires { requires Kernel::kAcquiresFirst; }) {
                gate.pass();
            }
            kernel(ring);
            if (!is_alone) {
                start_next_kernel();
            }
        }
    } else {
        if constexpr (shares_out) {
            increase_register_budget<many>();
        }
        tma_ring_end<Layout, false, handover> ring(lds, depth, gate, warp);
        gate.pass();
        kernel(ring);
        // No block may leave while the other's consumers can still arrive at its mbarriers. A
        // relaxed barrier could overtake those arrivals.
        if (get_cluster_size() > 1) {
            cluster_sync();
        }
        arch::wait_for_stored_boxes<0>();
    }
}

} // namespace ck_tile::detail
