// Loading a tile from global memory into LDS without waiting for it. The destination comes first.
// Its contents are undefined until a wait covers the load, and other warps also need a barrier.
#pragma once

#include "ck_tile/core/arch/fence.hpp"
#include "ck_tile/core/tensor/load_tile.hpp"

namespace ck_tile {
namespace detail {

/// The instructions of a load from a window, or of a copy that describes its own.
template <typename Window>
struct planned {
    using type = access_plan<typename Window::TileDstr::DstrEncode,
                             typename Window::BottomTensorDesc, sizeof(typename Window::DataType)>;
};
template <typename Copy>
    requires requires { typename Copy::async_plan; }
struct planned<Copy> {
    using type = typename Copy::async_plan;
};
template <typename Window>
using plan_of = typename planned<Window>::type;
template <typename Window>
inline constexpr index_t bytes_per_thread =
    plan_of<Window>::num_pieces * plan_of<Window>::piece_bytes;

} // namespace detail

/// Does the same as async_load_tile, but reads from `offset` elements further on in memory. The
/// destination does not move.
template <detail::window LdsWindow, detail::window Window, typename Offset, index_t Access = -1,
          bool CheckPads = true, bool Linear = false>
CK_TILE_DEVICE void async_load_tile_with_offset(
    [[maybe_unused]] const LdsWindow& lds, [[maybe_unused]] const Window& window,
    [[maybe_unused]] Offset offset, [[maybe_unused]] number<Access> access = {},
    [[maybe_unused]] bool_constant<CheckPads> pads = {}, bool_constant<Linear> = {},
    [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        window.async_load_with_offset(offset, lds, access, pads, {}, site);
    }
}

/// Starts a copy that has the effect of store_tile(lds, load_tile(window)), for any layout. Call
/// async_commit and async_wait before the data is used. Where the target cannot copy straight to
/// LDS, the data goes through registers.
template <detail::window LdsWindow, detail::window Window, index_t Access = -1,
          bool CheckPads = true, bool Linear = false>
CK_TILE_DEVICE void async_load_tile(const LdsWindow& lds, const Window& window,
                                    number<Access> access = {}, bool_constant<CheckPads> pads = {},
                                    bool_constant<Linear> linear = {},
                                    detail::call_site site = detail::here()) {
    async_load_tile_with_offset(lds, window, 0, access, pads, linear, site);
}

/// Starts a copy to LDS in lane order. `lds` has the dimensions (access, warp, data), and its
/// origin is ignored. Along the last dimension, the lanes' vectors follow each other.
template <detail::window LdsWindow, detail::window Window, index_t Access = -1,
          bool CheckPads = true, bool Nop = false>
CK_TILE_DEVICE void
async_load_tile_raw([[maybe_unused]] const LdsWindow& lds, [[maybe_unused]] const Window& window,
                    [[maybe_unused]] number<Access> access = {},
                    [[maybe_unused]] bool_constant<CheckPads> pads = {}, bool_constant<Nop> = {},
                    [[maybe_unused]] detail::call_site site = detail::here()) {
    if constexpr (detail::has_source<Window>::value) {
        window.async_load_raw(lds, access, pads, {}, site);
    }
}

/// Closes a stage: the async loads that this warp has started since the last commit.
CK_TILE_DEVICE void async_commit() {
    detail::arch::commit_stage();
    CK_TILE_DETAIL_CHECK(loads().commit());
}

/// Waits for all committed stages but the newest Pending. AMD counts instructions instead, so each
/// of those stages must hold a load of a whole window of each type in Sources. Naming fewer only
/// waits longer. It is not a barrier.
template <index_t Pending = 0, typename... Sources>
CK_TILE_DEVICE void async_wait(detail::call_site site = detail::here()) {
    static_assert(Pending >= 0, "async_wait: the number of pending stages must not be negative");
    static_assert(Pending == 0 || sizeof...(Sources) > 0,
                  "async_wait: to leave stages pending, name the types of the windows that a stage "
                  "loads from, as in async_wait<1, decltype(window)>()");
    detail::arch::wait_for_stages<Pending, detail::plan_of<remove_cvref_t<Sources>>...>();
    CK_TILE_DETAIL_CHECK(wait_for_stages(
        Pending, (0 + ... + ck_tile::detail::bytes_per_thread<remove_cvref_t<Sources>>)));
    const detail::arch::warp_order order(site);
}

} // namespace ck_tile
