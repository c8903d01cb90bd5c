// A warp's matrix instructions, from sm_80 on. emulator/nvidia/mma.hpp has the same functions.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/arch/nvidia/ptx.hpp"
#include "ck_tile/core/numeric/sum_of.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile::detail::ptx {

/// c (16 x 8) += a * b over 32 bytes of k, for fp16, bf16 or int8.
template <typename T>
CK_TILE_DEVICE_EXTERN void mma(sum_of<T>* c, const std::uint32_t* a, const std::uint32_t* b,
                               call_site);

/// Four 8 x 8 matrices of 16-bit elements. Lane l gives row l % 8 of matrix l / 8.
template <bool Transposes>
CK_TILE_DEVICE_EXTERN dwords<4> ldmatrix(const void* row, call_site);

/// The reverse of ldmatrix, on sm_90a.
template <typename T>
CK_TILE_DEVICE void stmatrix([[maybe_unused]] T* row, [[maybe_unused]] dwords<4> data, call_site) {
    CK_TILE_DETAIL_PTX90("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" : : "r"(
                             lds_address(row)),
                         "r"(data.at[0]), "r"(data.at[1]), "r"(data.at[2]),
                         "r"(data.at[3]) : "memory");
}

#if CK_TILE_BACKEND_NVIDIA
#define CK_TILE_DETAIL_MMA(T, PTX, SUM)                                                            \
    template <>                                                                                    \
    CK_TILE_DEVICE void mma<T>(sum_of<T> * c, const std::uint32_t* a, const std::uint32_t* b,      \
                               call_site) {                                                        \
        asm volatile("mma.sync.aligned." PTX                                                       \
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"            \
                     : SUM(c[0]), SUM(c[1]), SUM(c[2]), SUM(c[3])                                  \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));          \
    }
CK_TILE_DETAIL_MMA(fp16_t, "m16n8k16.row.col.f32.f16.f16.f32", "+f")
CK_TILE_DETAIL_MMA(bf16_t, "m16n8k16.row.col.f32.bf16.bf16.f32", "+f")
CK_TILE_DETAIL_MMA(std::int8_t, "m16n8k32.row.col.s32.s8.s8.s32", "+r")
#undef CK_TILE_DETAIL_MMA

#define CK_TILE_DETAIL_LDMATRIX(TRANSPOSES, PTX)                                                   \
    template <>                                                                                    \
    CK_TILE_DEVICE dwords<4> ldmatrix<TRANSPOSES>(const void* row, call_site) {                    \
        dwords<4> data;                                                                            \
        asm volatile("ldmatrix.sync.aligned.m8n8.x4" PTX ".shared.b16 {%0, %1, %2, %3}, [%4];"     \
                     : "=r"(data.at[0]), "=r"(data.at[1]), "=r"(data.at[2]), "=r"(data.at[3])      \
                     : "r"(lds_address(row))                                                       \
                     : "memory");                                                                  \
        return data;                                                                               \
    }
CK_TILE_DETAIL_LDMATRIX(false, "")
CK_TILE_DETAIL_LDMATRIX(true, ".trans")
#undef CK_TILE_DETAIL_LDMATRIX
#endif

} // namespace ck_tile::detail::ptx
