#pragma once

#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_common_policy.hpp"

namespace ck_tile {

/// Each thread stores the elements that it loaded.
struct BatchedTransposePolicy : BatchedTransposeCommonPolicy {
    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto MakeOutputDistribution() {
        return InputPattern<Problem>::MakeShuffled2DStaticTileDistribution();
    }
};

} // namespace ck_tile
