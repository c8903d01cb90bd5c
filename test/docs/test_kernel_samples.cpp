// Runs the samples of the pages on kernels, the host, memory, layouts and the data-moving
// operators.
#include "ck_tile/block/gathered_rows.hpp"
#include "ck_tile/block/grouped_scheduler.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "ck_tile/ops/epilogue.hpp"
#include "ck_tile/ops/permute.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test::kernel_samples {

using KernelSamples = DeviceTest;

#include "cluster_kernel.inc"
#include "constants.inc"
#include "descriptor.inc"
#include "grouped_scheduler.inc"
#include "tanh_kernel.inc"

using Layout = TanhKernel::Layout;
constexpr index_t m = 33, n = 36;

TEST_F(KernelSamples, Tanh) {
    hipStream_t stream = nullptr;
    const DeviceVector<float> input(std::size_t{m} * n, -20);
    const DeviceVector<bf16_t> output(std::size_t{m} * n, bf16_t(5));
    const float* const x = input.data();
    bf16_t* const y = output.data();
#include "launch_tiles.inc"
    EXPECT_TRUE(output.read() == std::vector<bf16_t>(std::size_t{m} * n, bf16_t(-1)));
}

TEST_F(KernelSamples, Cluster) {
    const DeviceVector<index_t> sums(4, -1);
    const bool in_pairs = ClusterSum::launch(sums.data()) == 2;
    EXPECT_EQ(sums.read(), (in_pairs ? std::vector{1, 1, 5, 5} : std::vector{0, 1, 2, 3}));
}

TEST_F(KernelSamples, Groups) {
    const DeviceVector<index_t> ends({70, 70, 75}), counts(3, 0);
    CountRows::launch(ends.data(), 3, 80, counts.data());
    EXPECT_EQ(counts.read(), (std::vector{70, 0, 5}));
}

struct LookUp {
    static constexpr index_t kBlockSize = TanhKernel::kBlockSize;
    CK_TILE_DEVICE void operator()(index_t first_token, const float* embeddings,
                                   const index_t* tokens, float* out) const {
        const index_t vocabulary = 3, width = 1, length = 2;
#include "gathered_rows.inc"
        store_tile(make_padded_window(out, {3, 1}, 1, {0, 0}, Layout{}), tile);
    }
};

TEST_F(KernelSamples, GatheredRows) {
    const DeviceVector<float> embeddings({10, 11, 12}), out(3, -1);
    const DeviceVector<index_t> tokens(std::vector{2, 0});
    launch_tiles<LookUp>(nullptr, 1, embeddings.data(), tokens.data(), out.data());
    EXPECT_EQ(out.read(), (std::vector<float>{12, 10, 0}));
}

struct LastRow {
    static constexpr index_t kBlockSize = TanhKernel::kBlockSize;
    CK_TILE_DEVICE void operator()(index_t, const int* x, int* out) const {
#include "view_and_window.inc"
        store_tile(make_padded_window(out, {2, 1}, 1, {0, 0}, Layout{}), tile);
    }
};

TEST_F(KernelSamples, ViewAndWindow) {
    const DeviceVector<int> x(tabulate(m * n, [](int i) { return i; })), out(2, -1);
    launch_tiles<LastRow>(nullptr, 1, x.data(), out.data());
    EXPECT_EQ(out.read(), (std::vector{32 * n, 0}));
}

TEST_F(KernelSamples, TransposeAndPermute) {
    hipStream_t stream = nullptr;
    const DeviceVector<int> input(tabulate(m * n, [](int i) { return i; }));
    const DeviceVector<int> first(std::size_t{m} * n, -1), second(std::size_t{m} * n, -1);
    int *const x = input.data(), *y = first.data();
#include "transpose.inc"
    y = second.data();
#include "permute.inc"
    EXPECT_EQ(first.read(), tabulate(m * n, [](int i) { return i % m * n + i / m; }));
    EXPECT_EQ(second.read(), first.read());
}

struct ScaleAndClip {
    static constexpr index_t kBlockSize = 1;
    float scale = 3;
    bool clips = true;
#include "epilogue_passes.inc"

    CK_TILE_DEVICE void operator()(index_t tile, float* sums) const {
        passes([&](const auto& f) { sums[tile] = f(sums[tile], gemm_position{}); });
    }
};

TEST_F(KernelSamples, EpiloguePasses) {
    const DeviceVector<float> sums(std::vector<float>{2, -2});
    launch_tiles<ScaleAndClip>(nullptr, 2, sums.data());
    EXPECT_EQ(sums.read(), (std::vector<float>{6, 0}));
}

TEST(KernelSamplesOnTheHost, ArgumentChecker) {
    const auto scale = [](const float* x, float* y) {
#include "argument_checker.inc"
    };
    float data[n + 1] = {};
    EXPECT_NO_THROW(scale(data, data));
    EXPECT_THROW(scale(data, data + 1), std::invalid_argument);
    EXPECT_EQ(make_cluster_descriptor(sequence<4, 8>{}).calculate_bottom_index({11}),
              make_multi_index(1, 3));
}

} // namespace ck_tile::test::kernel_samples
