// Building, joining and converting tuples, arrays and sequences.
#pragma once

#include "ck_tile/core/container/array.hpp"
#include "ck_tile/core/container/tuple.hpp"

namespace ck_tile {
namespace detail {

template <typename T>
inline constexpr bool is_sequence_type = false;
template <index_t... Is>
inline constexpr bool is_sequence_type<sequence<Is...>> = true;

template <typename F, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto generate_tuple([[maybe_unused]] F& f, sequence<Is...>) {
    return tuple<remove_cvref_t<decltype(f(number<Is>{}))>...>{
        CK_TILE_DETAIL_CALL(f, number<Is>{})...};
}

template <typename F, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto generate_array(F& f, sequence<Is...>) {
    return array<remove_cvref_t<decltype(f(number<0>{}))>, sizeof...(Is)>{
        CK_TILE_DETAIL_CALL(f, number<Is>{})...};
}

template <typename F, typename Container, index_t... Is>
CK_TILE_HOST_DEVICE constexpr decltype(auto) apply(F&& f, [[maybe_unused]] Container&& c,
                                                   sequence<Is...>) {
    return CK_TILE_DETAIL_CALL(f, c[number<Is>{}]...);
}

/// The tuple of a container's elements at the listed positions.
template <typename Container, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto pick([[maybe_unused]] const Container& c, sequence<Is...>) {
    return ck_tile::make_tuple(c[number<Is>{}]...);
}

template <typename A, typename B, index_t... Is, index_t... Js>
CK_TILE_HOST_DEVICE constexpr auto join([[maybe_unused]] const A& a, [[maybe_unused]] const B& b,
                                        sequence<Is...>, sequence<Js...>) {
    return ck_tile::make_tuple(a[number<Is>{}]..., b[number<Js>{}]...);
}

} // namespace detail

template <typename F, index_t N>
CK_TILE_HOST_DEVICE constexpr auto generate_tuple(F&& f, number<N>) {
    return detail::generate_tuple(f, detail::iota<N>{});
}

template <typename F, index_t N>
CK_TILE_HOST_DEVICE constexpr auto generate_array(F&& f, number<N>) {
    return detail::generate_array(f, detail::iota<N>{});
}

template <typename F, typename Tuple>
    requires detail::is_tuple<remove_cvref_t<Tuple>>
CK_TILE_HOST_DEVICE constexpr decltype(auto) apply(F&& f, Tuple&& t) {
    return detail::apply(f, t, detail::iota<remove_cvref_t<Tuple>::size()>{});
}

template <typename... Ts>
CK_TILE_HOST_DEVICE constexpr auto tuple_reverse(const tuple<Ts...>& t) {
    return detail::pick(t, detail::iota<sizeof...(Ts)>::reverse());
}

template <typename Only>
CK_TILE_HOST_DEVICE constexpr auto concat_tuple(const Only& t) {
    return t;
}
template <typename A, typename B, typename... Rest>
CK_TILE_HOST_DEVICE constexpr auto concat_tuple(const A& a, const B& b, const Rest&... rest) {
    return concat_tuple(detail::join(a, b, detail::iota<A::size()>{}, detail::iota<B::size()>{}),
                        rest...);
}

/// Arrays join into an array, sequences into a sequence, anything else into a tuple.
template <typename... Containers>
CK_TILE_HOST_DEVICE constexpr auto container_concat(const Containers&... cs) {
    return concat_tuple(cs...);
}
template <typename T, index_t... Ns>
CK_TILE_HOST_DEVICE constexpr auto container_concat(const array<T, Ns>&... arrays) {
    array<T, (Ns + ...)> joined;
    index_t count = 0;
    const auto append = [&](const auto& part) {
        for (const T& x : part) {
            joined[count++] = x;
        }
    };
    (append(arrays), ...);
    return joined;
}
template <index_t... Is, typename... Rest>
    requires(detail::is_sequence_type<Rest> && ...)
CK_TILE_HOST_DEVICE constexpr auto container_concat(const sequence<Is...>&, const Rest&...) {
    return merge_sequences(sequence<Is...>{}, Rest{}...);
}

template <index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto to_sequence(tuple<number<Is>...>) {
    return sequence<Is...>{};
}

template <index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto sequence_to_tuple_of_number(sequence<Is...>) {
    return tuple<number<Is>...>{};
}

} // namespace ck_tile
