// The backward pass's main loop everywhere but on Hopper. The rows stay in registers if they fit,
// and the ready main loop brings each step's columns: as they lie for the scores, and turned for
// the gradients.
#pragma once

#include "ck_tile/ops/attention/backward/kernel/pass.hpp"

namespace ck_tile::attention_impl {

template <typename T, typename F, typename Shape>
struct PortableBackwardKernel {
    using Pass = backward_pass<T, F, Shape, false>;
    /// The type in which gradients are multiplied. Many of them are subnormal in fp16.
    using G = std::conditional_t<target::flushes_matrix_subnormals, bf16_t, T>;
    template <index_t Size>
    using Turned = lds_tile<G, Size, Shape::kColumns, matrix_order::column_major>;

    struct Unused {};
    template <bool IsUsed, typename Tile>
    using Optional = std::conditional_t<IsUsed, Tile, Unused>;
    using QkTile = lds_tile<T, Shape::kColumns, Shape::kStoredD>;
    using VoTile = lds_tile<G, Shape::kColumns, Shape::kStoredDv>;
    struct Stage {
        QkTile qk;
        Optional<Pass::kMakesQk, VoTile> vo;
        Optional<Pass::kMakesQk, Turned<Shape::kD>> turned_qk;
        Optional<Pass::kMakesV, Turned<Shape::kDv>> turned_vo;
        Optional<Pass::kRowsAreKeys, typename Pass::Terms> terms;
    };
    using Ring = block_ring<Stage, Shape::kThreads, 1, ring_copies::registers>;
    static constexpr index_t kMinBlocks = Shape::kMinBlocks;
    static constexpr bool kIsSupported = !target::has_warpgroups;

    template <typename Tile>
    using Source = tile_source<Tile, tile_access::ragged, false, T>;

    Pass pass;
    global_matrix<const T> row_qk, row_vo;
    Source<QkTile> qk;
    Source<VoTile> vo;
    Source<Turned<Shape::kD>> turned_qk;
    Source<Turned<Shape::kDv>> turned_vo;

    CK_TILE_HOST PortableBackwardKernel(const backward_job<T, F>& job, index_t blocks)
        : pass(job, blocks),
          row_qk(pass.row_qk_layout.matrix(Pass::rows_of(job).qk.data, job.q.columns)),
          row_vo(pass.row_vo_layout.matrix(Pass::rows_of(job).vo.data, job.v.columns)),
          qk(pass.qk_layout.matrix(Pass::columns_of(job).qk.data, job.q.columns)),
          vo(pass.vo_layout.matrix(Pass::columns_of(job).vo.data, job.v.columns)),
          turned_qk(pass.qk_layout.transposed_matrix(Pass::columns_of(job).qk.data, job.q.columns)),
          turned_vo(
              pass.vo_layout.transposed_matrix(Pass::columns_of(job).vo.data, job.v.columns)) {}

    // The kernel is its own scheduler.
    CK_TILE_HOST index_t count() const { return pass.order.blocks(); }
    template <typename Work>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(const Work& work) const {
        backward_tile tile;
        for (index_t round = 0; pass.next(round, tile);) {
            work(tile);
        }
    }

    template <typename Copy>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fill(Copy& copy, Stage& stage,
                                                  const backward_tile& tile, index_t number) const {
        const backward_step step = pass.step_of(tile, number);
        const tile_origin at_qk = pass.column_origin(pass.qk_layout, tile, step);
        const tile_origin at_vo = pass.column_origin(pass.vo_layout, tile, step);
        copy(stage.qk, qk, at_qk);
        if constexpr (Pass::kRowsAreKeys) {
            for (const auto which : {query_slots::offsets, query_slots::deltas}) {
                copy(stage.terms.of[which], pass.terms, Pass::terms_origin(step, which));
            }
        }
        if constexpr (Pass::kMakesQk) {
            copy(stage.vo, vo, at_vo);
            copy(stage.turned_qk, turned_qk, {0, at_qk.row, at_qk.batch});
        }
        if constexpr (Pass::kMakesV) {
            copy(stage.turned_vo, turned_vo, {0, at_vo.row, at_vo.batch});
        }
    }

    template <typename Loop>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void consume(Loop& loop, const backward_tile& tile) const {
        using ScoreGemm = typename Pass::template Gemm<T, Shape::kColumns>;
        using SlopeGemm = typename Pass::template Gemm<G, Shape::kColumns>;
        using QkGemm = typename Pass::template Gemm<G, Shape::kD>;
        using VGemm = typename Pass::template Gemm<G, Shape::kDv>;
        const auto own_qk = rows_of<T, Shape::kD, Shape::kKeepsQk>(
            row_qk, pass.row_origin(pass.row_qk_layout, tile));
        const auto own_vo = rows_of<G, Shape::kDv, Shape::kKeepsVo>(
            row_vo, pass.row_origin(pass.row_vo_layout, tile));
        typename Pass::PerQuery own_terms[2];
        if constexpr (!Pass::kRowsAreKeys) {
            const index_t slot = pass.step_of(tile, 0).queries.slot;
            for (const auto which : {query_slots::offsets, query_slots::deltas}) {
                own_terms[which] = load_per_row(typename Pass::Scores{},
                                                pass.slots.terms_of(slot, which), 0, Pass::kRows);
            }
        }
        auto qk_sums = QkGemm::MakeCBlockTile();
        auto v_sums = VGemm::MakeCBlockTile();
        loop.for_each_step([&](auto& stage, index_t number) CK_TILE_FORCE_INLINE {
            const backward_step step = pass.step_of(tile, number);
            const auto term = [&](query_slots::term which) CK_TILE_FORCE_INLINE {
                if constexpr (Pass::kRowsAreKeys) {
                    return Pass::load(stage.terms, which);
                } else {
                    return own_terms[which];
                }
            };
            auto scores = ScoreGemm{}(own_qk, Pass::qk_of(stage));
            if constexpr (Pass::kMakesQk) {
                auto slopes = SlopeGemm{}(own_vo, Pass::vo_of(stage));
                pass.differentiate(term, tile, step, scores, slopes);
                QkGemm{}(qk_sums, cast_tile<G>(slopes), stage.turned_qk);
            } else {
                pass.differentiate(term, tile, step, scores);
            }
            if constexpr (Pass::kMakesV) {
                VGemm{}(v_sums, cast_tile<G>(scores), stage.turned_vo);
            }
        });
        pass.store(loop, qk_sums, v_sums, tile);
    }

  private:
    /// Returns a GEMM's A: a tile of Element, or else a window that each step reads again.
    template <typename Element, index_t Size, bool Keeps>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto rows_of(const global_matrix<const T>& from,
                                                            tile_origin at) {
        using Layout =
            typename Pass::template Gemm<T, Shape::kColumns>::template ADistribution<Size>;
        const auto window = make_tile_window(from.template view<bounds_check::trusted>(at.batch),
                                             Layout::get_lengths(), {at.row, 0});
        if constexpr (Keeps) {
            return cast_tile<Element>(load_tile(make_tile_window(window, Layout{})));
        } else {
            return window;
        }
    }
};

} // namespace ck_tile::attention_impl
