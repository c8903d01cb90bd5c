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

template <detail::window Window, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE constexpr auto load_tile([[maybe_unused]] const Window& window,
                                        [[maybe_unused]] number<Access> access = {},
                                        [[maybe_unused]] bool_constant<CheckPads> pads = {},
                                        [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        return window.load(access, pads, site);
    } else {
        return null_tensor{};
    }
}

template <detail::destination Tile, detail::window Window, index_t Access = -1,
          bool CheckPads = true>
CK_TILE_DEVICE void load_tile([[maybe_unused]] Tile& tile, [[maybe_unused]] const Window& window,
                              [[maybe_unused]] number<Access> access = {},
                              [[maybe_unused]] bool_constant<CheckPads> pads = {},
                              [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        window.load(tile, access, pads, site);
    }
}

/// As load_tile, but the tile is defined only after a fence. A null window leaves it alone.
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

/// Adds `offset` to each access's element offset, after the descriptor.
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

/// Calls f(out&, one value per window) for each element of a tile like the first window's.
template <typename... Windows, typename F, index_t Access = -1, bool CheckPads = true>
CK_TILE_DEVICE constexpr auto load_tile_with_elementwise(const tuple<Windows...>& windows, F f,
                                                         number<Access> access = {},
                                                         bool_constant<CheckPads> pads = {},
                                                         detail::call_site site = detail::here()) {
    return windows[number<0>{}].load(windows, f, access, pads, site);
}

} // namespace ck_tile
