// AMD's matrix instructions as warp GEMMs, for warps of 64 lanes.
#pragma once

#include "ck_tile/block/gemm/compat/mfma_attribute.hpp"
#include "ck_tile/block/gemm/warp_gemm.hpp"

namespace ck_tile {
namespace detail {

/// The same product by shuffles, for a warp of 64 lanes that has no MFMA. With a Size of 4, each
/// four lanes have a product of their own.
template <index_t Size, typename Sum, typename T>
CK_TILE_DEVICE void mfma_by_shuffles(Sum* c, const T* a, const T* b, call_site site) {
    const auto ours = converted<T, 4>(a), theirs = converted<T, 4>(b);
    const index_t lane = get_lane_id();
    const index_t begin = Size == 4 ? lane / 4 * 4 : 0, end = Size == 4 ? begin + 4 : 64;
    CK_TILE_NO_UNROLL
    for (index_t first = begin; first < end; first += Size) {
        const auto column = converted<Sum>(warp_shuffle(theirs, first + lane % Size, site));
        CK_TILE_UNROLL
        for (index_t i = 0; i < (Size == 32 ? 16 : 4); ++i) {
            const index_t row = first + (i / 4 * 8 + lane / Size * 4 + i % 4) % Size;
            add_products(c[i], converted<Sum>(warp_shuffle(ours, row, site)), column);
        }
    }
}

/// The elements that a lane brings to the deepest MFMA which divides its Count, or 0 if the chip
/// has none for these types.
template <index_t Count, typename A, typename B, index_t Bytes = 32>
CK_TILE_HOST_DEVICE constexpr index_t deepest_mfma() {
    if constexpr (arch::has_mfma<A, Bytes> && arch::has_mfma<B, Bytes> &&
                  Count * sizeof(A) % Bytes == 0) {
        return Bytes / sizeof(A);
    } else if constexpr (Bytes > 4) {
        return deepest_mfma<Count, A, B, Bytes / 2>();
    } else {
        return 0;
    }
}

/// Runs through the Count elements of each lane. However they are cut into instructions, the same k
/// meet in a and in b, so the encodings do not depend on the chip.
template <index_t Size, index_t Count, typename A, typename B>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void mfma_steps(sum_of<A>* c, const A* a, const B* b,
                                                    call_site site) {
    constexpr index_t per_lane = deepest_mfma<Count, A, B>();
    if constexpr (per_lane != 0) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < Count; i += per_lane) {
            arch::mfma<Size, per_lane>(c, a + i, b + i, site);
        }
    } else if constexpr (sizeof(A) == 1 && narrow_float<A>) {
        using Wide = widened_input<A, B>;
        mfma_steps<Size, Count>(c, converted<Wide, Count>(a).data, converted<Wide, Count>(b).data,
                                site);
    } else {
        CK_TILE_UNROLL
        for (index_t i = 0; i < Count; i += 4) {
            mfma_by_shuffles<Size>(c, a + i, b + i, site);
        }
    }
}

template <typename A, typename B, index_t Size, index_t K, bool TransposeC, bool Swizzle>
struct mfma_atom {
    static constexpr index_t groups = 64 / Size, per_lane = K / groups;
    static_assert(are_mfma_inputs<A, B>,
                  "an MFMA takes fp16, bf16, float, int8, or two 8-bit floats");
    static_assert(
        sizeof(A) < 4 || per_lane % 4 == 0,
        "an MFMA of floats is 32 x 32 over a multiple of 8 along k, or 16 x 16 over one of 16");
    static_assert((Size == 16 || Size == 32) && K > 0 && K * sizeof(A) % (8 * groups) == 0,
                  "an MFMA is 32 x 32 over a multiple of 16 bytes of k, or 16 x 16 over one of 32");
    static_assert(!Swizzle || Size == 32, "only the 32 x 32 MFMA has a swizzled form");

    using ADataType = A;
    using BDataType = B;
    using WarpGemmAttribute = mfma_attribute<Size, Size, sizeof(A)>;

  private:
    using plain =
        tile_distribution_encoding<sequence<>, tuple<sequence<Size>, sequence<groups, per_lane>>,
                                   tuple<sequence<2, 1>>, tuple<sequence<0, 0>>, sequence<2>,
                                   sequence<1>>;
    /// With bits 2 and 3 of its rows swapped, a lane's results lie in runs of 8 instead of 4.
    using swizzled = tile_distribution_encoding<
        sequence<>, tuple<sequence<2, 2, 2, 4>, sequence<groups, per_lane>>,
        tuple<sequence<2, 1, 1, 1, 1>>, tuple<sequence<0, 0, 2, 1, 3>>, sequence<2>, sequence<1>>;
    using first = std::conditional_t<Swizzle, swizzled, plain>;
    static constexpr index_t run = Swizzle ? 8 : 4;
    using runs = sequence<Size / groups / run, groups, run>;

