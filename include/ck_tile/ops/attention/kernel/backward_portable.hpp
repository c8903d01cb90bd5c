// The backward pass's main loop everywhere but on Hopper. The rows stay in registers, and the ready
// main loop brings each step's columns: as they lie for the scores, and turned for the gradients.
#pragma once

#include "ck_tile/ops/attention/kernel/backward.hpp"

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
    using QkTile = lds_tile<T, Shape::kColumns, Shape::kD>;
    using VoTile = lds_tile<G, Shape::kColumns, Shape::kDv>;
    struct Stage {
        QkTile qk;
        Optional<Pass::kMakesQk, VoTile> vo;
        Optional<Pass::kMakesQk, Turned<Shape::kD>> turned_qk;
        Optional<Pass::kMakesV, Turned<Shape::kDv>> turned_vo;
        typename Pass::Terms terms;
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
        copy(stage.terms.of[query_slots::offsets], pass.terms,
             Pass::terms_origin(step, query_slots::offsets));
        if constexpr (Pass::kMakesQk) {
            copy(stage.terms.of[query_slots::deltas], pass.terms,
                 Pass::terms_origin(step, query_slots::deltas));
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
        const auto own_qk =
            load_rows<Shape::kD>(row_qk, Pass::row_origin(pass.row_qk_layout, tile));
        const auto own_vo =
            cast_tile<G>(load_rows<Shape::kDv>(row_vo, Pass::row_origin(pass.row_vo_layout, tile)));
        auto qk_sums = QkGemm::MakeCBlockTile();
        auto v_sums = VGemm::MakeCBlockTile();
        loop.for_each_step([&](auto& stage, index_t number) CK_TILE_FORCE_INLINE {
            const backward_step step = pass.step_of(tile, number);
            auto scores = ScoreGemm{}(own_qk, stage.qk);
            if constexpr (Pass::kMakesQk) {
                auto slopes = SlopeGemm{}(own_vo, stage.vo);
                pass.differentiate(stage.terms, tile, step, scores, slopes);
                QkGemm{}(qk_sums, cast_tile<G>(slopes), stage.turned_qk);
            } else {
                pass.differentiate(stage.terms, tile, step, scores);
            }
            if constexpr (Pass::kMakesV) {
                VGemm{}(v_sums, cast_tile<G>(scores), stage.turned_vo);
            }
        });
        pass.store(loop, qk_sums, v_sums, tile);
    }

  private:
    template <index_t Size>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto load_rows(const global_matrix<const T>& from,
                                                              tile_origin at) {
        using Layout =
            typename Pass::template Gemm<T, Shape::kColumns>::template ADistribution<Size>;
        return load_tile(make_tile_window(from.template view<bounds_check::trusted>(at.batch),
                                          Layout::get_lengths(), {at.row, 0}, Layout{}));
    }
};

} // namespace ck_tile::attention_impl
