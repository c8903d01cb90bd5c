// A ring on Hopper. A warpgroup of producers keeps TMA filling the stages, and the other warps
// consume them. Each stage has an mbarrier that says when it is full, and one for when it is empty.
#pragma once

#include "ck_tile/block/reduce/engine.hpp"
#include "ck_tile/block/ring/stage_array.hpp"
#include "ck_tile/block/ring/tile_sink.hpp"
#include "ck_tile/block/ring/tile_source.hpp"
#include "ck_tile/core/arch/register_budget.hpp"

namespace ck_tile {

/// How one launch cuts a TMA ring's LDS into stages. See block_ring::depth.
struct ring_depth {
    index_t stages, stage_bytes;
    index_t blocks; ///< That share a multiprocessor.
    /// A block with a single tile stores it when it has done with the stages. So they may also take
    /// the LDS through which it stores, which launch_main_loop decides.
    index_t stages_for_one_tile = stages;
    bool is_for_one_tile = false;
};

} // namespace ck_tile

namespace ck_tile::detail {

template <typename Kernel>
concept chooses_depth = std::is_same_v<remove_cv_t<decltype(Kernel::depth)>, ring_depth>;
inline constexpr index_t most_chosen_stages = 16;

/// One thread cannot ask for a narrow tile's boxes fast enough, so these warps share them out.
inline constexpr index_t producer_warps = 4;

template <index_t Stages>
struct stage_barriers {
    arch::mbarrier full[Stages], empty[Stages];

    /// An init is a uniform instruction, which the lanes of one warp would run in turn. So one lane
    /// of each consumer warp calls this.
    CK_TILE_DEVICE void init(index_t warp, index_t warps, index_t stages, index_t fillers,
                             index_t releasers) {
        CK_TILE_NO_UNROLL
        for (index_t stage = warp; stage < stages; stage += warps) {
            full[stage].init(fillers);
            empty[stage].init(warps * releasers * get_cluster_size());
        }
    }
};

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

/// A thread passes this once, before it uses global memory.
class ring_gate {
  public:
    CK_TILE_DEVICE explicit ring_gate(bool starts_next_kernel) : starts_next_(starts_next_kernel) {}

    CK_TILE_DEVICE void pass() {
        if (!is_passed_) {
            wait_for_earlier_kernels(starts_next_);
            is_passed_ = true;
        }
    }

  private:
    bool starts_next_, is_passed_ = false;
};

struct stage_handover {
    /// Whether two producers fill a stage, and not all four. If the stages are even in number, the
    /// other two then fill every second one.
    bool in_pairs = false;
    /// The lanes of each consumer warp that release a stage. One is enough, but compute-sanitizer
    /// then finds races on whatever a producer has stored there itself.
    index_t releasers = 32;
};

/// One end of a sequence of stages. The calls of the other role do nothing. See block_ring for what
/// each means.
template <typename Stage, index_t Barriers, bool Produces,
          stage_handover Handover = stage_handover{}>
class tma_stages_end {
  public:
    static constexpr bool produces = Produces, consumes = !Produces, uses_tma = true;
    static constexpr index_t fillers = Handover.in_pairs ? 2 : producer_warps; ///< Of one stage.

    CK_TILE_DEVICE tma_stages_end(Stage* stages, ring_depth depth,
                                  stage_barriers<Barriers>& barriers, ring_gate& gate, index_t warp)
        : warp_(warp), depth_(depth), stages_(stages), barriers_(barriers), gate_(gate),
          next_{Produces ? first_turn() : 0} {}

    /// The first stage that the calling producer fills, and how far it is from each to the next. A
    /// producer whose first turn is not below that has none.
    CK_TILE_DEVICE index_t first_turn() const { return warp_ % producer_warps / fillers; }
    CK_TILE_DEVICE index_t turns() const { return Handover.in_pairs ? 2 - (depth_.stages & 1) : 1; }

