// A flat tuple for device code. Elements of empty type are neither stored nor read, so a tuple of
// constants is itself a constant, wherever its arguments came from.
#pragma once

#include "ck_tile/core/container/sequence.hpp"
#include "ck_tile/core/utility/type_traits.hpp"

namespace ck_tile {
namespace detail {

template <typename T>
inline constexpr bool is_stateless = __is_empty(T) && __is_trivially_constructible(T);

template <index_t I, typename T, bool Stateless = is_stateless<T>>
struct tuple_leaf {
    T value;
    CK_TILE_HOST_DEVICE constexpr tuple_leaf() : value() {}
    template <typename U>
    CK_TILE_HOST_DEVICE constexpr tuple_leaf(int, U&& x) : value(static_cast<U&&>(x)) {}
};
template <index_t I, typename T>
struct tuple_leaf<I, T, true> {
    constexpr tuple_leaf() = default;
    CK_TILE_HOST_DEVICE constexpr tuple_leaf(int, const T&) {}
};

template <index_t I, typename T>
CK_TILE_HOST_DEVICE constexpr T& leaf_value(tuple_leaf<I, T, false>& leaf) {
    return leaf.value;
}
template <index_t I, typename T>
CK_TILE_HOST_DEVICE constexpr const T& leaf_value(const tuple_leaf<I, T, false>& leaf) {
    return leaf.value;
}
template <index_t I, typename T>
CK_TILE_HOST_DEVICE constexpr T leaf_value(const tuple_leaf<I, T, true>&) {
    return {};
}

template <index_t I, typename T, bool Stateless>
T leaf_type(const tuple_leaf<I, T, Stateless>*);

template <typename To, typename From, index_t... Is>
CK_TILE_HOST_DEVICE constexpr void assign_leaves(To& to, const From& from, sequence<Is...>) {
    (static_cast<void>(to[number<Is>{}] = from[number<Is>{}]), ...);
}

// Operators in this namespace are looked at only where an operand is a tuple.
namespace tuples {

struct operand {};

template <typename Positions, typename... Ts>
struct tuple_leaves;
template <index_t... Is, typename... Ts>
struct tuple_leaves<sequence<Is...>, Ts...> : tuple_leaf<Is, Ts>... {
    constexpr tuple_leaves() = default;
    template <typename... Us>
    CK_TILE_HOST_DEVICE constexpr explicit tuple_leaves(int, Us&&... xs)
        : tuple_leaf<Is, Ts>(0, static_cast<Us&&>(xs))... {}
};

} // namespace tuples
using tuples::tuple_leaves;

/// Stands for the leaves of a tuple of constants, so that lookup by argument finds the same names.
struct no_leaves : tuples::operand {};

template <index_t I, typename... Ts>
using nth_type = decltype(leaf_type<valid_index<I, sizeof...(Ts)>::value>(
    static_cast<const tuple_leaves<iota<sizeof...(Ts)>, Ts...>*>(nullptr)));

} // namespace detail

template <typename... Ts>
struct tuple : detail::tuple_leaves<detail::iota<sizeof...(Ts)>, Ts...> {
    constexpr tuple() = default;
    template <typename... Us>
        requires(sizeof...(Us) == sizeof...(Ts) && sizeof...(Us) > 0 &&
                 (__is_constructible(Ts, Us) && ...))
    CK_TILE_HOST_DEVICE constexpr tuple(Us&&... xs)
        : detail::tuple_leaves<detail::iota<sizeof...(Ts)>, Ts...>(0, static_cast<Us&&>(xs)...) {}

    /// The result of tie() assigns through its references.
    template <typename Other>
        requires(sizeof...(Ts) > 0 && (std::is_reference_v<Ts> && ...) &&
                 remove_cvref_t<Other>::size() == sizeof...(Ts))
    CK_TILE_HOST_DEVICE constexpr tuple& operator=(Other&& other) {
        detail::assign_leaves(*this, other, detail::iota<sizeof...(Ts)>{});
        return *this;
    }

