// The GEMM's kernel, on the block layer's main loop.
#pragma once

#include "ck_tile/ops/gemm/kernel/epilogue.hpp"
#include "ck_tile/ops/gemm/kernel/int4_product.hpp"

namespace ck_tile::gemm_impl {

/// Where a launch puts its results.
template <typename C>
union gemm_output {
    tile_sink<C, tile_access::any> c;
    tile_sink<float> partial; ///< With split-K.
};

/// The tiles of a pipeline that may_widen. A stage holds half as many widened elements, so each of
/// the steps that the host has counted becomes two. Only device code knows whether it does.
template <typename T, typename Scheduler>
struct WideningScheduler : Scheduler {
    using Scheduler::Scheduler;

    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(F f) const {
        Scheduler::for_each([&](auto tile) CK_TILE_FORCE_INLINE {
            constexpr index_t parts = gemm_depth<T> / gemm_depth<gemm_input_t<T>>;
            tile.first_step *= parts;
            tile.steps *= parts;
            f(tile);
        });
    }
};

/// A product makes a tile's sums, and an epilogue finishes them. With split-K it stores the bare
/// sums, and SumSplitsKernel does the rest.
template <typename Pipeline, typename Args>
struct GemmKernel {
    using Form = form_of<Args>;
    using C = typename Form::Output;
    static_assert(
        std::is_same_v<typename Pipeline::DataType, typename Form::Element> &&
            is_int4_pipeline<Pipeline> == Form::has_int4,
        "the pipeline must be for the GEMM's element type, and a GemmPipelineInt4 exactly "
        "if there are int4 weights");
    using Product = std::conditional_t<
        Form::has_int4, int4_product<Pipeline, Form>,
        std::conditional_t<Form::has_block_scales, block_scaled_product<Pipeline, Form>,
                           dense_product<Pipeline, Form>>>;
    using Stage = typename Product::Stage;
    using Ring = block_ring<Stage, Pipeline::kThreads, 1, Pipeline::kCopies, 0,
                            resident_stages<Stage, 0>, Pipeline::kTmaBlocks>;
    /// A block's product beside its sums needs more than the 128 registers that two blocks would
    /// have on NVIDIA.
    static constexpr index_t kMinBlocks =
        Form::has_block_scales && target::has_mma ? 1 : Pipeline::kMinBlocks;
    static constexpr bool kIsSupported =
        Pipeline::kAccess == tile_access::tma_only ? Ring::kUsesTma : !(requires {
            Pipeline::kOnlyWithoutTma;
        } && block_ring<Stage, Pipeline::kThreads>::kUsesTma);

    Product product;
    gemm_output<C> output;
    index_t splits, tile_rows, tile_columns;
    gemm_epilogue<Args> epilogue;
    bool is_swapped; ///< Its rows are C's columns.
    /// Stages that are counted at run time add instructions to a step. The matrix cores would wait
    /// for those where a large tile's products are not chained.
    static constexpr bool kChoosesDepth =
        Pipeline::kAccess == tile_access::tma_only &&
        (Pipeline::kN <= 128 ||
         (chains_products<typename Form::Element> && !Form::has_block_scales));
    std::conditional_t<kChoosesDepth, ring_depth, no_step> depth;

    CK_TILE_HOST static auto depth_for([[maybe_unused]] const Product& product,
                                       [[maybe_unused]] const tiling& plan) {
        if constexpr (kChoosesDepth) {
            return Ring::depth(plan.blocks, product.stage_bytes(plan));
        } else {
            return no_step{};
        }
    }

    CK_TILE_DEVICE void prefetch() const { product.prefetch(); }

    template <typename Copy, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fill(Copy& copy, Stage& stage, const Tile& tile,
                                                  index_t step) const {
        product.fill(copy, stage, tile, step, half());
    }

