#include "ck_tile/host/check_err.hpp"
#include "ck_tile/host/fill.hpp"
#include "ck_tile/host/reference/reference_batched_transpose.hpp"
#include "ck_tile/host/reference/reference_elementwise.hpp"
#include "ck_tile/host/reference/reference_gemm.hpp"
#include "ck_tile/host/reference/reference_layernorm2d_fwd.hpp"
#include "ck_tile/host/reference/reference_permute.hpp"
#include "ck_tile/host/reference/reference_reduce.hpp"
#include "ck_tile/host/reference/reference_rmsnorm2d_fwd.hpp"
#include "ck_tile/host/reference/reference_softmax.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

namespace ck_tile::test {
namespace {

HostTensor<int> counting_from_one(const HostTensorDescriptor& descriptor) {
    HostTensor<int> tensor(descriptor);
    FillMonotonicSeq<int>{1}(tensor);
    return tensor;
}

/// Transposes there and back. The comparisons cover the gaps, which must stay zero.
void expect_round_trip(const HostTensorDescriptor& nchw, const HostTensorDescriptor& nhwc) {
    const HostTensor<int> x = counting_from_one(nchw);
    HostTensor<int> y(nhwc), expected_y(nhwc), back(nchw), expected_back(nchw);
    x.ForEach([&](const auto&, const auto& i) {
        expected_y(i[0], i[2], i[3], i[1]) = expected_back(i) = x(i);
    });
    reference_batched_transpose(x, y);
    EXPECT_TRUE(y.mData == expected_y.mData) << nchw << " to " << nhwc;
    reference_batched_transpose(y, back, "NHWC", "NCHW");
    EXPECT_TRUE(back.mData == expected_back.mData) << nhwc << " to " << nchw;
}

TEST(ReferenceTranspose, HandlesRaggedAndStridedTensors) {
    expect_round_trip({1, 1, 1, 1}, {1, 1, 1, 1});
    expect_round_trip({2, 0, 3, 4}, {2, 3, 4, 0});
    expect_round_trip({6, 67, 3, 43}, {6, 3, 43, 67});
    expect_round_trip({{2, 3, 4, 5}, {100, 30, 7, 1}}, {2, 4, 5, 3});
    expect_round_trip({2, 3, 4, 5}, {{2, 4, 5, 3}, {200, 40, 7, 2}});
}

TEST(ReferenceTranspose, RejectsBadLayoutsAndLengths) {
    const HostTensor<int> x({2, 3, 4, 5});
    HostTensor<int> same({2, 3, 4, 5}), flat({120});
    EXPECT_THROW(reference_batched_transpose(x, same, "NCHW", "NCHW"), std::invalid_argument);
    EXPECT_THROW(reference_batched_transpose(x, same), std::invalid_argument);
    EXPECT_THROW(reference_batched_transpose(x, flat), std::invalid_argument);
}

TEST(ReferenceElementwise, ComputesInTheGivenType) {
    const HostTensor<int> a = counting_from_one({3});
    HostTensor<float> half({3}), difference({3}), longer({4});
    const auto halve = [](auto x) { return x / 2; };
    reference_unary_elementwise<int, float, float>(a, half, halve);
    EXPECT_EQ(half.mData, (std::vector<float>{0.5f, 1, 1.5f}));
    reference_binary_elementwise<float, int, float, int>(half, a, difference,
                                                         [](auto x, auto y) { return x - y; });
    EXPECT_EQ(difference.mData, (std::vector<float>{-1, -1, -2}));
    EXPECT_THROW((reference_unary_elementwise<int, float, float>(a, longer, halve)),
                 std::invalid_argument);
}

TEST(ReferenceElementwise, TransposesAndConverts) {
    const HostTensor<int> x = counting_from_one({{2, 3}, {4, 1}});
    HostTensor<float> y({3, 2}), untransposed({2, 3});
    reference_transpose_elementwise(x, y);
    EXPECT_EQ(y.mData, (std::vector<float>{1, 5, 2, 6, 3, 7}));
    EXPECT_THROW(reference_transpose_elementwise(x, untransposed), std::invalid_argument);
}

using Floats = std::vector<float>;

HostTensor<float> holding(const HostTensorDescriptor& descriptor, const Floats& storage) {
    HostTensor<float> tensor(descriptor);
    tensor.mData = storage;
    return tensor;
}

TEST(ReferencePermute, FollowsThePermutationAndStrides) {
    const HostTensor<int> x = counting_from_one({{2, 3, 4}, {20, 5, 1}});
    HostTensor<int> y({3, 4, 2});
    reference_permute(x, y, {1, 2, 0});
    y.ForEach([](auto& self, auto& i) { EXPECT_EQ(self(i), 1 + 20 * i[2] + 5 * i[0] + i[1]); });
    EXPECT_THROW(reference_permute(x, y, {2, 0, 1}), std::invalid_argument);
    EXPECT_THROW(reference_permute(x, y, {1, 1, 0}), std::invalid_argument);
    EXPECT_THROW(reference_permute(x, y, {1, 2, -3}), std::invalid_argument);
    EXPECT_THROW(reference_permute(x, y, {}), std::invalid_argument);

    HostTensor<int> units({2, 1, 1, 2});
    reference_permute(counting_from_one({2, 2, 1, 1}), units, {0, 2, 3, 1});
    EXPECT_EQ(units.mData, (std::vector<int>{1, 2, 3, 4}));
}

struct Largest {
    template <typename T>
    static T GetIdentityValue() {
        return -1000;
    }
    float operator()(float a, float b) const { return a < b ? b : a; }
};

TEST(ReferenceReduce, FoldsRowsFromTheIdentity) {
    const HostTensor<float> x = holding({{2, 3}, {1, 2}}, {-5, 1, -2, 2, -9, 4});
    HostTensor<float> y({2}), longer({3});
    reference_reduce<float, float, float>(x, y, Largest{});
    EXPECT_EQ(y.mData, (Floats{-2, 4}));
    reference_reduce<float, float, float>(x, y);
    EXPECT_EQ(y.mData, (Floats{-16, 7}));
    EXPECT_THROW((reference_reduce<float, float, float>(x, longer)), std::invalid_argument);
}

TEST(ReferenceGemm, TakesLayoutsFromTheStrides) {
    HostTensor<half_t> a({2, 3}, {1, 2}), b({3, 4}, {1, 3});
    FillMonotonicSeq<half_t>{}(a);
    FillMonotonicSeq<half_t>{}(b);
    HostTensor<float> c({2, 4});
    reference_gemm<half_t, half_t, float, float>(a, b, c);
    EXPECT_EQ(c.mData, (Floats{10, 28, 46, 64, 13, 40, 67, 94}));
    reference_gemm<half_t, half_t, float, float>(
        a, b, c, [](float x) { return -x; }, [](float) { return 2; },
        [](float x) { return x + 1; });
    EXPECT_EQ(c.mData, (Floats{-11, -11, -11, -11, -17, -17, -17, -17}));
    EXPECT_THROW((reference_gemm<half_t, half_t, float, float>(a, b.transpose(), c)),
                 std::invalid_argument);
}

TEST(ReferenceGemm, BatchesIndexBByColumnThenDepth) {
    const HostTensor<int> a = counting_from_one({2, 1, 2}), b = counting_from_one({2, 3, 2});
    HostTensor<float> c({2, 1, 3});
    reference_batched_gemm<int, int, int, float>(a, b, c);
    EXPECT_EQ(c.mData, (Floats{5, 11, 17, 53, 67, 81}));
    EXPECT_THROW((reference_batched_gemm<int, int, int, float>(a, b.transpose({0, 2, 1}), c)),
                 std::invalid_argument);
}

TEST(ReferenceNorms, LayernormSurvivesALargeMean) {
    const auto x = holding({2, 4}, {40000, 40001, 40002, 40003, 1, 1, 5, 5});
    const auto gamma = holding({4}, {1, 2, 3, 4}), beta = holding({4}, {0, 0, 10, 20});
    HostTensor<float> y({2, 4}), mean({2}), inv_std({2});
    HostTensor<null_type> none({1});
    reference_layernorm2d_fwd<float, null_type, null_type, float>(x, none, none, y, none, none,
                                                                  1e-5f);
    EXPECT_TRUE(check_err(y, Floats{-1.34164f, -0.44721f, 0.44721f, 1.34164f, -1, -1, 1, 1}));

    reference_layernorm2d_fwd<float, float, float, float, float, float, float>(x, gamma, beta, y,
                                                                               mean, inv_std, 2.75);
    EXPECT_EQ(mean.mData, (Floats{40001.5f, 3}));
    EXPECT_TRUE(check_err(inv_std, Floats{0.5f, 0.3849002f}));
    EXPECT_EQ(Floats(y.begin(), y.begin() + 4), (Floats{-0.75f, -0.5f, 10.75f, 23}));
    EXPECT_THROW(
        (reference_layernorm2d_fwd<float, float, float, float>(x, mean, beta, y, none, none, 0)),
        std::invalid_argument);
}

TEST(ReferenceNorms, RmsnormInBothForms) {
    const auto x = holding({{2, 2}, {3, 1}}, {1, -3, 99, 4, 12}), gamma = holding({2}, {2, 8});
    HostTensor<float> y({2, 2}), inv_rms({2});
    reference_rmsnorm2d_fwd<float, float, float, float, float>(x, gamma, y, inv_rms, 20);
    EXPECT_EQ(inv_rms.mData, (Floats{0.2f, 0.1f}));
    EXPECT_EQ(y.mData, (Floats{0.4f, -4.8f, 0.8f, 9.6f}));

    HostTensor<int> whole({2, 2});
    HostTensor<float> unquantised({2, 2});
    HostTensor<null_type> none({1});
    reference_rmsnorm2d_fwd<float, float, float, int, null_type, float>(x, gamma, whole, none,
                                                                        unquantised, 20);
    EXPECT_EQ(whole.mData, (std::vector<int>{0, -4, 0, 9}));
    EXPECT_EQ(unquantised.mData, y.mData);
}

TEST(ReferenceSoftmax, RunsAlongAnyDimensionWithoutOverflow) {
    const auto x = holding({2, 2}, {-HUGE_VALF, 1000, 7, 1000 + std::log(3.0f)});
    HostTensor<float> y({2, 2});
    reference_softmax<float, float, float>(x, y);
    EXPECT_EQ(y.mData, (Floats{0, 1, 0, 1}));
    reference_softmax<float, float>(x, y, 0);
    EXPECT_TRUE(check_err(y, Floats{0, 0.25f, 1, 0.75f}, "softmax", 1e-4));
    EXPECT_THROW((reference_softmax<float, float>(x, y, 2)), std::invalid_argument);
    EXPECT_THROW((reference_softmax<float, float>(x, y, -3)), std::invalid_argument);
}

} // namespace
} // namespace ck_tile::test
