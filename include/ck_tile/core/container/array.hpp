// A fixed array for device code, and the multi-dimensional index built on it.
#pragma once

#include "ck_tile/core/container/sequence.hpp"
#include "ck_tile/core/utility/stop.hpp"

namespace ck_tile {

template <typename... Ts>
struct tuple;

namespace detail {

/// Whether T is a sequence or a tuple of N integers.
template <typename T, index_t N>
inline constexpr bool is_index_list = false;
template <index_t... Is, index_t N>
inline constexpr bool is_index_list<sequence<Is...>, N> = sizeof...(Is) == N;
template <typename... Ts, index_t N>
inline constexpr bool is_index_list<tuple<Ts...>, N> =
    sizeof...(Ts) == N &&
    ((std::is_convertible_v<Ts, index_t> && !std::is_floating_point_v<Ts>) && ...);

/// Converts x to an array's element type, and refuses a 64-bit integer that an index cannot hold.
template <typename T, typename X>
CK_TILE_HOST_DEVICE constexpr T as_element(X x) {
    if constexpr (std::is_same_v<T, index_t> && is_constant<X>) {
        return as_element<T>(X::value);
    } else {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the size counts only for an integer
        if constexpr (std::is_same_v<T, index_t> && std::is_integral_v<X> && sizeof(X) > 4) {
            if (static_cast<long_index_t>(x) != static_cast<index_t>(x)) {
                stop("an index, origin or step is limited to 32 bits: move the view's pointer");
            }
        }
        return static_cast<T>(x);
    }
}

} // namespace detail

template <typename T, index_t N>
struct array {
    using value_type = T;
    T data[N > 0 ? N : 1]{}; // nvcc has no arrays of length 0

    constexpr array() = default;

    /// A list shorter than N repeats its last value.
    template <typename... Xs>
        requires(sizeof...(Xs) > 0 && sizeof...(Xs) <= N && (std::is_convertible_v<Xs, T> && ...))
    CK_TILE_HOST_DEVICE constexpr array(Xs... xs) : data{detail::as_element<T>(xs)...} {
        if constexpr (sizeof...(Xs) < N) {
            for (index_t i = sizeof...(Xs); i < N; ++i) {
                data[i] = data[i - 1];
            }
        }
    }

    /// A multi_index can be given as a sequence or a tuple.
    template <typename List>
        requires(detail::is_index_list<List, N> && std::is_same_v<T, index_t>)
    CK_TILE_HOST_DEVICE constexpr array(List list) : array(to_multi_index(list)) {}

    CK_TILE_HOST_DEVICE static constexpr index_t size() { return N; }
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return false; }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is no expression
#define CK_TILE_DETAIL_ACCESSORS(QUALIFIER)                                                        \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T& operator[](index_t i) QUALIFIER { return data[i]; } \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T& operator()(index_t i) QUALIFIER { return data[i]; } \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T& at(index_t i) QUALIFIER { return data[i]; }         \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T& get(index_t i) QUALIFIER { return data[i]; }        \
    template <index_t I>                                                                           \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T& at(number<I> = {}) QUALIFIER {                      \
        static_assert(detail::check_index<I, N>::checked);                                         \
        return data[I];                                                                            \
    }                                                                                              \
    template <index_t I>                                                                           \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T& get(number<I> = {}) QUALIFIER {                     \
        return at<I>();                                                                            \
    }                                                                                              \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T* begin() QUALIFIER { return data; }                  \
    CK_TILE_HOST_DEVICE constexpr QUALIFIER T* end() QUALIFIER { return data + N; }
    CK_TILE_DETAIL_ACCESSORS()
    CK_TILE_DETAIL_ACCESSORS(const)
#undef CK_TILE_DETAIL_ACCESSORS
    // NOLINTEND(bugprone-macro-parentheses)
};

template <typename T, index_t N>
CK_TILE_HOST_DEVICE constexpr bool operator==(const array<T, N>& a, const array<T, N>& b) {
    for (index_t i = 0; i < N; ++i) {
        if (!(a[i] == b[i])) {
            return false;
        }
    }
    return true;
}

template <index_t N>
using multi_index = array<index_t, N>;

template <typename... Xs>
CK_TILE_HOST_DEVICE constexpr auto make_multi_index(Xs... xs) {
    return multi_index<sizeof...(Xs)>(xs...);
}

template <index_t N>
CK_TILE_HOST_DEVICE constexpr multi_index<N> make_zero_multi_index() {
    return {};
}

namespace detail {

template <typename Container, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto to_multi_index([[maybe_unused]] const Container& c,
                                                  sequence<Is...>) {
    return multi_index<sizeof...(Is)>(c[number<Is>{}]...);
}

} // namespace detail

/// From an array, tuple or sequence.
template <typename Container>
CK_TILE_HOST_DEVICE constexpr auto to_multi_index(const Container& c) {
    return detail::to_multi_index(c, detail::iota<Container::size()>{});
}
template <index_t N>
CK_TILE_HOST_DEVICE constexpr multi_index<N> to_multi_index(const multi_index<N>& c) {
    return c;
}

#define CK_TILE_DETAIL_INDEX_ARITHMETIC(OP, ASSIGN)                                                \
    template <index_t N, typename Other>                                                           \
        requires(Other::size() == N)                                                               \
    CK_TILE_HOST_DEVICE constexpr multi_index<N>& operator ASSIGN(multi_index<N>& a,               \
                                                                  const Other & other) {           \
        const multi_index<N> b = to_multi_index(other);                                            \
        CK_TILE_UNROLL                                                                             \
        for (index_t i = 0; i < N; ++i) {                                                          \
            a.data[i] ASSIGN b.data[i];                                                            \
        }                                                                                          \
        return a;                                                                                  \
    }                                                                                              \
    template <index_t N, typename Other>                                                           \
        requires(Other::size() == N)                                                               \
    CK_TILE_HOST_DEVICE constexpr multi_index<N> operator OP(multi_index<N> a, const Other & b) {  \
        return a ASSIGN b;                                                                         \
    }                                                                                              \
    template <typename List, index_t N>                                                            \
        requires(detail::is_index_list<List, N>)                                                   \
    CK_TILE_HOST_DEVICE constexpr multi_index<N> operator OP(List a, const multi_index<N>& b) {    \
        return to_multi_index(a) OP b;                                                             \
    }
CK_TILE_DETAIL_INDEX_ARITHMETIC(+, +=)
CK_TILE_DETAIL_INDEX_ARITHMETIC(-, -=)
#undef CK_TILE_DETAIL_INDEX_ARITHMETIC

} // namespace ck_tile
