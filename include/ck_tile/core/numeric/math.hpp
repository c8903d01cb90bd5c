// Integer helpers and functors. Where all arguments are constants, so is the result.
#pragma once

#include "ck_tile/core/numeric/float_math.hpp"
#include "ck_tile/core/numeric/integral_constant.hpp"

#include <type_traits>

namespace ck_tile {

#define CK_TILE_DETAIL_FUNCTOR(NAME, RESULT)                                                       \
    template <typename Left = void, typename Right = Left>                                         \
    struct NAME {                                                                                  \
        template <typename A, typename B>                                                          \
        CK_TILE_HOST_DEVICE constexpr auto operator()(const A& a, const B& b) const {              \
            return RESULT;                                                                         \
        }                                                                                          \
    };

namespace detail {

template <typename T>
struct plain {
    using type = T;
};
template <auto V>
struct plain<constant<V>> {
    using type = decltype(V);
};

template <typename A, typename B>
struct common_number : std::common_type<A, B> {};
// A narrow float converts both ways, which leaves std::common_type without an answer.
template <typename A, typename B>
    requires(narrow_float<A> || narrow_float<B>)
struct common_number<A, B> {
    using type = decltype(A{} + B{});
};

/// The run-time type that holds an A or a B.
template <typename A, typename B>
using common_plain_t =
    typename common_number<typename plain<A>::type, typename plain<B>::type>::type;

} // namespace detail

template <typename T>
CK_TILE_HOST_DEVICE constexpr T max(T x) {
    return x;
}
template <typename A, typename B, typename... Rest>
CK_TILE_HOST_DEVICE constexpr auto max(A a, B b, Rest... rest) {
    if constexpr (sizeof...(Rest) > 0) {
        return ck_tile::max(ck_tile::max(a, b), rest...);
    } else if constexpr (detail::is_constant<A> && detail::is_constant<B>) {
        return constant<(A::value < B::value ? B::value : A::value)>{};
    } else {
        using R = detail::common_plain_t<A, B>;
        const auto x = type_convert<R>(a);
        const auto y = type_convert<R>(b);
        return x < y ? y : x;
    }
}

template <typename T>
CK_TILE_HOST_DEVICE constexpr T min(T x) {
    return x;
}
template <typename A, typename B, typename... Rest>
CK_TILE_HOST_DEVICE constexpr auto min(A a, B b, Rest... rest) {
    if constexpr (sizeof...(Rest) > 0) {
        return ck_tile::min(ck_tile::min(a, b), rest...);
    } else if constexpr (detail::is_constant<A> && detail::is_constant<B>) {
        return constant<(B::value < A::value ? B::value : A::value)>{};
    } else {
        using R = detail::common_plain_t<A, B>;
        const auto x = type_convert<R>(a);
        const auto y = type_convert<R>(b);
        return y < x ? y : x;
    }
}

template <typename T, typename Low, typename High>
CK_TILE_HOST_DEVICE constexpr auto clamp(T x, Low low, High high) {
    return ck_tile::min(ck_tile::max(x, low), high);
}

CK_TILE_DETAIL_FUNCTOR(plus, a + b)
CK_TILE_DETAIL_FUNCTOR(minus, a - b)
CK_TILE_DETAIL_FUNCTOR(multiplies, (a) * (b))
CK_TILE_DETAIL_FUNCTOR(maximize, ck_tile::max(a, b))
CK_TILE_DETAIL_FUNCTOR(minimize, ck_tile::min(a, b))
CK_TILE_DETAIL_FUNCTOR(less, a < b)
CK_TILE_DETAIL_FUNCTOR(equal, a == b)
#undef CK_TILE_DETAIL_FUNCTOR

struct identity {
    template <typename T>
    CK_TILE_HOST_DEVICE constexpr T&& operator()(T&& x) const noexcept {
        return static_cast<T&&>(x);
    }
};

/// These three take a >= 0 and b > 0. Rounding up never overflows unless its result does.
template <typename A, typename B>
CK_TILE_HOST_DEVICE constexpr auto integer_divide_floor(A a, B b) {
    return a / b;
}
template <typename A, typename B>
CK_TILE_HOST_DEVICE constexpr auto integer_divide_ceil(A a, B b) {
    if constexpr (detail::is_constant<A> && detail::is_constant<B>) {
        return a / b + (a % b > number<0>{});
    } else {
        return a / b + (a % b > 0);
    }
}
template <typename A, typename B>
CK_TILE_HOST_DEVICE constexpr auto integer_least_multiple(A a, B b) {
    return b * integer_divide_ceil(a, b);
}

CK_TILE_HOST_DEVICE constexpr index_t gcd(index_t a, index_t b) {
    while (b != 0) {
        const index_t rest = a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}
template <index_t A, index_t B>
CK_TILE_HOST_DEVICE constexpr auto gcd(number<A>, number<B>) {
    return number<gcd(A, B)>{};
}
template <typename A, typename B, typename C, typename... Rest>
CK_TILE_HOST_DEVICE constexpr auto gcd(A a, B b, C c, Rest... rest) {
    return gcd(gcd(a, b), c, rest...);
}

CK_TILE_HOST_DEVICE constexpr index_t lcm(index_t a, index_t b) {
    return a == 0 || b == 0 ? 0 : ck_tile::abs(a / gcd(a, b) * b);
}
template <index_t A, index_t B>
CK_TILE_HOST_DEVICE constexpr auto lcm(number<A>, number<B>) {
    return number<lcm(A, B)>{};
}
template <typename A, typename B, typename C, typename... Rest>
CK_TILE_HOST_DEVICE constexpr auto lcm(A a, B b, C c, Rest... rest) {
    return lcm(lcm(a, b), c, rest...);
}

CK_TILE_HOST_DEVICE constexpr bool is_power_of_two_integer(index_t x) {
    return x > 0 && (x & (x - 1)) == 0;
}

/// For x >= 1.
CK_TILE_HOST_DEVICE constexpr index_t integer_log2_floor(index_t x) {
    index_t log = 0;
    while ((x >>= 1) > 0) {
        ++log;
    }
    return log;
}

/// The least power of two that is at least x, for x <= 2^30.
CK_TILE_HOST_DEVICE constexpr index_t next_power_of_two(index_t x) {
    return x <= 1 ? 1 : 2 << integer_log2_floor(x - 1);
}
template <index_t X>
CK_TILE_HOST_DEVICE constexpr auto next_power_of_two(number<X> = {}) {
    return number<next_power_of_two(X)>{};
}

} // namespace ck_tile
