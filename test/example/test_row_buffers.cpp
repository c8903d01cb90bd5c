// The row examples' check must fail when a kernel is wrong.
#include "rows/row_buffers.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using ExampleRows = DeviceTest;

TEST_F(ExampleRows, ShowsWrongMissedAndStrayStores) {
    HostTensor<fp16_t> expected({2, 3});
    std::fill(expected.begin(), expected.end(), type_convert<fp16_t>(1));
    // Writes the right values, and then `value` at `at`. If that is 0, it misses the last one.
    const auto verdict = [&](index_t at, float value, example::tolerance allowed = {1e-5, 0}) {
        const example::device_rows<fp16_t> y("y", 2, 3, 5, 1);
        const auto put = [&](index_t where, float what) {
            const auto element = type_convert<fp16_t>(what);
            HIP_CHECK_ERROR(hipMemcpy(y.data() + where, &element, 2, hipMemcpyHostToDevice));
        };
        for (const index_t i : {0, 1, 2, 5, 6}) {
            put(i, 1);
        }
        if (at != 0) {
            put(7, 1);
        }
        put(at, value);
        return y.matches(expected, allowed);
    };
    EXPECT_TRUE(verdict(6, 1 + 0x1p-10F));
    EXPECT_FALSE(verdict(6, 1 + 0x1p-9F));
    EXPECT_FALSE(verdict(6, 1 + 0x1p-10F, {0, 0}));
    EXPECT_FALSE(verdict(6, NAN));
    for (const index_t missed_or_stray : {0, -1, 3, 4, 8}) {
        EXPECT_FALSE(verdict(missed_or_stray, 1)) << missed_or_stray;
    }
}

} // namespace
} // namespace ck_tile::test
