#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {

/// Each thread holds one vector from each of several neighbouring rows.
struct BatchedTransposeCommonPolicy {
    template <typename Problem>
    using InputPattern =
        TileDistributionEncodingPattern2D<Problem::kBlockSize, Problem::kMPerBlock,
                                          Problem::kNPerBlock,
                                          gcd(Problem::VectorSizeInput, Problem::kNPerBlock),
                                          tile_distribution_pattern::thread_raked>;

    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto MakeInputDistribution() {
        return InputPattern<Problem>::Make2DStaticTileDistribution();
    }
};

} // namespace ck_tile
