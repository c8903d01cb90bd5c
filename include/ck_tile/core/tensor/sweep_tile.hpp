// Visiting a thread's elements by their place in the tile.
#pragma once

#include "ck_tile/core/tensor/static_distributed_tensor.hpp"
#include "ck_tile/core/utility/functional.hpp"

namespace ck_tile {

/// Calls f(tile_distributed_index<digits...>{}) for each digit combination, the last fastest.
template <index_t... Lengths, typename F>
CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void sweep_tile_span(tile_distributed_span<Lengths...>,
                                                                F&& f) {
    using nest = detail::nest<sequence<Lengths...>, detail::iota<sizeof...(Lengths)>>;
    nest::template run<tile_distributed_index>(f, detail::iota<(Lengths * ... * 1)>{});
}

namespace detail {

template <typename Encoding, typename F, typename... Outer>
CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void sweep_from(F& f, Outer...) {
    if constexpr (sizeof...(Outer) == Encoding::NDimX) {
        f(tuple<Outer...>{});
    } else {
        sweep_tile_span(typename span_of<Encoding, sizeof...(Outer)>::type{},
                        [&](auto index) { sweep_from<Encoding>(f, Outer{}..., index); });
    }
}

} // namespace detail

/// Calls f(index) for each of the thread's elements, with dimension 0 outermost.
template <detail::tile Tile, typename F>
CK_TILE_DEVICE void sweep_tile(F&& f) {
    detail::sweep_from<detail::encoding_of<Tile>>(f);
}
template <detail::tile Tile, typename F>
CK_TILE_DEVICE void sweep_tile(const Tile&, F&& f) {
    detail::sweep_from<detail::encoding_of<Tile>>(f);
}

} // namespace ck_tile
