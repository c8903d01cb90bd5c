// AMD's instructions that convert two numbers at once, and the packed arithmetic that stands in for
// them on chips that have none. emulator/conversions.hpp has the same names.
#pragma once

#include "ck_tile/core/numeric/float_format.hpp"

namespace ck_tile::detail::amd {

// The chip's own 8-bit formats. A generic gfx9 target runs on chips of both kinds, so it has none.
#if defined(__gfx950__) || defined(__gfx12__)
using fp8_format = e4m3_ocp_format;
using bf8_format = e5m2_ocp_format;
#elif defined(__gfx94__) && !defined(__gfx9_4_generic__)
using fp8_format = e4m3_fnuz_format;
using bf8_format = e5m2_fnuz_format;
#else
using fp8_format = void;
using bf8_format = void;
#endif

/// Whether the chip has a v_cvt_pk instruction to this format.
template <typename Format>
inline constexpr bool has_packed_cvt =
#ifdef __gfx950__
    std::is_same_v<Format, bf16_format> ||
#endif
    std::is_same_v<Format, fp8_format> || std::is_same_v<Format, bf8_format>;

struct float_pair {
    float low, high;
};

#if __has_builtin(__builtin_amdgcn_cvt_pk_fp8_f32)
/// Rounds x and y into the low or the High half of `word`. What is past the range becomes NaN, or
/// an infinity if the format has one.
template <typename Format, bool High>
CK_TILE_DEVICE std::uint32_t v_cvt_pk_f8_f32(float x, float y, std::uint32_t word) {
    if constexpr (Format::mantissa_bits == 3) {
        return __builtin_amdgcn_cvt_pk_fp8_f32(x, y, word, High);
    } else {
        return __builtin_amdgcn_cvt_pk_bf8_f32(x, y, word, High);
    }
}

/// The values of the two bytes in the low or the High half of `word`.
template <typename Format, bool High>
CK_TILE_DEVICE float_pair v_cvt_pk_f32_f8(std::uint32_t word) {
    if constexpr (Format::mantissa_bits == 3) {
        return bit_cast<float_pair>(__builtin_amdgcn_cvt_pk_f32_fp8(word, High));
    } else {
        return bit_cast<float_pair>(__builtin_amdgcn_cvt_pk_f32_bf8(word, High));
    }
}
#else
template <typename Format, bool High>
__device__ std::uint32_t v_cvt_pk_f8_f32(float, float, std::uint32_t);
template <typename Format, bool High>
__device__ float_pair v_cvt_pk_f32_f8(std::uint32_t);
#endif

#ifdef __gfx950__
CK_TILE_DEVICE std::uint32_t v_cvt_pk_bf16_f32(float x, float y) {
    using f32x2 = float __attribute__((ext_vector_type(2)));
    using bf16x2 = __bf16 __attribute__((ext_vector_type(2)));
    return bit_cast<std::uint32_t>(__builtin_convertvector(f32x2{x, y}, bf16x2));
}
#else
__device__ std::uint32_t v_cvt_pk_bf16_f32(float, float);
#endif

// Each of these works on the two halves of a word alike.
using i16x2 = short __attribute__((ext_vector_type(2)));
using u16x2 = unsigned short __attribute__((ext_vector_type(2)));
using f16x2 = _Float16 __attribute__((ext_vector_type(2)));
__device__ f16x2 llvm_fma(f16x2, f16x2, f16x2) __asm("llvm.fma.v2f16");

/// Shifts right by one place, and keeps the sign.
CK_TILE_DEVICE std::uint32_t v_pk_ashr_1(std::uint32_t x) {
    return __builtin_bit_cast(std::uint32_t, __builtin_bit_cast(i16x2, x) >> 1);
}
/// x - y, or 0 if that is negative.
CK_TILE_DEVICE std::uint32_t v_pk_sub_u16_clamp(std::uint32_t x, std::uint32_t y) {
    return __builtin_bit_cast(
        std::uint32_t,
        __builtin_elementwise_sub_sat(__builtin_bit_cast(u16x2, x), __builtin_bit_cast(u16x2, y)));
}
/// x * factor + y in fp16, rounded once. It keeps subnormals.
CK_TILE_DEVICE std::uint32_t v_pk_fma_f16(std::uint32_t x, float factor, std::uint32_t y) {
    return __builtin_bit_cast(std::uint32_t,
                              llvm_fma(__builtin_bit_cast(f16x2, x), static_cast<_Float16>(factor),
                                       __builtin_bit_cast(f16x2, y)));
}

/// Each byte of `picks` chooses a byte of the result: 0 to 3 from `low`, and 4 to 7 from `high`.
CK_TILE_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high,
                                        std::uint32_t picks) {
    return __builtin_amdgcn_perm(high, low, picks);
}

} // namespace ck_tile::detail::amd
