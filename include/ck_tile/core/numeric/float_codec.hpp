// The conversions between float and the narrower formats, by an instruction where the GPU has one.
// The portable routines define the result; an instruction may differ only in a NaN's bits.
#pragma once

#include "ck_tile/core/numeric/float_format.hpp"

#if CK_TILE_BACKEND_AMD
#include "ck_tile/core/numeric/amd_conversions.hpp"
#endif

namespace ck_tile::detail {

/// Specialised with `encode` and `decode` where the GPU being compiled for has an instruction.
template <typename Format>
struct hardware_codec {};

#if defined(__CUDA_ARCH__)
template <>
struct hardware_codec<fp16_format> {
    CK_TILE_DEVICE static std::uint16_t encode(float x) {
        std::uint16_t code;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(x));
        return code;
    }
    CK_TILE_DEVICE static float decode(std::uint16_t code) {
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(code));
        return x;
    }
};

#if CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT == 0 || CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT == 3
template <>
struct hardware_codec<bf16_format> {
    CK_TILE_DEVICE static std::uint16_t encode(float x) {
        std::uint16_t code;
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(code) : "f"(x));
        return code;
    }
};
#endif

#if __CUDA_ARCH__ >= 890
// The 8-bit instructions convert pairs; the value travels in the lower element.
#define CK_TILE_DETAIL_FLOAT8_CODEC(FORMAT, PTX_PAIR)                                              \
    template <>                                                                                    \
    struct hardware_codec<FORMAT> {                                                                \
        CK_TILE_DEVICE static std::uint16_t as_pair(float low, float high) {                       \
            std::uint16_t pair;                                                                    \
            asm("cvt.rn.satfinite." PTX_PAIR ".f32 %0, %1, %2;"                                    \
                : "=h"(pair)                                                                       \
                : "f"(high), "f"(low));                                                            \
            return pair;                                                                           \
        }                                                                                          \
        CK_TILE_DEVICE static std::uint8_t encode(float x) {                                       \
            return static_cast<std::uint8_t>(as_pair(x, 0));                                       \
        }                                                                                          \
        CK_TILE_DEVICE static std::uint32_t as_halves(std::uint16_t pair) {                        \
            std::uint32_t halves;                                                                  \
            asm("cvt.rn.f16x2." PTX_PAIR " %0, %1;" : "=r"(halves) : "h"(pair));                   \
            return halves;                                                                         \
        }                                                                                          \
        CK_TILE_DEVICE static float decode(std::uint8_t code) {                                    \
            const auto half = static_cast<std::uint16_t>(as_halves(code));                         \
            return hardware_codec<fp16_format>::decode(half);                                      \
        }                                                                                          \
    };
CK_TILE_DETAIL_FLOAT8_CODEC(e4m3_ocp_format, "e4m3x2")
CK_TILE_DETAIL_FLOAT8_CODEC(e5m2_ocp_format, "e5m2x2")
#undef CK_TILE_DETAIL_FLOAT8_CODEC
#endif

#elif defined(__HIP_DEVICE_COMPILE__)
template <>
struct hardware_codec<fp16_format> {
    CK_TILE_DEVICE static std::uint16_t encode(float x) {
        return bit_cast<std::uint16_t>(static_cast<_Float16>(x));
    }
    CK_TILE_DEVICE static float decode(std::uint16_t code) { return bit_cast<_Float16>(code); }
};

// The other instructions convert pairs; the value travels in the lower element.
template <typename Format>
    requires(Format::width == 8 && amd::has_packed_cvt<Format>)
struct hardware_codec<Format> {
    CK_TILE_DEVICE static std::uint8_t encode(float x) {
        const float finite = saturated<Format>(x);
        return static_cast<std::uint8_t>(amd::v_cvt_pk_f8_f32<Format, false>(finite, finite, 0));
    }
    CK_TILE_DEVICE static float decode(std::uint8_t code) {
        return amd::v_cvt_pk_f32_f8<Format, false>(code).low;
    }
};
template <typename Format>
    requires(Format::width == 16 && amd::has_packed_cvt<Format> && bf16_rounds_to_even)
struct hardware_codec<Format> {
    CK_TILE_DEVICE static std::uint16_t encode(float x) {
        return static_cast<std::uint16_t>(amd::v_cvt_pk_bf16_f32(x, x));
    }
};
#endif

/// The code of x in a format narrower than float.
template <typename Format>
CK_TILE_HOST_DEVICE constexpr typename Format::bits_type encode(float x) {
    if constexpr (requires { &hardware_codec<Format>::encode; }) {
        if (!__builtin_is_constant_evaluated()) {
            return hardware_codec<Format>::encode(x);
        }
    }
    if constexpr (std::is_same_v<Format, bf16_format>) {
        return encode_bf16<static_cast<bf16_rounding_mode>(CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT)>(x);
    } else {
        return encode_narrow<Format>(x);
    }
}

/// The exact value of a code.
template <typename Format>
CK_TILE_HOST_DEVICE constexpr float decode(typename Format::bits_type code) {
    if constexpr (requires { &hardware_codec<Format>::decode; }) {
        if (!__builtin_is_constant_evaluated()) {
            return hardware_codec<Format>::decode(code);
        }
    }
    if constexpr (std::is_same_v<Format, bf16_format>) {
        return bit_cast<float>(std::uint32_t{code} << 16);
    } else {
        return decode_narrow<Format>(code);
    }
}

/// A double or an integer as a float, rounded to odd: truncated, with the last bit set if anything
/// was lost. Rounding that to a narrower format gives the same as rounding x itself.
template <typename X>
CK_TILE_HOST_DEVICE constexpr float round_to_odd(X x) {
    if constexpr (std::is_floating_point_v<X>) {
        const auto nearest = static_cast<float>(x);
        const bool above = nearest > x;
        if (!above && !(nearest < x)) {
            return nearest;
        }
        const bool away_from_zero = above == (x > 0);
        return bit_cast<float>((bit_cast<std::uint32_t>(nearest) - (away_from_zero ? 1u : 0u)) | 1);
    } else {
        using magnitude_type = std::make_unsigned_t<X>;
        const bool negative = !(x > 0) && x != 0;
        const auto wrapped = static_cast<magnitude_type>(x);
        magnitude_type magnitude = negative ? 0 - wrapped : wrapped;
        const int excess_bits =
            static_cast<int>(bit_cast<std::uint32_t>(static_cast<float>(magnitude)) >> 23) - 150;
        if (excess_bits > 0) {
            const magnitude_type last_place = magnitude_type{1} << excess_bits;
            const magnitude_type lost = magnitude & (last_place - 1);
            magnitude = (magnitude - lost) | (lost != 0 ? last_place : 0);
        }
        return negative ? -static_cast<float>(magnitude) : static_cast<float>(magnitude);
    }
}

} // namespace ck_tile::detail
