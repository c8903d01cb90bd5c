#include "ck_tile/host/kernel_launch.hpp"
#include "support/device_test.hpp"

#include <chrono>
#include <string>
#include <thread>
#include <vector>

namespace ck_tile::test {
namespace {

using Timing = DeviceTest;
using namespace std::chrono_literals;

TEST_F(Timing, MaskPreparesEveryRunAndLeavesThatOut) {
    for (const bool on_gpu : {true, false}) {
        std::string calls;
        const auto prepare = [&] {
            calls += 'p';
            std::this_thread::sleep_for(20ms);
        };
        const auto run = [&](const stream_config&) {
            calls += 'r';
            std::this_thread::sleep_for(2ms);
        };
        EXPECT_EQ(launch_kernel_time_mask(stream_config{}, prepare, run, run), 0);

        const auto start = std::chrono::steady_clock::now();
        const float mean = launch_kernel_time_mask({nullptr, true, 0, 1, 2, on_gpu}, prepare, run);
        const std::chrono::duration<float, std::milli> total =
            std::chrono::steady_clock::now() - start;
        EXPECT_EQ(calls, "prrprprpr");
        EXPECT_GE(mean, on_gpu && !is_emulated() ? 0 : 2);
        EXPECT_LE(2 * mean, total.count() - 60);
    }
}

TEST_F(Timing, FlushingTakesTimeThatIsLeftOut) {
    std::vector<std::chrono::steady_clock::time_point> runs;
    const auto run = [&](const stream_config&) {
        runs.push_back(std::chrono::steady_clock::now());
    };
    testing::internal::CaptureStderr();
    const float mean = launch_kernel({nullptr, true, 0, 1, 3, false, true, 50}, run);
    const std::chrono::duration<float, std::milli> total =
        std::chrono::steady_clock::now() - runs.at(0);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    ASSERT_EQ(runs.size(), 4u);
    // No GPU writes 512 MiB in 0.05 ms, and no CPU 64 MiB.
    EXPECT_TRUE(runs[2] - runs[1] > 50us && runs[3] - runs[2] > 50us);
    EXPECT_LE(3 * mean, total.count() - 3 * 0.05f);
}

TEST_F(Timing, SaysThatItCannotRotateBuffers) {
    testing::internal::CaptureStderr();
    launch_kernel({nullptr, true, 0, 0, 1, true, false, 50}, [](const stream_config&) {});
    EXPECT_NE(testing::internal::GetCapturedStderr().find("set flush_cache_"), std::string::npos);
}

} // namespace
} // namespace ck_tile::test
