#include "ck_tile/block/grouped_scheduler.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"
#include "support/refusal.hpp"

#include <random>

namespace ck_tile::test {
namespace {

using GroupedScheduler = DeviceTest;
constexpr index_t tile_m = 3, tile_n = 4, tile_k = 5;

/// Adds its group's number, counted from 1, to each point of m x n x k that a tile takes. The last
/// mark counts the tiles that are misaligned, have no step, or take nothing of C.
struct MarkGroups {
    static constexpr index_t kBlockSize = 1;
    CK_TILE_DEVICE void operator()(index_t, const GroupedTileScheduler& scheduler,
                                   multi_index<3> sizes, index_t alignment, int* marks) const {
        scheduler.for_each([&](const grouped_tile& tile) {
            const tile_bounds& in = tile.bounds;
            const bool is_aligned = (tile.row % tile_m == 0 || tile.column % tile_n == 0) &&
                                    tile.first_k % alignment == 0;
            if (!is_aligned || tile.steps < 1 || tile.row >= in.end_row ||
                tile.column >= in.end_column) {
                atomicAdd(&marks[sizes[0] * sizes[1] * sizes[2]], 1);
            }
            const index_t end_k = min(tile.first_k + tile.steps * tile_k, tile.k_end, sizes[2]);
            for (index_t i = max(tile.row, in.first_row); i < min(tile.row + tile_m, in.end_row);
                 ++i) {
                for (index_t j = max(tile.column, in.first_column);
                     j < min(tile.column + tile_n, in.end_column); ++j) {
                    for (index_t k = max(tile.first_k, tile.k_begin); k < end_k; ++k) {
                        atomicAdd(&marks[(i * sizes[1] + j) * sizes[2] + k], tile.batch + 1);
                    }
                }
            }
        });
    }
};

TEST_F(GroupedScheduler, VisitsEachPointOfEachGroupOnce) {
    std::mt19937 random(3);
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    for (int round = 0; round < 45; ++round) {
        const int groups = below(round % 2 == 0 ? 7 : 30), cut = round % 3, blocks = 1 + below(19),
                  alignment = 1 << below(3);
        std::vector<index_t> ends, group_of;
        for (int g = 0; g < groups; ++g) {
            group_of.insert(group_of.end(), below(3) == 0 ? 0 : below(40), g + 1);
            ends.push_back(static_cast<index_t>(group_of.size()));
        }
        group_of.push_back(0);
        multi_index<3> sizes{1 + below(30), 1 + below(9), 1 + below(6)};
        sizes[cut] = static_cast<index_t>(group_of.size());
        std::vector<int> expected;
        for (int i = 0; i < sizes[0] * sizes[1] * sizes[2]; ++i) {
            const multi_index<3> at{i / sizes[2] / sizes[1], i / sizes[2] % sizes[1], i % sizes[2]};
            expected.push_back(group_of[at[cut]]);
        }
        expected.push_back(0);

        const DeviceVector<index_t> on_device(ends), marks(expected.size(), 0);
        const GroupedTileScheduler scheduler(on_device.data(), groups, static_cast<group_cut>(cut),
                                             sizes, {tile_m, tile_n, tile_k}, alignment);
        launch_tiles<MarkGroups>(nullptr, blocks, scheduler, sizes, alignment, marks.data());
        EXPECT_EQ(marks.read(), expected) << "round " << round;
    }
}

TEST_F(GroupedScheduler, RefusesBadSizesAndEnds) {
    const DeviceVector<index_t> ends(std::vector{5, 4}), marks(33, 0);
    constexpr auto rows = group_cut::m;
    using Scheduler = GroupedTileScheduler;
    EXPECT_THROW(Scheduler(ends.data(), 2, rows, {8, 4, 1}, {0, 4, 1}), std::invalid_argument);
    EXPECT_THROW(Scheduler(ends.data(), 2, rows, {8, 4, 1}, {4, 4, 1}, 3), std::invalid_argument);
    EXPECT_THROW(Scheduler(nullptr, 2, rows, {8, 4, 1}, {4, 4, 1}), std::invalid_argument);
    EXPECT_THROW(Scheduler(ends.data(), 2, rows, {1 << 20, 1 << 20, 1}, {1, 1, 1}),
                 std::invalid_argument);
    if (is_emulated()) {
        // With m = 8 the ends decrease, and with m = 4 one passes m first.
        for (const index_t m : {8, 4}) {
            const multi_index<3> sizes{m, 4, 1};
            const Scheduler scheduler(ends.data(), m / 4, rows, sizes, {tile_m, tile_n, tile_k});
            expect_refusal("must not decrease", [&] {
                launch_tiles<MarkGroups>(nullptr, 1, scheduler, sizes, 1, marks.data());
            });
        }
    }
}

} // namespace
} // namespace ck_tile::test
