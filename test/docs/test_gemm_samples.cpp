// The samples of docs/gemm-options.md.
#include "ck_tile/host.hpp"
#include "ck_tile/ops/gemm.hpp"
#include "ck_tile/ops/gemm/repack_int4.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test::gemm_samples {

constexpr index_t m = 3, n = 16, k = 128;

/// A is all ones. B is twos, and for a second expert threes.
class GemmSamples : public DeviceTest {
  protected:
    void SetUp() override {
        DeviceTest::SetUp();
        if (!IsSkipped()) {
            std::vector<fp8_t> weights(std::size_t{k} * n, type_convert<fp8_t>(2));
            weights.resize(2 * weights.size(), type_convert<fp8_t>(3));
            a = left_.emplace(m * k, type_convert<fp8_t>(1)).data();
            b = right_.emplace(weights).data();
            product_ = std::make_unique<DeviceVector<bf16_t>>(m * n, bf16_t{});
            c = product_->data();
        }
    }
    /// The first element of each of C's rows.
    std::vector<float> firsts(index_t width = n) const {
        const std::vector<bf16_t> all = product_->read();
        return {type_convert<float>(all[0]), type_convert<float>(all[width]),
                type_convert<float>(all[width + width])};
    }

    const fp8_t *a = nullptr, *b = nullptr;
    bf16_t* c = nullptr;
    hipStream_t stream = nullptr;

  private:
    std::optional<DeviceVector<fp8_t>> left_, right_;
    std::unique_ptr<DeviceVector<bf16_t>> product_;
};

TEST_F(GemmSamples, ScalesResidualAndGate) {
    const DeviceVector<float> of_rows({1, 2, 4}), of_columns(n, 0.5F);
    const float *const a_scales = of_rows.data(), *const b_scales = of_columns.data();
#include "gemm_scales.inc"
    EXPECT_EQ(firsts(), std::vector<float>({128, 256, 512}));
#include "gemm_alpha_beta.inc"
    EXPECT_EQ(firsts(), std::vector<float>({640, 768, 1024}));
#include "gemm_block_scales.inc"
    EXPECT_EQ(firsts(), std::vector<float>({128, 256, 512}));
#include "gemm_gate.inc"
    EXPECT_EQ(firsts(n / 2), std::vector<float>(3, 256 * 256));
}

TEST_F(GemmSamples, Experts) {
    constexpr index_t experts = 2, tokens = 2;
    const DeviceVector<index_t> group_ends(std::vector{1, 3}), sources({1, tokens, 0});
    const index_t *const ends = group_ends.data(), *const rows = sources.data();
#include "gemm_groups.inc"
    EXPECT_EQ(firsts(), std::vector<float>({256, 384, 384}));
#include "gemm_gather.inc"
    EXPECT_EQ(firsts(n / 2), std::vector<float>({256 * 256, 0, 384 * 384}));
}

TEST_F(GemmSamples, Int4) {
    const std::vector<std::int32_t> qweight(k / 8 * n, 0x55555555), qzeros(n / 8, 0x11111111);
    const std::vector<fp16_t> scales(n, fp16_t{2});
    const DeviceVector<fp16_t> ones(m * k, fp16_t{1}), product(m * n, fp16_t{});
    const fp16_t* const a = ones.data();
    fp16_t* const c = product.data();
#include "gemm_int4.inc"
    EXPECT_TRUE(product.read() == std::vector<fp16_t>(m * n, fp16_t{(5 - 2) * 2 * k}));
}

} // namespace ck_tile::test::gemm_samples
