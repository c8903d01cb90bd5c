#pragma once

#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_lds_policy.hpp"

namespace ck_tile {

/// Transposes one tile through LDS that it declares itself. Two calls need a barrier between them.
template <typename Problem_, typename Policy_ = BatchedTransposeLdsPolicy>
struct BatchedTransposeLdsPipeline {
    using Problem = remove_cvref_t<Problem_>;
    using Policy = remove_cvref_t<Policy_>;
    using DataType = typename Problem::DataType;

    CK_TILE_HOST_DEVICE static constexpr index_t GetSmemSize() {
        return Problem::kMPerBlock * Problem::kNPerBlock * sizeof(DataType);
    }

    template <typename InputWindow, typename OutputWindow>
    CK_TILE_DEVICE void operator()(const InputWindow& input, const OutputWindow& output) const {
        alignas(16) __shared__ DataType lds[Problem::kMPerBlock * Problem::kNPerBlock];
        const auto staged = make_tile_window(
            with_bounds_check<bounds_check::trusted>(make_tensor_view<address_space_enum::lds>(
                lds, Policy::template MakeLdsDescriptor<Problem>())),
            output.get_window_lengths(), {0, 0});

        const auto tile =
            load_tile(make_tile_window(input, Policy::template MakeInputDistribution<Problem>()));
        auto transposed = make_static_distributed_tensor<DataType>(
            Policy::template MakeLdsStoreDistribution<Problem>());
        transpose_tile2d(transposed, tile);
        store_tile(staged, transposed);

        block_sync_lds();
        store_tile(output, load_tile(make_tile_window(
                               staged, Policy::template MakeOutputDistribution<Problem>())));
    }
};

} // namespace ck_tile
