// The arithmetic of layer and RMS normalisation.
#pragma once

#include "ck_tile/block/reduce/group_reduce.hpp"

namespace ck_tile::rows_impl {

/// Whether a float's sums give a row this variance plus epsilon in full. They do not if the squares
/// overflowed, or are so small that those which underflowed would count. It is false for NaN.
CK_TILE_DEVICE bool is_variance_in_range(float total) {
    return total >= 0x1p-100F && total <= 0x1p126F;
}

/// 1 / sqrt(x), as precise as a float, for any x from 2^-500 to 2^500, and for 0 and infinity. A
/// double's own square root and division would cost the whole kernel registers.
CK_TILE_DEVICE double wide_rsqrt(double x) {
    const auto power_of_two = [](index_t exponent) {
        return bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
    };
    const auto exponent = static_cast<index_t>(bit_cast<std::uint64_t>(x) >> 52) - 1023;
    const index_t half = min(max(exponent / 2, -250), 250);
    return fast_rsqrt(static_cast<float>(x * power_of_two(-2 * half))) * power_of_two(-half);
}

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

    /// Before `take`, with one of the row's elements.
    CK_TILE_DEVICE void start(float element) { pivot = count == 0 ? element : pivot; }
    /// So many of the values are `elements`, and the others equal the pivot.
    template <index_t N>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(const thread_buffer<float, N>& values,
                                                  index_t elements) {
        count += static_cast<float>(elements);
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

    CK_TILE_DEVICE void start(float) {}
    template <index_t N>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(const thread_buffer<float, N>& values, index_t) {
        float part = 0;
        CK_TILE_UNROLL
        for (index_t i = 0; i < N; ++i) {
            part += values[i] * values[i];
        }
        squares += part;
    }
};

/// The reduction of a row to its moments: the `sum` and the `squares` of the distances from a
/// `pivot`. And what becomes of them.
template <bool Centred>
struct norm_statistics {
    using State = std::conditional_t<Centred, centred_moments, raw_moments>;

    float *mean, *inv_std;
    float epsilon, per_column; ///< The latter is 1 / n.
    double exact_per_column;

    struct scaling {
        float pivot, factor, offset;

        CK_TILE_DEVICE float operator()(float x) const {
            return Centred ? (x - pivot) * factor + offset : x * factor;
        }
    };
    /// The same for the rare row whose statistics do not fit a float: its squares overflow or
    /// underflow, or x + residual overflows. A double has the range for all of them.
    struct wide_scaling {
        double pivot, rest, factor;

        CK_TILE_DEVICE float operator()(double x) const {
            return static_cast<float>((x - pivot - rest) * factor);
        }
    };

    CK_TILE_DEVICE State identity() const { return {}; }
    CK_TILE_DEVICE State merge(State a, State b) const { return a.merge(b); }
    CK_TILE_DEVICE State across(State state, lane_group lanes) const { return state.across(lanes); }

    CK_TILE_DEVICE bool is_in_range(State state) const {
        return is_variance_in_range(__builtin_fabsf(variance_of(state)) + epsilon);
    }

    /// One thread of the row `is_first`, and stores its statistics.
    CK_TILE_DEVICE scaling finish(State state, long_index_t row, bool is_first) const {
        const float rest = state.sum * per_column, variance = variance_of(state);
        const float factor = fast_rsqrt((variance < 0 ? 0 : variance) + epsilon);
        store(is_first, row, state.pivot + rest, factor);
        return {state.pivot, factor, -rest * factor};
    }
    /// The pivot is the row's first element if Centred, and otherwise 0, as the sum then is.
    CK_TILE_DEVICE wide_scaling finish(double pivot, double sum, double squares, long_index_t row,
                                       bool is_first) const {
        const double rest = sum * exact_per_column;
        const double variance = squares * exact_per_column - rest * rest;
        const double factor = wide_rsqrt((variance < 0 ? 0 : variance) + epsilon);
        store(is_first, row, static_cast<float>(pivot + rest), static_cast<float>(factor));
        return {pivot, rest, factor};
    }

  private:
    /// Rounding may leave it slightly below 0.
    CK_TILE_DEVICE float variance_of(State state) const {
        const float rest = state.sum * per_column;
        return state.squares * per_column - rest * rest;
    }
    CK_TILE_DEVICE void store(bool is_first, long_index_t row, float centre, float factor) const {
        if (is_first && mean != nullptr) {
            ragged_run<float>(mean + row, 1).set(0, centre);
        }
        if (is_first && inv_std != nullptr) {
            ragged_run<float>(inv_std + row, 1).set(0, factor);
        }
    }
};

} // namespace ck_tile::rows_impl
