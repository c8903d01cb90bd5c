// The matrix instructions of gfx90a and newer. emulator/mfma.hpp has the same names.
#pragma once

#include "ck_tile/core/arch/amd/matrix_operand.hpp"

namespace ck_tile::detail::amd {

/// Whether the chip has an MFMA to which each lane brings so many Bytes of T.
template <typename T, index_t Bytes = 8>
inline constexpr bool has_mfma = false;

template <index_t Size, typename Sum>
using mfma_sums = ext_vector_t<Sum, Size == 32 ? 16 : 4>;

// Binds the 16 x 16 and the 32 x 32 instruction for A and B. Their builtins take NATIVE operands,
// and the remaining arguments after the sums.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define CK_TILE_DETAIL_BIND(A, B, SUM, NATIVE, SMALL, LARGE, ...)                                  \
    CK_TILE_DEVICE auto llvm_mfma(const A*, const B*, operand_words<sizeof(NATIVE)> a,             \
                                  operand_words<sizeof(NATIVE)> b, mfma_sums<16, SUM> c) {         \
        return __builtin_amdgcn_mfma_##SMALL(bit_cast<NATIVE>(a), bit_cast<NATIVE>(b), c,          \
                                             __VA_ARGS__);                                         \
    }                                                                                              \
    CK_TILE_DEVICE auto llvm_mfma(const A*, const B*, operand_words<sizeof(NATIVE)> a,             \
                                  operand_words<sizeof(NATIVE)> b, mfma_sums<32, SUM> c) {         \
        return __builtin_amdgcn_mfma_##LARGE(bit_cast<NATIVE>(a), bit_cast<NATIVE>(b), c,          \
                                             __VA_ARGS__);                                         \
    }
#define CK_TILE_DETAIL_BIND_ALIKE(T, SUM, NATIVE, SMALL, LARGE)                                    \
    template <>                                                                                    \
    inline constexpr bool has_mfma<T, sizeof(NATIVE)> = true;                                      \
    CK_TILE_DETAIL_BIND(T, T, SUM, NATIVE, SMALL, LARGE, 0, 0, 0)