    CK_TILE_DEVICE Stage& acquire([[maybe_unused]] call_site site = here()) {
        if constexpr (produces) {
            gate_.pass();
            barriers_.empty[next_.stage].wait(next_.phase ^ 1, site);
            boxes_ = bytes_ = 0;
        }
        return next_stage();
    }

    template <typename Source>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    copy([[maybe_unused]] typename Source::LdsTile& tile, [[maybe_unused]] const Source& source,
         [[maybe_unused]] tile_origin at, [[maybe_unused]] call_site site = here()) {
        static_assert(
            Source::kSuitsTma &&
                (!Source::kEitherOrder || sizeof(typename Source::LdsTile::DataType) == 2 ||
                 Source::kAccess == tile_access::tma_only),
            "TMA cannot read a source that is tile_access::any, that converts, or that may be "
            "column-major with elements other than 16-bit: use ring_copies::registers");
        if constexpr (produces && Source::kSuitsTma) {
            at.is_shared &= cluster_ > 1;
            const bool fetches = !at.is_shared || ((warp_ ^ get_block_id()) & 1) == 0;
            CK_TILE_UNROLL
            for (index_t first = 0; first < Source::kBoxes; first += fillers) {
                const index_t box = first + ((warp_ - boxes_) & (fillers - 1));
                if (first + fillers <= Source::kBoxes || box < Source::kBoxes) {
                    bytes_ +=
                        source.load_box(tile, at, box, fetches, barriers_.full[next_.stage], site);
                }
            }
            boxes_ += Source::kBoxes;
        }
    }

    CK_TILE_DEVICE void commit([[maybe_unused]] call_site site = here()) {
        if constexpr (produces) {
            barriers_.full[next_.stage].arrive_expecting(bytes_, site);
            next_.advance(depth_.stages);
            if (turns() == 2) {
                next_.advance(depth_.stages);
            }
        }
    }

    CK_TILE_DEVICE Stage& wait([[maybe_unused]] call_site site = here()) {
        Stage& stage = next_stage();
        if constexpr (consumes) {
            barriers_.full[next_.stage].wait(next_.phase, site);
            next_.advance(depth_.stages);
        }
        return stage;
    }

    /// Each block of the cluster writes into this one's stage, so each of them is told.
    CK_TILE_DEVICE void release([[maybe_unused]] call_site site = here()) {
        if constexpr (consumes) {
            arch::mbarrier& empty = barriers_.empty[oldest_.stage];
            if constexpr (Handover.releasers == 1) {
                sync_warp(site);
                if (get_lane_id() < cluster_) {
                    empty.arrive_at(get_lane_id(), site);
                }
            } else {
                empty.arrive(site);
                if (cluster_ > 1) {
                    empty.arrive_at(get_cluster_rank() ^ 1, site);
                }
            }
            oldest_.advance(depth_.stages);
        }
    }

  protected:
    index_t warp_;
    ring_depth depth_;

  private:
    struct position {
        index_t stage = 0, phase = 0;
        CK_TILE_DEVICE void advance(index_t stages) {
            phase ^= stage == stages - 1 ? 1 : 0;
            stage = stage == stages - 1 ? 0 : stage + 1;
        }
    };

    CK_TILE_DEVICE Stage& next_stage() const {
        return *reinterpret_cast<Stage*>(reinterpret_cast<std::byte*>(stages_) +
                                         next_.stage *
                                             (depth_.stage_bytes & -index_t{alignof(Stage)}));
    }

    Stage* stages_;
    stage_barriers<Barriers>& barriers_;
    ring_gate& gate_;
    index_t cluster_ = get_cluster_size();
    position next_, oldest_;
    index_t boxes_ = 0, bytes_ = 0; ///< Of the stage that is being filled: all, and this warp's.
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
            lds.resident_barriers.init(warp, warps, Layout::Residents::kCount, producer_warps,
                                       stage_handover{}.releasers);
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
