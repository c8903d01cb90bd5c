// The GEMM's main loop for two operands of the same type, with or without block scales.
#pragma once

#include "ck_tile/ops/gemm/arguments.hpp"
#include "ck_tile/ops/gemm/tuning.hpp"

namespace ck_tile::gemm_impl {

/// Whether some chip would have the pipeline widen its operands on their way into LDS.
template <typename Pipeline>
inline constexpr bool may_widen =
    target::has_buffer_loads && sizeof(typename Pipeline::DataType) == 1 &&
    Pipeline::kAccess == tile_access::aligned;

/// Whether the pipeline takes groups that cut k. CDNA's largest tile keeps its loop free of
/// branches instead.
template <typename Pipeline>
inline constexpr bool takes_cuts_of_k = Pipeline::kM < 256;

/// Where a step of a tile starts along k.
template <index_t Depth, typename Tile>
CK_TILE_DEVICE index_t k_of(const Tile& tile, index_t step) {
    if constexpr (std::is_same_v<Tile, grouped_tile>) {
        return tile.first_k + step * Depth;
    } else {
        return (tile.first_step + step) * Depth;
    }
}

/// A product owns the kernel's stage and sources, and makes a tile's sums. With a gate, B's columns
/// have two sides that lie `half` apart, and each has sums of its own.
///
/// The operands' layouts are run-time values, so a type needs one kernel for each tile.
template <typename Pipeline, typename Form>
struct dense_product {
    using Element = typename Pipeline::DataType;
    /// What LDS holds. The kernel has the same members, of the same sizes, whichever it is.
    using T = std::conditional_t<may_widen<Pipeline>, gemm_input_t<Element>, Element>;
    static constexpr index_t depth = gemm_depth<T>, columns = Pipeline::kN / Form::sides;
    static_assert(columns >= 64, "a gate needs a pipeline whose tiles have at least 128 columns");
    using Multiply = DefaultBlockGemm<T, Pipeline::kM, columns, Pipeline::kThreads>;
    using Sums = typename Multiply::CTile;

    struct Stage {
        lds_tile<T, Pipeline::kM, depth> a;
        lds_tile<T, columns, depth> b[Form::sides];
    };
    tile_source<decltype(Stage::a), Pipeline::kAccess, true, Element> a;
    tile_source<lds_tile<T, columns, depth>, Pipeline::kAccess, true, Element> b;

    template <typename Extras>
    CK_TILE_HOST dense_product(const gemm_job<Element>& job, const Extras&)
        : a(job.a, rows_beyond::unspecified), b(job.b, rows_beyond::unspecified) {}

    CK_TILE_DEVICE void prefetch() const {
        a.prefetch();
        b.prefetch();
    }

