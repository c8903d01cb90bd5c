// The backward pass's main loop on Hopper. The rows stay in LDS, and a ring brings the columns.
//
// Each product runs beside the work on the one before: the weights are made during dO V^T, and dS
// during the product for dV. A kernel that makes all three gradients also sends dS through LDS,
// since dQ sums over the keys of both warpgroups, and adds its share of dQ to the workspace.
#pragma once

#include "ck_tile/ops/attention/kernel/backward.hpp"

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
                                           Pass::row_origin(pass.row_qk_layout, tile));
                        ring.resident.copy(rows.vo, row_vo,
                                           Pass::row_origin(pass.row_vo_layout, tile));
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
                run_step(ring, rows, qk_sums, v_sums, turn & 1);
            }
            const head_tile tile = rows.tile;
            ring.resident.release();
            pass.store(ring, qk_sums, v_sums, tile);
        }
    }

    /// `turn` alternates between 0 and 1.
    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    run_step(End& ring, Resident& rows, typename QkGemm::CTile& qk_sums,
             typename VGemm::CTile& v_sums, [[maybe_unused]] index_t turn) const {
        Stage& stage = ring.wait();
        const auto columns_qk = stage.qk.template leading<kColumns, Shape::kD>();
        const auto columns_vo = stage.vo.template leading<kColumns, Shape::kDv>();
        Scores scores, slopes{};
        const auto start_d_v = [&]() CK_TILE_FORCE_INLINE {
            if constexpr (Pass::kMakesV) {
                VGemm::start(v_sums, cast_tile<T>(scores), columns_vo.transposed(), already_fenced);
            }
        };
        if constexpr (IsPlain && Pass::kMakesQk) {
            Pass::map_terms(slopes, stage.terms, query_slots::deltas,
                            [](float, float delta) { return delta; });
        }
        ScoreGemm::start_product(scores, rows.qk.template leading<kRows, Shape::kD>(), columns_qk,
                                 already_fenced);
        if constexpr (!Pass::kMakesQk) {
            ScoreGemm::wait(scores);
            if constexpr (IsPlain) {
                pass.weigh(scores, stage.terms, rows.tile, stage.step);
            } else {
                pass.differentiate(stage.terms, rows.tile, stage.step, scores);
            }
            start_d_v();
        } else if constexpr (IsPlain) {
            constexpr bool is_early = Pass::kMakesV && kColumns <= 64;
            ScoreGemm::start(slopes, rows.vo.template leading<kRows, Shape::kDv>(), columns_vo,
                             already_fenced);
            ScoreGemm::template wait<1>(scores);
            pass.weigh(scores, stage.terms, rows.tile, stage.step);
            if constexpr (is_early) {
                start_d_v();
            }
            ScoreGemm::template wait<is_early ? 1 : 0>(slopes);
            tile_elementwise_inout([](float& slope, float weight) { slope *= weight; }, slopes,
                                   scores);
            if constexpr (!is_early) {
                start_d_v();
            }
        } else {
            ScoreGemm::start_product(slopes, rows.vo.template leading<kRows, Shape::kDv>(),
                                     columns_vo, already_fenced);
            ScoreGemm::template wait<1>(scores);
            ScoreGemm::wait(slopes);
            pass.differentiate(stage.terms, rows.tile, stage.step, scores, slopes);
            start_d_v();
        }

        const auto rounded = cast_tile<T>(slopes);
        if constexpr (kAddsDq) {
            using DqGemm = DefaultBlockGemm<T, kColumns, Shape::kStoredD, Shape::kThreads>;
            // Each warpgroup tells the other that its half of dS is there, and need not wait yet.
            const index_t own = get_thread_id() / 128 & 1;
            store_tile(rows.slopes[turn].window(), rounded);
            named_barrier_arrive<Shape::kThreads>(1 + 2 * turn + (1 - own));
            const slot_row to = stage.step.queries;
            typename DqGemm::CTile dq;
            QkGemm::start(qk_sums, rounded, columns_qk.transposed(), already_fenced);
            named_barrier_sync<Shape::kThreads>(1 + 2 * turn + own);
            DqGemm::start_product(dq, rows.slopes[turn].transposed(), rows.qk.transposed());
            QkGemm::template wait<1>(qk_sums);
            ring.release();
            DqGemm::wait(dq);
            ring.add(dq_sums, dq, {to.row, 0, to.slot});
        } else {
            if constexpr (Pass::kMakesQk) {
                QkGemm::start(qk_sums, rounded, columns_qk.transposed(), already_fenced);
                QkGemm::wait(qk_sums);
            }
            if constexpr (Pass::kMakesV) {
                VGemm::wait(v_sums);
            }
            ring.release();
        }
    }
};

} // namespace ck_tile::attention_impl
