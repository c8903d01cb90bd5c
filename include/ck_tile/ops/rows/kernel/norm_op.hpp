// The arithmetic of layer and RMS normalisation.
#pragma once

#include "ck_tile/ops/rows/kernel/norm_in_double.hpp"

namespace ck_tile::rows_impl {

/// Distances are taken from a pivot, so a large mean costs no precision. The pivot starts as an
/// element, and moves to the mean of what is there before each step that joins much more to it.
struct alignas(16) centred_moments {
    static constexpr bool is_centred = true;
    float count, pivot, sum, squares;

    CK_TILE_DEVICE centred_moments about(float point) const {
        const float shift = pivot - point, moved = sum + count * shift;
        return {count, point, moved, squares + shift * (sum + moved)};
    }
    CK_TILE_DEVICE float mean() const { return pivot + sum * fast_rcp(__builtin_fmaxf(count, 1)); }
    CK_TILE_DEVICE centred_moments settled() const { return about(mean()); }

    CK_TILE_DEVICE centred_moments merge(centred_moments other) const {
        other = other.about(count == 0 ? other.pivot : pivot);
        return {count + other.count, other.pivot, sum + other.sum, squares + other.squares};
    }

    /// The first lane has elements if any has.
    CK_TILE_DEVICE centred_moments across(lane_group lanes) const {
        if (lanes.size() == 1) {
            return *this;
        }
        const centred_moments own = about(lanes.first(mean()));
        const auto all =
            lanes.fold(array<float, 3>{own.count, own.sum, own.squares}, [](auto a, auto b) {
                return array<float, 3>{a[0] + b[0], a[1] + b[1], a[2] + b[2]};
            });
        return {all[0], own.pivot, all[1], all[2]};
    }

    template <index_t N>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(const thread_buffer<float, N>& values) {
        pivot = count == 0 ? values[0] : pivot;
        count += N;
        float part = 0;
        CK_TILE_UNROLL
        for (index_t i = 0; i < N; ++i) {
            const float distance = values[i] - pivot;
            sum += distance;
            part += distance * distance;
        }
        squares += part;
    }
};

/// Distances are taken from zero.
struct raw_moments {
    static constexpr bool is_centred = false;
    static constexpr float pivot = 0, sum = 0;
    float squares;

    CK_TILE_DEVICE raw_moments merge(raw_moments other) const { return {squares + other.squares}; }
    CK_TILE_DEVICE raw_moments across(lane_group lanes) const { return {lanes.sum(squares)}; }
    CK_TILE_DEVICE raw_moments settled() const { return *this; }

    template <index_t N>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(const thread_buffer<float, N>& values) {
        float part = 0;
        CK_TILE_UNROLL
        for (index_t i = 0; i < N; ++i) {
            part += values[i] * values[i];
        }
        squares += part;
    }
};

/// Moments is the state: the `sum` and the `squares` of the distances from a `pivot`.
template <typename T, typename Moments>
struct norm_op {
    using State = Moments;
    static constexpr bool writes_rows = true;
    static constexpr index_t columns = Moments::is_centred ? 2 : 1;

    const T *gamma, *beta;
    float *mean, *inv_std;
    float epsilon, per_column; ///< The latter is 1 / n.
    double exact_per_column;
    long_index_t n;

    struct scaling {
        float pivot, factor, offset;
    };

    CK_TILE_DEVICE State identity() const { return {}; }
    CK_TILE_DEVICE State merge(State a, State b) const { return a.merge(b); }
    CK_TILE_DEVICE State across(State state, lane_group lanes) const { return state.across(lanes); }
    CK_TILE_DEVICE State settle(State state) const { return state.settled(); }
    template <typename Values>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(State& state, const Values& values) const {
        state.take(values);
    }

    CK_TILE_DEVICE bool is_in_range(State state) const {
        return is_variance_in_range(__builtin_fabsf(variance_of(state)) + epsilon);
    }
    template <address_space_enum Space>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void redo(const whole_row<T, Space>& row) const {
        norm_in_double(*this, row);
    }

    CK_TILE_DEVICE scaling finish(State state, long_index_t row, bool is_first) const {
        const float rest = state.sum * per_column, variance = variance_of(state);
        const float factor = fast_rsqrt((variance < 0 ? 0 : variance) + epsilon);
        if (is_first) {
            store_statistics(row, state.pivot + rest, factor);
        }
        return {state.pivot, factor, -rest * factor};
    }

    /// Rounding may leave it slightly below 0.
    CK_TILE_DEVICE float variance_of(State state) const {
        const float rest = state.sum * per_column;
        return state.squares * per_column - rest * rest;
    }
    CK_TILE_DEVICE void store_statistics(long_index_t row, float centre, float factor) const {
        if (mean != nullptr) {
            mean[row] = centre;
        }
        if (inv_std != nullptr) {
            inv_std[row] = factor;
        }
    }

    CK_TILE_DEVICE float apply(scaling row, float x, float factor, float offset) const {
        return Moments::is_centred ? ((x - row.pivot) * row.factor + row.offset) * factor + offset
                                   : x * row.factor * factor;
    }
};

} // namespace ck_tile::rows_impl
