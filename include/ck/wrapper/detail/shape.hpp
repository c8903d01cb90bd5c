// Shapes are nested tuples of integers. A mode is an entry of a tuple, and a leaf is an integer at
// any depth. Calls are qualified throughout, since a tuple brings ck_tile's names into lookup.
#pragma once

#include "ck/utility/common_header.hpp"
#include "ck_tile/core/layout/index_math.hpp"

// A compile error if the condition is made of constants, and otherwise a stop at run time.
#define CK_DETAIL_REQUIRE(CONDITION, REASON)                                                       \
    do {                                                                                           \
        [[maybe_unused]] auto holds = (CONDITION);                                                 \
        if constexpr (::ck_tile::detail::is_constant<decltype(holds)>) {                           \
            static_assert(decltype(holds)::value, REASON);                                         \
        } else if (!holds) {                                                                       \
            ::ck_tile::detail::stop(REASON);                                                       \
        }                                                                                          \
    } while (false)

namespace ck::wrapper::detail {

namespace core = ck_tile::detail;
using core::all_constant;
using core::as_index;
using core::element_t;
using core::iota;
using core::is_constant;
using core::is_tuple;

template <typename T>
inline constexpr index_t rank_of = 1;
template <typename... Ts>
inline constexpr index_t rank_of<Tuple<Ts...>> = sizeof...(Ts);

template <typename T>
inline constexpr index_t depth_of = 0;
template <typename... Ts>
inline constexpr index_t depth_of<Tuple<Ts...>> = 1 + ck_tile::max(0, depth_of<Ts>...);

template <typename T>
inline constexpr index_t leaf_count = 1;
template <typename... Ts>
inline constexpr index_t leaf_count<Tuple<Ts...>> = (leaf_count<Ts> + ... + 0);

/// The same nesting, with nothing at the leaves.
template <typename T>
struct nesting {
    using type = Number<0>;
};
template <typename... Ts>
struct nesting<Tuple<Ts...>> {
    using type = Tuple<typename nesting<Ts>::type...>;
};

/// The sum of a sequence's first K values.
template <index_t K, typename Counts, typename Positions = iota<K>>
inline constexpr index_t sum_before = 0;
template <index_t K, typename Counts, index_t... Is>
inline constexpr index_t sum_before<K, Counts, Sequence<Is...>> = (Counts::at(Is) + ... + 0);

/// The tuple of f(Number<0>), ..., f(Number<N - 1>).
template <index_t N, typename F>
CK_TILE_HOST_DEVICE constexpr auto tabulate(F f) {
    return ck_tile::generate_tuple(f, Number<N>{});
}

/// The mode that a path of positions leads to.
template <typename T>
CK_TILE_HOST_DEVICE constexpr T mode_at(const T& x, Sequence<>) {
    return x;
}
template <typename T, index_t I, index_t... Rest>
CK_TILE_HOST_DEVICE constexpr auto mode_at(const T& x, Sequence<I, Rest...>) {
    static_assert(is_tuple<T> && 0 <= I && I < rank_of<T>, "the shape has no such mode");
    return detail::mode_at(x[Number<I>{}], Sequence<Rest...>{});
}

/// An integer of 64 bits stays that wide only if something in Given is.
template <typename Given, typename T>
CK_TILE_HOST_DEVICE constexpr auto as_wide_as(T x) {
    if constexpr (core::is_wide<Given>) {
        return x;
    } else {
        return as_index(x);
    }
}

/// The product of the leaves.
template <typename Shape>
CK_TILE_HOST_DEVICE constexpr auto volume(Shape shape) {
    return detail::as_wide_as<Shape>(
        core::long_product(UnrollNestedTuple(shape), iota<leaf_count<Shape>>{}));
}

/// The flat tuple of the modes' volumes.
template <typename Shape>
CK_TILE_HOST_DEVICE constexpr auto mode_lengths(Shape shape) {
    return detail::tabulate<rank_of<Shape>>(
        [&](auto i) { return as_index(detail::volume(shape[i])); });
}

/// The same shape with each run-time length prepared for division.
template <typename Shape>
CK_TILE_HOST_DEVICE constexpr auto as_radices(Shape shape) {
    if constexpr (is_tuple<Shape>) {
        return detail::tabulate<Shape::size()>(
            [&](auto i) { return detail::as_radices(shape[i]); });
    } else {
        return core::as_divisor(shape);
    }
}

/// The digits of an index from position K on, the first fastest. The last is not reduced.
template <index_t K = 0, typename Radices, typename Index>
CK_TILE_HOST_DEVICE constexpr auto digits([[maybe_unused]] const Radices& radices, Index index) {
    if constexpr (K + 1 == Radices::size()) {
        return make_tuple(index);
    } else if constexpr (is_constant<Index> && is_constant<element_t<K, Radices>>) {
        const auto radix = radices[Number<K>{}];
        return concat_tuple(make_tuple(index % radix),
                            detail::digits<K + 1>(radices, index / radix));
    } else {
        const auto radix = radices[Number<K>{}];
        return concat_tuple(make_tuple(core::remainder(index, radix)),
                            detail::digits<K + 1>(radices, core::quotient(index, radix)));
    }
}

/// One index per leaf. An integer, alone or as a tuple's only entry, is split over all the leaves
/// that it stands for.
template <typename Radices, typename Index>
CK_TILE_HOST_DEVICE constexpr auto leaf_indices(const Radices& radices, Index index) {
    if constexpr (!is_tuple<Index>) {
        static_assert(!std::is_floating_point_v<Index>, "an index must be an integer");
        return detail::digits(UnrollNestedTuple(radices), as_index(index));
    } else if constexpr (rank_of<Index> == 1 && depth_of<Index> == 1) {
        return detail::leaf_indices(radices, index[Number<0>{}]);
    } else {
        static_assert(is_tuple<Radices> && rank_of<Radices> == rank_of<Index>,
                      "an index needs one entry per mode, or a single integer");
        return UnrollNestedTuple(detail::tabulate<Index::size()>(
            [&](auto i) { return detail::leaf_indices(radices[i], index[i]); }));
    }
}

/// The arguments of a call operator as one tuple.
template <typename... Args>
CK_TILE_HOST_DEVICE constexpr auto as_index_tuple(Args... args) {
    if constexpr (sizeof...(Args) == 1 && (is_tuple<Args> && ...)) {
        return (args, ...);
    } else {
        return make_tuple(args...);
    }
}

} // namespace ck::wrapper::detail
