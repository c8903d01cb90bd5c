#pragma once

#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_common_policy.hpp"

namespace ck_tile {

/// LDS holds the transposed tile, so that lanes run along the rows on both sides.
struct BatchedTransposeLdsPolicy : BatchedTransposeCommonPolicy {
    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto MakeLdsStoreDistribution() {
        return InputPattern<Problem>::MakeShuffled2DStaticTileDistribution();
    }

    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto MakeOutputDistribution() {
        return TileDistributionEncodingPattern2D<
            Problem::kBlockSize, Problem::kNPerBlock, Problem::kMPerBlock,
            gcd(Problem::VectorSizeOutput, Problem::kMPerBlock),
            tile_distribution_pattern::block_raked>::Make2DStaticTileDistribution();
    }

    /// N x M. Neighbouring lanes write rows that are one vector length apart, so each such group of
    /// rows has its vectors permuted differently, which spreads the lanes over the banks.
    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto MakeLdsDescriptor() {
        constexpr number<gcd(Problem::VectorSizeOutput, Problem::kMPerBlock, Problem::kNPerBlock)>
            vector;
        constexpr auto groups = number<Problem::kNPerBlock>{} / vector;
        constexpr auto vectors = number<Problem::kMPerBlock>{} / vector;
        static_assert(is_power_of_two_integer(vectors),
                      "the LDS transpose needs a tile height that is a power of two");

        constexpr auto dims = tuple<sequence<0, 2>, sequence<1>, sequence<3>>{};
        constexpr auto swizzled = transform_tensor_descriptor(
            make_naive_tensor_descriptor_packed(make_tuple(groups, vector, vectors, vector),
                                                vector),
            make_tuple(make_xor_transform(make_tuple(groups, vectors)),
                       make_pass_through_transform(vector), make_pass_through_transform(vector)),
            dims, dims);
        return transform_tensor_descriptor(
            swizzled,
            make_tuple(make_merge_transform(make_tuple(groups, vector)),
                       make_merge_transform(make_tuple(vectors, vector))),
            tuple<sequence<0, 1>, sequence<2, 3>>{}, tuple<sequence<0>, sequence<1>>{});
    }
};

} // namespace ck_tile
