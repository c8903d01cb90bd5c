// Small things that CK Tile's pipelines ask of tiles, windows and LDS.
#pragma once

#include "ck_tile/core/tensor/sweep_tile.hpp"

namespace ck_tile {
namespace detail {

/// Whether both are tiles with the same element type and as many elements in a thread. The
/// spelling is CK Tile's.
template <typename X, typename Y>
inline constexpr bool is_similiar_distributed_tensor_v = false;
template <typename T, typename X, typename Y>
inline constexpr bool is_similiar_distributed_tensor_v<static_distributed_tensor<T, X>,
                                                       static_distributed_tensor<T, Y>> =
    table_of<typename X::DstrEncode>.buffer_size == table_of<typename Y::DstrEncode>.buffer_size;

/// The index of a span that has these digits. That of a tile's span remembers the tile.
template <index_t... Lengths, index_t... Digits>
CK_TILE_HOST_DEVICE constexpr auto index_in(tile_distributed_span<Lengths...>,
                                            sequence<Digits...>) {
    return tile_distributed_index<Digits...>{};
}
template <typename Encoding, index_t Dim, index_t... Lengths, index_t... Digits>
CK_TILE_HOST_DEVICE constexpr auto index_in(owned_span<Encoding, Dim, Lengths...>,
                                            sequence<Digits...>) {
    return owned_index<Encoding, Dim, Digits...>{};
}

template <typename Span, typename Unpacks, typename Corner, typename F, index_t... Members>
CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr void visit_box(F& f, sequence<Members...>) {
    using box = nest<Unpacks, iota<Unpacks::size()>>;
    CK_TILE_DETAIL_CALL(
        f, index_in(Span{}, Corner{} + typename box::template index<sequence, Members>{})...);
}

} // namespace detail

/// Does the same as sweep_tile_span, but each call of f gets the indices of a box, in row-major
/// order. Unpacks is a sequence with the box's length along each factor of the span.
template <typename Span, typename F,
          typename Unpacks = uniform_sequence_gen_t<Span::Impl::size(), 1>>
CK_TILE_HOST_DEVICE constexpr void sweep_tile_uspan(Span, F&& f, Unpacks = {}) {
    using boxes = decltype(typename Span::Impl{} / Unpacks{});
    static_assert(std::is_same_v<decltype(boxes{} * Unpacks{}), typename Span::Impl>,
                  "each unpack count must divide its factor of the span");
    static_ford<boxes>{}([&](auto box) {
        detail::visit_box<Span, Unpacks, decltype(box * Unpacks{})>(
            f, detail::iota<detail::product(Unpacks{})>{});
    });
}

/// For the LDS window of a raw async load, whose dimensions are (access, warp, data), returns a
/// tuple of two byte counts: from the view's pointer to the calling warp's first row, and from one
/// access to the next.
template <typename Window>
CK_TILE_DEVICE constexpr auto get_async_store_smem_info(const Window& window) {
    const auto bytes_to = [&](index_t access, index_t warp) {
        return static_cast<index_t>(
            window.bottom_tensor_view_.desc_.calculate_offset({access, warp, 0}) *
            sizeof(typename Window::DataType));
    };
    return tuple<index_t, index_t>(bytes_to(0, get_warp_id()), bytes_to(1, 0) - bytes_to(0, 0));
}

/// Waits until at most `count` of the warp's LDS instructions are pending. It is not a barrier.
template <typename Count = index_t, index_t Most = waitcnt_arg::kMaxLgkmCnt - 1>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void lds_load_fence(Count count = 0,
                                                        detail::call_site site = detail::here()) {
    // The count is an immediate. This search for it folds away if it is a constant.
    if (Most == 0 || static_cast<index_t>(count) >= Most) {
        s_waitcnt<waitcnt_arg::kMaxVmCnt, waitcnt_arg::kMaxExpCnt, Most>(site);
    } else if constexpr (Most > 0) {
        lds_load_fence<Count, Most - 1>(count, site);
    }
}

} // namespace ck_tile
