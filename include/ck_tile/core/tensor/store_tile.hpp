#pragma once

#include "ck_tile/core/tensor/tile_window.hpp"

namespace ck_tile {
namespace detail {

/// A window with no distribution adopts the tile's.
template <typename Tile, typename Window>
CK_TILE_DEVICE constexpr auto window_for(const Window& window) {
    static_assert(view<typename Window::BottomTensorView>,
                  "cannot store to a null window: test is_null_tile_window first");
    if constexpr (loadable<Window>) {
        return window;
    } else {
        return make_tile_window(window, Tile::get_tile_distribution());
    }
}

} // namespace detail

/// Overwrites the window, whatever its view's operation, with no barrier.
template <detail::window Window, detail::tile Tile, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE void store_tile(const Window& window, const Tile& tile, number<Access> access = {},
                               bool_constant<CheckPads> pads = {},
                               detail::call_site site = detail::here()) {
    detail::window_for<Tile>(window).store(tile, access, pads, site);
}
template <detail::window Window, detail::tile Tile, index_t Access = -1>
CK_TILE_DEVICE void store_tile_raw(const Window& window, const Tile& tile,
                                   number<Access> access = {},
                                   detail::call_site site = detail::here()) {
    store_tile(window, tile, access, {}, site);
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

/// Combines the tile into memory by the view's operation. Each replica contributes.
template <detail::window Window, detail::tile Tile, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE void update_tile(const Window& window, const Tile& tile, number<Access> access = {},
                                bool_constant<CheckPads> pads = {},
                                detail::call_site site = detail::here()) {
    detail::window_for<Tile>(window).update(tile, access, pads, site);
}
template <detail::window Window, detail::tile Tile, index_t Access = -1, bool CheckPads = true,
          bool Nop = false>
CK_TILE_DEVICE void update_tile_raw(const Window& window, const Tile& tile,
                                    number<Access> access = {}, bool_constant<CheckPads> pads = {},
                                    bool_constant<Nop> = {},
                                    detail::call_site site = detail::here()) {
    update_tile(window, tile, access, pads, site);
}

} // namespace ck_tile
