// The backward pass's main loop on Hopper. The rows stay in LDS, and a ring brings the columns.
//
// A kernel that makes all three gradients sends dS through LDS, since dQ sums over the keys of both
// warpgroups, and adds its share of dQ to the workspace.
#pragma once

#include "ck_tile/ops/attention/backward/kernel/pass.hpp"

namespace ck_tile::attention_impl {

template <typename T, typename F, typename Shape, bool IsPlain>
struct HopperBackwardKernel {
    using Pass = backward_pass<T, F, Shape, IsPlain>;
    static constexpr index_t kRows = Pass::kRows, kColumns = Pass::kColumns;
    static constexpr bool kAddsDq = Shape::kMakes == makes::all;

    /// The producers find each tile and each step, and hand them on with their data.
    struct Rows {
        lds_tile<T, kRows, Shape::kStoredD> qk;
        lds_tile<T, kRows, Shape::kStoredDv> vo;
        backward_tile tile; ///< One of -1 steps is the last.
    };
    struct RowsAndSlopes : Rows {
        lds_tile<T, kRows, kColumns> slopes[2];
    };
    using Resident = std::conditional_t<kAddsDq, RowsAndSlopes, Rows>;
    struct Stage {
        lds_tile<T, kColumns, Shape::kStoredD> qk;
        lds_tile<T, kColumns, Shape::kStoredDv> vo;
        typename Pass::Terms terms;
        backward_step step;
    };
    using Ring = block_ring<Stage, Shape::kThreads, 2, ring_copies::best, 0,
                            resident_stages<Resident, Shape::kResidentStages>>;
    static constexpr bool kIsSupported = Ring::kUsesTma;

    template <typename Tile>
    using Source = tile_source<Tile, tile_access::ragged>;

    Pass pass;
    Source<decltype(Rows::qk)> row_qk;
    Source<decltype(Rows::vo)> row_vo;
    Source<decltype(Stage::qk)> qk;
    Source<decltype(Stage::vo)> vo;
    tile_sink<float> dq_sums;

    CK_TILE_HOST HopperBackwardKernel(const backward_job<T, F>& job, index_t blocks)
        : pass(job, blocks),
          row_qk(pass.row_qk_layout.matrix(Pass::rows_of(job).qk.data, job.q.columns)),
          row_vo(pass.row_vo_layout.matrix(Pass::rows_of(job).vo.data, job.v.columns)),
          qk(pass.qk_layout.matrix(Pass::columns_of(job).qk.data, job.q.columns)),
          vo(pass.vo_layout.matrix(Pass::columns_of(job).vo.data, job.v.columns)),
          dq_sums(kAddsDq ? job.slots.sum_matrices(job.q.columns) : global_matrix<float>{}) {}

    CK_TILE_DEVICE void prefetch() const {
        row_qk.prefetch();
        row_vo.prefetch();
        qk.prefetch();
        vo.prefetch();
        pass.terms.prefetch();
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
    using ScoreGemm = typename Pass::template Gemm<T, kColumns>;
    using QkGemm = typename Pass::template Gemm<T, Shape::kD>;
    using VGemm = typename Pass::template Gemm<T, Shape::kDv>;

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void produce(End& ring) const {
        const bool is_first_producer = get_thread_id() / 32 == Shape::kThreads / 32;
        backward_tile tile{};
        index_t round = 0;
        do {
            tile.steps = pass.next(round, tile) ? tile.steps : -1;
            index_t number = 0;
            CK_TILE_NO_UNROLL
            do {
                if (number < tile.steps) {
                    const backward_step step = pass.step_of(tile, number);
                    Stage& stage = ring.acquire();
                    ring.copy(stage.qk, qk, pass.column_origin(pass.qk_layout, tile, step));
                    ring.copy(stage.vo, vo, pass.column_origin(pass.vo_layout, tile, step));
                    for (const auto which : {query_slots::offsets, query_slots::deltas}) {
                        ring.copy(stage.terms.of[which], pass.terms,
                                  Pass::terms_origin(step, which));
                    }
                    if (is_first_producer) {
                        stage.step = step;
                    }
                    ring.commit();
                }
                // The rows are freed later than a stage, so they follow the first step.
                if (number == 0) {
                    Resident& rows = ring.resident.acquire();
                    if (tile.steps > 0) {
                        ring.resident.copy(rows.qk, row_qk,
                                           pass.row_origin(pass.row_qk_layout, tile));
                        ring.resident.copy(rows.vo, row_vo,
                                           pass.row_origin(pass.row_vo_layout, tile));
                    }
                    if (is_first_producer) {
                        rows.tile = tile;
                    }
                    ring.resident.commit();
                }
            } while (++number < tile.steps);
        } while (tile.steps >= 0);
    }

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void consume(End& ring) const {
        CK_TILE_NO_UNROLL
        for (index_t turn = 0;;) {
            Resident& rows = ring.resident.wait();
            const index_t steps = rows.tile.steps;
            if (steps < 0) {
                return;
            }
            auto qk_sums = QkGemm::MakeCBlockTile();
            auto v_sums = VGemm::MakeCBlockTile();
            CK_TILE_NO_UNROLL
            for (index_t number = 0; number < steps; ++number, turn ^= 1) {
                Stage& stage = ring.wait();
                const auto slopes = cast_tile<T>(slopes_of(rows, stage, v_sums));
                if constexpr (kAddsDq) {
                    add_d_k_and_d_q(ring, rows, stage, slopes, qk_sums, turn & 1);
                } else {
                    if constexpr (Pass::kMakesQk) {
                        QkGemm{}(qk_sums, slopes, Pass::qk_of(stage).transposed(), already_fenced);
                    }
                    ring.release();
                }
            }
            if constexpr (Pass::kMakesV) {
                VGemm::wait(v_sums);
            }
            const head_tile tile = rows.tile;
            ring.resident.release();
            pass.store(ring, qk_sums, v_sums, tile);
        }
    }

    /// Returns a step's dS, and starts its share of dV. The next product's wait covers that.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Scores slopes_of(const Rows& rows, Stage& stage,
                                                         typename VGemm::CTile& v_sums) const
        requires(!IsPlain)
    {
        const auto term = [&](query_slots::term which)
                              CK_TILE_FORCE_INLINE { return Pass::load(stage.terms, which); };
        Scores scores = ScoreGemm{}(Pass::qk_of(rows), Pass::qk_of(stage), already_fenced),
               slopes{};
        if constexpr (Pass::kMakesQk) {
            slopes = ScoreGemm{}(Pass::vo_of(rows), Pass::vo_of(stage), already_fenced);
            pass.differentiate(term, rows.tile, stage.step, scores, slopes);
            start_d_v(stage, scores, v_sums);
        } else {
            pass.differentiate(term, rows.tile, stage.step, scores);
            VGemm{}(v_sums, cast_tile<T>(scores), Pass::vo_of(stage).transposed(), already_fenced);
        }
        return slopes;
    }

