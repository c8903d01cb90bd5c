// What both of the tutorial's kernels start from: a 32 x 32 tile, and a window on a matrix.
#pragma once

#include "ck_tile/core.hpp"

namespace tutorial {

using namespace ck_tile;

inline constexpr index_t side = 32, lanes = get_warp_size(), warps = 128 / lanes;

using ByRows = tile_layout<tile_dim<by::step<2>, by::warp<warps>, by::lane<lanes / 8>>,
                           tile_dim<by::lane<8>, by::step<4>>>;

template <bounds_check Edges = bounds_check::per_element, typename T>
CK_TILE_DEVICE auto window_on(T* data, index_t rows, index_t columns, multi_index<2> origin) {
    const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
        data, make_tuple(rows, columns), number<4>{});
    const auto padded = pad_tensor_view(view, ByRows::get_lengths(), sequence<true, true>{});
    return make_tile_window(with_bounds_check<Edges>(padded), ByRows::get_lengths(), origin,
                            ByRows{});
}

} // namespace tutorial
