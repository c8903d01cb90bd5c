// The tile that most tests here move: `rows` by 16 integers over two warps, in vectors of 4.
#pragma once

#include "ck_tile/core.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test {

inline constexpr index_t rows = get_warp_size(), columns = 16, cells = rows * columns;
inline constexpr int poison = -7;

using Layout = tile_layout<tile_dim<by::step<2>, by::warp<2>, by::lane<rows / 4>>,
                           tile_dim<by::lane<4>, by::step<4>>>;
using Lengths = tuple<number<rows>, number<columns>>;

/// The nth of several dense tiles in a row, with no distribution.
template <typename Shape = Lengths, typename T>
CK_TILE_DEVICE auto dense_window(T* tiles, index_t n = 0) {
    return make_tile_window(make_naive_tensor_view_packed<address_space_enum::global>(
                                tiles + n * cells, Shape{}, number<4>{}),
                            Shape{}, {0, 0});
}

/// 1, 2, 3 and so on.
inline std::vector<int> counting(int count) {
    return tabulate(count, [](int i) { return i + 1; });
}

/// Expects the nth dense tile to hold value(row, column).
inline void expect_tile(const std::vector<int>& tiles, index_t n, int (*value)(int, int)) {
    for (index_t i = 0; i < cells; ++i) {
        ASSERT_EQ(tiles.at(n * cells + i), value(i / columns, i % columns))
            << "tile " << n << ", row " << i / columns << ", column " << i % columns;
    }
}

} // namespace ck_tile::test
