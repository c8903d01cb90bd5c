#include "ck_tile/block/tile_scheduler.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test {
namespace {

using ByChiplet = DeviceTest;

/// The number of chiplets follows the blocks' numbers.
struct NumberBlocks {
    CK_TILE_DEVICE void operator()(int* out) const {
        out[get_block_id()] = by_chiplet(get_block_id(), get_grid_size());
        if (get_block_id() == 0) {
            out[get_grid_size()] = target::chiplets;
        }
    }
};

TEST_F(ByChiplet, GivesTheBlocksOfAChipletNeighbouringNumbers) {
    for (const int count : {1, 7, 8, 9, 24, 61}) {
        const DeviceVector<int> out(count + 1, -1);
        launch_kernel(stream_config{}, make_kernel(NumberBlocks{}, count, 1, 0, out.data()));
        std::vector<int> numbers = out.read();
        const int chiplets = numbers.back();
        numbers.pop_back();
        for (int block = chiplets; block < count / chiplets * chiplets; ++block) {
            EXPECT_EQ(numbers[block], numbers[block - chiplets] + 1) << block << " of " << count;
        }
        std::sort(numbers.begin(), numbers.end());
        EXPECT_EQ(numbers, tabulate(count, [](int i) { return i; }));
    }
}

} // namespace
} // namespace ck_tile::test
