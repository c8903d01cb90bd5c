// Quantisation, the gated activations, and the norms with batches, float weights or codes.
#include "ck_tile/host/reference/reference_softmax.hpp"
#include "ck_tile/ops/quantize.hpp"
#include "ck_tile/ops/softmax.hpp"
#include "ops/rows/fused/fused_check.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using FusedRows = DeviceTest;
constexpr float infinity = numeric<float>::infinity();

template <typename T, typename Q>
void check_quantize(const RowsCase& x, int turn) {
    SCOPED_TRACE(testing::Message() << x);
    const HostTensor<T> values = random_rows<T>(x.shape.rows(), x.shape.n, 1);
    const DeviceRows<T> input(x, values);
    const DeviceCodes<Q> codes(x, turn);
    quantize(input.in(), codes.out(), x.shape);
    codes.expect(values.template CopyAsType<float>(), 0, 0);
}

TEST_F(FusedRows, Quantize) {
    int turn = 0;
    for (const RowsCase& x : rows_cases()) {
        check_quantize<float, std::int8_t>(x, turn);
        check_quantize<bf16_t, fp8_t>(x, ++turn);
    }
}

TEST_F(FusedRows, QuantizeRoundsToEvenAndKeepsZerosAndNan) {
    const DeviceVector<float> x({254, 1, 3, -5, 0, 0, 0, 0, 1, numeric<float>::quiet_NaN(), 0, 0}),
        scales(3, -1);
    const DeviceVector<std::int8_t> codes(12, 99);
    quantize<float, std::int8_t>({x.data()}, {{codes.data()}, scales.data()}, {3, 4});
    std::vector<std::int8_t> found = codes.read();
    found.resize(8);
    EXPECT_EQ(found, std::vector<std::int8_t>({127, 0, 2, -2, 0, 0, 0, 0}));
    EXPECT_EQ(scales.read()[0], 2);
    EXPECT_TRUE(std::isnormal(scales.read()[1]) && scales.read()[1] > 0);
    EXPECT_TRUE(std::isnan(scales.read()[2]));
}

TEST_F(FusedRows, ActAndMul) {
    int turn = 0;
    for (const RowsCase& x : rows_cases()) {
        SCOPED_TRACE(testing::Message() << x);
        const auto kind = static_cast<gated_activation>(++turn % 3);
        const HostTensor<fp16_t> values = random_rows<fp16_t>(x.shape.rows(), 2 * x.shape.n, 1);
        const HostTensor<float> expected = reference_act_and_mul(kind, values);
        const DeviceRows<fp16_t> input({{x.shape.m, 2 * x.shape.n, x.shape.batch}, x.gap}, values),
            y(x);
        const DeviceCodes<std::int8_t> codes(x, turn);
        act_and_mul(kind, input.in(), y.out(), x.shape);
        act_and_mul(kind, input.in(), codes.out(), x.shape);
        // The activation may round to the neighbour of the reference's.
        y.expect_near(expected, 0.03);
        codes.expect(expected, 0x1p-10, 2e-6);
    }
}

TEST_F(FusedRows, EachActivationIsItsOwnAndTakesInfinities) {
    const auto run = [](gated_activation kind) {
        const DeviceVector<float> x({-2, -infinity, infinity, 3, 1, 1});
        act_and_mul<float>(kind, {x.data()}, {x.data()}, {1, 3});
        const std::vector<float> y = x.read();
        EXPECT_EQ(y[1], 0);
        EXPECT_EQ(y[2], infinity);
        return y[0] / 3;
    };
    EXPECT_NEAR(run(gated_activation::silu), -0.23840584, 1e-6);
    EXPECT_NEAR(run(gated_activation::gelu), -0.04550026, 1e-6);
    EXPECT_NEAR(run(gated_activation::gelu_tanh), -0.04540231, 1e-6);
}

TEST_F(FusedRows, Norms) {
    int turn = 0;
    for (const RowsCase& x : rows_cases()) {
        check_fused_norm<true, fp16_t, float>(x, turn);
        check_fused_norm<false, bf16_t, bf16_t, fp8_t>(x, turn);
        check_fused_norm<true, float, float, std::int8_t>(x, ++turn);
    }
}

