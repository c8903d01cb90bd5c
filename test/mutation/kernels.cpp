// One kernel per macro, for test_mutation.py. The other tests show that each is clean as it stands.
#include "../reduce/row_kernel.hpp"
#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "ck_tile/ops/permute.hpp"
#include "copy/copy.hpp"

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
#if defined(ASYNC_COPY)
    example::async_copy(x, y, side * side, nullptr);
#elif defined(CROSS_WARP)
    using Layout = tile_layout<tile_dim<by::lane<2>>, tile_dim<by::warp<2>, by::lane<32>>>;
    launch_kernel(stream_config{}, make_kernel(test::ReduceRows<Layout>{}, 1, 128, 0, x, y));
#elif defined(ALIGNED)
    detail::launch_if_suited<detail::AlignedTransposeKernel<float>>(
        detail::transpose_job<float>{x, y, 1, side, side}, nullptr);
#elif defined(BOXES)
    permute(x, y, {31, 3, 61}, {2, 1, 0});
#elif defined(STAGED)
    batched_transpose(x, y, 1, side - 1, side - 3);
#endif
}
