#include "ck_tile/host/check_err.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace ck_tile::test {
namespace {

template <typename Range, typename... Tolerances>
bool ranges_pass(const Range& out, const Range& ref, Tolerances... tolerances) {
    ::testing::internal::CaptureStderr();
    const bool passed = check_err(out, ref, "wrong", tolerances...);
    EXPECT_EQ(::testing::internal::GetCapturedStderr().empty(), passed);
    return passed;
}

template <typename T, typename... Tolerances>
bool value_passes(double out, double ref, Tolerances... tolerances) {
    return ranges_pass(std::array{type_convert<T>(out)}, std::array{type_convert<T>(ref)},
                       tolerances...);
}

TEST(CheckErr, DefaultTolerances) {
    EXPECT_TRUE(value_passes<float>(1000.009, 1000) && value_passes<double>(2.9e-6, 0));
    EXPECT_FALSE(value_passes<float>(1000.011, 1000) || value_passes<double>(3.1e-6, 0));
    EXPECT_TRUE(value_passes<fp16_t>(1025, 1024) && value_passes<bf16_t>(9e-4, 0));
    EXPECT_FALSE(value_passes<fp16_t>(1026, 1024) || value_passes<bf16_t>(11e-4, 0));
    EXPECT_FALSE(value_passes<bf8_t>(1.25, 1));
}

TEST(CheckErr, ToleranceIsRelativeToTheReference) {
    EXPECT_TRUE(value_passes<float>(-1, -4, 0.5, 1.0));
    EXPECT_FALSE(value_passes<float>(-4, -1, 0.5, 1.0));
}

TEST(CheckErr, NonFiniteValuesFail) {
    const double nan = std::nan("");
    EXPECT_FALSE(value_passes<float>(nan, 1) || value_passes<float>(1, nan));
    EXPECT_FALSE(value_passes<float>(HUGE_VAL, HUGE_VAL) || value_passes<fp16_t>(nan, nan));
    EXPECT_FALSE(value_passes<fp8_fnuz_t>(nan, 0) || value_passes<fp8_ocp_t>(nan, 448));
    EXPECT_TRUE(value_passes<float>(-HUGE_VAL, -HUGE_VAL, 0.5, 1.0, true));
    EXPECT_FALSE(value_passes<float>(-HUGE_VAL, HUGE_VAL, 0.5, 1.0, true));
    EXPECT_FALSE(value_passes<float>(1, HUGE_VAL, 0.5, 1.0, true));
    EXPECT_FALSE(value_passes<float>(nan, nan, 0.5, 1.0, true));
}

TEST(CheckErr, IntegersAreExact) {
    using one = std::array<std::int64_t, 1>;
    EXPECT_TRUE(ranges_pass(one{INT64_MAX}, one{INT64_MAX}));
    EXPECT_FALSE(ranges_pass(one{INT64_MAX - 1}, one{INT64_MAX}, 0.5));
    EXPECT_FALSE(ranges_pass(one{INT64_MIN}, one{INT64_MAX}, 0.0, 2.0));
    EXPECT_TRUE(ranges_pass(one{-1}, one{1}, 0.0, 2.0));
}

TEST(CheckErr, Fp8CountsStepsOrDistance) {
    EXPECT_TRUE(value_passes<fp8_t>(15, 16) && value_passes<fp8_t>(-18, -16));
    EXPECT_FALSE(value_passes<fp8_t>(20, 16));
    EXPECT_TRUE(value_passes<fp8_t>(20, 16, 2u));
    EXPECT_TRUE(value_passes<fp8_t>(-0.03125, 0.0625));
    EXPECT_TRUE(value_passes<fp8_ocp_t>(-0x1p-9, 0x1p-9, 2u, 0.0));
    EXPECT_FALSE(value_passes<fp8_ocp_t>(-0x1p-9, 0x1p-9, 1u, 0.0));
}

template <typename T>
void expect_zeroed_and_flipped_output_to_fail() {
    for (int eighths = -24; eighths <= 24; ++eighths) {
        const double value = eighths / 8.0;
        EXPECT_TRUE(value_passes<T>(value, value)) << value;
        EXPECT_EQ(value_passes<T>(0, value), eighths == 0) << value;
        EXPECT_EQ(value_passes<T>(-value, value), eighths == 0) << value;
    }
}

TEST(CheckErr, ZeroedOrSignFlippedFp8Fails) {
    expect_zeroed_and_flipped_output_to_fail<fp8_fnuz_t>();
    expect_zeroed_and_flipped_output_to_fail<fp8_ocp_t>();
    expect_zeroed_and_flipped_output_to_fail<bf8_fnuz_t>();
    expect_zeroed_and_flipped_output_to_fail<bf8_ocp_t>();
}

TEST(CheckErr, SizesMustAgree) {
    EXPECT_TRUE(ranges_pass(std::vector<float>(), std::vector<float>()));
    EXPECT_FALSE(ranges_pass(std::vector<float>(3), std::vector<float>(2)));
    EXPECT_FALSE(ranges_pass(std::vector<float>(2), std::vector<float>(3)));
}

// Long enough to be split among threads.
TEST(CheckErr, ReportsTheFirstMismatchesAndASummary) {
    const std::vector<float> ref(200001);
    std::vector<float> out = ref;
    for (const int i : {3, 4, 5, 6, 100000, 100001}) {
        out[i] = 1;
    }
    out.back() = -2.5f;
    ::testing::internal::CaptureStderr();
    EXPECT_FALSE(check_err(out, ref, "y:"));
    EXPECT_EQ(::testing::internal::GetCapturedStderr(),
              "y: out[3] != ref[3]: 1 != 0\n"
              "y: out[4] != ref[4]: 1 != 0\n"
              "y: out[5] != ref[5]: 1 != 0\n"
              "y: out[6] != ref[6]: 1 != 0\n"
              "y: out[100000] != ref[100000]: 1 != 0\n"
              "7 of 200001 values are wrong; the largest error, NaNs aside, is 2.5\n");
}

} // namespace
} // namespace ck_tile::test
