// The ready main loop: a ring, its copies and the schedule that suits the target.
//
// A kernel has `fill(copy, stage, tile, step)`, which says what a step needs, and
// `consume(loop, tile)`, which runs the steps and then the epilogue. With TMA, producer warps run
// `fill` as far ahead as the ring allows, across tiles too. Elsewhere each step's loads wait in
// registers while the step before is consumed.
#pragma once

#include "ck_tile/block/ring/block_ring.hpp"
#include "ck_tile/block/ring/clear_outside.hpp"
#include "ck_tile/block/ring/register_loop.hpp"

namespace ck_tile {
namespace detail {

/// What a kernel's `consume` gets for one tile.
template <typename Config, typename Ring, typename Kernel, typename Work>
class tile_loop {
    using Stage = typename Config::StageType;
    /// A block that has a compute unit to itself has no other to hide its barriers and stores.
    static constexpr bool interleaves = arch::prefers_mfma && !Config::kSharesUnit;

  public:
    /// The scope for a reduce_tile that spans the warps which run `consume`.
    static constexpr auto consumers = Ring::consumers;

    CK_TILE_DEVICE tile_loop(Ring& ring, const Kernel& kernel, const Work& work)
        : ring_(ring), kernel_(kernel), work_(work) {}

    /// Calls use(stage, step) for each of the tile's steps, once the stage is full. Call it at
    /// most once for each tile. `use` may return while a BlockGemm::start still reads the stage. If
    /// its accumulators are passed here, the next step starts before it has finished, and they are
    /// ready when this returns; each step must then start a GEMM.
    template <typename Use, typename... Sums>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_step(Use use, Sums&... sums) {
        if (has_stepped_) {
            stop("for_each_step is called at most once for each tile");
        }
        has_stepped_ = true;
        if constexpr (Ring::uses_tma) {
            constexpr index_t lag = sizeof...(Sums) > 0 ? 1 : 0;
            CK_TILE_NO_UNROLL
            for (index_t step = 0; step < work_.steps; ++step) {
                use(ring_.wait(), step);
                wait_for_gemms<lag>();
                if (step >= lag) {
                    ring_.release();
                }
            }
            if constexpr (lag > 0) {
                wait_for_gemms<0>(sums...);
                if (work_.steps > 0) {
                    ring_.release();
                }
            }
            ring_.end_steps();
        } else if (work_.steps > 0) {
            register_loop<Stage, Config::kThreads, Kernel, Work> loop(ring_.first_stage(), kernel_,
                                                                      work_);
            if constexpr (interleaves) {
                loop.template run_interleaved<(0 + ... + Sums::get_thread_buffer_size())>(use);
            } else {
                loop.run_in_phases(use, [&]() CK_TILE_FORCE_INLINE {
                    // The stage is stored to next.
                    wait_for_gemms<0>(sums...);
                });
            }
        }
    }

    /// Rounds a tile to the sink's type and stores it, by TMA where that can be done. The origin
    /// is a tile_origin or a bounded_origin.
    template <typename Sink, typename Tile, typename Origin = tile_origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const Sink& sink, const Tile& tile,
                                                   Origin origin, call_site site = here()) {
        ring_.store(sink, tile, origin, site);
    }
    /// Adds a tile of floats to the sink's matrix, in the same way.
    template <typename Sink, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add(const Sink& sink, const Tile& tile,
                                                 tile_origin origin, call_site site = here()) {
        ring_.add(sink, tile, origin, site);
    }

    /// For `use`, before it multiplies: zeroes the columns of the stage's tiles that lie outside
    /// the range from `first` up to `end`. It is also a barrier of the consumers.
    template <typename... Tiles>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void keep_columns(index_t first, index_t end,
                                                          Tiles&... tiles) {
        (clear_outside<Config::kThreads>(tiles, first, end, here()), ...);
        publish_stores();
        ring_.sync();
    }

    /// Takes the stages that the producers have filled for a tile that `consume` passed over.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void drain() {
        if (Ring::uses_tma && !has_stepped_) {
            for_each_step([](Stage&, index_t) {});
        }
    }

    /// A barrier of the threads that run `consume`. Their earlier stores have then been made.
    CK_TILE_DEVICE void sync(call_site site = here()) { ring_.sync(site); }

    /// For a source of either order: calls f(order), where order.value is the matrix_order in which
    /// to read its tile, as in `stage.a.template as<order.value>()`. Where the order is part of an
    /// instruction, or a branch on it would spoil the schedule, each order gets its own code.
    template <typename Source, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    with_order([[maybe_unused]] const Source& source, F f) {
        constexpr bool may_be_transposed =
            Source::kEitherOrder || Source::LdsTile::kOrder == matrix_order::column_major;
        if constexpr (may_be_transposed &&
                      (interleaves ||
                       (Ring::uses_tma && sizeof(typename Source::LdsTile::DataType) == 2))) {
            if (source.is_transposed()) {
                return f(std::integral_constant<matrix_order, matrix_order::column_major>{});
            }
        }
        f(std::integral_constant<matrix_order, matrix_order::row_major>{});
    }

  private:
    template <index_t Pending, typename... Sums>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void wait_for_gemms([[maybe_unused]] Sums&... sums) {
        if constexpr (arch::has_warpgroups && Config::kThreads % 128 == 0) {
            arch::wgmma_wait<Pending>();
            (pin_sums<Sums::get_thread_buffer_size()>(sums.thread_buf_.data), ...);
        }
    }

    Ring& ring_;
    const Kernel& kernel_;
    const Work& work_;
    bool has_stepped_ = false;
};

template <typename Ring>
struct ring_copier {
    Ring& ring;

    template <typename Source>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(typename Source::LdsTile& tile,
                                                        const Source& source, tile_origin at,
                                                        call_site site = here()) {
        ring.copy(tile, source, at, site);
    }
};

/// A kernel with `fill` and `consume`, and its tiles, as a kernel of a ring.
template <typename Kernel, typename Tiles>
struct main_loop_kernel {
    using Ring = typename Kernel::Ring;
    static constexpr bool kAcquiresFirst = requires { requires Tiles::kReadsNoMemory; };
    static constexpr bool kIsMainLoop = true;

    Kernel kernel;
    Tiles tiles;
    kept_if<chooses_depth<Kernel>, ring_depth> depth = {};

    CK_TILE_DEVICE void prefetch() const {
        if constexpr (requires { kernel.prefetch(); }) {
            kernel.prefetch();
        }
    }

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(End& ring) const {
        if constexpr (End::consumes) {
            tiles.for_each([&]<typename Work>(const Work& work) CK_TILE_FORCE_INLINE {
                tile_loop<Ring, End, Kernel, Work> loop(ring, kernel, work);
                kernel.consume(loop, work);
                loop.drain();
            });
        } else if (ring.first_turn() < ring.turns()) {
            ring_copier<End> copy{ring};
            index_t step = ring.first_turn();
            tiles.for_each([&](const auto& work) CK_TILE_FORCE_INLINE {
                CK_TILE_NO_UNROLL
                for (; step < work.steps; step += ring.turns()) {
                    kernel.fill(copy, ring.acquire(), work, step);
                    ring.commit();
                }
                step = ring.turns() > 1 ? step - max(work.steps, 0) : 0;
            });
        }
    }
};

} // namespace detail
} // namespace ck_tile
