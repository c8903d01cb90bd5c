// Ranges of indices and offsets. Unlike an index, a range does not wrap, so it shows whether one
// would.
#pragma once

#include "ck_tile/core/layout/index_math.hpp"
#include "ck_tile/core/numeric/bit_cast.hpp"

namespace ck_tile::detail {

/// The integers from `low` to `high`, both included.
struct index_range {
    long_index_t low = 0, high = 0;

    /// Adds `factor` times each value of `other`.
    CK_TILE_HOST_DEVICE constexpr void add(index_range other, long_index_t factor) {
        low = wrapping_mad(low, factor < 0 ? other.high : other.low, factor);
        high = wrapping_mad(high, factor < 0 ? other.low : other.high, factor);
    }
    CK_TILE_HOST_DEVICE constexpr index_range widened(long_index_t margin) const {
        return {low - margin, high + margin};
    }
    CK_TILE_HOST_DEVICE constexpr bool fits_index() const {
        return low >= INT32_MIN && high <= INT32_MAX;
    }
};

/// The offsets that are at most `radius` away from `center`.
struct offset_band {
    long_index_t center, radius;
};
/// The same, for a box that is in the band and is to move by `step` along its last dimension, whose
/// stride is 1.
struct band_ahead : offset_band {
    index_t step;
};

CK_TILE_HOST_DEVICE constexpr long_index_t magnitude(long_index_t x) { return x < 0 ? -x : x; }
CK_TILE_HOST_DEVICE constexpr float magnitude(float x) {
    return bit_cast<float>(bit_cast<std::uint32_t>(x) & 0x7FFFFFFF);
}

/// Whether the sum of index[d] * strides[d] is sure to be in the band for every index in the box.
/// The order of the operations lets the last dimension, which is often constant, fold away.
template <index_t Dims, typename Number>
CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr bool
is_in_band(const index_range* box, const Number* strides, offset_band band) {
    Number halves[Dims + 1] = {};
    auto center = -static_cast<Number>(band.center);
    CK_TILE_UNROLL
    for (index_t d = Dims - 1; d >= 0; --d) {
        const long_index_t half = (box[d].high - box[d].low + 1) / 2;
        halves[d] = static_cast<Number>(half);
        center += (static_cast<Number>(box[d].low) + halves[d]) * strides[d];
    }
    Number farthest = magnitude(center);
    CK_TILE_UNROLL
    for (index_t d = 0; d < Dims - 1; ++d) {
        farthest += halves[d] * magnitude(strides[d]);
    }
    constexpr index_t last = Dims > 0 ? Dims - 1 : 0;
    return farthest <= static_cast<Number>(band.radius) - halves[last] * magnitude(strides[last]);
}

/// Whether the box is still in the band after its move, with an index that has not wrapped. Only
/// the edge ahead matters, and a loop can find the room up to it before it starts.
template <index_t Dims, typename Number>
CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr bool
is_in_band(const index_range* box, const Number* strides, band_ahead band) {
    const index_range last = box[Dims - 1];
    const long_index_t sign = band.step < 0 ? -1 : 1, length = last.high - last.low;
    auto room = static_cast<Number>(band.radius + sign * (band.center - band.step) -
                                    (band.step < 0 ? 0 : length));
    CK_TILE_UNROLL
    for (index_t d = 0; d < Dims - 1; ++d) {
        const long_index_t half = (box[d].high - box[d].low + 1) / 2;
        const Number middle = static_cast<Number>(box[d].low) + static_cast<Number>(half);
        room -= static_cast<Number>(sign) * middle * strides[d];
        room -= static_cast<Number>(half) * magnitude(strides[d]);
    }
    constexpr auto last_index = static_cast<Number>((1LL << 31) - (1 << 16));
    return static_cast<Number>(sign) * static_cast<Number>(last.low) <=
           (room < last_index ? room : last_index);
}

} // namespace ck_tile::detail
