// Binary floating-point formats as bit patterns, and the portable conversions between float and the
// narrower ones.
#pragma once

#include "ck_tile/core/config.hpp"
#include "ck_tile/core/numeric/bit_cast.hpp"

#include <cstdint>
#include <type_traits>

// How float becomes bf16: 0 or 3 nearest-even, 1 truncate but keep NaN, 2 truncate, 4 nearest with
// ties away from zero.
#ifndef CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT
#define CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT 0
#endif
#if CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT < 0 || CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT > 4
#error "CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT must be 0, 1, 2, 3 or 4"
#endif

namespace ck_tile {

/// In the order of CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT's values.
enum class bf16_rounding_mode { standard, truncate_with_nan, truncate, standard_asm, rta_asm };

namespace detail {

/// Which codes of a format are not finite numbers.
enum class non_finite_codes {
    ieee,          ///< The top exponent holds the infinities and the NaNs.
    all_ones,      ///< No infinity; the largest magnitude is NaN.
    negative_zero, ///< No infinity; the code of -0 is the only NaN.
};

template <typename Bits, int MantissaBits, int Bias, non_finite_codes NonFinite>
struct float_format {
    using bits_type = Bits;
    static constexpr int width = 8 * sizeof(Bits);
    static constexpr int mantissa_bits = MantissaBits;
    static constexpr int bias = Bias;
    static constexpr bool has_infinity = NonFinite == non_finite_codes::ieee;
    static constexpr bool has_negative_zero = NonFinite != non_finite_codes::negative_zero;
    /// Whether values past the range, infinities included, become the largest finite one.
    static constexpr bool saturates = width == 8;

    static constexpr Bits sign_mask = Bits{1} << (width - 1);
    static constexpr Bits magnitude_mask = sign_mask - 1;
    static constexpr Bits min_normal = Bits{1} << MantissaBits;
    static constexpr Bits max_finite = has_infinity        ? magnitude_mask - min_normal
                                       : has_negative_zero ? magnitude_mask - 1
                                                           : magnitude_mask;
    static constexpr Bits quiet_nan = max_finite + 1 + (has_infinity ? min_normal / 2 : 0);

