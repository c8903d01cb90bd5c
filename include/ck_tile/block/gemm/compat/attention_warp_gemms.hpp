// The warp GEMMs that only CK Tile's attention uses.
#pragma once

#include "ck_tile/block/gemm/warp_gemm_mfma.hpp"

namespace ck_tile {
namespace detail {

/// 4 x 64 or 64 x 4, as sixteen blocks of 4 x 4. The side of 4 is the same in every block.
template <typename T, index_t M, index_t N, index_t K, bool TransposeC = false>
struct narrow_mfma_atom {
    static_assert(narrow_float<T> && sizeof(T) == 2 && K > 0 && K % 4 == 0,
                  "a 4 x 64 or 64 x 4 MFMA takes fp16 or bf16, over a multiple of 4 along k");

    using ADataType = T;
    using BDataType = T;
    using WarpGemmAttribute = mfma_attribute<M, N, sizeof(T)>;

  private:
    template <index_t Rows>
    using operand =
        tile_distribution_encoding<sequence<64 / Rows>, tuple<sequence<Rows / 4, 4>, sequence<K>>,
                                   tuple<sequence<0, 1, 1>>, tuple<sequence<0, 0, 1>>, sequence<2>,
                                   sequence<0>>;

  public:
    using AWarpDstrEncoding = operand<M>;
    using BWarpDstrEncoding = operand<N>;
    using CWarpDstrEncoding =
        tile_distribution_encoding<sequence<>, tuple<sequence<M / 4, 4>, sequence<N / 4, 4>>,
                                   tuple<sequence<1, 2, TransposeC ? 1 : 2>>,
                                   tuple<sequence<0, 0, 1>>, sequence<TransposeC ? 2 : 1>,
                                   sequence<1>>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(float* c, const T* a, const T* b,
                                                             call_site site) {
        static_assert(check_lanes_of<AWarpDstrEncoding>::checked);
        const T* const rows = TransposeC ? b : a;
        const T* const columns = TransposeC ? a : b;
        CK_TILE_UNROLL
        for (index_t k = 0; k < K; k += 4) {
            if constexpr (arch::has_mfma<T>) {
                arch::mfma<4, 4>(c, rows + k, columns + k, site);
            } else {
                mfma_by_shuffles<4>(c, rows + k, columns + k, site);
            }
        }
    }
};

template <typename T, index_t M, index_t N, index_t K, bool TransposeC>
    requires((M == 4 && N == 64) || (M == 64 && N == 4))
struct mfma_choice<T, T, float, M, N, K, TransposeC, false> {
    using type = WarpGemm<narrow_mfma_atom<T, M, N, K, TransposeC>>;
};

/// 32 x 32 x 32 with a transposed C. The lanes take B's rows in the order that leaves each lane's
/// results in runs of 4 x Swizzle.
template <typename T, index_t Swizzle>
struct swizzled_b_atom : mfma_atom<T, T, 32, 32, true, true> {
    static_assert(Swizzle == 1 || Swizzle == 2 || Swizzle == 4, "the swizzle must be 1, 2 or 4");

    using BWarpDstrEncoding = tile_distribution_encoding<
        sequence<>, tuple<sequence<4 / Swizzle, 2, Swizzle, 4>, sequence<2, 16>>,
        tuple<sequence<2, 1, 1, 1, 1>>, tuple<sequence<0, 0, 2, 1, 3>>, sequence<2>, sequence<1>>;
    using CWarpDstrEncoding = tile_distribution_encoding<
        sequence<>, tuple<sequence<32>, sequence<4 / Swizzle, 2, 4 * Swizzle>>,
        tuple<sequence<2, 1>>, tuple<sequence<1, 0>>, sequence<2, 2>, sequence<0, 2>>;
};

} // namespace detail

using WarpGemmMfmaF16F16F32M4N64K16 = WarpGemm<detail::narrow_mfma_atom<fp16_t, 4, 64, 16>>;
using WarpGemmMfmaF16F16F32M64N4K16 = WarpGemm<detail::narrow_mfma_atom<fp16_t, 64, 4, 16>>;
using WarpGemmMfmaBf16Bf16F32M4N64K16 = WarpGemm<detail::narrow_mfma_atom<bf16_t, 4, 64, 16>>;
using WarpGemmMfmaBf16Bf16F32M64N4K16 = WarpGemm<detail::narrow_mfma_atom<bf16_t, 64, 4, 16>>;

/// Its kK is 32, in spite of the name. With a Swizzle of 4, its C is laid out as its A.
template <index_t Swizzle = 2>
using WarpGemmMfmaFp8Fp8F32M32N32K16SwizzleBTransposedCDistribution
    CK_TILE_DETAIL_NEEDS_FP8_FORMAT =
        WarpGemm<detail::swizzled_b_atom<detail::chosen_fp8, Swizzle>>;

} // namespace ck_tile
