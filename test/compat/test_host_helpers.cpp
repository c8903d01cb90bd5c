// The host helpers of CK Tile's drivers.
#include "ck_tile/host.hpp"
#include "ck_tile/ops/common/tensor_layout.hpp"

#include <gtest/gtest.h>

namespace ck_tile::test {
namespace {

using Sizes = std::vector<std::size_t>;

static_assert(std::is_class_v<decltype(std::setprecision(3))>, "host.hpp brings <iomanip>");

template <typename... Layouts>
std::string names_of() {
    static_assert((std::is_base_of_v<tensor_layout::BaseTensorLayout, Layouts> && ...));
    return ((std::string(Layouts::name) + " ") + ...);
}

TEST(CompatHost, ConvolutionLayoutsHaveTheirNames) {
    using namespace tensor_layout::convolution;
    EXPECT_EQ((names_of<NHWGC, NWGK, GNCDHW, NGCHW, GKYXC, KZYXGC, G_NHW_C, G_K_X_C, G_K>()),
              "NHWGC NWGK GNCDHW NGCHW GKYXC KZYXGC G_NHW_C G_K_X_C G_K ");
}

TEST(CompatHost, MatrixDescriptors) {
    constexpr bool_constant<true> by_rows;
    constexpr bool_constant<false> by_columns;
    EXPECT_EQ(host_tensor_descriptor(3, 5, 8, by_rows).get_strides(), (Sizes{8, 1}));
    EXPECT_EQ(host_tensor_descriptor(3, 5, 8, by_columns).get_strides(), (Sizes{1, 8}));
    EXPECT_EQ(host_tensor_descriptor(3, 5, 8, by_columns).get_lengths(), (Sizes{3, 5}));
    EXPECT_EQ(get_default_stride(3, 5, 0, by_rows), 5U);
    EXPECT_EQ(get_default_stride(3, 5, 0, by_columns), 3U);
    EXPECT_EQ(get_default_stride(3, 5, 9, by_columns), 9U);
    EXPECT_THROW(get_default_stride(3, 5, -1, by_rows), std::invalid_argument);
}

TEST(CompatHost, ReorderedDescriptor) {
    const HostTensorDescriptor old({2, 3, 4});
    const auto turned = transpose_host_tensor_descriptor_given_new2old(old, sequence<2, 0, 1>{});
    EXPECT_EQ(turned.get_lengths(), (Sizes{4, 2, 3}));
    EXPECT_EQ(turned.get_strides(), (Sizes{1, 12, 4}));
    EXPECT_THROW(transpose_host_tensor_descriptor_given_new2old(old, {0, 1, 1}),
                 std::invalid_argument);
}

TEST(CompatHost, Thresholds) {
    EXPECT_EQ((get_relative_threshold<fp16_t, float>()), 0x1p-11);
    EXPECT_EQ((get_relative_threshold<fp16_t, float>(4)), 0x1p-9);
    EXPECT_EQ((get_relative_threshold<fp16_t, bf16_t, float>(100)), 0x1p-8);
    EXPECT_EQ((get_relative_threshold<fp8_ocp_t, fp16_t, float>(100)), 0x1p-4);
    EXPECT_EQ((get_relative_threshold<float, float, float>(100)), 100 * 0x1p-24);
    EXPECT_EQ((get_relative_threshold<std::int8_t, float, float>(100)), 0);
    EXPECT_EQ((get_absolute_threshold<bf8_fnuz_t, float>(-24, 2)), 6);
}

TEST(CompatHost, ASliceIsADenseCopy) {
    HostTensor<int> whole({3, 4}, {1, 5});
    whole.GenerateTensorValue([](auto i, auto j) { return 10 * i + j; });
    const auto part = whole.slice({1, 1}, {3, 4});
    EXPECT_EQ(part.get_lengths(), (Sizes{2, 3}));
    EXPECT_EQ(part.mData, (std::vector<int>{11, 12, 13, 21, 22, 23}));
    EXPECT_EQ(whole.slice(Sizes{3, 0}, Sizes{3, 4}).size(), 0U);
    EXPECT_THROW(whole.slice({0, 0}, {3, 5}), std::out_of_range);
    EXPECT_THROW(whole.slice({2, 0}, {1, 4}), std::out_of_range);
    EXPECT_THROW(whole.slice({0}, {3, 4}), std::out_of_range);
}

TEST(CompatHost, SoftmaxReturnsItsResult) {
    HostTensor<float> x({2, 2});
    x.mData = {0, 1, std::log(3.0F), 1};
    const HostTensor<fp16_t> y = reference_softmax<float, float, fp16_t>(x, 0);
    EXPECT_EQ(y.CopyAsType<float>().mData, (std::vector<float>{0.25, 0.5, 0.75, 0.5}));
    EXPECT_FLOAT_EQ((reference_softmax<float, float>(x)(0, 0)), 1 / (1 + std::exp(1.0F)));
}

TEST(CompatHost, UniqueFillRepeatsNothingUntilCleared) {
    // bf16 has 129 values from 1 to 2.
    FillUniformDistribution_Unique<bf16_t> fill{1, 2, 7};
    std::vector<bf16_t> values(129);
    fill(values.begin(), values.begin() + 100);
    fill(values.begin() + 100, values.end());
    std::sort(values.begin(), values.end());
    for (int i = 0; i < 129; ++i) {
        ASSERT_EQ(type_convert<float>(values[i]), 1 + i / 128.0F);
    }
    EXPECT_THROW(fill(values), std::length_error);
    fill.clear();
    EXPECT_NO_THROW(fill(values));
}

TEST(CompatHost, StepRangeStartsAgain) {
    std::vector<int> values(5);
    FillStepRange<int>{1, 5, 2}(values);
    EXPECT_EQ(values, (std::vector<int>{1, 3, 5, 1, 3}));
    FillStepRange<int, false>{2, 0.5F, -1}(values);
    EXPECT_EQ(values, (std::vector<int>{2, 1, 2, 1, 2}));
}

TEST(CompatHost, AFunctorWritesEachRowOfANorm) {
    HostTensor<float> x({2, 2}), gamma({2}), beta({2});
    x.mData = {1, 7, 14, -2};
    gamma.mData = {1, 2};
    beta.mData = {0.25, 0.5};
    HostTensor<null_type> absent({1});
    HostTensor<int> y({2, 2});
    const auto quantise = [](int row, HostTensor<int>& out, const HostTensor<float>& results) {
        for (int n = 0; n < 2; ++n) {
            out(row, n) = 1000 * row + static_cast<int>(std::lround(100 * results(row, n)));
        }
    };
    reference_layernorm2d_fwd<float, float, float, float, int, null_type, null_type>(
        x, gamma, beta, y, absent, absent, 0, quantise);
    EXPECT_EQ(y.mData, (std::vector<int>{-75, 250, 1125, 850}));
    reference_rmsnorm2d_fwd<float, float, float, int, null_type>(x, gamma, y, absent, 0, quantise);
    EXPECT_EQ(y.mData, (std::vector<int>{20, 280, 1140, 960}));
}

} // namespace
} // namespace ck_tile::test