    CK_TILE_HOST_DEVICE static constexpr bool is_nan(Bits code) {
        if constexpr (has_negative_zero) {
            return (code & magnitude_mask) > max_finite + (has_infinity ? 1 : 0);
        } else {
            return code == sign_mask;
        }
    }
};

using fp64_format = float_format<std::uint64_t, 52, 1023, non_finite_codes::ieee>;
using fp32_format = float_format<std::uint32_t, 23, 127, non_finite_codes::ieee>;
using fp16_format = float_format<std::uint16_t, 10, 15, non_finite_codes::ieee>;
using bf16_format = float_format<std::uint16_t, 7, 127, non_finite_codes::ieee>;
using e4m3_ocp_format = float_format<std::uint8_t, 3, 7, non_finite_codes::all_ones>;
using e5m2_ocp_format = float_format<std::uint8_t, 2, 15, non_finite_codes::ieee>;
using e4m3_fnuz_format = float_format<std::uint8_t, 3, 8, non_finite_codes::negative_zero>;
using e5m2_fnuz_format = float_format<std::uint8_t, 2, 16, non_finite_codes::negative_zero>;

inline constexpr std::uint32_t fp32_infinity_bits = 0x7F800000;

CK_TILE_HOST_DEVICE constexpr float power_of_two(int exponent) {
    return bit_cast<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// The value of the largest finite code of a format narrower than float.
template <typename Format>
inline constexpr float largest_value =
    bit_cast<float>((std::uint32_t{Format::max_finite} << (23 - Format::mantissa_bits)) +
                    (std::uint32_t{127 - Format::bias} << 23));

/// x, or the format's largest value of its sign if x is past that. NaN stays NaN.
template <typename Format>
CK_TILE_HOST_DEVICE float saturated(float x) {
    return __builtin_fabsf(x) > largest_value<Format>
               ? __builtin_copysignf(largest_value<Format>, x)
               : x;
}

/// Whether type_convert rounds to bf16 as the GPUs' instructions do.
inline constexpr bool bf16_rounds_to_even =
    CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT == 0 || CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT == 3;

/// bf16 is the upper half of a float, so a carry out of the lower half is all the rounding it
/// needs.
template <bf16_rounding_mode Mode>
CK_TILE_HOST_DEVICE constexpr std::uint16_t encode_bf16(float x) {
    const auto bits = bit_cast<std::uint32_t>(x);
    std::uint32_t rounded = bits;
    if constexpr (Mode == bf16_rounding_mode::standard ||
                  Mode == bf16_rounding_mode::standard_asm) {
        rounded += 0x7FFF + (bits >> 16 & 1);
    } else if constexpr (Mode == bf16_rounding_mode::rta_asm) {
        rounded += 0x8000;
    }
    if constexpr (Mode != bf16_rounding_mode::truncate) {
        rounded = fp32_format::is_nan(bits) ? bits | fp32_format::quiet_nan : rounded;
    }
    return static_cast<std::uint16_t>(rounded >> 16);
}

/// Rounds to nearest-even, for a format with a narrower exponent than float's. Written as selects,
/// so that host loops vectorise and lanes do not diverge.
template <typename Format>
CK_TILE_HOST_DEVICE constexpr typename Format::bits_type encode_narrow(float x) {
    constexpr int dropped = 23 - Format::mantissa_bits;
    constexpr std::uint32_t rebias = std::uint32_t{127 - Format::bias} << 23;
    constexpr std::uint32_t min_normal = rebias + (1u << 23);
    constexpr std::uint32_t ceiling = Format::max_finite + (Format::saturates ? 0 : 1);
    // The last place of this float is the format's least subnormal, so adding it does the rounding.
    constexpr float aligner = power_of_two(1 - Format::bias + dropped);

    const auto bits = bit_cast<std::uint32_t>(x);
    const std::uint32_t magnitude = bits & 0x7FFFFFFF;
    const bool is_subnormal = magnitude < min_normal;
    const std::uint32_t subnormal =
        bit_cast<std::uint32_t>(bit_cast<float>(is_subnormal ? magnitude : 0u) + aligner) -
        bit_cast<std::uint32_t>(aligner);
    const std::uint32_t half_to_even = (1u << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
    const std::uint32_t normal = (magnitude - rebias + half_to_even) >> dropped;

    std::uint32_t code = subnormal | (is_subnormal ? 0u : normal < ceiling ? normal : ceiling);
    code = magnitude > fp32_infinity_bits ? std::uint32_t{Format::quiet_nan} : code;
    const std::uint32_t sign = bits >> (32 - Format::width) & Format::sign_mask;
    return static_cast<typename Format::bits_type>(
        Format::has_negative_zero || code != 0 ? code | sign : 0u);
}

template <typename Format>
CK_TILE_HOST_DEVICE constexpr float decode_narrow(typename Format::bits_type code) {
    constexpr int dropped = 23 - Format::mantissa_bits;
    constexpr std::uint32_t rebias = std::uint32_t{127 - Format::bias} << 23;
    constexpr float least_subnormal = power_of_two(1 - Format::bias - Format::mantissa_bits);

    const std::uint32_t magnitude = code & Format::magnitude_mask;
    const bool is_subnormal = magnitude < Format::min_normal;
    const auto steps = static_cast<std::int32_t>(is_subnormal ? magnitude : 0u);
    std::uint32_t bits = bit_cast<std::uint32_t>(static_cast<float>(steps) * least_subnormal) |
                         (is_subnormal ? 0u : (magnitude << dropped) + rebias);
    if constexpr (Format::has_infinity) {
        bits |= magnitude > Format::max_finite ? fp32_infinity_bits : 0u;
    } else {
        bits |= Format::is_nan(code) ? std::uint32_t{fp32_format::quiet_nan} : 0u;
    }
    const std::uint32_t sign = code & Format::sign_mask;
    return bit_cast<float>(bits | sign << (32 - Format::width));
}

} // namespace detail
} // namespace ck_tile
