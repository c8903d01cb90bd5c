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

/// Overwrites the window with the tile, whatever its view's operation, and skips the pads. The two
/// must have the same element type, and the same distribution if the window has one. It is not a
/// barrier, so other warps need one before they read the data.
template <detail::window Window, detail::tile Tile, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE CK_TILE_DETAIL_THIN void
store_tile(const Window& window, const Tile& tile, number<Access> access = {},
           bool_constant<CheckPads> pads = {}, detail::call_site site = detail::here()) {
    detail::window_for<Tile>(window).store(tile, access, pads, site);
}
/// Does the same as store_tile. It exists for programs written for CK Tile.
template <detail::window Window, detail::tile Tile, index_t Access = -1>
CK_TILE_DEVICE void store_tile_raw(const Window& window, const Tile& tile,
                                   number<Access> access = {},
                                   detail::call_site site = detail::here()) {
    store_tile(window, tile, access, {}, site);
}

/// Stores the tile as if the calling thread were the (warp, lane) in `partition_index`.
template <typename View, typename Lengths, detail::tile Tile>
CK_TILE_DEVICE void
store_tile(const tile_window_with_static_lengths<View, Lengths>& window, const Tile& tile,
           const multi_index<Tile::StaticTileDistribution::NDimP>& partition_index,
           detail::call_site site = detail::here()) {
    make_tile_window(window, tile.get_tile_distribution(), partition_index)
        .store(tile, {}, {}, site);
}

/// Combines the tile with memory by the view's operation, such as atomic_add. If several threads
/// hold one element, each of them contributes.
template <detail::window Window, detail::tile Tile, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE CK_TILE_DETAIL_THIN void
update_tile(const Window& window, const Tile& tile, number<Access> access = {},
            bool_constant<CheckPads> pads = {}, detail::call_site site = detail::here()) {
    detail::window_for<Tile>(window).update(tile, access, pads, site);
}
/// Does the same as update_tile. It exists for programs written for CK Tile.
template <detail::window Window, detail::tile Tile, index_t Access = -1, bool CheckPads = true,
          bool Nop = false>
CK_TILE_DEVICE void update_tile_raw(const Window& window, const Tile& tile,
                                    number<Access> access = {}, bool_constant<CheckPads> pads = {},
                                    bool_constant<Nop> = {},
                                    detail::call_site site = detail::here()) {
    update_tile(window, tile, access, pads, site);
}

} // namespace ck_tile
