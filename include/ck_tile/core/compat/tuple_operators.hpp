// Comparison and element-wise arithmetic for tuples. An operation on two constants gives a
// constant.
#pragma once

#include "ck_tile/core/compat/containers.hpp"

namespace ck_tile::detail::tuples {

/// What a tuple of N elements is combined with, element by element.
template <typename Other, index_t N>
concept list_of = of_static_size<Other> && Other::size() == N;
template <typename T>
concept scalar = any_number<typename plain<T>::type>;

template <typename Op, typename A, typename B, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto zip([[maybe_unused]] const A& a, [[maybe_unused]] const B& b,
                                       sequence<Is...>) {
    if constexpr (scalar<B>) {
        return ck_tile::make_tuple(Op{}(a[number<Is>{}], b)...);
    } else {
        return ck_tile::make_tuple(Op{}(a[number<Is>{}], b[number<Is>{}])...);
    }
}

struct divides {
    template <typename A, typename B>
    CK_TILE_HOST_DEVICE constexpr auto operator()(const A& a, const B& b) const {
        return a / b;
    }
};

template <typename... Ts>
CK_TILE_HOST_DEVICE constexpr bool operator==(const tuple<Ts...>& a, const tuple<Ts...>& b) {
    bool same = true;
    static_for<0, sizeof...(Ts), 1>{}([&](auto i) { same = same && a[i] == b[i]; });
    return same;
}

// A tuple of integers plus or minus a multi_index is a multi_index, whose operators are more
// specialised than these.
template <typename A, list_of<A::size()> B>
    requires is_tuple<A>
CK_TILE_HOST_DEVICE constexpr auto operator+(const A& a, const B& b) {
    return zip<plus<>>(a, b, iota<A::size()>{});
}
template <typename A, list_of<A::size()> B>
    requires is_tuple<A>
CK_TILE_HOST_DEVICE constexpr auto operator-(const A& a, const B& b) {
    return zip<minus<>>(a, b, iota<A::size()>{});
}
template <typename... Ts, list_of<sizeof...(Ts)> B>
CK_TILE_HOST_DEVICE constexpr auto operator/(const tuple<Ts...>& a, const B& b) {
    return zip<divides>(a, b, iota<sizeof...(Ts)>{});
}
template <typename... Ts, typename B>
    requires(list_of<B, sizeof...(Ts)> || scalar<B>)
CK_TILE_HOST_DEVICE constexpr auto operator*(const tuple<Ts...>& a, const B& b) {
    return zip<multiplies<>>(a, b, iota<sizeof...(Ts)>{});
}
template <scalar A, typename... Ts>
CK_TILE_HOST_DEVICE constexpr auto operator*(A a, const tuple<Ts...>& b) {
    return b * a;
}

template <typename... Ts, list_of<sizeof...(Ts)> B>
CK_TILE_HOST_DEVICE constexpr tuple<Ts...>& operator+=(tuple<Ts...>& a, const B& b) {
    static_for<0, sizeof...(Ts), 1>{}([&](auto i) { a[i] += b[i]; });
    return a;
}
template <typename... Ts, list_of<sizeof...(Ts)> B>
CK_TILE_HOST_DEVICE constexpr tuple<Ts...>& operator-=(tuple<Ts...>& a, const B& b) {
    static_for<0, sizeof...(Ts), 1>{}([&](auto i) { a[i] -= b[i]; });
    return a;
}

} // namespace ck_tile::detail::tuples
