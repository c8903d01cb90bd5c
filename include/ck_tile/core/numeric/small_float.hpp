// The class behind every floating-point type that the compiler does not provide.
#pragma once

#include "ck_tile/core/numeric/float_codec.hpp"

#include <type_traits>

namespace ck_tile {

using fp32_t = float;
using fp64_t = double;

namespace detail {

// A namespace of its own, or its operators would hide those of ck_tile from code in `detail`.
namespace arithmetic {
template <typename Format>
struct small_float;
} // namespace arithmetic
using arithmetic::small_float;

/// `type` is the float_format of a floating-point type; other types have none.
template <typename T>
struct format_of {};
template <>
struct format_of<double> {
    using type = fp64_format;
};
template <>
struct format_of<float> {
    using type = fp32_format;
};
template <typename Format>
struct format_of<small_float<Format>> {
    using type = Format;
};
#if CK_TILE_BACKEND_AMD
template <>
struct format_of<_Float16> {
    using type = fp16_format;
};
#endif
template <typename T>
using format_of_t = typename format_of<std::remove_cv_t<T>>::type;

template <typename T>
concept any_float = requires { typename format_of_t<T>; };
template <typename T>
concept narrow_float = any_float<T> && (sizeof(T) < sizeof(float));
template <typename T>
concept any_integer = std::is_integral_v<T>;
template <typename T>
concept any_number = any_float<T> || std::is_arithmetic_v<T>;

template <narrow_float X>
CK_TILE_HOST_DEVICE constexpr float widen(X x) {
    using format = format_of_t<X>;
    return decode<format>(bit_cast<typename format::bits_type>(x));
}

/// The code of any number in a format narrower than float, rounded once.
template <typename Format, typename X>
CK_TILE_HOST_DEVICE constexpr typename Format::bits_type encode_number(X x) {
    // Only bf16 reaches the integers that a float cannot hold.
    constexpr bool inexact_integer =
        std::is_integral_v<X> && sizeof(X) >= sizeof(float) && std::is_same_v<Format, bf16_format>;
    if constexpr (narrow_float<X>) {
        return encode<Format>(widen(x));
    } else if constexpr (inexact_integer ||
                         (std::is_floating_point_v<X> && sizeof(X) > sizeof(float))) {
        return encode<Format>(round_to_odd(x));
    } else {
        return encode<Format>(static_cast<float>(x));
    }
}

namespace arithmetic {

/// A number narrower than float that follows the rules of a built-in floating-point type: it is
/// trivial, converts implicitly both ways, and keeps its type in arithmetic with itself or an
/// integer. Comparisons, and arithmetic with any other type, go through the conversion to float.
template <typename Format>
struct small_float {
    using bits_type = typename Format::bits_type;
    bits_type bits;

    small_float() = default;
    template <any_number X>
    CK_TILE_HOST_DEVICE constexpr small_float(X x) : bits(encode_number<Format>(x)) {}

    CK_TILE_HOST_DEVICE constexpr operator float() const { return decode<Format>(bits); }

    CK_TILE_HOST_DEVICE constexpr small_float operator+() const { return *this; }
    CK_TILE_HOST_DEVICE constexpr small_float operator-() const {
        const bool has_sign = Format::has_negative_zero || (bits & Format::magnitude_mask) != 0;
        return bit_cast<small_float>(
            static_cast<bits_type>(has_sign ? bits ^ Format::sign_mask : bits));
    }

    CK_TILE_HOST_DEVICE constexpr small_float& operator++() { return *this += 1; }
    CK_TILE_HOST_DEVICE constexpr small_float& operator--() { return *this -= 1; }
    CK_TILE_HOST_DEVICE constexpr small_float operator++(int) {
        const small_float before = *this;
        ++*this;
        return before;
    }
    CK_TILE_HOST_DEVICE constexpr small_float operator--(int) {
        const small_float before = *this;
        --*this;
        return before;
    }

    template <any_number X>
    CK_TILE_HOST_DEVICE constexpr small_float& operator+=(X x) {
        return *this = *this + x;
    }
    template <any_number X>
    CK_TILE_HOST_DEVICE constexpr small_float& operator-=(X x) {
        return *this = *this - x;
    }
    template <any_number X>
    CK_TILE_HOST_DEVICE constexpr small_float& operator*=(X x) {
        return *this = *this * x;
    }
    template <any_number X>
    CK_TILE_HOST_DEVICE constexpr small_float& operator/=(X x) {
        return *this = *this / x;
    }
};

/// An integer operand is first rounded to the format, as it is for a built-in type, unless
/// saturation would replace it with a quite different number.
template <typename Format, any_integer X>
CK_TILE_HOST_DEVICE constexpr float integer_operand(X x) {
    return Format::saturates ? static_cast<float>(x) : widen(small_float<Format>(x));
}

// Deduction keeps these from competing with the built-in operators when one operand is a float.
#define CK_TILE_DETAIL_ARITHMETIC(OP)                                                              \
    template <typename F>                                                                          \
    CK_TILE_HOST_DEVICE constexpr small_float<F> operator OP(small_float<F> a, small_float<F> b) { \
        return widen(a) OP widen(b);                                                               \
    }                                                                                              \
    template <typename F, any_integer X>                                                           \
    CK_TILE_HOST_DEVICE constexpr small_float<F> operator OP(small_float<F> a, X b) {              \
        return widen(a) OP integer_operand<F>(b);                                                  \
    }                                                                                              \
    template <typename F, any_integer X>                                                           \
    CK_TILE_HOST_DEVICE constexpr small_float<F> operator OP(X a, small_float<F> b) {              \
        return integer_operand<F>(a) OP widen(b);                                                  \
    }
CK_TILE_DETAIL_ARITHMETIC(+)
CK_TILE_DETAIL_ARITHMETIC(-)
CK_TILE_DETAIL_ARITHMETIC(*)
CK_TILE_DETAIL_ARITHMETIC(/)
#undef CK_TILE_DETAIL_ARITHMETIC

} // namespace arithmetic
} // namespace detail
} // namespace ck_tile
