#include "ck_tile/core/numeric/integral_constant.hpp"
#include "ck_tile/host/host_tensor.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace ck_tile::test {
namespace {

using size_list = std::vector<std::size_t>;

static_assert(!std::is_default_constructible_v<HostTensor<float>>);
// A tensor of integers is a range of integers, but never a list of lengths.
static_assert(!std::is_convertible_v<HostTensor<int>, HostTensor<float>>);

TEST(HostTensorTest, IsDenseRowMajorAndZeroed) {
    const int rows = 2;
    HostTensor<float> t({rows, std::size_t{3}, number<4>{}});
    EXPECT_EQ(t.get_lengths(), (size_list{2, 3, 4}));
    EXPECT_EQ(t.get_strides(), (size_list{12, 4, 1}));
    EXPECT_EQ(t.get_element_space_size_in_bytes(), 96u);
    EXPECT_EQ(t.mData, std::vector<float>(24));
    EXPECT_EQ(&t(1, 2, 1), t.data() + 21);
    EXPECT_EQ(&t(size_list{1, 2, 1}), t.data() + 21);
    EXPECT_THROW(t(0, 0, 0, 0), std::out_of_range);
}

TEST(HostTensorTest, TakesListsRangesAndDescriptors) {
    const int m = 5;
    EXPECT_EQ(HostTensor<int>({m}).get_lengths(), size_list{5});
    EXPECT_EQ(HostTensor<int>({m}, {2}).size(), 9u);
    EXPECT_EQ(HostTensor<int>(std::vector<int>{2, 3}).get_strides(), (size_list{3, 1}));
    EXPECT_EQ(HostTensor<int>(std::array<long, 2>{2, 3}, size_list{1, 2}).get_stride(1), 2u);
    EXPECT_EQ(HostTensor<int>(HostTensorDescriptor({2, 3})).size(), 6u);
    EXPECT_EQ(HostTensor<int>({3, 0}, {7, 1}).size(), 0u);
}

TEST(HostTensorTest, StorageIncludesTheGaps) {
    const HostTensor<int> t({2, 3}, {5, 1});
    EXPECT_EQ(t.get_element_size(), 6u);
    EXPECT_EQ(t.get_element_space_size(), 8u);
    EXPECT_EQ(t.end() - t.begin(), 8);
    std::ostringstream text;
    text << t.mDesc;
    EXPECT_EQ(text.str(), "dim 2, lengths {2, 3}, strides {5, 1}");
}

TEST(HostTensorTest, SizesNeverWrap) {
    EXPECT_EQ(HostTensorDescriptor({8400000, 512}).get_element_space_size(), 4300800000u);
    EXPECT_EQ(HostTensorDescriptor({8400000, 512}).GetOffsetFromMultiIndex(8399999, 511),
              4300799999u);
    EXPECT_THROW(HostTensorDescriptor({1LL << 32, 1LL << 32}), std::length_error);
    EXPECT_THROW(HostTensorDescriptor({2, 2}, {INT64_MAX, 1}), std::length_error);
    EXPECT_THROW(HostTensor<double>({1LL << 62}), std::length_error);
    EXPECT_THROW(HostTensorDescriptor({2, -1}), std::invalid_argument);
    EXPECT_THROW(HostTensorDescriptor({2, 2}, {1}), std::invalid_argument);
}

TEST(HostTensorTest, GeneratesVisitsAndClears) {
    HostTensor<int> t({2, 3}, {1, 3});
    t.GenerateTensorValue([](std::size_t i, std::size_t j) { return 10 * i + j + 1; }, 2);
    EXPECT_EQ(t.mData, (std::vector<int>{1, 11, 0, 2, 12, 0, 3, 13}));
    std::vector<int> visited;
    t.ForEach([&](auto& self, const auto& index) { visited.push_back(self(index)); });
    EXPECT_EQ(visited, (std::vector<int>{1, 2, 3, 11, 12, 13}));
    EXPECT_THROW(t.GenerateTensorValue([](std::size_t i) { return i; }), std::invalid_argument);
    t.SetZero();
    EXPECT_EQ(t.mData, std::vector<int>(8));
}

TEST(HostTensorTest, CopiesAsAnotherType) {
    HostTensor<int> t({2}, {2});
    t.mData = {3, 0, 257};
    const HostTensor<bf16_t> narrow(t);
    EXPECT_EQ(narrow.get_strides(), size_list{2});
    EXPECT_EQ(narrow.CopyAsType<float>().mData, (std::vector<float>{3, 0, 256}));
}

TEST(HostTensorTest, TransposePermutesTheDescriptor) {
    HostTensor<int> t({2, 3, 4});
    t(1, 2, 0) = 7;
    EXPECT_EQ(t.transpose().get_strides(), (size_list{1, 4, 12}));
    const HostTensor<int> rotated = t.transpose({1, 2, 0});
    EXPECT_EQ(rotated.get_lengths(), (size_list{3, 4, 2}));
    EXPECT_EQ(rotated(2, 0, 1), 7);
    for (const size_list& axes : {size_list{0, 1}, size_list{0, 1, 1}, size_list{0, 1, 3}}) {
        EXPECT_THROW(t.transpose(axes), std::invalid_argument);
    }
}

TEST(ParallelTensorFunctorTest, VisitsEveryIndexOnce) {
    for (const std::size_t threads : {0, 1, 4, 31}) {
        HostTensor<int> visits({2, 3, 5});
        make_ParallelTensorFunctor([&](auto... is) { ++visits(is...); }, 2, 3u, 5L)(threads);
        EXPECT_EQ(visits.mData, std::vector<int>(30, 1)) << threads << " threads";
    }
    make_ParallelTensorFunctor([](auto, auto) { ADD_FAILURE(); }, 3, 0)(2);
}

TEST(ParallelTensorFunctorTest, RethrowsAWorkersException) {
    const auto fail_last = [](std::size_t i) {
        if (i == 7) {
            throw std::domain_error("last");
        }
    };
    EXPECT_THROW(make_ParallelTensorFunctor(fail_last, 8)(4), std::domain_error);
}

} // namespace
} // namespace ck_tile::test
