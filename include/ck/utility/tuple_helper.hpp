// Tuples of tuples. The functions stand beside the tuple's base class, where argument-dependent
// lookup finds them.
#pragma once

#include "ck_tile/core/container/container_helper.hpp"

namespace ck_tile::detail {

template <typename... Ts>
CK_TILE_HOST_DEVICE constexpr bool IsNestedTuple(const tuple<Ts...>&) {
    return (is_tuple<Ts> || ...);
}

/// The flat tuple of the leaves, in order. Anything but a tuple is one leaf.
template <typename T>
CK_TILE_HOST_DEVICE constexpr auto UnrollNestedTuple(T x) {
    if constexpr (is_tuple<T>) {
        return [&]<index_t... Is>(sequence<Is...>) {
            return concat_tuple(tuple<>{}, UnrollNestedTuple(x[number<Is>{}])...);
        }(iota<T::size()>{});
    } else {
        return ck_tile::make_tuple(x);
    }
}

} // namespace ck_tile::detail

namespace ck {
using ck_tile::detail::IsNestedTuple;
using ck_tile::detail::UnrollNestedTuple;
} // namespace ck
