// The operator's building blocks put together by hand: a problem, a pipeline and the kernel.
#pragma once

#include "ck_tile/ops/batched_transpose.hpp"

#include <stdexcept>

namespace example {

using namespace ck_tile;

inline constexpr index_t tile_edge = 64;
using BlockTile = sequence<tile_edge, tile_edge>;

template <typename T, bool Pad>
using RegisterPipeline = BatchedTransposePipeline<
    BatchedTransposeProblem<T, BlockTile, BlockTile, sequence<8, 8>, Pad, Pad>>;

template <typename T, bool Pad>
using LdsPipeline =
    BatchedTransposeLdsPipeline<BatchedTransposeLdsProblem<T, BlockTile, sequence<2, 2>, Pad, Pad>>;

/// Numbers the kernel's 3-D grid, because a GPU may allow only 65535 blocks in y and z.
template <typename Kernel>
struct NumberedGrid {
    static constexpr index_t kBlockSize = Kernel::kBlockSize;

    CK_TILE_DEVICE void operator()(index_t tile, typename Kernel::Kargs args, dim3 grid) const {
        Kernel::transpose_tile(args, tile % grid.x, tile / grid.x % grid.y, tile / grid.x / grid.y);
    }
};

/// Pads only if the tile does not divide the matrix.
template <template <typename, bool> class Pipeline, typename T>
void transpose_with(const T* x, T* y, long_index_t batch, long_index_t height, long_index_t width,
                    hipStream_t stream) {
    if (batch > INT32_MAX || height * width > INT32_MAX) {
        throw std::length_error("-pipeline=0 and -pipeline=1 are limited to 2147483647 matrices of "
                                "2 GiB each; -pipeline=auto is not");
    }
    const auto narrow = [](long_index_t n) { return static_cast<index_t>(n); };
    const BatchedTransposeHostArgs args{
        x,         y,        narrow(batch), narrow(height), narrow(width), narrow(height * width),
        tile_edge, tile_edge};
    const auto launch = [&](auto pad) {
        using Kernel = BatchedTransposeKernel<Pipeline<T, decltype(pad)::value>>;
        const dim3 grid = Kernel::GridSize(args);
        launch_tiles<NumberedGrid<Kernel>>(stream, batch * grid.x * grid.y, Kernel::MakeKargs(args),
                                           grid);
    };
    if (height % tile_edge == 0 && width % tile_edge == 0) {
        launch(bool_constant<false>{});
    } else {
        launch(bool_constant<true>{});
    }
}

} // namespace example
