#include "ck_tile/host/fill.hpp"
#include "ck_tile/host/reference/reference_batched_transpose.hpp"
#include "ck_tile/host/reference/reference_elementwise.hpp"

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

} // namespace
} // namespace ck_tile::test
