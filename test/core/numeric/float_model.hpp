// The narrow floating-point formats in double-precision arithmetic, sharing no code with the
// library.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace ck_tile::test {

template <typename Wide>
struct Rounding {
    Wide input;
    double result;
};

struct FloatModel {
    int width;
    int mantissa_bits;
    int bias;
    double largest;
    bool has_infinity;
    bool has_negative_zero;

    unsigned code_count() const { return 1u << width; }

    /// What a code without its sign would be worth if every code were a finite number.
    double magnitude(unsigned code) const {
        const auto exponent = static_cast<int>(code >> mantissa_bits);
        const double fraction = std::ldexp(code % (1u << mantissa_bits), -mantissa_bits);
        return exponent == 0 ? std::ldexp(fraction, 1 - bias)
                             : std::ldexp(1 + fraction, exponent - bias);
    }

    double value(unsigned code) const {
        const unsigned sign = code_count() / 2;
        const double size = magnitude(code % sign);
        if (size > largest) {
            const bool infinite = has_infinity && code % (1u << mantissa_bits) == 0;
            return !infinite ? std::nan("") : code < sign ? HUGE_VAL : -HUGE_VAL;
        }
        if (code == sign && !has_negative_zero) {
            return std::nan("");
        }
        return code < sign ? size : -size;
    }

    /// Every value, every midpoint with its two neighbours in Wide, and the ends of Wide's range.
    template <typename Wide>
    std::vector<Rounding<Wide>> roundings() const {
        using limits = std::numeric_limits<Wide>;
        const double overflow = width == 8 ? largest : HUGE_VAL;
        std::vector<Rounding<Wide>> list;
        const auto add = [&](Wide input, double result) {
            result = result > largest ? overflow : result;
            list.push_back({input, result});
            list.push_back({-input, result == 0 && !has_negative_zero ? 0 : -result});
        };
        for (unsigned code = 0; magnitude(code) <= largest; ++code) {
            const double below = magnitude(code);
            const double above = magnitude(code + 1);
            const auto middle = static_cast<Wide>((below + above) / 2);
            add(static_cast<Wide>(below), below);
            add(std::nextafter(middle, Wide{0}), below);
            add(middle, code % 2 == 0 ? below : above);
            add(std::nextafter(middle, limits::infinity()), above);
        }
        add(limits::denorm_min(), 0);
        add(limits::max(), HUGE_VAL);
        add(limits::infinity(), HUGE_VAL);
        add(limits::quiet_NaN(), std::nan(""));
        add(limits::signaling_NaN(), std::nan(""));
        return list;
    }
};

inline constexpr FloatModel fp16_model{16, 10, 15, 65504, true, true};
inline constexpr FloatModel bf16_model{16, 7, 127, 0x1.FEp127, true, true};
inline constexpr FloatModel fp8_fnuz_model{8, 3, 8, 240, false, false};
inline constexpr FloatModel bf8_fnuz_model{8, 2, 16, 57344, false, false};
inline constexpr FloatModel fp8_ocp_model{8, 3, 7, 448, false, true};
inline constexpr FloatModel bf8_ocp_model{8, 2, 15, 57344, true, true};

/// Equality that tells the two zeros apart and counts all NaNs as one.
inline bool same_value(double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// The unsigned integer that holds the code of a narrow type.
template <typename T>
using code_t = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;

} // namespace ck_tile::test
