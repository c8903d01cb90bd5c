// Which method the row-wise operators choose, and their edge cases.
#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/reduce.hpp"
#include "ck_tile/ops/softmax.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

#include <cmath>

namespace ck_tile::test {
namespace {

using RowEdges = DeviceTest;

TEST_F(RowEdges, EachShapeTakesItsMethod) {
    const DeviceVector<bf16_t> x(2600000, bf16_t{});
    const DeviceVector<float> sums(4, 0.0F);
    const DeviceMem scratch(row_workspace_bytes(1, 2200000));
    const device_workspace workspace{scratch.GetDeviceBuffer(), scratch.GetBufferSize()};
    const auto method = [&](long_index_t n, long_index_t stride, device_workspace given = {}) {
        return softmax(x.data(), x.data(), stride == -1 ? 1 : 4, n, stride, stride, nullptr, given);
    };
    const char* const long_rows = has_clusters() ? "cluster" : "block";
    EXPECT_STREQ(softmax(x.data(), x.data(), 150 * multiprocessor_count(), 56), "narrow");
    EXPECT_STREQ(method(56, 56), "block");
    EXPECT_STREQ(method(511, 511), "narrow");
    EXPECT_STREQ(method(64, 64), "block");
    EXPECT_STREQ(method(56, 64), "block");
    EXPECT_STREQ(method(513, 513), "block");
    EXPECT_STREQ(method(16384, -1, workspace), "block");
    EXPECT_STREQ(method(16392, -1, workspace), long_rows);
    EXPECT_STREQ(method(1100000, -1), long_rows);
    EXPECT_STREQ(method(1100000, -1, workspace), "split");

    const auto sum = [&](long_index_t n, device_workspace given = {}) {
        return reduce_rows(x.data(), sums.data(), 1, n, -1, ReduceOp::Add{}, nullptr, given);
    };
    EXPECT_STREQ(sum(131072), "block");
    EXPECT_STREQ(sum(131080), long_rows);
    EXPECT_STREQ(sum(2200000, workspace), "split");
}

TEST_F(RowEdges, EmptyRowsGiveTheIdentity) {
    const bf16_t* const nothing = nullptr;
    const DeviceVector<float> y(4, 7.0F);
    reduce_rows(nothing, y.data(), 3, 0, -1, ReduceOp::Add{});
    EXPECT_EQ(y.read(), (std::vector<float>{0, 0, 0, 7}));
    reduce_rows(nothing, y.data(), 2, 0, 5, ReduceOp::Max{});
    EXPECT_EQ(y.read(), (std::vector<float>{-INFINITY, -INFINITY, 0, 7}));
    EXPECT_STREQ(softmax<bf16_t>(nullptr, nullptr, 3, 0), "none");
}

TEST_F(RowEdges, TheStatisticsOfEmptyRowsAreNaN) {
    const DeviceVector<float> statistics(5, 7.0F);
    layernorm(norm_args<float>{
        .m = 2, .n = 0, .mean = statistics.data(), .inv_std = statistics.data() + 2});
    const std::vector<float> found = statistics.read();
    for (int i = 0; i < 4; ++i) {
        EXPECT_TRUE(std::isnan(found[i])) << i;
    }
    EXPECT_EQ(found[4], 7);
}

TEST_F(RowEdges, AReductionTakesRowsWithTwoStrides) {
    const DeviceVector<float> x({1, 2, 9, 3, 4, 9, 9, 5, 6, 9, 7, 8}), y(5, 9.0F);
    reduce_rows(row_matrix<const float>{x.data(), 3, 7}, y.data(), {2, 2, 2}, ReduceOp::Add{});
    EXPECT_EQ(y.read(), (std::vector<float>{3, 7, 11, 15, 9}));
}

TEST_F(RowEdges, TheStrideOfOneRowIsIgnored) {
    const DeviceVector<bf16_t> x(2, bf16_t{3.0F});
    softmax(x.data(), x.data(), 1, 2, 1, -5);
    EXPECT_TRUE(x.read() == std::vector<bf16_t>(2, 0.5F));
}

TEST_F(RowEdges, RowsOfDifferentStridesMayInterleave) {
    const DeviceVector<bf16_t> memory(12, bf16_t{});
    softmax(memory.data(), memory.data() + 2, 2, 2, 4, 8);
    EXPECT_TRUE(memory.read() == (std::vector<bf16_t>{0, 0, 0.5, 0.5, 0, 0, 0, 0, 0, 0, 0.5, 0.5}));
}

TEST_F(RowEdges, TheWorkspaceMayOverlapNothing) {
    constexpr long_index_t n = 300000;
    const DeviceVector<float> memory(3 * n + 65536, 1.0F);
    float *const x = memory.data(), *const y = x + n, *const gamma = y + n;
    float* const mean = gamma + n + 32768;
    const auto refusal = [](const auto& call, float* at) -> std::string {
        try {
            return call(device_workspace{at, row_workspace_bytes(1, n)});
        } catch (const std::invalid_argument& error) {
            return error.what();
        }
    };
    const auto run_softmax = [&](device_workspace w) {
        return softmax(x, y, 1, n, -1, -1, nullptr, w);
    };
    const auto run_sum = [&](device_workspace w) {
        return reduce_rows(x, mean, 1, n, -1, ReduceOp::Add{}, nullptr, w);
    };
    const auto run_layernorm = [&](device_workspace w) {
        return layernorm(
            norm_args<float>{.x = x, .y = y, .m = 1, .n = n, .gamma = gamma, .mean = mean}, nullptr,
            w);
    };
    EXPECT_EQ(refusal(run_softmax, x + 64), "softmax: workspace overlaps x");
    EXPECT_EQ(refusal(run_softmax, y + n - 4), "softmax: workspace overlaps y");
    EXPECT_EQ(refusal(run_sum, x), "reduce_rows: workspace overlaps x");
    EXPECT_EQ(refusal(run_sum, mean - 4), "reduce_rows: workspace overlaps y");
    EXPECT_EQ(refusal(run_layernorm, gamma), "layernorm: workspace overlaps gamma");
    EXPECT_EQ(refusal(run_layernorm, mean), "layernorm: workspace overlaps mean");
    EXPECT_TRUE(memory.read() == std::vector<float>(3 * n + 65536, 1.0F));
}

} // namespace
} // namespace ck_tile::test
