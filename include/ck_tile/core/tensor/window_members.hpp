// The members of the window types.
//
// Device functions that return `auto` are constexpr here and in the other tile headers, because
// nvcc otherwise refuses `decltype(load_tile(...))` outside the body of a device function.
#pragma once

#include "ck_tile/core/tensor/async_target.hpp"
#include "ck_tile/core/tensor/tile_transfer.hpp"

namespace ck_tile::detail {

template <typename View, typename Lengths>
struct window_base {
    using BottomTensorView = View;
    using WindowLengths = Lengths;
    using BottomTensorDesc = typename View::TensorDesc;
    using DataType = remove_cv_t<typename View::DataType>;
    static constexpr index_t NDimBottomTensor = View::get_num_of_dimension();
    using BottomTensorIndex = multi_index<NDimBottomTensor>;
    static_assert(check_window_lengths<Lengths::size(), NDimBottomTensor>::checked);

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
    CK_TILE_HOST_DEVICE CK_TILE_DETAIL_THIN constexpr void move(const BottomTensorIndex& step) {
        CK_TILE_UNROLL
        for (index_t d = 0; d < NDimBottomTensor; ++d) {
            window_origin_.data[d] =
                moved_index<checks_short_moves<View>>(window_origin_.data[d], step.data[d]);
        }
    }
    CK_TILE_HOST_DEVICE void init_raw() {}
};

/// The base of a window with a distribution, once its position has passed the check.
template <typename Encoding, typename View, typename Lengths>
CK_TILE_HOST_DEVICE CK_TILE_DETAIL_THIN constexpr window_base<View, Lengths>
placed(const View& view, Lengths lengths, const typename View::TensorIndex& origin) {
    reach_check<View, lengths_of<Encoding>>::require(view, origin);
    return {view, lengths, origin};
}

/// With SingleAccesses, an access number other than -1 selects one access; without, it is ignored.
template <typename View, typename Lengths, typename Distribution, bool SingleAccesses>
struct distributed_window : window_base<View, Lengths> {
    using TileDstr = Distribution;
    using typename window_base<View, Lengths>::DataType;
    using typename window_base<View, Lengths>::BottomTensorIndex;

    multi_index<Distribution::NDimX> thread_part_;

    CK_TILE_HOST_DEVICE constexpr void set_window_origin(const BottomTensorIndex& origin) {
        this->window_origin_ = origin;
        reach::require(this->bottom_tensor_view_, origin);
    }
    CK_TILE_HOST_DEVICE constexpr void move(const BottomTensorIndex& step) {
        reach::move(this->bottom_tensor_view_, this->window_origin_, step);
    }

