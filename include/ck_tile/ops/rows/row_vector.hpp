// One thread's vector of a row. A row-wise operator works on these, and has
//   State, identity(), merge(a, b)    a partial result of 4, 8 or 16 bytes;
//   take(state, values, valid)        which adds the values whose valid(i) holds;
//   finish(state, row, is_first)      the row's result; one thread of the row is its first;
//   writes_rows, uses_columns         whether it has `apply`, and whether that calls `column`;
//   apply(result, values, column)     the output for a vector, in float. column(pointer) loads the
//                                     matching packed_vector of a per-column tensor.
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

/// A vector as whole words. One that comes from several branches would otherwise be taken apart in
/// each of them, and so be waited for at once.
template <typename T, index_t N>
struct packed_vector {
    using Tile = static_distributed_tensor<T, own_vector<N>>;
    word<N * sizeof(T)> bits;

    CK_TILE_DEVICE packed_vector(const Tile& tile) : bits(bit_cast<word<N * sizeof(T)>>(tile)) {}
    CK_TILE_DEVICE Tile tile() const { return bit_cast<Tile>(bits); }

    CK_TILE_DEVICE static packed_vector filled(float value) {
        Tile tile;
        set_tile(tile, value);
        return tile;
    }
};

} // namespace ck_tile::detail
