// The AMD builtins that kernels call directly, over the emulator's instructions. Those that NVIDIA
// has too are in core/arch/arch.hpp.
#pragma once

#include "ck_tile/core/arch/fence.hpp"
#include "ck_tile/core/arch/hip/warp.hpp"
#include "ck_tile/emulator/hip/atomics.hpp"
#include "ck_tile/emulator/mfma.hpp"

#include <string_view>

// An MFMA passes wide vectors by value. Clang warns at each call that their ABI depends on AVX-512,
// which cannot matter for an inline function.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpsabi"
#endif

inline float __builtin_amdgcn_exp2f(float x) { return ck_tile::detail::amd::v_exp(x); }
inline float __builtin_amdgcn_rcpf(float x) { return ck_tile::detail::amd::v_rcp(x); }
inline float __builtin_amdgcn_rsqf(float x) { return ck_tile::detail::amd::v_rsq(x); }
inline float __builtin_amdgcn_sqrtf(float x) {
    return __builtin_sqrtf(ck_tile::detail::emulator::flushed(x));
}
/// To base 2.
inline float __builtin_amdgcn_logf(float x) {
    return __builtin_log2f(ck_tile::detail::emulator::flushed(x));
}
inline float __ocml_exp_f32(float x) { return __builtin_expf(x); }
inline float __ocml_exp2_f32(float x) { return __builtin_exp2f(x); }
inline float __ocml_log_f32(float x) { return __builtin_logf(x); }
inline float __ocml_tanh_f32(float x) { return __builtin_tanhf(x); }

constexpr unsigned __builtin_amdgcn_wavefrontsize() { return CK_TILE_WARP_SIZE; }
inline int __builtin_amdgcn_ds_bpermute(int address, int value, CK_TILE_DETAIL_SITE) {
    return static_cast<int>(ck_tile::detail::amd::ds_bpermute(address, value, site));
}
inline int __builtin_amdgcn_readlane(int value, int lane, CK_TILE_DETAIL_SITE) {
    return __builtin_amdgcn_ds_bpermute(lane * 4, value, site);
}
inline std::uint64_t __builtin_amdgcn_ballot_w64(bool holds, CK_TILE_DETAIL_SITE) {
    return ck_tile::detail::amd::ballot(holds, site);
}
#if CK_TILE_WARP_SIZE == 32
inline std::uint32_t __builtin_amdgcn_ballot_w32(bool holds, CK_TILE_DETAIL_SITE) {
    return static_cast<std::uint32_t>(ck_tile::detail::amd::ballot(holds, site));
}
#endif
inline std::uint64_t __builtin_amdgcn_read_exec(CK_TILE_DETAIL_SITE) { return __activemask(site); }

/// `sum` plus the number of bits of the mask, for lanes 0 to 31, that stand below this lane.
inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned sum) {
    return sum + std::popcount(mask & ((1ULL << ck_tile::detail::amd::mbcnt()) - 1));
}
/// The same for lanes 32 to 63.
inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned sum) {
    return sum + std::popcount(mask & ((1ULL << ck_tile::detail::amd::mbcnt()) - 1) >> 32);
}

inline void __builtin_amdgcn_wave_barrier(CK_TILE_DETAIL_SITE) {
    ck_tile::detail::amd::wave_barrier(site);
}
inline void __builtin_amdgcn_s_sleep(int /*duration*/, CK_TILE_DETAIL_SITE) {
    __nanosleep(0, site);
}

/// The immediate has the emulated chip's encoding.
template <typename Immediate>
void __builtin_amdgcn_s_waitcnt(Immediate immediate, CK_TILE_DETAIL_SITE) {
    const Immediate vmcnt = CK_TILE_EMULATED_GFX >= 1100
                                ? immediate >> 10 & 63
                                : (immediate & 15) | (immediate >> 14 & 3) << 4;
    if (vmcnt < 63) {
        ck_tile::detail::wait_for_count(vmcnt);
    }
    __builtin_amdgcn_wave_barrier(site);
}

inline void __builtin_amdgcn_fence(int /*order*/, std::string_view scope, CK_TILE_DETAIL_SITE) {
    ck_tile::detail::emulator::hip::fence_at_scope(
        scope.starts_with("singlethread") ? __HIP_MEMORY_SCOPE_SINGLETHREAD
        : scope.starts_with("wavefront")  ? __HIP_MEMORY_SCOPE_WAVEFRONT
        : scope.starts_with("workgroup")  ? __HIP_MEMORY_SCOPE_WORKGROUP
                                          : __HIP_MEMORY_SCOPE_AGENT,
        site);
}

namespace ck_tile::detail::emulator::hip {

/// The operands may be vectors of any type that has the right size.
template <index_t Size, index_t PerLane, typename ElementA, typename ElementB, typename Sum,
          bool Exists, typename A, typename B, typename C>
C mfma_builtin(A a, B b, C c, bool broadcasts, call_site site) {
    ElementA own_a[PerLane];
    ElementB own_b[PerLane];
    Sum sums[Size == 32 ? 16 : 4];
    static_assert(Exists, "the emulated chip does not have this MFMA");
    static_assert(sizeof a == sizeof own_a && sizeof b == sizeof own_b && sizeof c == sizeof sums,
                  "an operand of this MFMA has the wrong size");
    if (broadcasts) {
        refuse(site, "the emulator runs an MFMA only with cbsz, abid and blgp of 0");
    }
    __builtin_memcpy(static_cast<void*>(own_a), &a, sizeof a);
    __builtin_memcpy(static_cast<void*>(own_b), &b, sizeof b);
    __builtin_memcpy(sums, &c, sizeof c);
    amd::mfma<Size, PerLane>(sums, own_a, own_b, site);
    __builtin_memcpy(static_cast<void*>(&c), sums, sizeof c);
    return c;
}

} // namespace ck_tile::detail::emulator::hip

