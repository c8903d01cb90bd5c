#pragma once

#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_policy.hpp"

namespace ck_tile {

/// Transposes one tile in registers.
template <typename Problem_, typename Policy_ = BatchedTransposePolicy>
struct BatchedTransposePipeline {
    using Problem = remove_cvref_t<Problem_>;
    using Policy = remove_cvref_t<Policy_>;

    template <typename InputWindow, typename OutputWindow>
    CK_TILE_DEVICE void operator()(const InputWindow& input, const OutputWindow& output) const {
        const auto tile =
            load_tile(make_tile_window(input, Policy::template MakeInputDistribution<Problem>()));
        auto transposed = make_static_distributed_tensor<typename OutputWindow::DataType>(
            Policy::template MakeOutputDistribution<Problem>());
        transpose_tile2d(transposed, tile);
        store_tile(output, transposed);
    }
};

} // namespace ck_tile
