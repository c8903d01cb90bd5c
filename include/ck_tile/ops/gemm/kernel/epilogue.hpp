// What happens to a tile of finished sums: the scales, alpha and beta, the user's functor, the
// gate.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/ops/gemm/arguments.hpp"
#include "ck_tile/ops/gemm/job.hpp"

namespace ck_tile::gemm_impl {

struct no_pass {
    template <typename Pass>
    CK_TILE_HOST_DEVICE void operator()(const Pass&) const {}
};
template <typename F>
concept has_passes = requires(const F& f) { f.passes(no_pass{}); };

/// Stands for a step that the GEMM does not have.
struct no_step {
    template <typename... Arguments>
    CK_TILE_HOST explicit no_step(const Arguments&...) {}
};

struct scale_step {
    scale_array of_rows, of_columns;

    template <typename C>
    CK_TILE_HOST explicit scale_step(const gemm_extras<C>& extras)
        : of_rows(extras.of_rows), of_columns(extras.of_columns) {}

    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply(Tile& sums, tile_origin origin) const {
        const auto times = [](float sum, float scale) { return sum * scale; };
        const float common = of_tensor(of_rows, origin.batch) * of_tensor(of_columns, origin.batch);
        auto factors = make_per_row(sums, common);
        if (of_rows.is_by_line()) {
            multiply(factors, of_rows, origin.batch, origin.row);
        }
        map_rows(sums, times, factors);
        if (of_columns.is_by_line()) {
            auto more = make_per_column(sums, 1.0F);
            multiply(more, of_columns, origin.batch, origin.column);
            map_columns(sums, times, more);
        }
    }

  private:
    /// Past the edge it loads the last scale again, which takes fewer registers than a test.
    template <typename Vector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(Vector& factors, const scale_array& x,
                                                             index_t batch, index_t first) {
        const ragged_run<const float> scales(x.of_batch(batch), x.lines);
        map_positions(factors, {first}, [&](float factor, index_t line) CK_TILE_FORCE_INLINE {
            return factor * scales.get(min(line, x.lines - 1));
        });
    }
    CK_TILE_DEVICE static float of_tensor(const scale_array& x, index_t batch) {
        return x.data == nullptr || x.is_by_line() ? 1 : x.get(batch, 0, 0);
    }
};

template <typename C>
struct alpha_beta_step {
    float alpha, beta;
    global_matrix<const C> residual;

    CK_TILE_HOST explicit alpha_beta_step(const gemm_extras<C>& extras)
        : alpha(extras.alpha), beta(extras.beta), residual(extras.residual) {}

    /// It reads nothing outside the bounds, where another block may be writing the same C.
    template <typename Tile, typename Origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply(Tile& sums, const Origin& origin) const {
        tile_elementwise_inout([&](float& sum) { sum *= alpha; }, sums);
        if (beta != 0) {
            tile_bounds bounds{0, residual.lines, 0, residual.width};
            if constexpr (std::is_same_v<Origin, bounded_origin>) {
                bounds = origin.bounds;
            }
            const global_matrix<const C> part = residual.part(bounds);
            const tile_origin at{origin.row - bounds.first_row, origin.column - bounds.first_column,
                                 origin.batch};
            // The choice is made once, so that no branch stands between the loads.
            if (part.has_whole_vectors() && at.column * sizeof(C) % 16 == 0) {
                add<16 / sizeof(C)>(sums, part, at);
            } else {
                add<1>(sums, part, at);
            }
        }
    }

  private:
    template <index_t Vector, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add(Tile& sums, const global_matrix<const C>& from,
                                                 tile_origin at) const {
        const auto view = from.template view<bounds_check::trusted, long_index_t, Vector>(at.batch);
        const auto added = load_tile(make_tile_window(
            view, Tile::get_lengths(), {at.row, at.column}, Tile::get_tile_distribution()));
        tile_elementwise_inout([&](float& sum, C x) { sum += beta * type_convert<float>(x); }, sums,
                               added);
    }
};

struct gate_step {
    gemm_activation kind;

    template <typename C>
    CK_TILE_HOST explicit gate_step(const gemm_extras<C>& extras) : kind(extras.gate.kind) {}

    /// Leaves the result in `gates`.
    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply(Tile& gates, const Tile& values) const {
        BiasActivation<float>{nullptr, kind}.passes([&](const auto& pass) CK_TILE_FORCE_INLINE {
            tile_elementwise_inout([&](float& x) { x = pass(x, gemm_position{}); }, gates);
        });
        tile_elementwise_inout([](float& x, float value) { x *= value; }, gates, values);
    }
};

template <typename Args>
struct gemm_epilogue {
    using Form = form_of<Args>;
    using C = typename Form::Output;
    using F = typename Form::Functor;

    F f;
    index_t rows, columns; ///< Of the sums, as the kernel sees them.
    bool is_transposed;    ///< The user's rows are the kernel's columns.
    std::conditional_t<Form::has_scales, scale_step, no_step> scales;
    std::conditional_t<Form::has_alpha_beta, alpha_beta_step<C>, no_step> alpha_beta;
    std::conditional_t<Form::has_gate, gate_step, no_step> gate;

    CK_TILE_HOST gemm_epilogue(const F& functor, const gemm_task<typename Form::Element, C>& task,
                               const gemm_extras<C>& extras)
        : f(functor), rows(task.job.m), columns(task.job.n), is_transposed(task.is_transposed),
          scales(extras), alpha_beta(extras), gate(extras) {}

    /// All but the gate. The functor never sees a position outside the sums.
    template <typename Tile, typename Origin = tile_origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply(Tile& sums, Origin origin) const {
        if constexpr (Form::has_scales) {
            scales.apply(sums, {origin.row, origin.column, origin.batch});
        }
        if constexpr (Form::has_alpha_beta) {
            alpha_beta.apply(sums, origin);
        }
        const auto each = [&](const auto& pass) CK_TILE_FORCE_INLINE {
            const auto one = [&](float sum, index_t row, index_t column) CK_TILE_FORCE_INLINE {
                const index_t i = min(row, rows - 1), j = min(column, columns - 1);
                return pass(
                    sum, gemm_position{origin.batch, is_transposed ? j : i, is_transposed ? i : j});
            };
            map_positions(sums, {origin.row, origin.column}, one);
        };
        if constexpr (has_passes<F>) {
            f.passes(each);
        } else {
            each(f);
        }
    }
};

} // namespace ck_tile::gemm_impl
