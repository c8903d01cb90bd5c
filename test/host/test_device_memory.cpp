#include "ck_tile/host/device_memory.hpp"
#include "support/device_test.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ck_tile::test {
namespace {

static_assert(!std::is_copy_constructible_v<DeviceMem> && !std::is_copy_assignable_v<DeviceMem>);

using DeviceMemTest = DeviceTest;

TEST_F(DeviceMemTest, CopiesAllOrPart) {
    HostTensor<int> host({2, 2}, {3, 1});
    host.mData = {1, 2, 3, 4, 5};
    const DeviceMem memory(host);
    EXPECT_EQ(memory.GetBufferSize(), 20u);
    const int first = 9;
    memory.ToDevice(&first, sizeof first);
    EXPECT_EQ(memory.ToHost<int>().mData, (std::vector<int>{9, 2, 3, 4, 5}));
    EXPECT_EQ(memory.ToHost<int>(5).mData, (std::vector<int>{9, 2}));
    memory.SetZero();
    memory.FromDevice(host.data(), 8);
    EXPECT_EQ(host.mData, (std::vector<int>{0, 0, 3, 4, 5}));
    memory.FromDevice(host.data());
    EXPECT_EQ(host.mData, std::vector<int>(5));
}

TEST_F(DeviceMemTest, RefusesCopiesPastTheEnd) {
    const DeviceMem memory(4);
    char host[5] = {};
    EXPECT_THROW(memory.ToDevice(host, 5), std::out_of_range);
    EXPECT_THROW(memory.FromDevice(host, 5), std::out_of_range);
    EXPECT_THROW(memory.SetValue(1.0), std::invalid_argument);
}

TEST_F(DeviceMemTest, SetValueFillsAnyCount) {
    for (const std::size_t count : {0, 1, 1024, 1025, 5001}) {
        const DeviceMem memory(count * sizeof(int));
        memory.SetZero();
        memory.SetValue(0x01020304);
        EXPECT_TRUE(memory.ToHost<int>().mData == std::vector<int>(count, 0x01020304)) << count;
    }
}

TEST_F(DeviceMemTest, MovesAndReallocates) {
    DeviceMem memory(8);
    void* const buffer = memory.GetDeviceBuffer();
    DeviceMem other(16);
    other = DeviceMem(std::move(memory));
    EXPECT_EQ(other.GetDeviceBuffer(), buffer);
    EXPECT_EQ(other.GetBufferSize(), 8u);
    other.Realloc(0);
    EXPECT_EQ(other.GetDeviceBuffer(), nullptr);
    other.ToDevice(nullptr);
    other.FromDevice(nullptr);
}

TEST_F(DeviceMemTest, AFailedAllocationLeavesNothingBehind) {
    DeviceMem memory(8);
    EXPECT_THROW(memory.Realloc(std::size_t{1} << 60), std::runtime_error);
    EXPECT_EQ(memory.GetBufferSize(), 0u);
    EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST(HipCheckError, QuotesTheCall) {
    EXPECT_NO_THROW(hip_check_error(hipSuccess));
    const auto allocate = [](int, int) { return hipErrorOutOfMemory; };
    try {
        HIP_CHECK_ERROR(allocate(1, 2));
        ADD_FAILURE();
    } catch (const std::runtime_error& error) {
        EXPECT_EQ(error.what(),
                  "allocate(1, 2) failed: " + std::string(hipGetErrorString(hipErrorOutOfMemory)));
    }
}

} // namespace
} // namespace ck_tile::test