    /// The same with no options, where the work on each product overlaps the next. A load from LDS
    /// is slow while wgmma reads it, so the terms are loaded early if there are registers for that.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Scores slopes_of(const Rows& rows, Stage& stage,
                                                         typename VGemm::CTile& v_sums) const
        requires IsPlain
    {
        constexpr bool has_room = kColumns <= 64 || !Pass::kRowsAreKeys;
        const bool is_masked = stage.step.is_masked;
        typename Pass::PerQuery terms;
        if constexpr (has_room) {
            terms = Pass::load(stage.terms, query_slots::offsets);
        }
        Scores scores, slopes;
        ScoreGemm::start_product(scores, Pass::qk_of(rows), Pass::qk_of(stage), already_fenced);
        ScoreGemm::start_product(slopes, Pass::vo_of(rows), Pass::vo_of(stage), already_fenced);
        ScoreGemm::template wait<1>(scores);
        pass.weigh(scores, has_room ? terms : Pass::load(stage.terms, query_slots::offsets));
        if (is_masked) {
            pass.mask(scores, rows.tile, stage.step.column);
        }
        if constexpr (has_room) {
            terms = Pass::load(stage.terms, query_slots::deltas);
            start_d_v(stage, scores, v_sums);
        }
        constexpr index_t running = has_room && Pass::kMakesV ? 1 : 0;
        ScoreGemm::template wait<running>(slopes);
        Pass::add_deltas(slopes, has_room ? terms : Pass::load(stage.terms, query_slots::deltas));
        tile_elementwise_inout([](float& slope, float weight) { slope *= weight; }, slopes, scores);
        if constexpr (!has_room) {
            start_d_v(stage, scores, v_sums);
        }
        return slopes;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    start_d_v([[maybe_unused]] const Stage& stage, [[maybe_unused]] const Scores& weights,
              [[maybe_unused]] typename VGemm::CTile& v_sums) {
        if constexpr (Pass::kMakesV) {
            VGemm::start(v_sums, cast_tile<T>(weights), Pass::vo_of(stage).transposed(),
                         already_fenced);
        }
    }

    /// Ends a step. `turn` alternates between 0 and 1, so that one warpgroup can be a step ahead.
    template <typename End, typename Slopes>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    add_d_k_and_d_q(End& ring, Resident& rows, const Stage& stage, const Slopes& slopes,
                    typename QkGemm::CTile& k_sums, index_t turn) const {
        using DqGemm = DefaultBlockGemm<T, kColumns, Shape::kStoredD, Shape::kThreads>;
        // Each warpgroup tells the other that its half of dS is there, and waits only after dK.
        const index_t own = get_thread_id() / 128 % 2 != 0 ? 1 : 0;
        QkGemm::store_a(rows.slopes[turn], slopes);
        named_barrier_arrive<Shape::kThreads>(1 + (2 * turn | (own ^ 1)));
        const slot_row to = stage.step.queries;
        QkGemm::start(k_sums, slopes, Pass::qk_of(stage).transposed(), already_fenced);
        named_barrier_sync<Shape::kThreads>(1 + (2 * turn | own));
        typename DqGemm::CTile d_q;
        DqGemm::start_product(d_q, rows.slopes[turn].transposed(), rows.qk.transposed());
        QkGemm::template wait<1>(k_sums);
        ring.release();
        DqGemm::wait(d_q);
        ring.add(dq_sums, d_q, {to.row, 0, to.slot});
    }
};

} // namespace ck_tile::attention_impl
