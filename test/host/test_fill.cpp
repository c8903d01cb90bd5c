#include "ck_tile/host/fill.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <vector>

namespace ck_tile::test {
namespace {

template <typename T, typename Fill>
std::vector<float> filled_by(Fill fill, std::size_t count) {
    std::vector<T> values(count);
    fill(values);
    std::vector<float> wide(count);
    for (std::size_t i = 0; i < count; ++i) {
        wide[i] = type_convert<float>(values[i]);
    }
    return wide;
}

TEST(Fill, UniformScalesTheMersenneTwister) {
    std::mt19937 generator(11939);
    for (const float x : filled_by<float>(FillUniformDistribution<float>{}, 100)) {
        ASSERT_NEAR(x, -5 + 10 * std::ldexp(generator(), -32), 1e-6);
    }
}

TEST(Fill, TheSeedDecidesTheData) {
    const auto draw = [](std::optional<std::uint32_t> seed) {
        return filled_by<float>(FillUniformDistribution<float>{0, 1, seed}, 16);
    };
    EXPECT_EQ(draw(1), draw(1));
    EXPECT_NE(draw(1), draw(2));
    EXPECT_NE(draw(std::nullopt), draw(std::nullopt));
}

TEST(Fill, NarrowTypesRoundTheSameDraws) {
    std::vector<float> expected = filled_by<float>(FillUniformDistribution<float>{2, 3}, 16);
    for (float& x : expected) {
        x = type_convert<float>(type_convert<fp16_t>(x));
    }
    EXPECT_EQ(filled_by<fp16_t>(FillUniformDistribution<fp16_t>{2, 3}, 16), expected);
}

TEST(Fill, NormalHasTheMeanAndVariance) {
    constexpr int count = 20000;
    double sum = 0, squares = 0, neighbour_products = 0, previous = 0;
    for (const float x : filled_by<float>(FillNormalDistribution<float>{3, 4}, count)) {
        sum += x;
        squares += (x - 3) * (x - 3);
        neighbour_products += (x - 3) * previous;
        previous = x - 3;
    }
    EXPECT_NEAR(sum / count, 3, 0.05);
    EXPECT_NEAR(squares / count, 4, 0.15);
    EXPECT_NEAR(neighbour_products / count, 0, 0.15);
}

TEST(Fill, IntegerValuesRoundToNearest) {
    const auto uniform = filled_by<int>(FillUniformDistributionIntegerValue<int>{-2, 2}, 200);
    EXPECT_EQ(std::set<float>(uniform.begin(), uniform.end()), (std::set<float>{-2, -1, 0, 1, 2}));
    EXPECT_EQ(filled_by<float>(FillNormalDistributionIntegerValue<float>{6.8f, 1e-4f}, 9),
              std::vector<float>(9, 7));
}

TEST(Fill, ConstantFillsBetweenIterators) {
    std::vector<int> values(4);
    FillConstant<int>{7}(values.begin() + 1, values.end() - 1);
    EXPECT_EQ(values, (std::vector<int>{0, 7, 7, 0}));
}

TEST(Fill, MonotonicSequenceNeitherStallsNorOverflows) {
    using list = std::vector<float>;
    EXPECT_EQ(filled_by<int>(FillMonotonicSeq<int>{1, -2}, 3), (list{1, -1, -3}));
    EXPECT_EQ(filled_by<std::int8_t>(FillMonotonicSeq<std::int8_t>{127}, 2), (list{127, -128}));
    EXPECT_EQ(filled_by<bf16_t>(FillMonotonicSeq<bf16_t>{}, 513).back(), 512);
}

TEST(Fill, TrigValues) {
    EXPECT_FLOAT_EQ(filled_by<float>(FillTrigValue<float>{}, 3)[2], std::cos(2.0f));
    EXPECT_FLOAT_EQ(filled_by<float>(FillTrigValue<float, false, true>{}, 5)[4], -std::sin(4.0f));
}

} // namespace
} // namespace ck_tile::test
