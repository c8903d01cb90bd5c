#pragma once

#include "ck_tile/core/tensor/tile_window.hpp"

namespace ck_tile {

/// Overwrites the window, with no barrier. A window with no distribution adopts the tile's.
template <detail::window Window, detail::tile Tile>
CK_TILE_DEVICE void store_tile(const Window& window, const Tile& tile,
                               detail::call_site site = detail::here()) {
    if constexpr (detail::loadable<Window>) {
        window.store(tile, {}, {}, site);
    } else {
        make_tile_window(window, tile.get_tile_distribution()).store(tile, {}, {}, site);
    }
}

/// `partition_index` takes the place of the calling thread's (warp, lane).
template <typename View, typename Lengths, detail::tile Tile>
CK_TILE_DEVICE void
store_tile(const tile_window_with_static_lengths<View, Lengths>& window, const Tile& tile,
           const multi_index<Tile::StaticTileDistribution::NDimP>& partition_index,
           detail::call_site site = detail::here()) {
    make_tile_window(window, tile.get_tile_distribution(), partition_index)
        .store(tile, {}, {}, site);
}

} // namespace ck_tile
