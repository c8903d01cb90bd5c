// Elementary functions for every numeric type, on host and device. They are templates, so that C's
// functions win where a using-directive makes both visible.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"

#include <type_traits>

// The GPU compilers declare C's functions for both sides; the builtins spare the others <cmath>.
#if CK_TILE_BACKEND_EMULATOR
#define CK_TILE_DETAIL_LIBM(NAME) __builtin_##NAME
#else
#define CK_TILE_DETAIL_LIBM(NAME) ::NAME
#endif

namespace ck_tile {

/// Reads the bits, so it also works under -ffast-math.
template <detail::any_number T>
CK_TILE_HOST_DEVICE constexpr bool isnan(T x) {
    if constexpr (detail::any_float<T>) {
        using format = detail::format_of_t<T>;
        return format::is_nan(bit_cast<typename format::bits_type>(x));
    } else {
        return x != x;
    }
}

template <detail::any_number T>
CK_TILE_HOST_DEVICE constexpr T abs(T x) {
    if constexpr (detail::any_float<T>) {
        using format = detail::format_of_t<T>;
        using bits_type = typename format::bits_type;
        if (!format::has_negative_zero && ck_tile::isnan(x)) {
            return x;
        }
        return bit_cast<T>(static_cast<bits_type>(bit_cast<bits_type>(x) & format::magnitude_mask));
    } else if constexpr (std::is_signed_v<T>) {
        return static_cast<T>(x < 0 ? -x : x);
    } else {
        return x;
    }
}

// A type narrower than float is computed in float; an integer gives a double, as in <cmath>.
#define CK_TILE_DETAIL_ELEMENTARY(NAME)                                                            \
    template <detail::any_number T>                                                                \
    CK_TILE_HOST_DEVICE std::conditional_t<detail::any_float<T>, T, double> NAME(T x) {            \
        if constexpr (detail::any_float<T> && sizeof(T) <= sizeof(float)) {                        \
            return type_convert<T>(CK_TILE_DETAIL_LIBM(NAME##f)(type_convert<float>(x)));          \
        } else {                                                                                   \
            return CK_TILE_DETAIL_LIBM(NAME)(static_cast<double>(x));                              \
        }                                                                                          \
    }

CK_TILE_DETAIL_ELEMENTARY(sqrt)
CK_TILE_DETAIL_ELEMENTARY(exp)
CK_TILE_DETAIL_ELEMENTARY(exp2)
CK_TILE_DETAIL_ELEMENTARY(log)
CK_TILE_DETAIL_ELEMENTARY(expm1)
CK_TILE_DETAIL_ELEMENTARY(sin)
CK_TILE_DETAIL_ELEMENTARY(cos)
CK_TILE_DETAIL_ELEMENTARY(tan)
CK_TILE_DETAIL_ELEMENTARY(asin)
CK_TILE_DETAIL_ELEMENTARY(acos)
CK_TILE_DETAIL_ELEMENTARY(atan)
CK_TILE_DETAIL_ELEMENTARY(sinh)
CK_TILE_DETAIL_ELEMENTARY(cosh)
CK_TILE_DETAIL_ELEMENTARY(tanh)
CK_TILE_DETAIL_ELEMENTARY(asinh)
CK_TILE_DETAIL_ELEMENTARY(acosh)
CK_TILE_DETAIL_ELEMENTARY(atanh)
CK_TILE_DETAIL_ELEMENTARY(ceil)
CK_TILE_DETAIL_ELEMENTARY(floor)

/// x to the power y. Two floats of one type give that type, and any other pair gives a double.
template <detail::any_number X, detail::any_number Y>
CK_TILE_HOST_DEVICE std::conditional_t<detail::any_float<X> && std::is_same_v<X, Y>, X, double>
pow(X x, Y y) {
    if constexpr (detail::any_float<X> && std::is_same_v<X, Y> && sizeof(X) <= sizeof(float)) {
        return type_convert<X>(
            CK_TILE_DETAIL_LIBM(powf)(type_convert<float>(x), type_convert<float>(y)));
    } else {
        return CK_TILE_DETAIL_LIBM(pow)(static_cast<double>(x), static_cast<double>(y));
    }
}

#undef CK_TILE_DETAIL_ELEMENTARY
#undef CK_TILE_DETAIL_LIBM

} // namespace ck_tile
