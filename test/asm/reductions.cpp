// Reductions across lanes, for script/check-asm.
#include "ck_tile/block/reduce/reduce_tile.hpp"
#include "ck_tile/ops/softmax.hpp"

using namespace ck_tile;

void launch_softmax(const float* x, float* y, index_t m, index_t n) { softmax(x, y, m, n); }

/// The lanes that share a column are 4 and 8 apart, so the butterfly starts in its middle.
extern "C" __global__ void column_sums(float* data) {
    using Layout = tile_layout<tile_dim<by::lane<get_warp_size() / 16>>, tile_dim<by::lane<4>>,
                               tile_dim<by::lane<4>>>;
    const static_distributed_tensor<float, Layout> tile{{data[threadIdx.x]}};
    data[threadIdx.x] = reduce_tile<1>(tile, ReduceOp::Add{}).get_thread_buffer()[0];
}
