// One thread's vector of a row. A row-wise operator works on these, and has
//   State, identity(), merge(a, b)    a partial result of 4, 8 or 16 bytes;
//   take(state, values, valid)        which adds the values whose valid(i) holds;
//   finish(state, row, is_first)      the row's result; one thread of the row is its first;
//   writes_rows, uses_columns         whether it has `apply`, and whether that calls `column`;
//   apply(result, values, column)     which turns values into output. column(pointer) loads the
//                                     matching vector of a per-column tensor.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile::detail {

/// Each thread holds the whole tile, and has a window of its own.
template <index_t N>
using own_vector = tile_layout<tile_replicas<by::lane<get_warp_size()>>, tile_dim<by::step<N>>>;

/// The N elements from `column` on, of which those outside the buffer are absent. They move in
/// vectors of Width.
template <index_t N, index_t Width = N, bounds_check Bounds = bounds_check::per_element,
          typename Buffer, typename Column>
CK_TILE_DEVICE constexpr auto vector_window(Buffer buffer, Column column) {
    constexpr auto lengths = own_vector<N>::get_lengths();
    const auto place = make_naive_tensor_descriptor_with_offset(
        lengths, make_tuple(number<1>{}), column, number<Width>{}, number<1>{});
    return make_tile_window(with_bounds_check<Bounds>(make_tensor_view(buffer, place)), lengths,
                            {0}, own_vector<N>{});
}

/// The output for a vector. `load(pointer)` gives the matching one of a per-column tensor.
template <typename Op, typename Result, typename Tile, typename Load>
CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE Tile applied(const Op& op, const Result& result,
                                                        const Tile& vector, Load load) {
    auto values = cast_tile<float>(vector);
    op.apply(result, values, [&](const auto* data) { return cast_tile<float>(load(data)); });
    return cast_tile<typename Tile::DataType>(values);
}

} // namespace ck_tile::detail
