// What layer and RMS normalisation share.
#pragma once

#include "ck_tile/ops/rows/launch_rows.hpp"

namespace ck_tile {

/// All pointers but x and y may be null. A stride of -1 means n. With a residual, x + residual is
/// rounded to T and normalised. y and sum may each be x or the residual.
template <typename T>
struct norm_args {
    const T* x = nullptr;
    T* y = nullptr;
    long_index_t m = 0, n = 0;
    const T* gamma = nullptr; ///< n factors.
    const T* beta = nullptr;  ///< n offsets.
    float epsilon = 1e-5F;
    long_index_t x_stride = -1, y_stride = -1;
    const T* residual = nullptr;
    T* sum = nullptr; ///< Receives x + residual.
    long_index_t residual_stride = -1, sum_stride = -1;
    float* mean = nullptr;    ///< Receives m means...
    float* inv_std = nullptr; ///< ...and m of 1 / sqrt(variance or mean square + epsilon).
};

namespace detail {

/// Moments is the state: it has merge and take, a mean of `pivot + rest`, and the `squares` about
/// it.
template <typename T, typename Moments>
struct norm_op {
    using State = Moments;
    static constexpr bool writes_rows = true, uses_columns = true;

    const T *gamma, *beta;
    float *mean, *inv_std;
    float epsilon, per_column;

    struct scaling {
        float pivot, factor, offset;
    };

    CK_TILE_DEVICE State identity() const { return {}; }
    CK_TILE_DEVICE State merge(State a, State b) const { return a.merge(b); }
    template <typename Values, typename Valid>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void take(State& state, const Values& values,
                                                         Valid valid) const {
        state.take(values, valid);
    }

    CK_TILE_DEVICE scaling finish(State state, long_index_t row, bool is_first) const {
        const float factor = arch::quick_rsqrt(state.squares * per_column + epsilon);
        if (is_first && mean != nullptr) {
            mean[row] = state.pivot + state.rest;
        }
        if (is_first && inv_std != nullptr) {
            inv_std[row] = factor;
        }
        return {state.pivot, factor, -state.rest * factor};
    }

    template <typename Tile, typename Column>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE auto apply(scaling row, const Tile& vector,
                                                          Column column) const {
        // Both loads start before either is needed.
        using packed = decltype(column(gamma));
        const packed factors = gamma != nullptr ? column(gamma) : packed::filled(1);
        const packed offsets =
            Moments::is_centred && beta != nullptr ? column(beta) : packed::filled(0);
        auto values = cast_tile<float>(vector);
        tile_elementwise_inout(
            [=](float& x, float factor, float offset) {
                x = Moments::is_centred
                        ? ((x - row.pivot) * row.factor + row.offset) * factor + offset
                        : x * row.factor * factor;
            },
            values, cast_tile<float>(factors.tile()), cast_tile<float>(offsets.tile()));
        return values;
    }
};

template <typename Moments, typename T>
CK_TILE_HOST const char* launch_norm(const char* name, const norm_args<T>& a, hipStream_t stream,
                                     device_workspace workspace) {
    const row_arguments given(name, a.m, a.n);
    const row_job<T> job{a.m,
                         a.n,
                         given.rows("x", a.x, a.x_stride, true),
                         given.rows("y", a.y, a.y_stride, true),
                         given.rows("residual", a.residual, a.residual_stride),
                         given.rows("sum", a.sum, a.sum_stride)};
    given.require(a.epsilon >= 0, "epsilon", "must not be negative or NaN");
    given.require(a.sum == nullptr || a.residual != nullptr, "sum", "needs a residual");
    given.require(Moments::is_centred || a.beta == nullptr, "beta", "must be null");
    given.require(Moments::is_centred || a.mean == nullptr, "mean", "must be null");
    given.require_outside("gamma", given.pointer("gamma", a.gamma), a.n, "y", job.y);
    given.require_outside("beta", given.pointer("beta", a.beta), a.n, "y", job.y);
    const norm_op<T, Moments> op{a.gamma,
                                 a.beta,
                                 given.pointer("mean", a.mean),
                                 given.pointer("inv_std", a.inv_std),
                                 a.epsilon,
                                 1.0F / static_cast<float>(max(a.n, 1))};
    return launch_rows<true>(given, job, op, stream, workspace);
}

} // namespace detail
} // namespace ck_tile
