// The examples' own check must fail when a kernel is wrong.
#include "common/buffers.hpp"
#include "support/device_test.hpp"

#include <set>

namespace ck_tile::test {
namespace {

using ExampleOutput = DeviceTest;

TEST_F(ExampleOutput, ShowsMissedAndStrayStores) {
    HostTensor<float> expected({100});
    example::fill_random(expected, 7);
    const auto verdict = [&](index_t count, index_t stray_at) {
        const example::device_output<float> output(100, 1);
        HIP_CHECK_ERROR(hipMemcpy(output.data(), expected.data(), count * sizeof(float),
                                  hipMemcpyHostToDevice));
        if (stray_at != 0) {
            HIP_CHECK_ERROR(hipMemset(output.data() + stray_at, 0, 1));
        }
        return output.report(expected);
    };
    EXPECT_TRUE(verdict(100, 0));
    EXPECT_FALSE(verdict(99, 0));
    EXPECT_FALSE(verdict(100, -1));
    EXPECT_FALSE(verdict(100, 100));
}

TEST(ExampleInput, DiffersByPositionAndSeed) {
    HostTensor<float> x({500});
    std::set<float> values;
    for (const std::uint64_t seed : {0, 1}) {
        example::fill_random(x, seed);
        values.insert(x.begin(), x.end());
    }
    EXPECT_GT(values.size(), 995U);
}

} // namespace
} // namespace ck_tile::test
