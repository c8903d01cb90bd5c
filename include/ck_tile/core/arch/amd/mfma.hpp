// The matrix instructions of gfx90a and newer. emulator/mfma.hpp has the same names.
#pragma once

#include "ck_tile/core/arch/amd/instructions.hpp"

namespace ck_tile::detail::amd {

// A generic target runs on chips with either fp8 format, so it has no fp8 instructions.
#if defined(__gfx94__) && !defined(__gfx9_4_generic__)
#define CK_TILE_DETAIL_MFMA_BITS 8
#elif defined(__gfx90a__) || defined(__gfx94__)
#define CK_TILE_DETAIL_MFMA_BITS 16
#else
#define CK_TILE_DETAIL_MFMA_BITS 0
#endif

#ifdef __gfx950__
using mfma_fp8 = fp8_ocp_t;
using mfma_bf8 = bf8_ocp_t;
#else
using mfma_fp8 = fp8_fnuz_t;
using mfma_bf8 = bf8_fnuz_t;
#endif

template <typename T>
inline constexpr bool has_mfma =
    sizeof(T) == 2 ? CK_TILE_DETAIL_MFMA_BITS != 0
                   : CK_TILE_DETAIL_MFMA_BITS == 8 &&
                         (std::is_same_v<T, mfma_fp8> || std::is_same_v<T, mfma_bf8>);

#define CK_TILE_DETAIL_BIND(A, B, NATIVE, SMALL, LARGE)                                            \
    CK_TILE_DEVICE auto llvm_mfma(const A*, const B*, u32x2 a, u32x2 b,                            \
                                  ext_vector_t<float, 4> c) {                                      \
        return __builtin_amdgcn_mfma_f32_16x16x##SMALL(bit_cast<NATIVE>(a), bit_cast<NATIVE>(b),   \
                                                       c, 0, 0, 0);                                \
    }                                                                                              \
    CK_TILE_DEVICE auto llvm_mfma(const A*, const B*, u32x2 a, u32x2 b,                            \
                                  ext_vector_t<float, 16> c) {                                     \
        return __builtin_amdgcn_mfma_f32_32x32x##LARGE(bit_cast<NATIVE>(a), bit_cast<NATIVE>(b),   \
                                                       c, 0, 0, 0);                                \
    }
#if CK_TILE_DETAIL_MFMA_BITS != 0
using f16x4 = ext_vector_t<_Float16, 4>;
using i16x4 = ext_vector_t<short, 4>;
CK_TILE_DETAIL_BIND(fp16_t, fp16_t, f16x4, 16f16, 8f16)
CK_TILE_DETAIL_BIND(bf16_t, bf16_t, i16x4, 16bf16_1k, 8bf16_1k)
#endif
#if CK_TILE_DETAIL_MFMA_BITS == 8
CK_TILE_DETAIL_BIND(mfma_fp8, mfma_fp8, long, 32_fp8_fp8, 16_fp8_fp8)
CK_TILE_DETAIL_BIND(mfma_fp8, mfma_bf8, long, 32_fp8_bf8, 16_fp8_bf8)
CK_TILE_DETAIL_BIND(mfma_bf8, mfma_fp8, long, 32_bf8_fp8, 16_bf8_fp8)
CK_TILE_DETAIL_BIND(mfma_bf8, mfma_bf8, long, 32_bf8_bf8, 16_bf8_bf8)
#endif
#undef CK_TILE_DETAIL_BIND
#undef CK_TILE_DETAIL_MFMA_BITS

/// One Size x Size instruction, to which each lane brings 8 bytes of a and of b.
template <index_t Size, typename A, typename B>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void mfma(float* c, const A* a, const B* b, call_site) {
    // A dword at a time: clang does not see through eight bytes that are joined again.
    std::uint32_t words[4];
    __builtin_memcpy(words, a, 8);
    __builtin_memcpy(words + 2, b, 8);
    ext_vector_t<float, Size * Size / 64> sums;
    __builtin_memcpy(&sums, c, sizeof sums);
    sums = llvm_mfma(a, b, u32x2{words[0], words[1]}, u32x2{words[2], words[3]}, sums);
    __builtin_memcpy(c, &sums, sizeof sums);
}

} // namespace ck_tile::detail::amd