  public:
    using AWarpDstrEncoding = std::conditional_t<TransposeC, plain, first>;
    using BWarpDstrEncoding = std::conditional_t<TransposeC, first, plain>;
    using CWarpDstrEncoding = std::conditional_t<
        TransposeC,
        tile_distribution_encoding<sequence<>, tuple<sequence<Size>, runs>, tuple<sequence<2, 1>>,
                                   tuple<sequence<1, 0>>, sequence<2, 2>, sequence<0, 2>>,
        tile_distribution_encoding<sequence<>, tuple<runs, sequence<Size>>, tuple<sequence<1, 2>>,
                                   tuple<sequence<1, 0>>, sequence<1, 1>, sequence<0, 2>>>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(sum_of<A>* c, const A* a, const B* b,
                                                             call_site site) {
        static_assert(check_lanes_of<plain>::checked);
        if constexpr (TransposeC) {
            mfma_steps<Size, per_lane>(c, b, a, site);
        } else {
            mfma_steps<Size, per_lane>(c, a, b, site);
        }
    }
};

template <typename A, typename B, typename C, index_t M, index_t N, index_t K, bool TransposeC,
          bool SwizzleA>
struct mfma_choice {
    static_assert(std::is_same_v<C, sum_of<A>> && M == N,
                  "an MFMA is square, or for 16 bits 4 x 64 or 64 x 4, and sums in float, or for "
                  "int8 in int32");
    static_assert(!(TransposeC && SwizzleA), "with a transposed C, it is B that can be swizzled");
    using type = WarpGemm<mfma_atom<A, B, M, K, TransposeC, SwizzleA>>;
};

} // namespace detail

/// Size x Size x K. With TransposeC a lane holds parts of one row of C, and not of one column.
/// Swizzle makes those parts 8 long.
template <typename A, typename B, index_t Size, index_t K, bool TransposeC = false,
          bool Swizzle = false>
using WarpGemmMfma = WarpGemm<detail::mfma_atom<A, B, Size, K, TransposeC, Swizzle>>;

template <typename A, typename B, typename C, index_t M, index_t N, index_t K, bool TransposeC,
          bool SwizzleA = false>
using WarpGemmMfmaDispatcher =
    typename detail::mfma_choice<A, B, C, M, N, K, TransposeC, SwizzleA>::type;
template <typename A, typename B, typename C, index_t M, index_t N, index_t K, bool TransposeC,
          bool SwizzleA = false>
using WarpGemmDispatcher = WarpGemmMfmaDispatcher<A, B, C, M, N, K, TransposeC, SwizzleA>;

// CK Tile's names, such as WarpGemmMfmaF16F16F32M32N32K8 and WarpGemmMfma_f32_32x32x16_fp8_bf8.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define CK_TILE_DETAIL_SHAPE(NAME, T, SIZE, DEPTH)                                                 \
    using NAME = WarpGemmMfma<T, T, SIZE, DEPTH>;                                                  \
    using NAME##TransposedCDistribution = WarpGemmMfma<T, T, SIZE, DEPTH, true>;
#define CK_TILE_DETAIL_SWIZZLED(NAME, T, DEPTH)                                                    \
    CK_TILE_DETAIL_SHAPE(NAME, T, 32, DEPTH)                                                       \
    using NAME##SwizzleA = WarpGemmMfma<T, T, 32, DEPTH, false, true>;                             \
    using NAME##SwizzleBTransposedCDistribution = WarpGemmMfma<T, T, 32, DEPTH, true, true>;
#define CK_TILE_DETAIL_16_BITS(NAME, T)                                                            \
    CK_TILE_DETAIL_SWIZZLED(NAME##M32N32K8, T, 8)                                                  \
    CK_TILE_DETAIL_SWIZZLED(NAME##M32N32K16, T, 16)                                                \
    CK_TILE_DETAIL_SHAPE(NAME##M16N16K16, T, 16, 16)                                               \
    CK_TILE_DETAIL_SHAPE(NAME##M16N16K32, T, 16, 32)
#define CK_TILE_DETAIL_8_BITS(A, B)                                                                \
    using WarpGemmMfma_f32_32x32x16_##A##_##B CK_TILE_DETAIL_NEEDS_FP8_FORMAT =                    \
        WarpGemmMfma<detail::chosen_##A, detail::chosen_##B, 32, 16>;                              \
    using WarpGemmMfma_f32_32x32x16_##A##_##B##_CTransposed CK_TILE_DETAIL_NEEDS_FP8_FORMAT =      \
        WarpGemmMfma<detail::chosen_##A, detail::chosen_##B, 32, 16, true>;
CK_TILE_DETAIL_16_BITS(WarpGemmMfmaF16F16F32, fp16_t)
CK_TILE_DETAIL_16_BITS(WarpGemmMfmaBf16Bf16F32, bf16_t)
CK_TILE_DETAIL_8_BITS(fp8, fp8)
CK_TILE_DETAIL_8_BITS(fp8, bf8)
CK_TILE_DETAIL_8_BITS(bf8, fp8)
CK_TILE_DETAIL_8_BITS(bf8, bf8)
// NOLINTEND(bugprone-macro-parentheses)
#undef CK_TILE_DETAIL_8_BITS
#undef CK_TILE_DETAIL_16_BITS
#undef CK_TILE_DETAIL_SWIZZLED
#undef CK_TILE_DETAIL_SHAPE

} // namespace ck_tile
