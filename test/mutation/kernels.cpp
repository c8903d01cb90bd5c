// Runs every kernel that has a barrier or a wait, for test_mutation.py.
#include <cstdlib>
#include <string_view>

inline bool is_skipped(std::string_view place) { return place == std::getenv("SKIP"); }

#include "../reduce/row_kernel.hpp"
#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "ck_tile/ops/permute.hpp"
#include "ck_tile/ops/softmax.hpp"
#include "copy/copy.hpp"
#include "tutorial/gemm.hpp"

struct ReduceTwice {
    void operator()(float* y) const {
        const auto add = [](float a, float b) { return a + b; };
        for (int i = 0; i < 2; ++i) {
            y[threadIdx.x] = ck_tile::group_reduce(y[threadIdx.x], 0.0F, add, 128);
        }
    }
};

int main() {
    using namespace ck_tile;
    constexpr index_t side = 128;
    HostTensor<float> values({side, side});
    for (index_t i = 0; i < side * side; ++i) {
        values.mData[i] = static_cast<float>(i);
    }
    const DeviceMem input(values), output(values);
    const auto* x = static_cast<const float*>(input.GetDeviceBuffer());
    auto* y = static_cast<float*>(output.GetDeviceBuffer());
    example::async_copy(x, y, side * side, nullptr);
    using Layout = tile_layout<tile_dim<by::lane<2>>, tile_dim<by::warp<2>, by::lane<32>>>;
    launch_kernel(stream_config{}, make_kernel(test::ReduceRows<Layout>{}, 1, 128, 0, x, y));
    launch_kernel(stream_config{}, make_kernel(ReduceTwice{}, 1, 128, 0, y));
    softmax(x, y, 300, 49);
    batched_transpose(x, y, 1, side, side);
    permute(x, y, {31, 3, 61}, {2, 1, 0});
    batched_transpose(x, y, 1, side - 1, side - 3);

    const auto* halves = reinterpret_cast<const bf16_t*>(x);
    auto* products = reinterpret_cast<bf16_t*>(y);
    tutorial::multiply(halves, halves, products, side, side, side);
    gemm_with<GemmPipelinePrefetch<bf16_t, true>>(
        gemm_args<bf16_t>{{halves}, {halves}, {products}, side, side, side});
}
