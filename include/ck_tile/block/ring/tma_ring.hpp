// A ring on Hopper. A warpgroup of producers keeps TMA filling the stages, and the other warps
// consume them. Each stage has an mbarrier that says when it is full, and one for when it is empty.
#pragma once

#include "ck_tile/block/reduce/engine.hpp"
#include "ck_tile/block/ring/tile_sink.hpp"
#include "ck_tile/block/ring/tile_source.hpp"
#include "ck_tile/core/arch/register_budget.hpp"

namespace ck_tile::detail {

/// One thread cannot ask for a narrow tile's boxes fast enough, so each of these warps asks for
/// every fourth.
inline constexpr index_t producer_warps = 4;

template <typename Stage, index_t Stages, index_t ConsumerWarps>
struct tma_ring_lds {
    Stage stages[Stages];
    sink_boxes boxes[ConsumerWarps];
    arch::mbarrier full[Stages], empty[Stages];
};

/// The calls of the other role do nothing. See block_ring for what each means.
template <typename Stage, index_t Stages, index_t Threads, bool Produces>
class tma_ring_end {
    static constexpr index_t warps = Threads / 32;

  public:
    using Lds = tma_ring_lds<Stage, Stages, warps>;
    static constexpr bool produces = Produces, consumes = !Produces, uses_tma = true;
    using Consumers = within_block<Threads>;
    static constexpr Consumers consumers{};

    CK_TILE_DEVICE tma_ring_end(Lds& lds, index_t warp) : lds_(lds), warp_(warp) {}

    /// After this, the thread may use the mbarriers and global memory.
    CK_TILE_DEVICE void start() {
        if (!has_started_) {
            arch::wait_for_inits();
            wait_for_earlier_kernels();
            has_started_ = true;
        }
    }

    CK_TILE_DEVICE Stage& acquire([[maybe_unused]] call_site site = here()) {
        if constexpr (produces) {
            start();
            lds_.empty[next_.stage].wait(next_.phase ^ 1, site);
            boxes_ = bytes_ = 0;
        }
        return lds_.stages[next_.stage];
    }

    template <typename Source>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    copy([[maybe_unused]] typename Source::LdsTile& tile, [[maybe_unused]] const Source& source,
         [[maybe_unused]] tile_origin at, [[maybe_unused]] call_site site = here()) {
        static_assert(Source::kSuitsTma && (!Source::kEitherOrder ||
                                            sizeof(typename Source::LdsTile::DataType) == 2 ||
                                            Source::kAccess == tile_access::tma_only),
                      "TMA cannot read a source that is tile_access::any, or that may be "
                      "column-major with elements other than 16-bit: use ring_copies::registers");
        if constexpr (produces && Source::kSuitsTma) {
            at.is_shared &= cluster_ > 1;
            const bool fetches = !at.is_shared || ((warp_ ^ get_block_id()) & 1) == 0;
            CK_TILE_UNROLL
            for (index_t first = 0; first < Source::kBoxes; first += producer_warps) {
                const index_t box = first + ((warp_ - boxes_) & (producer_warps - 1));
                if (first + producer_warps <= Source::kBoxes || box < Source::kBoxes) {
                    bytes_ += source.load_box(tile, at, box, fetches, lds_.full[next_.stage], site);
                }
            }
            boxes_ += Source::kBoxes;
        }
    }

    CK_TILE_DEVICE void commit([[maybe_unused]] call_site site = here()) {
        if constexpr (produces) {
            lds_.full[next_.stage].arrive_expecting(bytes_, site);
            next_.advance();
        }
    }

    CK_TILE_DEVICE Stage& wait([[maybe_unused]] call_site site = here()) {
        Stage& stage = lds_.stages[next_.stage];
        if constexpr (consumes) {
            lds_.full[next_.stage].wait(next_.phase, site);
            next_.advance();
        }
        return stage;
    }

