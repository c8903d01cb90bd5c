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

/// The widest tile is for a C that it just covers in one wave of blocks, and never splits k.
template <typename Pipeline>
inline constexpr bool may_split = Pipeline::kN <= 256;

/// Whether the pipeline's tiles may have fewer columns than its kN, for a GEMM of this form.
template <typename Pipeline, typename Form>
inline constexpr bool may_narrow =
    Pipeline::kAccess == tile_access::tma_only && !Form::has_gate && !Form::has_block_scales;

/// Whether the tiles may be those of C's transpose, if the pipeline is the bulk one.
template <typename Form>
inline constexpr bool may_swap = Form::is_symmetric && !Form::has_scales && !Form::has_alpha_beta &&
                                 sizeof(typename Form::Output) == 2;

/// Where a step of a tile starts along k.
template <index_t Depth, typename Tile>
CK_TILE_DEVICE index_t k_of(const Tile& tile, index_t step) {
    if constexpr (std::is_same_v<Tile, grouped_tile>) {
        return tile.first_k + step * Depth;
    } else {
        return (tile.first_step + step) * Depth;
    }
}

/// A product owns the kernel's stage and sources, and makes a tile's sums. It may have two Sides of
/// B's columns that lie `half` apart, as with a gate, and each then has sums of its own.
///
/// The operands' layouts are run-time values, so a type needs one kernel for each tile.
template <typename Pipeline, typename Form, index_t Sides = Form::sides>
struct dense_product {
    using Element = typename Pipeline::DataType;
    /// What LDS holds. The kernel has the same members, of the same sizes, whichever it is.
    using T = std::conditional_t<may_widen<Pipeline>, gemm_input_t<Element>, Element>;
    static constexpr index_t depth = gemm_depth<T>, sides = Sides, columns = Pipeline::kN / Sides;
    static_assert(columns >= 64, "a gate needs a pipeline whose tiles have at least 128 columns");
    /// mma.sync reads both operands into registers, and a warp of 64 x 32 reads the least of them.
    static constexpr index_t warps_across =
        target::has_mma && !(target::has_warpgroups && is_wgmma_type<T>) && sizeof(T) < 4
            ? gcd(columns / 32, Pipeline::kThreads / 32)
            : 0;
    using Multiply = DefaultBlockGemm<T, Pipeline::kM, columns, Pipeline::kThreads, warps_across>;
    using Sums = typename Multiply::CTile;

    struct Stage {
        lds_tile<T, Pipeline::kM, depth> a;
        lds_tile<T, columns, depth> b[Sides];
    };
    static constexpr bool takes_either_order = Pipeline::kN <= 256;
    tile_source<decltype(Stage::a), Pipeline::kAccess, takes_either_order, Element> a;
    tile_source<lds_tile<T, columns, depth>, Pipeline::kAccess, takes_either_order, Element> b;

    template <typename Extras>
    CK_TILE_HOST dense_product(const gemm_job<Element>& job, const Extras&, const tiling& plan)
        : a(job.a, rows_beyond::unspecified, {plan.rows, plan.reads_a_once}),
          b(job.b, rows_beyond::unspecified, {plan.columns / Sides, plan.reads_b_once}) {}

