// The tolerances that CK Tile's drivers pass to check_err.
#pragma once

#include "ck_tile/core/numeric/math.hpp"
#include "ck_tile/core/numeric/numeric.hpp"

namespace ck_tile {

/// Returns the greatest of three relative errors: of one rounding to Compute, of one to Out, and of
/// `additions` to Acc. It is 0 if any of the types is an integer.
template <typename Compute, typename Out, typename Acc = Compute>
double get_relative_threshold([[maybe_unused]] long_index_t additions = 1) {
    if constexpr (is_float_v<Compute> && is_float_v<Out> && is_float_v<Acc>) {
        const double sum = type_convert<double>(numeric<Acc>::epsilon()) * additions;
        return ck_tile::max(sum, numeric<Compute>::epsilon(), numeric<Out>::epsilon()) / 2;
    } else {
        return 0;
    }
}

/// Returns that error in a result as large as `largest`.
template <typename Compute, typename Out, typename Acc = Compute>
double get_absolute_threshold(double largest, long_index_t additions = 1) {
    return get_relative_threshold<Compute, Out, Acc>(additions) * ck_tile::abs(largest);
}

} // namespace ck_tile
