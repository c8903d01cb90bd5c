// NVIDIA's mma.sync as a warp GEMM. Its encodings are also those of a warp's share of a wgmma.
#pragma once

#include "ck_tile/block/gemm/warp_gemm.hpp"

namespace ck_tile {
namespace detail {

/// Down x Wide quarters, each of 8 rows and 4 words of Word elements. A lane has one word in each
/// quarter, and takes the quarters down first (Across is false) or across first.
template <index_t Down, index_t Wide, index_t Word, bool Across>
using mma_encoding =
    tile_distribution_encoding<sequence<>, tuple<sequence<Down, 8>, sequence<Wide, 4, Word>>,
                               tuple<sequence<1, 2>>, tuple<sequence<1, 1>>,
                               std::conditional_t<Across, sequence<1, 2, 2>, sequence<2, 1, 2>>,
                               sequence<0, 0, 2>>;

template <typename T, index_t N>
struct mma_atom {
    static_assert(are_gemm_inputs<T>, "mma.sync takes fp16, bf16, int8 or an 8-bit float");
    static_assert(N == 8 || N == 16, "the N of a WarpGemmMma is 8 or 16");
    using ADataType = T;
    using BDataType = T;
    using AWarpDstrEncoding = mma_encoding<2, 2, 4 / sizeof(T), false>;
    using BWarpDstrEncoding = mma_encoding<N / 8, 2, 4 / sizeof(T), true>;
    using CWarpDstrEncoding = mma_encoding<2, N / 8, 2, false>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(sum_of<T>* c, const T* a, const T* b,
                                                             call_site site) {
        static_assert(
            arch::has_mma || dependent_false<T>,
            "mma.sync needs NVIDIA and warps of 32 lanes: DefaultWarpGemm suits any target");
        if constexpr (sizeof(T) == 2 || std::is_integral_v<T>) {
            const auto x = bit_cast<dwords<4>>(converted<T, 16 / sizeof(T)>(a));
            const auto y = bit_cast<array<std::uint32_t, N / 4>>(converted<T, N / sizeof(T)>(b));
            arch::mma<T>(c, x.at, y.data, site);
            if constexpr (N == 16) {
                arch::mma<T>(c + 4, x.at, y.data + 2, site);
            }
        } else {
            // Each word becomes two of fp16, which meet the same k in a and in b.
            const auto x = bit_cast<array<std::uint32_t, 8>>(converted<fp16_t, 16>(a));
            const auto y = bit_cast<array<std::uint32_t, N / 2>>(converted<fp16_t, N>(b));
            CK_TILE_UNROLL
            for (index_t half = 0; half < 2; ++half) {
                const std::uint32_t rows[] = {x[4 * half], x[4 * half + 2], x[4 * half + 1],
                                              x[4 * half + 3]};
                arch::mma<fp16_t>(c, rows, y.data + 2 * half, site);
                if constexpr (N == 16) {
                    arch::mma<fp16_t>(c + 4, rows, y.data + 2 * half + 4, site);
                }
            }
        }
    }
};

} // namespace detail

/// 16 x N over 32 bytes of k, where N is 16 or 8.
template <typename T, index_t N = 16>
using WarpGemmMma = WarpGemm<detail::mma_atom<T, N>>;

} // namespace ck_tile
