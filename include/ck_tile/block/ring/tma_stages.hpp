// A sequence of stages that TMA fills. Each has an mbarrier that says when it is full, and one for
// when it is empty.
#pragma once

#include "ck_tile/block/ring/tile_source.hpp"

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

} // namespace ck_tile::detail
