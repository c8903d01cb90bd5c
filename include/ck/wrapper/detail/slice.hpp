// Slices, and the layouts that they select.
#pragma once

#include "ck/wrapper/detail/layout_class.hpp"

namespace ck::wrapper {

template <typename From, typename To>
struct Slice {
    From from_{};
    To to_{};
};

/// [from, to). A negative `to` ends at length + to + 1, so -1 reaches the end of the mode.
template <typename From, typename To>
CK_TILE_HOST_DEVICE constexpr auto slice(From from, To to) {
    static_assert(!std::is_floating_point_v<From> && !std::is_floating_point_v<To>,
                  "the bounds of a slice must be integers");
    using detail::as_index;
    return Slice<decltype(as_index(from)), decltype(as_index(to))>{as_index(from), as_index(to)};
}
template <typename To>
CK_TILE_HOST_DEVICE constexpr auto slice(To to) {
    return slice(Number<0>{}, to);
}
CK_TILE_HOST_DEVICE constexpr auto slice() { return slice(Number<-1>{}); }

namespace detail {

template <typename T>
inline constexpr bool has_slice = false;
template <typename From, typename To>
inline constexpr bool has_slice<Slice<From, To>> = true;
template <typename... Ts>
inline constexpr bool has_slice<Tuple<Ts...>> = (has_slice<Ts> || ...);

template <typename Length, typename To>
CK_TILE_HOST_DEVICE constexpr auto slice_end([[maybe_unused]] Length length, To to) {
    if constexpr (!is_constant<To>) {
        return to < 0 ? length + to + 1 : to;
    } else if constexpr (To::value < 0) {
        return length + to + Number<1>{};
    } else {
        return to;
    }
}

/// What is left of a mode: `kept` has its new shape as the only entry, or is empty. There is one
/// transform per old leaf.
template <typename Kept, typename Transforms>
struct cut {
    Kept kept;
    Transforms transforms;
};
template <typename Kept, typename Transforms>
CK_TILE_HOST_DEVICE constexpr cut<Kept, Transforms> make_cut(Kept kept, Transforms transforms) {
    return {kept, transforms};
}

/// Holds each leaf at its index.
template <typename Indices>
CK_TILE_HOST_DEVICE constexpr auto freeze(Indices indices) {
    return detail::tabulate<Indices::size()>(
        [&](auto i) { return ck_tile::make_freeze_transform(indices[i]); });
}

template <typename Radices, typename Index>
CK_TILE_HOST_DEVICE constexpr auto cut_mode(const Radices& radices, Index index) {
    if constexpr (is_tuple<Index>) {
        static_assert(is_tuple<Radices> && rank_of<Radices> == rank_of<Index>,
                      "slicing needs one entry per mode: a single slice cannot cover several");
        const auto cuts = detail::tabulate<Index::size()>(
            [&](auto i) { return detail::cut_mode(radices[i], index[i]); });
        return [&]<index_t... Is>(Sequence<Is...>) {
            const auto transforms = concat_tuple(cuts[Number<Is>{}].transforms...);
            if constexpr (has_slice<Index>) {
                return detail::make_cut(make_tuple(concat_tuple(cuts[Number<Is>{}].kept...)),
                                        transforms);
            } else {
                return detail::make_cut(Tuple<>{}, transforms);
            }
        }(iota<Index::size()>{});
    } else if constexpr (has_slice<Index>) {
        static_assert(!is_tuple<Radices>, "a single slice cannot cover a nested mode");
        const auto length = as_index(radices);
        const auto from = index.from_;
        const auto end = detail::slice_end(length, index.to_);
        CK_DETAIL_REQUIRE(from >= Number<0>{}, "a slice must not start below 0");
        CK_DETAIL_REQUIRE(end <= length, "a slice must not end past the length of its mode");
        CK_DETAIL_REQUIRE(from <= end, "a slice must not end before it starts");
        return detail::make_cut(make_tuple(end - from),
                                make_tuple(ck_tile::make_slice_transform(length, from, end)));
    } else {
        CK_DETAIL_REQUIRE(as_index(index) >= Number<0>{} &&
                              as_index(index) < detail::volume(radices),
                          "an index beside a slice must be inside its mode");
        return detail::make_cut(Tuple<>{}, detail::freeze(detail::leaf_indices(radices, index)));
    }
}

template <typename L, typename Index>
CK_TILE_HOST_DEVICE constexpr auto slice_layout(const L& layout, Index index) {
    const auto left = detail::cut_mode(layout_parts::radices(layout), index);
    return layout_parts::join(
        left.kept[Number<0>{}],
        detail::apply_in_order(layout_parts::descriptor(layout), left.transforms));
}

} // namespace detail
} // namespace ck::wrapper
