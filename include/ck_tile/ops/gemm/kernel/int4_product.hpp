// The GEMM's main loop for 4-bit weights. It has the members of dense_product.
#pragma once

#include "ck_tile/ops/gemm/kernel/dense_product.hpp"

namespace ck_tile::gemm_impl {

/// It computes the transpose of C, with the weights as the matrix instruction's first operand. Only
/// that one can come from registers on Hopper, and the second may have as few as 16 rows. Each warp
/// has rows of its own, so each weight is converted once.
template <typename Pipeline, typename Form>
struct int4_product {
    using T = typename Pipeline::DataType;
    using Weights = int4_tile<T>;
    static constexpr index_t depth = int4_block::kDepth, sides = Form::sides,
                             columns = int4_block::kRows;
    static_assert(Pipeline::kN == columns * Form::sides,
                  "GemmPipelineInt4's N is 256 with a gate, and otherwise 128");
    /// With no matrix instruction, 128 rows are too few for all the warps.
    static constexpr index_t warps_across = target::has_mma || target::has_buffer_loads ? 1 : 0;
    using Multiply = DefaultBlockGemm<T, columns, Pipeline::kM, Pipeline::kThreads, warps_across>;
    using Sums = typename Multiply::CTile;

    struct Stage {
        lds_tile<T, Pipeline::kM, depth> a;
        Weights b[Form::sides];
    };
    tile_source<decltype(Stage::a), Pipeline::kAccess, Pipeline::kAccess == tile_access::any> a;
    /// Each panel is a batch of these two.
    tile_source<decltype(Weights::codes)> codes;
    tile_source<decltype(Weights::scales)> scales;
    fast_divisor group_size;
    index_t group_bits;   ///< A group is 2^group_bits long within a step.
    index_t batch_panels; ///< 0 if all batches have the same weights.

    template <typename Extras>
    CK_TILE_HOST int4_product(const gemm_job<T>& job, const Extras& extras, const tiling& plan)
        : int4_product(job, extras.weights, extras.weights.layout, plan.reads_b_once) {}

    CK_TILE_DEVICE void prefetch() const {
        a.prefetch();
        codes.prefetch();
        scales.prefetch();
    }

    template <typename Copy, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fill(Copy& copy, Stage& stage, const Tile& tile,
                                                  index_t step, index_t half) const {
        constexpr index_t lines_of_group = columns / Weights::kLine;
        const index_t k = k_of<depth>(tile, step);
        copy(stage.a, a, {tile.row, k, tile.batch});
        CK_TILE_UNROLL
        for (index_t side = 0; side < Form::sides; ++side) {
            const index_t panel = tile.batch * batch_panels + (tile.column + side * half) / columns;
            copy(stage.b[side].codes, codes,
                 {k / depth * decltype(Weights::codes)::kRows, 0, panel});
            copy(stage.b[side].scales, scales, {group_size.divide(k) * lines_of_group, 0, panel});
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Sums zeros() { return Multiply::MakeCBlockTile(); }

    /// On Hopper each step is waited for, and one warpgroup converts while the other multiplies.
    template <typename Loop, typename Tile, typename... Sides>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(Loop& loop, const Tile&, index_t, index_t,
                                                      Sides&... sums) const {
        const auto with_groups_of = [&](index_t bits) CK_TILE_FORCE_INLINE {
            loop.for_each_step([&](Stage& stage, index_t) CK_TILE_FORCE_INLINE {
                index_t side = 0;
                (Multiply{}(sums, stage.b[side++].template load_a<Multiply>(bits), stage.a,
                            already_fenced),
                 ...);
            });
        };
        // Converting takes most of a step. It is shorter if the compiler knows that a row has one
        // scale.
        constexpr index_t whole_step = __builtin_ctz(depth);
        if (target::has_mma && group_bits == whole_step) {
            with_groups_of(whole_step);
        } else {
            with_groups_of(group_bits);
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto as_result(const Sums& sums) {
        return transposed_tile(sums);
    }

  private:
    CK_TILE_HOST int4_product(const gemm_job<T>& job, const int4_weights& weights,
                              const int4_layout& layout, bool reads_once)
        : a(job.a, rows_beyond::unspecified),
          codes(panels_of(weights, int4_layout::kHeaderBytes, layout.code_words_of_panel()),
                rows_beyond::zeros, {.is_read_once = reads_once}),
          scales(panels_of(weights, layout.scales_offset(), layout.scale_words_of_panel()),
                 rows_beyond::zeros,
                 {.rows = layout.group_size > int4_block::kLeastGroup
                              ? decltype(Weights::scales)::kRows / 2
                              : 0}),
          group_size(layout.group_size), group_bits(__builtin_ctz(min(layout.group_size, depth))),
          batch_panels(layout.batch > 1 ? layout.panels() : 0) {}

    CK_TILE_HOST static global_matrix<const std::uint32_t>
    panels_of(const int4_weights& weights, std::size_t offset, index_t words) {
        const auto* first = static_cast<const std::uint32_t*>(weights.packed) + offset / 4;
        return row_major_matrix(first, words / Weights::kLine, Weights::kLine)
            .batched(weights.layout.batch * weights.layout.panels(), words);
    }
};

} // namespace ck_tile::gemm_impl
