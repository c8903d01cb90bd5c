// The norms' slow path, for the rare row whose statistics do not fit a float: its squares overflow
// or underflow, or x + residual overflows. A double has the range for all of them.
#pragma once

#include "ck_tile/ops/rows/kernel/operation.hpp"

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

/// Normalises a row of which nothing has been written yet, and stores its statistics. After the
/// reduction a thread reads only the elements that it writes, so an output may be an input.
template <typename Op, typename T, address_space_enum Space>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void norm_in_double(const Op& op,
                                                        const whole_row<T, Space>& row) {
    using Scalar = packed_vector<T, 1>;
    constexpr auto global = address_space_enum::global;
    constexpr bool is_centred = Op::State::is_centred;

    struct element {
        Scalar rounded; ///< x + residual in T, which is what the fast path normalises.
        double value;   ///< The same, unless that has overflowed.
    };
    const auto read = [&](long_index_t column) CK_TILE_FORCE_INLINE {
        const Scalar x = load_one<Space>(row.x + column);
        if (row.residual == nullptr) {
            return element{x, x.floats()[0]};
        }
        const Scalar more = load_one<Space>(row.residual + column), sum = rounded_sum(x, more);
        const float value = sum.floats()[0];
        return element{sum, __builtin_fabsf(value) <= numeric<float>::max()
                                ? value
                                : double{x.floats()[0]} + more.floats()[0]};
    };

    // The sums of the distances from the first element, and of their squares. Measuring from an
    // element keeps a large mean from costing precision, and makes a constant row exact.
    const double pivot = is_centred && op.n > 0 ? read(0).value : 0;
    double sum = 0, squares = 0;
    CK_TILE_NO_UNROLL
    for (long_index_t column = row.thread; column < op.n; column += row.threads) {
        const double distance = read(column).value - pivot;
        sum += is_centred ? distance : 0;
        squares += distance * distance;
    }
    if constexpr (Space == global) {
        const simple_reduction<double, plus<double>> add{0, {}};
        // A loop, so that the kernel holds one copy of the reduction.
        CK_TILE_NO_UNROLL
        for (index_t i = is_centred ? 0 : 1; i < 2; ++i) {
            const double total = thread_group{row.threads}.reduce(i == 0 ? sum : squares, add);
            sum = i == 0 ? total : sum;
            squares = i == 0 ? squares : total;
        }
    }
    const double rest = sum * op.exact_per_column;
    const double variance = squares * op.exact_per_column - rest * rest;
    const double factor = wide_rsqrt((variance < 0 ? 0 : variance) + op.epsilon);
    if (row.thread == 0) {
        op.store_statistics(row.number, static_cast<float>(pivot + rest),
                            static_cast<float>(factor));
    }

    CK_TILE_NO_UNROLL
    for (long_index_t column = row.thread; column < op.n; column += row.threads) {
        const auto read_or = [&](const T* data, float otherwise) {
            return data != nullptr ? load_one(data + column).floats()[0] : otherwise;
        };
        const element x = read(column);
        const float y =
            static_cast<float>((x.value - pivot - rest) * factor) * read_or(op.gamma, 1);
        store_one<Space>(row.y + column,
                         Scalar::from_floats(is_centred ? y + read_or(op.beta, 0) : y));
        if (row.sum != nullptr) {
            store_one<Space>(row.sum + column, x.rounded);
        }
    }
}

} // namespace ck_tile::rows_impl