    CK_TILE_HOST_DEVICE static constexpr index_t size() { return sizeof...(Ts); }
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return (is_static_v<Ts> && ...); }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is no expression
#define CK_TILE_DETAIL_ACCESSOR(SIGNATURE)                                                         \
    template <index_t I>                                                                           \
    CK_TILE_HOST_DEVICE constexpr decltype(auto) SIGNATURE {                                       \
        return detail::leaf_value<detail::valid_index<I, size()>::value>(*this);                   \
    }                                                                                              \
    template <index_t I>                                                                           \
    CK_TILE_HOST_DEVICE constexpr decltype(auto) SIGNATURE const {                                 \
        return detail::leaf_value<detail::valid_index<I, size()>::value>(*this);                   \
    }
    CK_TILE_DETAIL_ACCESSOR(at(number<I> = {}))
    CK_TILE_DETAIL_ACCESSOR(get(number<I> = {}))
    CK_TILE_DETAIL_ACCESSOR(operator[](number<I>))
    CK_TILE_DETAIL_ACCESSOR(operator()(number<I>))
    // ck::Tuple is this type, under these spellings.
    CK_TILE_DETAIL_ACCESSOR(At(number<I>))
    CK_TILE_HOST_DEVICE static constexpr index_t Size() { return sizeof...(Ts); }
#undef CK_TILE_DETAIL_ACCESSOR
    // NOLINTEND(bugprone-macro-parentheses)
};

/// A tuple of constants has the same members, but needs no leaves and half of the overloads. A
/// sweep makes one such type for each element, so this keeps it quick to compile.
template <typename... Ts>
    requires(detail::is_stateless<Ts> && ...)
struct tuple<Ts...> : detail::no_leaves {
    constexpr tuple() = default;
    template <typename... Us>
        requires(sizeof...(Us) == sizeof...(Ts) && sizeof...(Us) > 0 &&
                 (__is_constructible(Ts, Us) && ...))
    CK_TILE_HOST_DEVICE constexpr tuple(Us&&...) {}

    CK_TILE_HOST_DEVICE static constexpr index_t size() { return sizeof...(Ts); }
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return (is_static_v<Ts> && ...); }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is no expression
#define CK_TILE_DETAIL_ACCESSOR(SIGNATURE)                                                         \
    template <index_t I>                                                                           \
    CK_TILE_HOST_DEVICE constexpr auto SIGNATURE const {                                           \
        return detail::nth_type<I, Ts...>{};                                                       \
    }
    CK_TILE_DETAIL_ACCESSOR(at(number<I> = {}))
    CK_TILE_DETAIL_ACCESSOR(get(number<I> = {}))
    CK_TILE_DETAIL_ACCESSOR(operator[](number<I>))
    CK_TILE_DETAIL_ACCESSOR(operator()(number<I>))
    CK_TILE_DETAIL_ACCESSOR(At(number<I>))
    CK_TILE_HOST_DEVICE static constexpr index_t Size() { return sizeof...(Ts); }
#undef CK_TILE_DETAIL_ACCESSOR
    // NOLINTEND(bugprone-macro-parentheses)
};

CK_TILE_DETAIL_DEDUCTION_GUIDE(template <typename... Ts> tuple(Ts...)->tuple<Ts...>)

template <typename... Ts>
CK_TILE_HOST_DEVICE constexpr tuple<Ts...> make_tuple([[maybe_unused]] Ts... xs) {
    // A sweep makes a tuple of constants for each element, and constructors cost compile time.
    if constexpr ((detail::is_stateless<Ts> && ...)) {
        return {};
    } else {
        return tuple<Ts...>(static_cast<Ts&&>(xs)...);
    }
}

template <typename... Ts>
CK_TILE_HOST_DEVICE constexpr tuple<Ts&...> tie(Ts&... xs) {
    return tuple<Ts&...>(xs...);
}

namespace detail {

/// The leaves of a tuple, or of a class derived from one.
template <typename... Ts>
const tuple_leaves<iota<sizeof...(Ts)>, Ts...>* leaves_of(const tuple<Ts...>*);
template <index_t I, typename Tuple>
using element_t =
    decltype(detail::leaf_type<I>(detail::leaves_of(static_cast<const Tuple*>(nullptr))));

template <typename T>
inline constexpr bool is_tuple = false;
template <typename... Ts>
inline constexpr bool is_tuple<tuple<Ts...>> = true;

} // namespace detail
} // namespace ck_tile

template <typename... Ts>
struct std::tuple_size<ck_tile::tuple<Ts...>> : std::integral_constant<std::size_t, sizeof...(Ts)> {
};
template <std::size_t I, typename... Ts>
struct std::tuple_element<I, ck_tile::tuple<Ts...>> {
    using type = ck_tile::detail::element_t<I, ck_tile::tuple<Ts...>>;
};
