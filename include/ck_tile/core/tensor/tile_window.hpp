// A window is a view, an origin and, if it is to be loaded from, a distribution. The elements that
// it touches are the origin plus the distribution's indices; its lengths do not clip.
//
// Device functions that return `auto` are constexpr here and in the other tile headers, because
// nvcc otherwise refuses `decltype(load_tile(...))` outside the body of a device function.
#pragma once

#include "ck_tile/core/tensor/tile_transfer.hpp"

namespace ck_tile {
namespace detail {

template <typename View, typename Lengths>
struct window_base {
    using BottomTensorView = View;
    using WindowLengths = Lengths;
    using BottomTensorDesc = typename View::TensorDesc;
    using DataType = typename View::DataType;
    static constexpr index_t NDimBottomTensor = View::get_num_of_dimension();
    using BottomTensorIndex = multi_index<NDimBottomTensor>;
    static_assert(Lengths::size() == NDimBottomTensor,
                  "a window needs one length per dimension of its view");

    View bottom_tensor_view_;
    Lengths window_lengths_;
    BottomTensorIndex window_origin_;

    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension() { return NDimBottomTensor; }
    CK_TILE_HOST_DEVICE constexpr Lengths get_window_lengths() const {
        return copy_of(window_lengths_);
    }
    CK_TILE_HOST_DEVICE constexpr View get_bottom_tensor_view() const {
        return bottom_tensor_view_;
    }
    CK_TILE_HOST_DEVICE constexpr BottomTensorIndex get_window_origin() const {
        return window_origin_;
    }
    CK_TILE_HOST_DEVICE constexpr void set_window_origin(const BottomTensorIndex& origin) {
        window_origin_ = origin;
    }
    CK_TILE_HOST_DEVICE constexpr void
    set_bottom_tensor_view_data_ptr(typename View::buffer_view::type* data) {
        bottom_tensor_view_.buf_.p_data_ = data;
    }
    CK_TILE_HOST_DEVICE constexpr void move(const BottomTensorIndex& step) {
        window_origin_ += step;
    }
    CK_TILE_HOST_DEVICE void init_raw() {}
};

/// With SingleAccesses, an access number other than -1 selects one access; without, it is ignored.
template <typename View, typename Lengths, typename Distribution, bool SingleAccesses>
struct distributed_window : window_base<View, Lengths> {
    using TileDstr = Distribution;
    using typename window_base<View, Lengths>::DataType;
    using typename window_base<View, Lengths>::BottomTensorIndex;

    multi_index<Distribution::NDimX> thread_part_;

