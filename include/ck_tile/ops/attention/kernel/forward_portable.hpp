// The forward pass's main loop everywhere but on Hopper. The queries stay in registers, and the
// ready main loop brings each step's keys and values.
#pragma once

#include "ck_tile/ops/attention/kernel/forward.hpp"

namespace ck_tile::attention_impl {

template <typename T, typename F, typename Shape>
struct PortableForwardKernel {
    using Pass = forward_pass<T, F, Shape, false>;
    struct Stage {
        typename Pass::KeyTile k;
        typename Pass::ValueTile v;
    };
    using Ring = block_ring<Stage, Shape::kThreads, 1, ring_copies::registers>;
    static constexpr index_t kMinBlocks = Shape::kMinBlocks;
    static constexpr bool kIsSupported = !target::has_warpgroups;

    Pass pass;
    global_matrix<const T> q;

    CK_TILE_HOST PortableForwardKernel(const attention_job<T, F>& job, index_t blocks)
        : pass(job, blocks), q(pass.q_layout.matrix(job.q.data, job.q.columns)) {}

    // The kernel is its own scheduler.
    CK_TILE_HOST index_t count() const { return pass.order.blocks(); }
    template <typename Work>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(const Work& work) const {
        query_tile tile;
        for (index_t round = 0; pass.next(round, tile);) {
            work(tile);
        }
    }

    template <typename Copy>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fill(Copy& copy, Stage& stage, const query_tile& tile,
                                                  index_t step) const {
        copy(stage.k, pass.k, pass.key_origin(tile, step));
        copy(stage.v, pass.v, pass.value_origin(tile, step));
    }

    template <typename Loop>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void consume(Loop& loop, const query_tile& tile) const {
        using ScoreGemm = typename Pass::ScoreGemm;
        using OutputGemm = typename Pass::OutputGemm;
        using Layout = typename ScoreGemm::template ADistribution<Shape::kD>;
        const tile_origin at = pass.query_origin(tile);
        const auto queries =
            load_tile(make_tile_window(q.template view<bounds_check::trusted>(at.batch),
                                       Layout::get_lengths(), {at.row, 0}, Layout{}));
        auto out = OutputGemm::MakeCBlockTile();
        auto softmax = pass.start_softmax();
        loop.for_each_step([&](Stage& stage, index_t step) CK_TILE_FORCE_INLINE {
            auto scores = ScoreGemm{}(queries, stage.k.template leading<Shape::kKeys, Shape::kD>());
            pass.weigh(scores, softmax, tile, step);
            softmax.rescale(out);
            OutputGemm{}(out, cast_tile<T>(scores), stage.v);
        });
        const destination to = Pass::destination_of(tile);
        pass.store(loop, out, pass.finish(softmax, to), to);
    }
};

} // namespace ck_tile::attention_impl