    template <typename Copy, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fill(Copy& copy, Stage& stage, const Tile& tile,
                                                  index_t step, index_t half) const {
        const index_t k = k_of<depth>(tile, step);
        copy(stage.a, a, {tile.row, k, tile.batch, tile.shares_a});
        copy(stage.b[0], b, {tile.column, k, tile.batch, tile.shares_b});
        if constexpr (Form::has_gate) {
            copy(stage.b[1], b, {half + tile.column, k, tile.batch, tile.shares_b});
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Sums zeros() { return Multiply::MakeCBlockTile(); }

    template <typename Loop, typename Tile, typename... Sides>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(Loop& loop, const Tile& tile, index_t,
                                                      Sides&... sums) const {
        // The layouts are part of the instruction, so each pair of them has a loop of its own.
        loop.with_order(a, [&](auto a_order) CK_TILE_FORCE_INLINE {
            loop.with_order(b, [&](auto b_order) CK_TILE_FORCE_INLINE {
                in_order<decltype(a_order)::value, decltype(b_order)::value>(loop, tile, sums...);
            });
        });
    }

    /// Returns the sums as floats, with C's rows as their rows.
    template <typename Part>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static decltype(auto) as_result(Part& sums) {
        if constexpr (std::is_same_v<typename Part::DataType, float>) {
            return sums;
        } else {
            return cast_tile<float>(sums);
        }
    }

  private:
    template <matrix_order AOrder, matrix_order BOrder, typename Loop, typename Tile,
              typename... Sides>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    in_order(Loop& loop, [[maybe_unused]] const Tile& tile, Sides&... sums) {
        const auto use = [&](Stage& stage, [[maybe_unused]] index_t step) CK_TILE_FORCE_INLINE {
            auto& rows = stage.a.template as<AOrder>();
            if constexpr (Form::has_groups && !Form::has_gate && takes_cuts_of_k<Pipeline>) {
                // Both operands are cleared, since another group's may be infinite or NaN.
                if (const index_t k = k_of<depth>(tile, step);
                    k < tile.k_begin || k + depth > tile.k_end) {
                    loop.keep_columns(tile.k_begin - k, tile.k_end - k, rows,
                                      stage.b[0].template as<BOrder>());
                }
            }
            index_t side = 0;
            (Multiply::start(sums, rows, stage.b[side++].template as<BOrder>(), already_fenced),
             ...);
        };
        // A step of 8-bit floats has finished when `start` returns, so TMA can have its stage at
        // once.
        if constexpr (chains_products<T> || Pipeline::kAccess != tile_access::tma_only) {
            loop.for_each_step(use, sums...);
        } else {
            loop.for_each_step(use);
        }
    }
};

/// A step lies within one block of scales along k, and a side within one along n.
template <typename Pipeline, typename Form>
struct block_scaled_product : dense_product<Pipeline, Form> {
    using Base = dense_product<Pipeline, Form>;
    using Multiply = typename Base::Multiply;
    using Sums = static_distributed_tensor<float, typename Multiply::CDistribution>;
    static constexpr index_t block = gemm_block_scales::kBlock;
    static_assert(Pipeline::kN <= block,
                  "block scales need a pipeline whose tiles have at most 128 columns");

    scale_array of_rows, of_columns;

    template <typename Extras>
    CK_TILE_HOST block_scaled_product(const gemm_job<typename Base::Element>& job,
                                      const Extras& extras)
        : Base(job, extras), of_rows(extras.of_rows), of_columns(extras.of_columns) {}

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Sums zeros() { return {}; }

    /// A step's scales are loaded as the step before ends. AMD's loads return in order, so waiting
    /// for them then does not wait for the prefetch that follows.
    template <typename Loop, typename Tile, typename... Sides>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(Loop& loop, const Tile& tile, index_t half,
                                                      Sides&... sums) const {
        if (of_rows.blocks == 0) {
            return;
        }
        step_scales now = load(tile, 0, half);
        loop.for_each_step([&](typename Base::Stage& stage, index_t step) CK_TILE_FORCE_INLINE {
            const auto add = [&](Sums& own, index_t side) CK_TILE_FORCE_INLINE {
                auto product = cast_tile<float>(Multiply{}(stage.a, stage.b[side], already_fenced));
                const auto factors = tile_elementwise_in(
                    [&](float x) { return x * now.of_sides[side]; }, now.of_rows);
                map_rows(product, [](float x, float factor) { return x * factor; }, factors);
                tile_elementwise_inout([](float& sum, float x) { sum += x; }, own, product);
            };
            index_t side = 0;
            (add(sums, side++), ...);
            now = load(tile, step + 1, half);
        });
    }

  private:
    struct step_scales {
        per_row<float, Sums> of_rows;
        float of_sides[Form::sides];
    };

    /// Past an edge it loads the last scale again.
    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE step_scales load(const Tile& tile, index_t step,
                                                         index_t half) const {
        const index_t along = min(k_of<Base::depth>(tile, step) / block, of_rows.blocks - 1);
        step_scales scales{};
        map_positions(scales.of_rows, {tile.row}, [&](float, index_t row) CK_TILE_FORCE_INLINE {
            return of_rows.get(tile.batch, min(row, of_rows.lines - 1), along);
        });
        CK_TILE_UNROLL
        for (index_t side = 0; side < Form::sides; ++side) {
            const index_t across = min((tile.column + side * half) / block, of_columns.lines - 1);
            scales.of_sides[side] = of_columns.get(tile.batch, across, along);
        }
        return scales;
    }
};

} // namespace ck_tile::gemm_impl
