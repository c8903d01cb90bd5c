// The samples of docs/fused-rows.md and docs/reference/row-kernels.md.
#include "ck_tile/host.hpp"
#include "ck_tile/ops/act_and_mul.hpp"
#include "ck_tile/ops/quantize.hpp"
#include "ck_tile/ops/rmsnorm2d.hpp"
#include "ck_tile/ops/rope.hpp"
#include "ck_tile/ops/rows_backward.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test::row_samples {

#include "column_sums.inc"
#include "kept_row.inc"
#include "row_kernel.inc"

class RowSamples : public DeviceTest {
  protected:
    hipStream_t stream = nullptr;
};

using Floats = std::vector<float>;
constexpr index_t m = 2, n = 2;

template <typename To, typename From = float>
std::vector<To> as(const std::vector<From>& values) {
    std::vector<To> converted(values.size());
    std::transform(values.begin(), values.end(), converted.begin(),
                   [](From x) { return type_convert<To>(x); });
    return converted;
}
template <typename T>
Floats floats(const DeviceVector<T>& memory) {
    return as<float>(memory.read());
}

TEST_F(RowSamples, Kernels) {
    const DeviceVector<fp16_t> x(as<fp16_t>({1, 4, 7, 2}));
    const DeviceVector<float> y(m * n, 9), totals(n, 9);
    subtract_maximum(x.data(), y.data(), m, n, stream);
    EXPECT_EQ(y.read(), Floats({-3, 0, 0, -5}));
    launch_rows(stream, {{m, n}}, DivideBySum{}, row_matrix<const fp16_t>{x.data()},
                row_matrix{y.data()});
    EXPECT_EQ(y.read(), Floats({1.0F / 5, 4.0F / 5, 7.0F / 9, 2.0F / 9}));
    const DeviceMem scratch(column_sums_bytes<SumColumns>({m, n}));
    sum_columns(x.data(), totals.data(), {m, n},
                {scratch.GetDeviceBuffer(), scratch.GetBufferSize()}, stream);
    EXPECT_EQ(totals.read(), Floats({8, 6}));
}

TEST_F(RowSamples, QuantizeAndGate) {
    const DeviceVector<bf16_t> input(as<bf16_t>({32, 16, 0, -8})), added(as<bf16_t>({0, 16, 8, 0})),
        weights(as<bf16_t>({1, 2})), output(as<bf16_t>({9, 9}));
    const DeviceVector<fp8_t> bytes(m * n, fp8_t{});
    const DeviceVector<float> factors(m, 0);
    const bf16_t *const x = input.data(), *const gamma = weights.data();
    bf16_t *const residual = added.data(), *const y = output.data();
    fp8_t* const codes = bytes.data();
    float* const scales = factors.data();
    const float most = type_convert<float>(numeric<fp8_t>::max());
#include "quantize.inc"
    EXPECT_EQ(floats(bytes), Floats({most, most / 2, 0, -most}));
    EXPECT_FLOAT_EQ(factors.read()[1], 8 / most);
#include "norm_quantize.inc"
    EXPECT_EQ(floats(added), Floats({32, 32, 8, -8}));
    EXPECT_EQ(floats(bytes), Floats({most / 2, most, most / 2, -most}));
    const index_t half = n / 2;
#include "act_and_mul.inc"
    EXPECT_EQ(floats(output), Floats({512, 0}));
}

TEST_F(RowSamples, HeadsOfAPackedQkv) {
    constexpr long_index_t tokens = 1, heads = 2, kv_heads = 1, head_size = 2, width = 8;
    constexpr long_index_t table_rows = 2, page_size = 1, pages = 2;
    const DeviceVector<bf16_t> packed(as<bf16_t>({4, 4, -8, 8, 1, 2, 3, 4}));
    // Position 1 is a quarter of a turn.
    const DeviceVector<float> weights(Floats{1, 3}), angles({1, 0, 0, 1});
    const DeviceVector<std::int64_t> one(1, 1);
    const DeviceVector<fp8_t> keys(4, fp8_t{}), values(4, fp8_t{});
    bf16_t* const qkv = packed.data();
    const float *const head_gamma = weights.data(), *const table = angles.data();
    const std::int64_t *const positions = one.data(), *const slots = one.data();
    fp8_t *const k_cache = keys.data(), *const v_cache = values.data();
#include "norm_heads.inc"
    EXPECT_EQ(floats(packed), Floats({1, 3, -1, 3, 1, 2, 3, 4}));
#include "rope.inc"
    EXPECT_EQ(floats(packed), Floats({-3, 1, -3, -1, -2, 1, 3, 4}));
    EXPECT_EQ(floats(keys), Floats({0, 0, -2, 1}));
    EXPECT_EQ(floats(values), Floats({0, 0, 3, 4}));
}

TEST_F(RowSamples, Gradients) {
    const DeviceVector<bf16_t> input(as<bf16_t>({-1, 1, 1, -1})),
        gradient(as<bf16_t>({1, 2, 4, 8})), ones(as<bf16_t>({1, 1}));
    const DeviceVector<bf16_t> of_x(as<bf16_t>({9, 9, 9, 9})), of_gamma(n, bf16_t{}),
        of_beta(n, bf16_t{});
    const DeviceVector<float> means(m, 0), factors(m, 1);
    const bf16_t *const x = input.data(), *const dy = gradient.data(), *const gamma = ones.data();
    bf16_t *const dx = of_x.data(), *const dgamma = of_gamma.data(), *const dbeta = of_beta.data();
    const float *const mean = means.data(), *const inv_std = factors.data();
#include "norm_backward.inc"
    EXPECT_EQ(floats(of_x), Floats(4, 0));
    EXPECT_EQ(floats(of_gamma), Floats({3, -6}));
    EXPECT_EQ(floats(of_beta), Floats({5, 10}));
}

} // namespace ck_tile::test::row_samples