    template <typename Loop, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void consume(Loop& loop, const Tile& tile) const {
        // With a way round the loop, clang would copy the sums in each step.
        if (tile.steps <= 0) {
            __builtin_unreachable();
        }
        const tile_bounds bounds = bounds_of(tile);
        if constexpr (Pipeline::kAccess == tile_access::tma_only) {
            // Where groups cut k, all warps meet in the loop.
            if (tile.row + Product::Multiply::first_row_of_warpgroup() >= bounds.end_row &&
                !cuts_k(tile)) {
                return;
            }
        }
        const index_t used = bounds.end_column - tile.column;
        auto sums = Product::zeros();
        if constexpr (Product::sides == 2) {
            auto second = Product::zeros();
            product.multiply(loop, tile, half(), used, sums, second);
            if constexpr (Form::has_gate) {
                store_gated(loop, Product::as_result(sums), Product::as_result(second), tile);
            } else {
                store(loop, sums, tile, {tile.row, tile.column});
                store(loop, second, tile, {tile.row, tile.column + half()});
            }
        } else {
            product.multiply(loop, tile, 0, used, sums);
            if constexpr (is_finished_in_parts) {
                Product::Multiply::template for_each_part<tuning::parts_of_epilogue>(
                    sums, [&](auto& part, multi_index<2> corner) CK_TILE_FORCE_INLINE {
                        store(loop, Product::as_result(part), tile,
                              corner + multi_index<2>{tile.row, tile.column});
                    });
            } else {
                store(loop, Product::as_result(sums), tile, {tile.row, tile.column});
            }
        }
    }

  private:
    /// Only the dense product has tiles so large. With TMA they leave room for all but a residual
    /// of floats.
    static constexpr bool is_finished_in_parts =
        !Form::has_int4 && !Form::has_block_scales &&
        (!Ring::kUsesTma || (Form::has_alpha_beta && sizeof(C) == 4 && Pipeline::kN == 256));

    CK_TILE_DEVICE index_t half() const {
        return Form::has_gate ? epilogue.columns / 2 : Product::columns;
    }

    CK_TILE_DEVICE static bool cuts_k(const gemm_tile&) { return false; }
    CK_TILE_DEVICE static bool cuts_k(const grouped_tile& tile) { return tile.k_end != INT32_MAX; }

    /// The part of C to which the tile's stores keep.
    template <typename Tile>
    CK_TILE_DEVICE tile_bounds bounds_of([[maybe_unused]] const Tile& tile) const {
        tile_bounds bounds{0, epilogue.rows, 0, epilogue.columns};
        if constexpr (Form::has_groups) {
            bounds = tile.bounds;
        }
        if constexpr (may_narrow<Pipeline, Form>) {
            bounds.end_row = min(bounds.end_row, tile.row + tile_rows);
            bounds.end_column = min(bounds.end_column, tile.column + tile_columns);
        }
        return bounds;
    }
    template <typename Tile>
    CK_TILE_DEVICE auto origin_of(const Tile& tile, multi_index<2> at) const {
        const tile_origin origin{at[0], at[1], tile.batch};
        if constexpr (Form::has_groups || may_narrow<Pipeline, Form>) {
            return bounded_origin{origin, bounds_of(tile)};
        } else {
            return origin;
        }
    }

    template <typename Loop, typename Sums, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Loop& loop, Sums&& sums, const Tile& tile,
                                                   multi_index<2> at) const {
        if constexpr (!Form::has_groups && may_split<Pipeline>) {
            if (splits > 1) {
                auto origin = origin_of(tile, at);
                origin.batch = tile.batch * splits + tile.split;
                return loop.store(output.partial, sums, origin);
            }
        }
        epilogue.apply(sums, origin_of(tile, at));
        if constexpr (Pipeline::kAccess == tile_access::tma_only && may_swap<Form>) {
            if (is_swapped) {
                const tile_bounds of = bounds_of(tile);
                return loop.store(
                    output.c, transposed_tile(sums),
                    bounded_origin{{at[1], at[0], tile.batch},
                                   {of.first_column, of.end_column, of.first_row, of.end_row}});
            }
        }
        loop.store(output.c, sums, origin_of(tile, at));
    }

    template <typename Loop, typename Sums, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store_gated(Loop& loop, Sums&& gates, Sums&& values,
                                                         const Tile& tile) const {
        epilogue.apply(gates, {tile.row, tile.column, tile.batch});
        epilogue.apply(values, {tile.row, half() + tile.column, tile.batch});
        epilogue.gate.apply(gates, values);
        loop.store(output.c, gates, origin_of(tile, {tile.row, tile.column}));
    }
};

} // namespace ck_tile::gemm_impl