TEST_F(FusedRows, SoftmaxOfRowsWithTwoStrides) {
    for (const RowsCase& x : rows_cases()) {
        SCOPED_TRACE(x);
        HostTensor<bf16_t> values = random_rows<bf16_t>(x.shape.rows(), x.shape.n, 1);
        if (x.shape.n > 1) {
            values(0, 0) = type_convert<bf16_t>(-infinity);
        }
        const DeviceRows<bf16_t> in_place(x, values);
        softmax(in_place.in(), in_place.out(), x.shape);
        HostTensor<float> expected({x.shape.rows(), x.shape.n});
        reference_softmax<bf16_t, float>(values, expected);
        in_place.expect_near(expected, 0);
    }
}

TEST_F(FusedRows, NormsTakeValuesOfAnySize) {
    // Rows that share a warp: squares that overflow, a sum that overflows, a constant, and a plain
    // one.
    const DeviceVector<float> x({3e30F, -3e30F, 3e38F, -3e38F, 1e30F, 1e30F, 1, 3}), y(8, 7),
        scales(4, 0);
    const DeviceVector<float> residual({0, 0, 3e38F, -3e38F, 0, 0, 0, 0}), sum(8, 7);
    const DeviceVector<std::int8_t> codes(8, 7);
    layernorm(norm_args<float>{.x = x.data(),
                               .y = y.data(),
                               .m = 4,
                               .n = 2,
                               .epsilon = 1e-9F,
                               .residual = residual.data(),
                               .sum = sum.data()},
              quantized_rows<std::int8_t>{{codes.data()}, scales.data()});
    const std::vector<float> expected{1, -1, 1, -1, 0, 0, -1, 1};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_NEAR(y.read()[i], expected[i], 1e-6) << i;
        EXPECT_EQ(codes.read()[i], 127 * expected[i]) << i;
    }
    EXPECT_EQ(sum.read()[3], -infinity);
}

TEST_F(FusedRows, EmptyRowsHaveStatisticsOfNan) {
    const DeviceVector<float> inv_std(4, 0);
    layernorm(norm_args<fp16_t, float>{.m = 2, .inv_std = inv_std.data()}, norm_batches{2});
    EXPECT_TRUE(std::isnan(inv_std.read()[3]));
}

TEST_F(FusedRows, RefusesBadArguments) {
    const DeviceVector<float> memory(256, 0);
    float* const x = memory.data();
    auto* const codes = reinterpret_cast<std::int8_t*>(x + 128);
    const auto refusal = [&](quantized_rows<std::int8_t> y, row_shape shape = {2, 16}) {
        return message_of([&] { quantize<float>({x}, y, shape); });
    };
    EXPECT_EQ(refusal({{codes}, x + 64}), "accepted");
    EXPECT_EQ(refusal({{codes}, x + 64}, {0, 16}), "accepted");
    EXPECT_EQ(refusal({{codes}, nullptr}), "quantize: scales is null");
    EXPECT_EQ(refusal({{codes}, x + 125, 8}), "quantize: scales overlaps codes");
    EXPECT_EQ(refusal({{codes, 8}, x + 64}), "quantize: codes overlaps itself");
    EXPECT_EQ(refusal({{codes}, x + 64, 24}),
              "quantize: group_size must be 0, or a power of two from 8 to 256");
    EXPECT_EQ(refusal({{codes}, x + 64}, {2, 0}), "quantize: a row of no elements has no scale");
    EXPECT_EQ(refusal({{codes}, x + 64}, {2, 16, -1}), "quantize: batch must not be negative");
    EXPECT_EQ(message_of([&] { act_and_mul<float>(gated_activation::silu, {x}, {x + 1}, {1, 8}); }),
              "act_and_mul: y overlaps x");
    EXPECT_EQ(message_of([&] { act_and_mul<float>(gated_activation::silu, {x}, {}, {1, 8}); }),
              "act_and_mul: y is null");
}

} // namespace
} // namespace ck_tile::test
