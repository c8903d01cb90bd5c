// Loading a tile. The optional arguments are the access to issue (-1 for all; only a linear window
// heeds it) and whether a global view tests its pads.
#pragma once

#include "ck_tile/core/tensor/null_tile_window.hpp"

namespace ck_tile {
namespace detail {

/// False for a null window.
template <typename Window>
struct has_source : std::bool_constant<loadable<Window>> {
    static_assert(check_loadable < loadable<Window> || is_null_window<Window>, Window > ::checked);
};

template <typename T>
concept destination = tile<T> || std::is_same_v<T, null_tensor>;

} // namespace detail

/// Returns the window's elements as a tile with the window's distribution, which it must have. Each
/// thread loads its own elements, and a pad reads as zero. A null window gives a null_tensor.
template <detail::window Window, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE CK_TILE_DETAIL_THIN constexpr auto
load_tile([[maybe_unused]] const Window& window, [[maybe_unused]] number<Access> access = {},
          [[maybe_unused]] bool_constant<CheckPads> pads = {},
          [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        return window.load(access, pads, site);
    } else {
        return null_tensor{};
    }
}

/// Loads the window into `tile`, which must have the window's element type and distribution. A null
/// window leaves the tile unchanged.
template <detail::destination Tile, detail::window Window, index_t Access = -1,
          bool CheckPads = true>
CK_TILE_DEVICE CK_TILE_DETAIL_THIN void
load_tile([[maybe_unused]] Tile& tile, [[maybe_unused]] const Window& window,
          [[maybe_unused]] number<Access> access = {},
          [[maybe_unused]] bool_constant<CheckPads> pads = {},
          [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        window.load(tile, access, pads, site);
    }
}

/// Starts to load the window into `tile`, which may be read only after a buffer_load_fence that
/// covers the load. A null window leaves the tile unchanged.
template <typename Tile, detail::window Window, index_t Access = -1, bool CheckPads = true,
          bool Nop = false>
CK_TILE_DEVICE void
load_tile_raw([[maybe_unused]] Tile& tile, [[maybe_unused]] const Window& window,
              [[maybe_unused]] number<Access> access = {},
              [[maybe_unused]] bool_constant<CheckPads> pads = {}, bool_constant<Nop> = {},
              [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        window.load_raw(tile, access, pads, {}, site);
    }
}

/// Returns the tile that lies `offset` elements further on in memory than the window. The offset is
/// added after the descriptor and the pad test, and before the range check.
template <detail::window Window, typename Offset, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE constexpr auto
load_tile_with_offset([[maybe_unused]] const Window& window, [[maybe_unused]] Offset offset,
                      [[maybe_unused]] number<Access> access = {},
                      [[maybe_unused]] bool_constant<CheckPads> pads = {},
                      [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        return window.load_with_offset(offset, access, pads, site);
    } else {
        return null_tensor{};
    }
}

/// The same, into a tile that has the window's element type and distribution.
template <detail::destination Tile, detail::window Window, typename Offset, index_t Access = -1,
          bool CheckPads = true>
CK_TILE_DEVICE void
load_tile_with_offset([[maybe_unused]] Tile& tile, [[maybe_unused]] const Window& window,
                      [[maybe_unused]] Offset offset, [[maybe_unused]] number<Access> access = {},
                      [[maybe_unused]] bool_constant<CheckPads> pads = {},
                      [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        window.load_with_offset(offset, tile, access, pads, site);
    }
}

/// Loads all the windows, and returns a tile with the first one's type and distribution. It calls
/// f(out&, one value per window) to set each element.
template <typename... Windows, typename F, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE constexpr auto load_tile_with_elementwise(const tuple<Windows...>& windows, F f,
                                                         number<Access> access = {},
                                                         bool_constant<CheckPads> pads = {},
                                                         detail::call_site site = detail::here()) {
    return windows[number<0>{}].load(windows, f, access, pads, site);
}

} // namespace ck_tile