// Floats and packed integers convert to the operand's type, as they do for the real builtins.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define CK_TILE_DETAIL_MFMA(NAME, SIZE, PER_LANE, OPERAND, A, B, SUM, EXISTS)                      \
    auto __builtin_amdgcn_mfma_##NAME(OPERAND a, OPERAND b, auto c, int cbsz, int abid, int blgp,  \
                                      CK_TILE_DETAIL_SITE) {                                       \
        return ck_tile::detail::emulator::hip::mfma_builtin<SIZE, PER_LANE, A, B, SUM, EXISTS>(    \
            a, b, c, (cbsz | abid | blgp) != 0, site);                                             \
    }
#define CK_TILE_DETAIL_MFMAS(LARGE, MEDIUM, SMALL, PER_LANE, OPERAND, T)                           \
    CK_TILE_DETAIL_MFMA(f32_32x32x##LARGE, 32, PER_LANE, OPERAND, T, T, float,                     \
                        CK_TILE_EMULATED_GFX < 1100)                                               \
    CK_TILE_DETAIL_MFMA(f32_16x16x##MEDIUM, 16, PER_LANE, OPERAND, T, T, float,                    \
                        CK_TILE_EMULATED_GFX < 1100)                                               \
    CK_TILE_DETAIL_MFMA(f32_4x4x##SMALL, 4, PER_LANE, OPERAND, T, T, float,                        \
                        CK_TILE_EMULATED_GFX < 1100)
#define CK_TILE_DETAIL_MFMAS_FP8(A, B)                                                             \
    CK_TILE_DETAIL_MFMA(f32_32x32x16_##A##_##B, 32, 8, long, ck_tile::detail::amd::chip_##A,       \
                        ck_tile::detail::amd::chip_##B, float,                                     \
                        CK_TILE_EMULATED_GFX == 942 || CK_TILE_EMULATED_GFX == 950)                \
    CK_TILE_DETAIL_MFMA(f32_16x16x32_##A##_##B, 16, 8, long, ck_tile::detail::amd::chip_##A,       \
                        ck_tile::detail::amd::chip_##B, float,                                     \
                        CK_TILE_EMULATED_GFX == 942 || CK_TILE_EMULATED_GFX == 950)
#define CK_TILE_DETAIL_MFMAS_950(LARGE, MEDIUM, T, SUM)                                            \
    CK_TILE_DETAIL_MFMA(LARGE, 32, 16 / sizeof(T), auto, T, T, SUM, CK_TILE_EMULATED_GFX == 950)   \
    CK_TILE_DETAIL_MFMA(MEDIUM, 16, 16 / sizeof(T), auto, T, T, SUM, CK_TILE_EMULATED_GFX == 950)
#define CK_TILE_DETAIL_MFMA_I8(NAME, SIZE, OPERAND, EXISTS)                                        \
    CK_TILE_DETAIL_MFMA(i32_##NAME, SIZE, sizeof(OPERAND), OPERAND, std::int8_t, std::int8_t,      \
                        std::uint32_t, EXISTS)
// NOLINTEND(bugprone-macro-parentheses)
CK_TILE_DETAIL_MFMAS(8f16, 16f16, 4f16, 4, auto, ck_tile::fp16_t)
CK_TILE_DETAIL_MFMAS(8bf16_1k, 16bf16_1k, 4bf16_1k, 4, auto, ck_tile::bf16_t)
CK_TILE_DETAIL_MFMAS(2f32, 4f32, 1f32, 1, float, float)
CK_TILE_DETAIL_MFMAS_FP8(fp8, fp8)
CK_TILE_DETAIL_MFMAS_FP8(fp8, bf8)
CK_TILE_DETAIL_MFMAS_FP8(bf8, fp8)
CK_TILE_DETAIL_MFMAS_FP8(bf8, bf8)
CK_TILE_DETAIL_MFMA_I8(32x32x16_i8, 32, long,
                       CK_TILE_EMULATED_GFX == 942 || CK_TILE_EMULATED_GFX == 950)
CK_TILE_DETAIL_MFMA_I8(16x16x32_i8, 16, long,
                       CK_TILE_EMULATED_GFX == 942 || CK_TILE_EMULATED_GFX == 950)
CK_TILE_DETAIL_MFMA_I8(32x32x8i8, 32, int, CK_TILE_EMULATED_GFX == 90)
CK_TILE_DETAIL_MFMA_I8(16x16x16i8, 16, int, CK_TILE_EMULATED_GFX == 90)
CK_TILE_DETAIL_MFMAS_950(f32_32x32x16_f16, f32_16x16x32_f16, ck_tile::fp16_t, float)
CK_TILE_DETAIL_MFMAS_950(f32_32x32x16_bf16, f32_16x16x32_bf16, ck_tile::bf16_t, float)
CK_TILE_DETAIL_MFMAS_950(i32_32x32x32_i8, i32_16x16x64_i8, std::int8_t, std::uint32_t)
#undef CK_TILE_DETAIL_MFMAS_950
#undef CK_TILE_DETAIL_MFMA_I8
#undef CK_TILE_DETAIL_MFMAS_FP8
#undef CK_TILE_DETAIL_MFMAS
#undef CK_TILE_DETAIL_MFMA
