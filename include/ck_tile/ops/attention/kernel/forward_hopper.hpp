// The forward pass's main loop on Hopper.
//
// Each step starts two products: the scores of its own keys, and the weights of the step before
// times their values. Its softmax runs while the second does. A block's tiles form one stream of
// such steps, so a tile's first scores overlap the last product of the tile before.
#pragma once

#include "ck_tile/ops/attention/kernel/forward.hpp"

namespace ck_tile::attention_impl {

template <typename T, typename F, typename Shape, bool IsPlain>
struct HopperForwardKernel {
    using Pass = forward_pass<T, F, Shape, IsPlain>;
    /// The producers find each tile, and hand it on with its queries. One of no steps is the last.
    struct Resident {
        lds_tile<T, Shape::kQueries, Shape::kStoredD> q;
        query_tile tile;
    };
    /// The ring carries keys and values in turn, so that each is freed as soon as it has been used.
    union Stage {
        typename Pass::KeyTile k;
        typename Pass::ValueTile v;
    };
    using Ring = block_ring<Stage, Shape::kThreads, 4, ring_copies::best, 0,
                            resident_stages<Resident, Shape::kQueryStages>>;
    static constexpr bool kIsSupported = Ring::kUsesTma;

    Pass pass;
    tile_source<decltype(Resident::q), tile_access::ragged> q;

    CK_TILE_HOST HopperForwardKernel(const attention_job<T, F>& job, index_t blocks)
        : pass(job, blocks), q(pass.q_layout.matrix(job.q.data, job.q.columns)) {}

    CK_TILE_DEVICE void prefetch() const {
        q.prefetch();
        pass.k.prefetch();
        pass.v.prefetch();
    }

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(End& ring) const {
        if constexpr (End::produces) {
            produce(ring);
        } else {
            consume(ring);
        }
    }

  private:
    using Scores = typename Pass::Scores;

    /// The first step has no values and the last no keys, so those two stages stay empty.
    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void produce(End& ring) const {
        query_tile tile{};
        tile_origin values{};
        bool has_values = false;
        const auto fill_queries = [&]() CK_TILE_FORCE_INLINE {
            Resident& stage = ring.resident.acquire();
            if (tile.steps > 0) {
                ring.resident.copy(stage.q, q, pass.query_origin(tile));
            }
            if (get_thread_id() / 32 == Shape::kThreads / 32) {
                stage.tile = tile;
            }
            ring.resident.commit();
        };
        index_t round = 0;
        do {
            tile.steps = pass.next(round, tile) ? tile.steps : 0;
            index_t step = 0;
            CK_TILE_NO_UNROLL
            do {
                // A single stage of queries is freed late, and must not hold up the other copies.
                if (step == 0 && Shape::kQueryStages > 1) {
                    fill_queries();
                }
                Stage& first = ring.acquire();
                if (tile.steps > 0) {
                    ring.copy(first.k, pass.k, pass.key_origin(tile, step));
                }
                ring.commit();
                Stage& second = ring.acquire();
                if (has_values) {
                    ring.copy(second.v, pass.v, values);
                }
                ring.commit();
                if (step == 0 && Shape::kQueryStages == 1) {
                    fill_queries();
                }
                values = pass.value_origin(tile, step);
                has_values = true;
            } while (++step < tile.steps);
        } while (tile.steps > 0);
    }

    /// What a consumer carries from step to step.
    struct carried {
        const Resident* resident;
        typename Pass::Softmax softmax;
        typename Pass::Output out = Pass::OutputGemm::MakeCBlockTile();
        packed_tile<static_distributed_tensor<T, typename Scores::StaticTileDistribution>>
            weights{};
    };

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void start_step(End& ring, carried& own,
                                                               Scores& scores) {
        const auto queries = own.resident->q.template leading<Shape::kQueries, Shape::kD>();
        const Stage& first = ring.wait();
        const auto keys = first.k.template leading<Shape::kKeys, Shape::kD>();
        Pass::ScoreGemm::start_product(scores, queries, keys, already_fenced);
        const Stage& second = ring.wait();
        const auto values = second.v.template leading<Shape::kDv, Shape::kKeys>();
        Pass::OutputGemm::start(own.out, own.weights.tile(), values, already_fenced);
    }
    /// Calls weigh() while the second product runs. The caller then rescales or replaces the
    /// output.
    template <typename End, typename Weigh>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void end_step(End& ring, carried& own,
                                                             Scores& scores, const Weigh& weigh) {
        Pass::ScoreGemm::template wait<1>(scores);
        ring.release();
        weigh();
        Pass::OutputGemm::wait(own.out);
        ring.release();
        own.weights = cast_tile<T>(scores);
    }

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void consume(End& ring) const {
        // A single stage of queries must be freed as soon as the last scores are ready.
        constexpr bool frees_late = Shape::kQueryStages > 1;
        carried own{nullptr, pass.start_softmax()};
        query_tile tile{};
        tile.row = -Shape::kQueries; // The tile before the first has no rows.
        destination finished{};
        CK_TILE_NO_UNROLL
        for (index_t step = 0;;) {
            if (step == 0) {
                finished = Pass::destination_of(tile);
                own.resident = &ring.resident.wait();
                tile = own.resident->tile;
            }
            Scores scores;
            start_step(ring, own, scores);
            typename Pass::Softmax::Rows factors{};
            if (step == 0) {
                factors = pass.finish(own.softmax, finished);
                own.softmax = pass.start_softmax();
            }
            end_step(ring, own, scores, [&]() CK_TILE_FORCE_INLINE {
                if (!frees_late && step == tile.steps - 1) {
                    ring.resident.release();
                }
                if (tile.steps > 0) {
                    pass.weigh(scores, own.softmax, tile, step);
                }
            });
            if (step == 0) {
                pass.store(ring, own.out, factors, finished);
                if (tile.steps == 0) {
                    return;
                }
                own.out = Pass::OutputGemm::MakeCBlockTile();
            } else {
                own.softmax.rescale(own.out);
            }
            ++step;

            // A scheduler has too few warps to hide the tests above. So the steps that need none of
            // them have a loop of their own.
            if constexpr (IsPlain) {
                const index_t end =
                    min(pass.end_of_unmasked(tile, step), tile.steps - (frees_late ? 0 : 1));
                CK_TILE_NO_UNROLL
                for (; step < end; ++step) {
                    start_step(ring, own, scores);
                    end_step(ring, own, scores,
                             [&]() CK_TILE_FORCE_INLINE { own.softmax.weigh(scores); });
                    own.softmax.rescale(own.out);
                }
            }
            if (step == tile.steps) {
                if constexpr (frees_late) {
                    ring.resident.release();
                }
                step = 0;
            }
        }
    }
};

} // namespace ck_tile::attention_impl
