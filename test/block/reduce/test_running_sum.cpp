#include "ck_tile/block/reduce/group_reduce.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test {
namespace {

using LaneGroup = DeviceTest;

struct RunningSums {
    CK_TILE_DEVICE void operator()(index_t size, index_t* sums) const {
        sums[get_thread_id()] = lane_group(size).running_sum(get_thread_id());
    }
};

TEST_F(LaneGroup, RunningSum) {
    for (index_t size = 1; size <= get_warp_size(); size *= 2) {
        const DeviceVector<index_t> sums(2 * get_warp_size(), -1);
        run_warps<RunningSums>(2, size, sums.data());
        index_t thread = 0, wanted = 0;
        for (const index_t sum : sums.read()) {
            wanted = (thread % size == 0 ? 0 : wanted) + thread;
            EXPECT_EQ(sum, wanted) << "size " << size << ", thread " << thread;
            ++thread;
        }
    }
}

} // namespace
} // namespace ck_tile::test
