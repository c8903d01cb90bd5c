// The matrix instructions of gfx11 and gfx12, for waves of 32 lanes. emulator/wmma.hpp has the same
// names.
#pragma once

#include "ck_tile/core/arch/amd/matrix_operand.hpp"

namespace ck_tile::detail::amd {

/// The elements of each operand that a lane brings to a WMMA, or 0 if the chip has none.
#if defined(__gfx11__)
inline constexpr index_t wmma_per_lane = 16;
#define CK_TILE_DETAIL_WMMA(NAME) __builtin_amdgcn_wmma_##NAME##_w32
#elif defined(__gfx12__)
inline constexpr index_t wmma_per_lane = 8;
#define CK_TILE_DETAIL_WMMA(NAME) __builtin_amdgcn_wmma_##NAME##_w32_gfx12
#else
inline constexpr index_t wmma_per_lane = 0;
#endif

/// Whether a WMMA takes elements of T.
template <typename T>
inline constexpr bool has_wmma =
    wmma_per_lane != 0 &&
    (sizeof(T) == 2 || std::is_same_v<T, std::int8_t> ||
     (wmma_per_lane == 8 && (std::is_same_v<T, fp8_ocp_t> || std::is_same_v<T, bf8_ocp_t>)));

#ifdef CK_TILE_DETAIL_WMMA
template <typename T>
using wmma_words = operand_words<wmma_per_lane * sizeof(T)>;
using wmma_halves = ext_vector_t<fp16_t, wmma_per_lane>;
using wmma_shorts = ext_vector_t<short, wmma_per_lane>;
using wmma_bytes = ext_vector_t<int, wmma_per_lane / 4>;

#define CK_TILE_DETAIL_BIND(A, B, NATIVE, NAME)                                                    \
    CK_TILE_DEVICE auto llvm_wmma(const A*, const B*, wmma_words<A> a, wmma_words<B> b,            \
                                  fp32x8_t c) {                                                    \
        return CK_TILE_DETAIL_WMMA(f32_16x16x16_##NAME)(bit_cast<NATIVE>(a), bit_cast<NATIVE>(b),  \
                                                        c);                                        \
    }
CK_TILE_DETAIL_BIND(fp16_t, fp16_t, wmma_halves, f16)
CK_TILE_DETAIL_BIND(bf16_t, bf16_t, wmma_shorts, bf16)
#ifdef __gfx12__
CK_TILE_DETAIL_BIND(fp8_ocp_t, fp8_ocp_t, wmma_bytes, fp8_fp8)
CK_TILE_DETAIL_BIND(fp8_ocp_t, bf8_ocp_t, wmma_bytes, fp8_bf8)
CK_TILE_DETAIL_BIND(bf8_ocp_t, fp8_ocp_t, wmma_bytes, bf8_fp8)
CK_TILE_DETAIL_BIND(bf8_ocp_t, bf8_ocp_t, wmma_bytes, bf8_bf8)
#endif
#undef CK_TILE_DETAIL_BIND

CK_TILE_DEVICE auto llvm_wmma(const std::int8_t*, const std::int8_t*, wmma_words<char> a,
                              wmma_words<char> b, int32x8_t c) {
    constexpr bool is_signed = true, saturates = false;
    return CK_TILE_DETAIL_WMMA(i32_16x16x16_iu8)(is_signed, bit_cast<wmma_bytes>(a), is_signed,
                                                 bit_cast<wmma_bytes>(b), c, saturates);
}
#undef CK_TILE_DETAIL_WMMA
#endif

/// One 16 x 16 x 16 instruction. Each lane has 8 sums.
template <typename Sum, typename A, typename B>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void wmma(Sum* c, const A* a, const B* b, call_site) {
    ext_vector_t<Sum, 8> sums;
    __builtin_memcpy(&sums, c, sizeof sums);
    sums = llvm_wmma(a, b, words_of<wmma_per_lane>(a), words_of<wmma_per_lane>(b), sums);
    __builtin_memcpy(c, &sums, sizeof sums);
}

} // namespace ck_tile::detail::amd