    CK_TILE_HOST_DEVICE static constexpr Distribution get_tile_distribution() { return {}; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_access() {
        return transfer<true>::plan::num_accesses;
    }

    template <tile Tile, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE void load(Tile& tile, number<Access> = {}, bool_constant<CheckPads> = {},
                             call_site site = here()) const {
        check_tile<Tile>();
        start<CheckPads>(0).template load<chosen<Access>>(tile.thread_buf_.data, site);
    }
    template <index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE constexpr auto load(number<Access> access = {},
                                       bool_constant<CheckPads> pads = {},
                                       call_site site = here()) const {
        static_distributed_tensor<DataType, Distribution> tile;
        load(tile, access, pads, site);
        return tile;
    }

    /// `offset` is a number of elements, or a compile-time index that stands for its offset. Pads
    /// are tested before it is added, and the range after.
    template <typename Offset, tile Tile, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE void load_with_offset(Offset offset, Tile& tile, number<Access> = {},
                                         bool_constant<CheckPads> = {},
                                         call_site site = here()) const {
        check_tile<Tile>();
        start<CheckPads>(offset).template load<chosen<Access>>(tile.thread_buf_.data, site);
    }
    template <typename Offset, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE constexpr auto load_with_offset(Offset offset, number<Access> access = {},
                                                   bool_constant<CheckPads> pads = {},
                                                   call_site site = here()) const {
        static_distributed_tensor<DataType, Distribution> tile;
        load_with_offset(offset, tile, access, pads, site);
        return tile;
    }

    /// Calls f(out&, one value per window) for each element. Each window is read at its own origin.
    template <tile Tile, typename... Windows, typename F, index_t Access = -1,
              bool CheckPads = true>
    CK_TILE_DEVICE void load(Tile& tile, const tuple<Windows...>& windows, F f,
                             number<Access> access = {}, bool_constant<CheckPads> pads = {},
                             call_site site = here()) const {
        static_assert((std::is_same_v<typename remove_cvref_t<Windows>::TileDstr,
                                      typename Tile::StaticTileDistribution> &&
                       ...),
                      "all windows of an elementwise load must have the tile's distribution");
        static_assert(chosen<Access> == -1, "an elementwise load cannot select a single access");
        const auto combine = [&](const auto&... inputs) {
            constexpr index_t size = Tile::get_thread_buffer_size();
            CK_TILE_DETAIL_UNROLL
            for (index_t i = 0; i < size; ++i) {
                f(tile.thread_buf_.data[i], inputs.thread_buf_.data[i]...);
            }
        };
        ck_tile::apply([&](const auto&... each) { combine(each.load(access, pads, site)...); },
                       windows);
    }
    template <typename... Windows, typename F, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE constexpr auto
    load(const tuple<Windows...>& windows, F f, number<Access> access = {},
         bool_constant<CheckPads> pads = {}, call_site site = here()) const {
        static_distributed_tensor<DataType, Distribution> tile;
        load(tile, windows, f, access, pads, site);
        return tile;
    }

    template <tile Tile, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE void store(const Tile& tile, number<Access> = {}, bool_constant<CheckPads> = {},
                              call_site site = here()) const {
        check_tile<Tile>();
        start<CheckPads>(0).template store<chosen<Access>>(tile.thread_buf_.data, site);
    }

  private:
    template <bool CheckPads>
    using transfer = tile_transfer<View, typename Distribution::DstrEncode, CheckPads>;
    template <index_t Access>
    static constexpr index_t chosen = SingleAccesses ? Access : -1;

    template <typename Tile>
    CK_TILE_DEVICE static void check_tile() {
        static_assert(std::is_same_v<typename Tile::DataType, DataType>,
                      "the tile and the window must have the same element type: use cast_tile");
        static_assert(std::is_same_v<typename Tile::StaticTileDistribution, Distribution>,
                      "the tile and the window must have the same distribution");
    }

    template <bool CheckPads, typename Offset>
    CK_TILE_DEVICE transfer<CheckPads> start(Offset offset) const {
        const View& view = this->bottom_tensor_view_;
        if constexpr (requires { Offset::size(); }) {
            return start<CheckPads>(view.desc_.calculate_offset(offset));
        } else {
            return {view, this->window_origin_ + thread_part_,
                    static_cast<typename View::buffer_view::offset_type>(offset)};
        }
    }
};

template <typename T>
concept view = requires { typename T::TensorDesc; };
template <typename T>
concept window = requires { typename T::BottomTensorView; };
template <typename T>
concept loadable = requires { typename T::TileDstr; };

} // namespace detail

/// Can be stored to, with the distribution of the tile, but not loaded from.
template <typename View, typename Lengths>
struct tile_window_with_static_lengths
    : detail::window_base<remove_cvref_t<View>, remove_cvref_t<Lengths>> {};

template <typename View, typename Lengths, typename Distribution, index_t NumCoord = 1>
struct tile_window_with_static_distribution
    : detail::distributed_window<remove_cvref_t<View>, remove_cvref_t<Lengths>,
                                 remove_cvref_t<Distribution>, false> {};

/// Can also issue single accesses. LinearDims is only a hint: the descriptor's periods already say
/// which steps are constant offsets.
template <typename View, typename Lengths, typename Distribution, typename LinearDims>
struct tile_window_linear
    : detail::distributed_window<remove_cvref_t<View>, remove_cvref_t<Lengths>,
                                 remove_cvref_t<Distribution>, true> {};

template <detail::view View, typename Lengths>
CK_TILE_HOST_DEVICE constexpr auto make_tile_window(const View& view, Lengths lengths,
                                                    const typename View::TensorIndex& origin) {
    return tile_window_with_static_lengths<View, Lengths>{{view, lengths, origin}};
}

/// `partition_index` takes the place of the calling thread's (warp, lane).
template <detail::view View, typename Lengths, typename Encoding>
CK_TILE_HOST_DEVICE constexpr auto
make_tile_window(const View& view, Lengths lengths, const typename View::TensorIndex& origin,
                 tile_distribution<Encoding> distribution,
                 const multi_index<Encoding::NDimP>& partition_index) {
    return tile_window_with_static_distribution<View, Lengths, decltype(distribution)>{
        {{view, lengths, origin}, distribution.calculate_index(partition_index)}};
}

template <detail::view View, typename Lengths, typename Encoding, index_t NumCoord = 1>
CK_TILE_DEVICE constexpr auto
make_tile_window(const View& view, Lengths lengths, const typename View::TensorIndex& origin,
                 tile_distribution<Encoding> distribution, number<NumCoord> = {}) {
    return tile_window_with_static_distribution<View, Lengths, decltype(distribution), NumCoord>{
        {{view, lengths, origin}, distribution.calculate_index()}};
}

// From another window, keeping what is not given. A new origin is absolute.
template <detail::window Window>
CK_TILE_HOST_DEVICE constexpr auto
make_tile_window(const Window& window, const typename Window::BottomTensorIndex& origin) {
    Window moved = window;
    moved.set_window_origin(origin);
    return moved;
}
template <detail::window Window, typename Encoding>
    requires detail::view<typename Window::BottomTensorView>
CK_TILE_DEVICE constexpr auto make_tile_window(const Window& window,
                                               const typename Window::BottomTensorIndex& origin,
                                               tile_distribution<Encoding> distribution) {
    return make_tile_window(window.bottom_tensor_view_, window.window_lengths_, origin,
                            distribution);
}
template <detail::window Window, typename Encoding>
CK_TILE_DEVICE constexpr auto make_tile_window(const Window& window,
                                               tile_distribution<Encoding> distribution) {
    return make_tile_window(window, window.window_origin_, distribution);
}
template <detail::window Window, typename Encoding>
CK_TILE_HOST_DEVICE constexpr auto
make_tile_window(const Window& window, tile_distribution<Encoding> distribution,
                 const multi_index<Encoding::NDimP>& partition_index) {
    return make_tile_window(window.bottom_tensor_view_, window.window_lengths_,
                            window.window_origin_, distribution, partition_index);
}

template <detail::view View, typename Lengths, typename Encoding, typename LinearDims = sequence<>>
CK_TILE_DEVICE constexpr auto
make_tile_window_linear(const View& view, Lengths lengths, const typename View::TensorIndex& origin,
                        tile_distribution<Encoding> distribution, LinearDims = {}) {
    return tile_window_linear<View, Lengths, decltype(distribution), LinearDims>{
        {{view, lengths, origin}, distribution.calculate_index()}};
}
template <detail::window Window, typename Encoding, typename LinearDims = sequence<>>
CK_TILE_DEVICE constexpr auto make_tile_window_linear(const Window& window,
                                                      tile_distribution<Encoding> distribution,
                                                      LinearDims linear_dims = {}) {
    return make_tile_window_linear(window.bottom_tensor_view_, window.window_lengths_,
                                   window.window_origin_, distribution, linear_dims);
}

template <detail::window Window>
CK_TILE_HOST_DEVICE constexpr void
move_tile_window(Window& window, const typename Window::BottomTensorIndex& step) {
    window.move(step);
}
template <typename First, typename... Rest>
CK_TILE_HOST_DEVICE constexpr void
move_tile_window(tuple<First, Rest...>& windows,
                 const typename remove_cvref_t<First>::BottomTensorIndex& step) {
    ck_tile::apply([&](auto&... each) { (each.move(step), ...); }, windows);
}

} // namespace ck_tile
