// A ring on every other target. Each thread both produces and consumes: tiles go through registers,
// and block barriers separate the two sides.
#pragma once

#include "ck_tile/block/reduce/engine.hpp"
#include "ck_tile/block/ring/stage_array.hpp"
#include "ck_tile/block/ring/staged_copy.hpp"
#include "ck_tile/block/ring/tile_sink.hpp"

namespace ck_tile::detail {

/// Stands between the stores that fill a stage and the barrier that hands it on.
CK_TILE_DEVICE void publish_stores() {
    if constexpr (arch::has_warpgroups) {
        arch::show_lds_to_engines();
    }
}

/// See block_ring for what each call means.
template <typename Stage, index_t Stages, index_t Threads>
class barrier_ring {
  public:
    static constexpr bool produces = true, consumes = true, uses_tma = false;
    static constexpr within_block<> consumers{};

    CK_TILE_DEVICE explicit barrier_ring(Stage* stages) : stages_(stages) {}

    CK_TILE_DEVICE Stage& acquire(call_site site = here()) {
        if (committed_ - released_ >= Stages) {
            stop("a ring has no stage left to acquire: release one first, or raise its MinStages");
        }
        block_sync_lds(site);
        return stages_[committed_ % Stages];
    }
    template <typename Source>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void copy(typename Source::LdsTile& tile,
                                                  const Source& source, tile_origin at,
                                                  call_site site = here()) {
        staged_copy<Source, Threads> copy;
        copy.start(source, at, site);
        copy.finish(tile, site);
    }
    CK_TILE_DEVICE void commit(call_site = here()) {
        publish_stores();
        ++committed_;
    }

    CK_TILE_DEVICE Stage& wait(call_site site = here()) {
        if (awaited_ == committed_) {
            stop("a ring waits for a stage that has not been committed");
        }
        block_sync_lds(site);
        return stages_[awaited_++ % Stages];
    }
    CK_TILE_DEVICE void release(call_site = here()) { ++released_; }

    CK_TILE_DEVICE void sync(call_site site = here()) { block_sync_lds(site); }

    template <typename Sink, typename Tile, typename Origin = tile_origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store([[maybe_unused]] const Sink& sink, [[maybe_unused]] const Tile& tile,
          [[maybe_unused]] Origin origin, [[maybe_unused]] call_site site = here()) {
        if constexpr (!is_host_pass) {
            sink.store(tile, origin, site);
        }
    }
    template <typename Sink, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    add([[maybe_unused]] const Sink& sink, [[maybe_unused]] const Tile& tile,
        [[maybe_unused]] tile_origin origin, [[maybe_unused]] call_site site = here()) {
        if constexpr (!is_host_pass) {
            sink.add(tile, origin, site);
        }
    }

    /// For the main loop, which needs no other stage.
    CK_TILE_DEVICE Stage& first_stage() { return stages_[0]; }

  private:
    Stage* stages_;
    std::uint32_t committed_ = 0, awaited_ = 0, released_ = 0;
};

/// What a kernel gets.
template <typename Stage, index_t Stages, index_t Threads, typename Residents>
struct ring_with_residents : barrier_ring<Stage, Stages, Threads> {
    barrier_ring<typename Residents::Stage, Residents::kCount, Threads> resident;

    CK_TILE_DEVICE ring_with_residents(Stage* stages, Residents& residents)
        : barrier_ring<Stage, Stages, Threads>(stages), resident(residents.data()) {}
};

} // namespace ck_tile::detail