    CK_TILE_HOST_DEVICE static constexpr Distribution get_tile_distribution() { return {}; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_access() {
        return transfer<true>::plan::num_accesses;
    }

    template <tile Tile, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE void load(Tile& tile, number<Access> = {}, bool_constant<CheckPads> = {},
                             call_site site = here()) const {
        if constexpr (loading<Tile>::holds) {
            start<CheckPads>().template load<chosen<Access>>(tile.thread_buf_.data, site);
        }
    }
    template <index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE CK_TILE_DETAIL_THIN constexpr auto load(number<Access> access = {},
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
        if constexpr (loading<Tile>::holds) {
            start<CheckPads>(offset).template load<chosen<Access>>(tile.thread_buf_.data, site);
        }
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
            CK_TILE_UNROLL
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

    /// The tile is defined only after a fence.
    template <tile Tile, index_t Access = -1, bool CheckPads = true, bool Nop = false>
    CK_TILE_DEVICE void load_raw(Tile& tile, number<Access> = {}, bool_constant<CheckPads> = {},
                                 bool_constant<Nop> = {}, call_site site = here()) const {
        if constexpr (loading<Tile>::holds) {
            start<CheckPads>().template load<chosen<Access>, true>(tile.thread_buf_.data, site);
        }
    }

    /// `offset` is added to the source's element offsets only.
    template <typename Offset, typename LdsWindow, index_t Access = -1, bool CheckPads = true,
              bool Linear = false>
    CK_TILE_DEVICE void async_load_with_offset(Offset offset, const LdsWindow& lds,
                                               number<Access> = {}, bool_constant<CheckPads> = {},
                                               bool_constant<Linear> = {},
                                               call_site site = here()) const {
        check_destination<LdsWindow>();
        static_assert(LdsWindow::NDimBottomTensor == Distribution::NDimX,
                      "the windows of an async load must have the same number of dimensions");
        using target =
            mirrored_target<typename LdsWindow::BottomTensorView, typename transfer<true>::plan>;
        start<CheckPads>(offset).template load_async<chosen<Access>>(
            target{lds.bottom_tensor_view_, lds.window_origin_ + thread_part_}, site);
    }
    template <typename LdsWindow, index_t Access = -1, bool CheckPads = true, bool Linear = false>
    CK_TILE_DEVICE void
    async_load(const LdsWindow& lds, number<Access> access = {}, bool_constant<CheckPads> pads = {},
               bool_constant<Linear> linear = {}, call_site site = here()) const {
        async_load_with_offset(0, lds, access, pads, linear, site);
    }
    template <typename LdsWindow, index_t Access = -1, bool CheckPads = true, bool Nop = false>
    CK_TILE_DEVICE void async_load_raw(const LdsWindow& lds, number<Access> = {},
                                       bool_constant<CheckPads> = {}, bool_constant<Nop> = {},
                                       call_site site = here()) const {
        check_destination<LdsWindow>();
        static_assert(
            LdsWindow::NDimBottomTensor == 3,
            "the LDS window of a raw async load has three dimensions: access, warp, data");
        using target =
            lane_order_target<typename LdsWindow::BottomTensorView, typename transfer<true>::plan>;
        start<CheckPads>().template load_async<chosen<Access>>(target{lds.bottom_tensor_view_},
                                                               site);
    }

    template <tile Tile, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE void store(const Tile& tile, number<Access> = {}, bool_constant<CheckPads> = {},
                              call_site site = here()) const {
        if constexpr (storing<Tile>::holds) {
            start<CheckPads>().template update<chosen<Access>, memory_operation_enum::set>(
                tile.thread_buf_.data, site);
        }
    }
    template <tile Tile, index_t Access = -1>
    CK_TILE_DEVICE void store_raw(const Tile& tile, number<Access> access = {},
                                  call_site site = here()) const {
        store(tile, access, {}, site);
    }

    /// Combines the tile into memory by the view's operation.
    template <tile Tile, index_t Access = -1, bool CheckPads = true>
    CK_TILE_DEVICE void update(const Tile& tile, number<Access> = {}, bool_constant<CheckPads> = {},
                               call_site site = here()) const {
        if constexpr (storing<Tile>::holds) {
            start<CheckPads>().template update<chosen<Access>, View::DstInMemOp>(
                tile.thread_buf_.data, site);
        }
    }
    template <tile Tile, index_t Access = -1, bool CheckPads = true, bool Nop = false>
    CK_TILE_DEVICE void update_raw(const Tile& tile, number<Access> access = {},
                                   bool_constant<CheckPads> pads = {}, bool_constant<Nop> = {},
                                   call_site site = here()) const {
        update(tile, access, pads, site);
    }

  private:
    using reach = reach_check<View, lengths_of<typename Distribution::DstrEncode>>;
    template <bool CheckPads>
    using transfer = tile_transfer<View, typename Distribution::DstrEncode, CheckPads>;
    template <index_t Access>
    static constexpr index_t chosen = SingleAccesses ? Access : -1;

    template <typename Tile>
    using loading =
        check_transfer<DataType, typename Distribution::DstrEncode, typename Tile::DataType,
                       encoding_of<Tile>, View::get_num_of_dimension()>;
    template <typename Tile>
    using storing = check_transfer<typename Tile::DataType, encoding_of<Tile>, DataType,
                                   typename Distribution::DstrEncode, View::get_num_of_dimension()>;

    template <typename LdsWindow>
    CK_TILE_DEVICE static void check_destination() {
        static_assert(LdsWindow::BottomTensorView::buffer_view::get_address_space() !=
                          address_space_enum::global,
                      "an async load takes its destination first, and that is a window on LDS");
        static_assert(std::is_same_v<typename LdsWindow::DataType, DataType>,
                      "the windows of an async load must have the same element type");
    }

    template <bool CheckPads>
    CK_TILE_DEVICE CK_TILE_DETAIL_THIN transfer<CheckPads> start() const {
        if constexpr (checks_every_access) {
            reach::require(this->bottom_tensor_view_, this->window_origin_);
        }
        return {this->bottom_tensor_view_, this->window_origin_, thread_part_, 0};
    }
    template <bool CheckPads, typename Offset>
    CK_TILE_DEVICE transfer<CheckPads> start(Offset offset) const {
        const View& view = this->bottom_tensor_view_;
        if constexpr (requires { Offset::size(); }) {
            return start<CheckPads>(view.desc_.calculate_offset(offset));
        } else {
            const long_index_t shift = as_long(offset);
            if (checks_every_access || shift != 0) {
                reach::require(view, this->window_origin_, shift);
            }
            return {view, this->window_origin_, thread_part_, shift};
        }
    }
};

} // namespace ck_tile::detail