#define CK_TILE_DETAIL_BIND_BYTES(A, B)                                                            \
    CK_TILE_DETAIL_BIND(chip_##A, chip_##B, float, long, f32_16x16x32_##A##_##B,                   \
                        f32_32x32x16_##A##_##B, 0, 0, 0)
// Its two formats are arguments, 0 for fp8 and 1 for bf8. 127 is the code of a scale of 1.
#define CK_TILE_DETAIL_BIND_DEEP_BYTES(A, B)                                                       \
    CK_TILE_DETAIL_BIND(A, B, float, int32x8_t, scale_f32_16x16x128_f8f6f4,                        \
                        scale_f32_32x32x64_f8f6f4, std::is_same_v<A, bf8_ocp_t>,                   \
                        std::is_same_v<B, bf8_ocp_t>, 0, 127, 0, 127)
// NOLINTEND(bugprone-macro-parentheses)

#if defined(__gfx90a__) || defined(__gfx94__)
CK_TILE_DETAIL_BIND_ALIKE(fp16_t, float, fp16x4_t, f32_16x16x16f16, f32_32x32x8f16)
CK_TILE_DETAIL_BIND_ALIKE(bf16_t, float, int16x4_t, f32_16x16x16bf16_1k, f32_32x32x8bf16_1k)
CK_TILE_DETAIL_BIND_ALIKE(float, float, float, f32_16x16x4f32, f32_32x32x2f32)
CK_TILE_DEVICE auto llvm_mfma_4x4(const fp16_t*, operand_words<8> a, operand_words<8> b,
                                  fp32x4_t c) {
    return __builtin_amdgcn_mfma_f32_4x4x4f16(bit_cast<fp16x4_t>(a), bit_cast<fp16x4_t>(b), c, 0, 0,
                                              0);
}
CK_TILE_DEVICE auto llvm_mfma_4x4(const bf16_t*, operand_words<8> a, operand_words<8> b,
                                  fp32x4_t c) {
    return __builtin_amdgcn_mfma_f32_4x4x4bf16_1k(bit_cast<int16x4_t>(a), bit_cast<int16x4_t>(b), c,
                                                  0, 0, 0);
}
#endif
#ifdef __gfx90a__
CK_TILE_DETAIL_BIND_ALIKE(std::int8_t, int, int, i32_16x16x16i8, i32_32x32x8i8)
#endif
#ifdef __gfx94__
CK_TILE_DETAIL_BIND_ALIKE(std::int8_t, int, long, i32_16x16x32_i8, i32_32x32x16_i8)
#endif

// A generic target runs on chips with either fp8 format, so it has no fp8 instructions.
#if defined(__gfx94__) && !defined(__gfx9_4_generic__)
using chip_fp8 = small_float<fp8_format>;
using chip_bf8 = small_float<bf8_format>;
CK_TILE_DETAIL_BIND_ALIKE(chip_fp8, float, long, f32_16x16x32_fp8_fp8, f32_32x32x16_fp8_fp8)
CK_TILE_DETAIL_BIND_ALIKE(chip_bf8, float, long, f32_16x16x32_bf8_bf8, f32_32x32x16_bf8_bf8)
CK_TILE_DETAIL_BIND_BYTES(fp8, bf8)
CK_TILE_DETAIL_BIND_BYTES(bf8, fp8)
#endif

#ifdef __gfx950__
using native_bf16x8 = __bf16 __attribute__((ext_vector_type(8)));
CK_TILE_DETAIL_BIND_ALIKE(fp16_t, float, fp16x8_t, f32_16x16x32_f16, f32_32x32x16_f16)
CK_TILE_DETAIL_BIND_ALIKE(bf16_t, float, native_bf16x8, f32_16x16x32_bf16, f32_32x32x16_bf16)
CK_TILE_DETAIL_BIND_ALIKE(std::int8_t, int, int32x4_t, i32_16x16x64_i8, i32_32x32x32_i8)
template <>
inline constexpr bool has_mfma<fp8_ocp_t, 32> = true;
template <>
inline constexpr bool has_mfma<bf8_ocp_t, 32> = true;
CK_TILE_DETAIL_BIND_DEEP_BYTES(fp8_ocp_t, fp8_ocp_t)
CK_TILE_DETAIL_BIND_DEEP_BYTES(fp8_ocp_t, bf8_ocp_t)
CK_TILE_DETAIL_BIND_DEEP_BYTES(bf8_ocp_t, fp8_ocp_t)
CK_TILE_DETAIL_BIND_DEEP_BYTES(bf8_ocp_t, bf8_ocp_t)
#endif
#undef CK_TILE_DETAIL_BIND_DEEP_BYTES
#undef CK_TILE_DETAIL_BIND_BYTES
#undef CK_TILE_DETAIL_BIND_ALIKE
#undef CK_TILE_DETAIL_BIND

/// One Size x Size instruction, to which each lane brings PerLane elements of a and of b. With a
/// Size of 4, each four lanes have a product of their own.
template <index_t Size, index_t PerLane, typename Sum, typename A, typename B>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void mfma(Sum* c, const A* a, const B* b, call_site) {
    mfma_sums<Size, Sum> sums;
    __builtin_memcpy(&sums, c, sizeof sums);
    if constexpr (Size == 4) {
        sums = llvm_mfma_4x4(a, words_of<PerLane>(a), words_of<PerLane>(b), sums);
    } else {
        sums = llvm_mfma(a, b, words_of<PerLane>(a), words_of<PerLane>(b), sums);
    }
    __builtin_memcpy(c, &sums, sizeof sums);
}

} // namespace ck_tile::detail::amd
