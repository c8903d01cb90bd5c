// CK Tile's gather: a dimension along which each thread has an index of its own.
#pragma once

#include "ck_tile/core/layout/transforms.hpp"

namespace ck_tile {
namespace detail {

/// l = index, whatever u is.
template <typename Length, typename Index>
struct indexing_transform : freeze_transform<Index> {
    static constexpr index_t num_upper = 1;
    static constexpr bool is_static = is_constant<Length> && is_constant<Index>;

    Length length{};

    CK_TILE_HOST_DEVICE constexpr auto get_upper_lengths() const { return tuple<Length>(length); }
};

} // namespace detail

/// Returns a transform from one dimension of this length, every position of which stands for the
/// lower index `index`. Threads may pass different indices, and so each reach a row of their own.
template <typename Length, typename Index>
CK_TILE_HOST_DEVICE constexpr auto make_indexing_transform(Length length, Index index) {
    using map = detail::indexing_transform<decltype(as_index(length)), decltype(as_index(index))>;
    return detail::as_transform(map{{as_index(index)}, as_index(length)});
}

} // namespace ck_tile