    /// Each block of the cluster writes into this one's stage, so each of them is told.
    CK_TILE_DEVICE void release([[maybe_unused]] call_site site = here()) {
        if constexpr (consumes) {
            sync_warp(site);
            if (get_lane_id() < cluster_) {
                lds_.empty[oldest_.stage].arrive_at(get_lane_id(), site);
            }
            oldest_.advance();
        }
    }

    CK_TILE_DEVICE void sync([[maybe_unused]] call_site site = here()) {
        if constexpr (consumes) {
            arch::wait_for_written_boxes();
            Consumers::sync(site);
        }
    }

    template <typename T, tile_access Access, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store([[maybe_unused]] const tile_sink<T, Access>& sink, [[maybe_unused]] const Tile& tile,
          [[maybe_unused]] tile_origin origin, [[maybe_unused]] call_site site = here()) {
        if constexpr (consumes && tile_sink<T, Access>::template suits_boxes<Tile, warps>()) {
            sink.template store_boxes<warps>(tile, origin, warp_, lds_.boxes[warp_], site);
        } else if constexpr (consumes) {
            sink.store(tile, origin, site);
        }
    }

  private:
    struct position {
        index_t stage = 0, phase = 0;
        CK_TILE_DEVICE void advance() {
            phase ^= stage == Stages - 1 ? 1 : 0;
            stage = stage == Stages - 1 ? 0 : stage + 1;
        }
    };

    Lds& lds_;
    index_t warp_;
    index_t cluster_ = get_cluster_size();
    bool has_started_ = false;
    position next_, oldest_;
    index_t boxes_ = 0, bytes_ = 0; ///< Of the stage that is being filled: all, and this warp's.
};

/// Gives each warp its role, and calls kernel(ring). Only one lane of a producer warp runs it.
///
/// The way to the first TMA load is about a microsecond of dependent instructions and cache misses.
/// So if a kernel says that it `kAcquiresFirst`, before it touches global memory, its producers go
/// that way while the mbarriers are initialised and the kernel before ends.
template <typename Stage, index_t Stages, index_t Threads, typename Kernel>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void run_tma_ring(const Kernel& kernel) {
    constexpr index_t warps = Threads / 32, all = Threads + 32 * producer_warps;
    using Lds = tma_ring_lds<Stage, Stages, warps>;
    Lds& lds = dynamic_lds<Lds>();
    // An init is a uniform instruction, which the lanes of one warp would run in turn.
    const index_t warp = arch::uniform_warp_id();
    if (warp < warps && arch::is_elected_lane()) {
        CK_TILE_NO_UNROLL
        for (index_t stage = warp; stage < Stages; stage += warps) {
            lds.full[stage].init(producer_warps);
            lds.empty[stage].init(warps * get_cluster_size());
        }
    } else if (get_thread_id() == Threads) {
        if constexpr (requires { kernel.prefetch(); }) {
            kernel.prefetch();
        }
    }
    arch::arrive_after_inits();

    // The producers keep few registers, and the consumers share the rest of the block's.
    constexpr index_t few = 40, of_block = 65536 / all / 8 * 8 * all;
    constexpr index_t many = (of_block - few * (all - Threads)) / Threads / 8 * 8;
    if (warp >= warps) {
        if constexpr (many < 256) {
            decrease_register_budget<few>();
        }
        if (arch::is_elected_lane()) {
            tma_ring_end<Stage, Stages, Threads, true> ring(lds, warp);
            if constexpr (!requires { requires Kernel::kAcquiresFirst; }) {
                ring.start();
            }
            kernel(ring);
        }
    } else {
        if constexpr (many < 256) {
            increase_register_budget<many>();
        }
        tma_ring_end<Stage, Stages, Threads, false> ring(lds, warp);
        ring.start();
        kernel(ring);
        // No block may leave while the other's consumers can still arrive at its mbarriers.
        cluster_sync_relaxed();
        arch::wait_for_stored_boxes<0>();
    }
}

} // namespace ck_tile::detail
