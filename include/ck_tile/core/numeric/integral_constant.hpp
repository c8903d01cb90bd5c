// Integers carried in a type. Two constants combine into a constant; a constant and a plain integer
// combine into a plain integer, through the implicit conversion.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile {

template <auto V>
struct constant {
    using value_type = decltype(V);
    using type = constant;
    static constexpr value_type value = V;
    CK_TILE_HOST_DEVICE constexpr operator value_type() const noexcept { return V; }
    CK_TILE_HOST_DEVICE constexpr value_type operator()() const noexcept { return V; }
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return true; }
};

template <index_t V>
using number = constant<V>;
template <long_index_t V>
using long_number = constant<V>;
template <bool V>
using bool_constant = constant<V>;
template <typename T, T V>
using integral_constant = constant<V>;

#define CK_TILE_DETAIL_UNARY(OP)                                                                   \
    template <auto X>                                                                              \
    CK_TILE_HOST_DEVICE constexpr auto operator OP(constant<X>) {                                  \
        return constant<(OP X)>{};                                                                 \
    }
#define CK_TILE_DETAIL_BINARY(OP)                                                                  \
    template <auto X, auto Y>                                                                      \
    CK_TILE_HOST_DEVICE constexpr auto operator OP(constant<X>, constant<Y>) {                     \
        return constant<(X OP Y)>{};                                                               \
    }

CK_TILE_DETAIL_UNARY(+)
CK_TILE_DETAIL_UNARY(-)
CK_TILE_DETAIL_UNARY(~)
CK_TILE_DETAIL_UNARY(!)
CK_TILE_DETAIL_BINARY(+)
CK_TILE_DETAIL_BINARY(-)
CK_TILE_DETAIL_BINARY(*)
CK_TILE_DETAIL_BINARY(/)
CK_TILE_DETAIL_BINARY(%)
CK_TILE_DETAIL_BINARY(&)
CK_TILE_DETAIL_BINARY(|)
CK_TILE_DETAIL_BINARY(^)
CK_TILE_DETAIL_BINARY(<<)
CK_TILE_DETAIL_BINARY(>>)
CK_TILE_DETAIL_BINARY(&&)
CK_TILE_DETAIL_BINARY(||)
CK_TILE_DETAIL_BINARY(==)
CK_TILE_DETAIL_BINARY(!=)
CK_TILE_DETAIL_BINARY(<)
CK_TILE_DETAIL_BINARY(>)
CK_TILE_DETAIL_BINARY(<=)
CK_TILE_DETAIL_BINARY(>=)

#undef CK_TILE_DETAIL_UNARY
#undef CK_TILE_DETAIL_BINARY

namespace detail {

template <typename T>
inline constexpr bool is_constant = false;
template <auto V>
inline constexpr bool is_constant<constant<V>> = true;

/// The value of a constant's type, or 0 for the type of a run-time integer.
template <typename T>
inline constexpr index_t static_or_zero = 0;
template <auto V>
inline constexpr index_t static_or_zero<constant<V>> = static_cast<index_t>(V);

} // namespace detail
} // namespace ck_tile
