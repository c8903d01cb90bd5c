// A window is a view, an origin and, if it is to be loaded from, a distribution. The elements that
// it touches are the origin plus the distribution's indices; its lengths do not clip.
#pragma once

#include "ck_tile/core/tensor/window_members.hpp"

namespace ck_tile {
namespace detail {

template <typename T>
concept view = requires { typename T::TensorDesc; };
template <typename T>
concept window = requires { typename T::BottomTensorView; };
template <typename T>
concept loadable = requires { typename T::TileDstr; };

/// (warp, lane), in a form that lets AMD's compiler move LDS addresses out of a loop. The usual
/// warp number comes from a cross-lane instruction, which the compiler must leave where it is.
CK_TILE_DEVICE multi_index<2> hoistable_partition() {
    return {get_warp_id(bool_constant<false>{}), get_lane_id()};
}

template <typename View>
inline constexpr bool wants_hoisting = View::TensorDesc::facts.data[0].wants_hoisting;

/// The calling thread's first index in a tile on this view.
template <typename View, typename Encoding>
CK_TILE_DEVICE constexpr auto own_index(tile_distribution<Encoding> distribution) {
    if constexpr (Encoding::NDimP == 2 && wants_hoisting<View>) {
        static_assert(check_lanes_of<Encoding>::checked);
        return distribution.calculate_index(hoistable_partition());
    } else {
        return distribution.calculate_index();
    }
}

} // namespace detail

/// A window with no distribution. It can be stored to, with the distribution of the tile, but not
/// loaded from.
template <typename View, typename Lengths>
struct tile_window_with_static_lengths
    : detail::window_base<remove_cvref_t<View>, remove_cvref_t<Lengths>> {};

/// A window with a distribution, which can be loaded from and stored to.
template <typename View, typename Lengths, typename Distribution, index_t NumCoord = 1>
struct tile_window_with_static_distribution
    : detail::distributed_window<remove_cvref_t<View>, remove_cvref_t<Lengths>,
                                 remove_cvref_t<Distribution>, false> {};

/// A window that can also load or store one of a thread's vectors at a time. LinearDims is only a
/// hint: the descriptor's periods already say which steps are constant offsets.
template <typename View, typename Lengths, typename Distribution, typename LinearDims>
struct tile_window_linear
    : detail::distributed_window<remove_cvref_t<View>, remove_cvref_t<Lengths>,
                                 remove_cvref_t<Distribution>, true> {};

/// Returns a window with no distribution, whose first element is the view's element `origin`.
template <detail::view View, typename Lengths>
CK_TILE_HOST_DEVICE constexpr auto make_tile_window(const View& view, Lengths lengths,
                                                    const typename View::TensorIndex& origin) {
    return tile_window_with_static_lengths<View, Lengths>{{view, lengths, origin}};
}

/// Returns a window whose loads and stores act as if the calling thread were the (warp, lane) in
/// `partition_index`.
template <detail::view View, typename Lengths, typename Encoding>
CK_TILE_HOST_DEVICE constexpr auto
make_tile_window(const View& view, Lengths lengths, const typename View::TensorIndex& origin,
                 tile_distribution<Encoding> distribution,
                 const multi_index<Encoding::NDimP>& partition_index) {
    CK_TILE_DETAIL_OBSERVE(observe_partition(detail::table_of<Encoding>, false));
    return tile_window_with_static_distribution<View, Lengths, decltype(distribution)>{
        {detail::placed<Encoding>(view, lengths, origin),
         distribution.calculate_index(partition_index)}};
}

/// Returns a window whose first element is the view's element `origin`, and whose tiles have this
/// distribution. It copies the view and touches no memory. The lengths do not clip an access, so
/// pad the view if a tile may hang over its edge.
template <detail::view View, typename Lengths, typename Encoding, index_t NumCoord = 1>
CK_TILE_DEVICE constexpr auto
make_tile_window(const View& view, Lengths lengths, const typename View::TensorIndex& origin,
                 tile_distribution<Encoding> distribution, number<NumCoord> = {}) {
    CK_TILE_DETAIL_OBSERVE(observe_partition(detail::table_of<Encoding>, true));
    return tile_window_with_static_distribution<View, Lengths, decltype(distribution), NumCoord>{
        {detail::placed<Encoding>(view, lengths, origin), detail::own_index<View>(distribution)}};
}

/// Returns a copy of the window at another origin, which counts from the start of the view.
template <detail::window Window>
CK_TILE_HOST_DEVICE constexpr auto
make_tile_window(const Window& window, const typename Window::BottomTensorIndex& origin) {
    Window moved = window;
    moved.set_window_origin(origin);
    return moved;
}
/// Returns a window with the same view and lengths, and this origin and distribution.
template <detail::window Window, typename Encoding>
CK_TILE_DEVICE constexpr auto make_tile_window(const Window& window,
                                               const typename Window::BottomTensorIndex& origin,
                                               tile_distribution<Encoding> distribution) {
    return make_tile_window(window.bottom_tensor_view_, window.window_lengths_, origin,
                            distribution);
}
/// Returns a window with the same view, lengths and origin, and this distribution.
template <detail::window Window, typename Encoding, index_t NumCoord = 1>
CK_TILE_DEVICE constexpr auto make_tile_window(const Window& window,
                                               tile_distribution<Encoding> distribution,
                                               number<NumCoord> coords = {}) {
    return make_tile_window(window.bottom_tensor_view_, window.window_lengths_,
                            window.window_origin_, distribution, coords);
}
/// The same, as if the calling thread were the (warp, lane) in `partition_index`.
template <detail::window Window, typename Encoding>
CK_TILE_HOST_DEVICE constexpr auto
make_tile_window(const Window& window, tile_distribution<Encoding> distribution,
                 const multi_index<Encoding::NDimP>& partition_index) {
    return make_tile_window(window.bottom_tensor_view_, window.window_lengths_,
                            window.window_origin_, distribution, partition_index);
}

/// Does the same as make_tile_window, but the window also obeys the access number of a load or
/// store.
template <detail::view View, typename Lengths, typename Encoding, typename LinearDims = sequence<>>
CK_TILE_DEVICE constexpr auto
make_tile_window_linear(const View& view, Lengths lengths, const typename View::TensorIndex& origin,
                        tile_distribution<Encoding> distribution, LinearDims = {}) {
    CK_TILE_DETAIL_OBSERVE(observe_partition(detail::table_of<Encoding>, true));
    return tile_window_linear<View, Lengths, decltype(distribution), LinearDims>{
        {detail::placed<Encoding>(view, lengths, origin), detail::own_index<View>(distribution)}};
}
/// Returns a linear window with the same view, lengths and origin, and this distribution.
template <detail::window Window, typename Encoding, typename LinearDims = sequence<>>
CK_TILE_DEVICE constexpr auto make_tile_window_linear(const Window& window,
                                                      tile_distribution<Encoding> distribution,
                                                      LinearDims linear_dims = {}) {
    return make_tile_window_linear(window.bottom_tensor_view_, window.window_lengths_,
                                   window.window_origin_, distribution, linear_dims);
}

// Raw loads need no preparation, so these are the ordinary windows.
template <typename View, typename Lengths, typename Encoding, index_t NumCoord = 1>
CK_TILE_DEVICE constexpr auto
make_tile_window_raw(const View& view, Lengths lengths, const multi_index<Lengths::size()>& origin,
                     tile_distribution<Encoding> distribution, number<NumCoord> coords = {}) {
    return make_tile_window(view, lengths, origin, distribution, coords);
}
template <detail::window Window, typename Encoding>
CK_TILE_DEVICE constexpr auto make_tile_window_raw(const Window& window,
                                                   tile_distribution<Encoding> distribution) {
    return make_tile_window(window, distribution);
}
template <typename View, typename Lengths, typename Encoding, typename LinearDims = sequence<>>
CK_TILE_DEVICE constexpr auto
make_tile_window_linear_raw(const View& view, Lengths lengths,
                            const multi_index<Lengths::size()>& origin,
                            tile_distribution<Encoding> distribution, LinearDims linear_dims = {}) {
    return make_tile_window_linear(view, lengths, origin, distribution, linear_dims);
}
template <detail::window Window, typename Encoding, typename LinearDims = sequence<>>
CK_TILE_DEVICE constexpr auto make_tile_window_linear_raw(const Window& window,
                                                          tile_distribution<Encoding> distribution,
                                                          LinearDims linear_dims = {}) {
    return make_tile_window_linear(window, distribution, linear_dims);
}

/// Returns a window on `view` with the lengths, origin and distribution, if any, of `window`.
template <detail::view View, typename Old, typename Lengths>
CK_TILE_HOST_DEVICE constexpr auto
replace_bottom_tensor_view(const View& view,
                           const tile_window_with_static_lengths<Old, Lengths>& window) {
    return tile_window_with_static_lengths<View, Lengths>{
        {view, window.window_lengths_, window.window_origin_}};
}
template <detail::view View, typename Old, typename Lengths, typename Distribution,
          index_t NumCoord>
CK_TILE_HOST_DEVICE constexpr auto replace_bottom_tensor_view(
    const View& view,
    const tile_window_with_static_distribution<Old, Lengths, Distribution, NumCoord>& window) {
    return tile_window_with_static_distribution<View, Lengths, Distribution, NumCoord>{
        {detail::placed<typename Distribution::DstrEncode>(view, window.window_lengths_,
                                                           window.window_origin_),
         window.thread_part_}};
}
template <detail::view View, typename Old, typename Lengths, typename Distribution,
          typename LinearDims>
CK_TILE_HOST_DEVICE constexpr auto replace_bottom_tensor_view(
    const View& view, const tile_window_linear<Old, Lengths, Distribution, LinearDims>& window) {
    return tile_window_linear<View, Lengths, Distribution, LinearDims>{
        {detail::placed<typename Distribution::DstrEncode>(view, window.window_lengths_,
                                                           window.window_origin_),
         window.thread_part_}};
}

/// Adds `step`, which counts elements and may be negative, to the window's origin.
template <detail::window Window>
CK_TILE_HOST_DEVICE CK_TILE_DETAIL_THIN constexpr void
move_tile_window(Window& window, const typename Window::BottomTensorIndex& step) {
    window.move(step);
}
/// Moves each window of the tuple by the same step.
template <typename First, typename... Rest>
CK_TILE_HOST_DEVICE constexpr void
move_tile_window(tuple<First, Rest...>& windows,
                 const typename remove_cvref_t<First>::BottomTensorIndex& step) {
    ck_tile::apply([&](auto&... each) { (each.move(step), ...); }, windows);
}

} // namespace ck_tile