    /// A narrow tile leaves the end of a stage unused, so the ring can have more of them.
    CK_TILE_HOST std::size_t stage_bytes(const tiling& plan) const {
        const std::size_t multiplied = std::size_t{step_bytes} * plan.product;
        return may_narrow<Pipeline, Form> ? sizeof(Stage::a) + max(multiplied, b.written_bytes())
                                          : sizeof(Stage);
    }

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
        if constexpr (Sides == 2) {
            copy(stage.b[1], b, {half + tile.column, k, tile.batch, tile.shares_b});
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Sums zeros() { return Multiply::MakeCBlockTile(); }

    /// Only the first `used` columns are needed.
    template <typename Loop, typename Tile, typename... Each>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(Loop& loop, const Tile& tile, index_t,
                                                      index_t used, Each&... sums) const {
        // The layouts and the width are part of the instruction, so each has a loop of its own.
        loop.with_order(a, [&](auto a_order) CK_TILE_FORCE_INLINE {
            loop.with_order(b, [&](auto b_order) CK_TILE_FORCE_INLINE {
                constexpr matrix_order of_a = decltype(a_order)::value,
                                       of_b = decltype(b_order)::value;
                constexpr bool is_along_k = of_a == matrix_order::row_major && of_b == of_a;
                using Widths =
                    tuning::narrower_products<may_narrow<Pipeline, Form> ? columns : 0, is_along_k>;
                narrowest<of_a, of_b>(Widths{}, used, loop, tile, sums...);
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
    template <matrix_order AOrder, matrix_order BOrder, index_t... Widths, typename... Arguments>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    narrowest(sequence<Widths...>, [[maybe_unused]] index_t used, Arguments&... arguments) {
        if (!((used <= Widths && (in_order<AOrder, BOrder, Widths>(arguments...), true)) || ...)) {
            in_order<AOrder, BOrder, columns>(arguments...);
        }
    }

    template <matrix_order AOrder, matrix_order BOrder, index_t Width, typename Loop, typename Tile,
              typename... Each>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    in_order(Loop& loop, [[maybe_unused]] const Tile& tile, Each&... sums) {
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
            (Multiply::template start_columns<Width>(
                 sums, rows, stage.b[side++].template as<BOrder>(), already_fenced),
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
struct block_scaled_product : dense_product<Pipeline, Form, max(Form::sides, Pipeline::kN / 128)> {
    using Base = dense_product<Pipeline, Form, max(Form::sides, Pipeline::kN / 128)>;
    using Multiply = typename Base::Multiply;
    using Sums = static_distributed_tensor<float, typename Multiply::CDistribution>;
    static constexpr index_t block = gemm_block_scales::kBlock;
    static_assert(
        Pipeline::kN <= block || Pipeline::kAccess == tile_access::tma_only,
        "block scales need the bulk pipeline, or one whose tiles have at most 128 columns");

    scale_array of_rows, of_columns;

    template <typename Extras>
    CK_TILE_HOST block_scaled_product(const gemm_job<typename Base::Element>& job,
                                      const Extras& extras, const tiling& plan)
        : Base(job, extras, plan), of_rows(extras.of_rows), of_columns(extras.of_columns) {}

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Sums zeros() { return {}; }

    /// A step's scales are loaded while the step before is multiplied, or without TMA as it ends.
    /// AMD's loads return in order, so waiting for them then does not wait for the prefetch that
    /// follows.
    template <typename Loop, typename Tile, typename... Sides>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(Loop& loop, const Tile& tile, index_t half,
                                                      index_t used, Sides&... sums) const {
        constexpr bool loads_early = Pipeline::kAccess == tile_access::tma_only;
        if (of_rows.blocks == 0) {
            return;
        }
        scale_places places = find(tile, half);
        const auto places_of = [&](index_t step) CK_TILE_FORCE_INLINE {
            return moved(places, min(k_of<Base::depth>(tile, step) / block, of_rows.blocks - 1));
        };
        step_scales now = load(places_of(0));
        if constexpr (loads_early) {
            places = places_of(0);
            prefetch_scales(tile, half);
        }
        loop.for_each_step([&](typename Base::Stage& stage, index_t step) CK_TILE_FORCE_INLINE {
            step_scales next{};
            const auto add = [&](Sums& own, index_t side) CK_TILE_FORCE_INLINE {
                typename Multiply::CTile started;
                Multiply::start_product(started, stage.a, stage.b[side], already_fenced);
                // With TMA a step is a block, and the matrix cores wait for each instruction here.
                if (loads_early && side == 0) {
                    next = load(places = moved(places, step + 1 < tile.steps ? 1 : 0));
                }
                const auto factors = tile_elementwise_in(
                    [&](float x) { return x * now.of_sides[side]; }, now.of_rows);
                Multiply::wait(started);
                auto product = cast_tile<float>(started);
                map_rows(product, [](float x, float factor) { return x * factor; }, factors);
                tile_elementwise_inout([](float& sum, float x) { sum += x; }, own, product);
            };
            index_t side = 0;
            // Without a branch between them, ptxas would hold the products of both sides at once.
            (((side == 0 || used > (Form::has_gate ? 0 : half) ? add(sums, side) : void()), ++side),
             ...);
            now = loads_early ? next : load(places_of(step + 1));
        });
    }

  private:
    struct step_scales {
        per_row<float, Sums> of_rows;
        float of_sides[Base::sides];
    };

    /// A step is shorter than the wait for memory, so the tile's scales are brought into the L2
    /// cache first. The threads take a sector of each 8 rows, or of each 8 steps if those are
    /// neighbours.
    template <typename Tile>
    CK_TILE_DEVICE void prefetch_scales(const Tile& tile, index_t half) const {
        const auto ask = [&](const scale_array& x, index_t line, index_t step) {
            const index_t along = min(k_of<Base::depth>(tile, step) / block, x.blocks - 1);
            prefetch_global(x.address(tile.batch, min(line, x.lines - 1), along));
        };
        const index_t thread = get_thread_id(), row = thread % Pipeline::kM;
        CK_TILE_NO_UNROLL
        for (index_t step = thread / Pipeline::kM * 8 + row % 8; step < tile.steps + 8;
             step += 16) {
            ask(of_rows, tile.row + row, step);
        }
        CK_TILE_NO_UNROLL
        for (index_t i = thread; i < tile.steps * Base::sides; i += Pipeline::kThreads) {
            ask(of_columns, (tile.column + i % Base::sides * half) / block, i / Base::sides);
        }
    }

    /// Where the thread's scales of the first block along k are. Past an edge they are the last.
    struct scale_places {
        per_row<const float*, Sums> of_rows;
        const float* of_sides[Base::sides];
    };
    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE scale_places find(const Tile& tile, index_t half) const {
        scale_places places{};
        map_positions(
            places.of_rows, {tile.row}, [&](const float*, index_t row) CK_TILE_FORCE_INLINE {
                return pin_address(of_rows.address(tile.batch, min(row, of_rows.lines - 1), 0));
            });
        CK_TILE_UNROLL
        for (index_t side = 0; side < Base::sides; ++side) {
            const index_t across = min((tile.column + side * half) / block, of_columns.lines - 1);
            places.of_sides[side] = of_columns.address(tile.batch, across, 0);
        }
        return places;
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE scale_places moved(scale_places places,
                                                           std::uint32_t blocks) const {
        tile_elementwise_inout([&](const float*& at) { at += blocks * of_rows.block_stride; },
                               places.of_rows);
        CK_TILE_UNROLL
        for (const float*& at : places.of_sides) {
            at += blocks * of_columns.block_stride;
        }
        return places;
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static step_scales load(const scale_places& places) {
        step_scales scales{
            tile_elementwise_in([](const float* at) { return load_element(at); }, places.of_rows),
            {}};
        CK_TILE_UNROLL
        for (index_t side = 0; side < Base::sides; ++side) {
            scales.of_sides[side] = load_element(places.of_sides[side]);
        }
        return scales;
    }
};

} // namespace ck_tile::gemm_impl
