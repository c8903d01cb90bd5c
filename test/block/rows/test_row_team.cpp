// How launch_rows deals rows out.
#include "support/device_rows.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using RowTeam = DeviceTest;

/// Adds 1 and the row's number to each element, in place, and counts each row's leaders.
struct MarkRows {
    int* leaders;

    template <typename Row>
    CK_TILE_DEVICE void operator()(const Row& row, const float* x, float* y) const {
        const auto values = row.load(x);
        row.for_each([&](const auto& at) {
            at.store(y,
                     map_elements(
                         [&](float value) { return value + 1 + static_cast<float>(row.number()); },
                         values(at)));
        });
        if (row.leads()) {
            atomicAdd(leaders + row.number(), 1);
        }
    }
};

TEST_F(RowTeam, VisitsEachElementOnce) {
    int turn = 0;
    for (const RowsCase& x : rows_cases()) {
        for (const bool may_cut : {false, true}) {
            SCOPED_TRACE(testing::Message() << x << ", cut " << may_cut);
            HostTensor<float> values = random_rows<float>(x.shape.rows(), x.shape.n, 1);
            const DeviceRows<float> rows(x, values);
            const DeviceVector<int> leaders(x.shape.rows(), 0);
            launch_rows(nullptr, {x.shape, may_cut, 1 << ++turn % 6}, MarkRows{leaders.data()},
                        rows.in(), rows.out());
            for (std::size_t i = 0; i < values.mData.size(); ++i) {
                const std::size_t row = i / x.shape.n;
                values.mData[i] = values.mData[i] + 1 + static_cast<float>(row);
            }
            EXPECT_TRUE(rows.read() == values.mData);
            EXPECT_EQ(leaders.read(), std::vector<int>(x.shape.rows(), 1));
        }
    }
}

TEST_F(RowTeam, EveryPlanCoversItsRowsWithValidTeams) {
    std::mt19937 random(2);
    const auto length = [&](int bits) {
        return 1 + static_cast<long_index_t>(random() % (2U << random() % bits));
    };
    for (int round = 0; round < 5000; ++round) {
        const row_launch launch{{length(10), length(29)}, round % 2 == 0, 1 << round % 6};
        const index_t held = 1 + round / 6 % 4;
        const detail::row_plan plan(launch, held);
        const index_t threads = plan.threads, block = plan.blocks().threads;
        const long_index_t share = long_index_t{threads} * plan.steps * row_vector_size;
        ASSERT_TRUE(threads % get_warp_size() == 0 || get_warp_size() % threads == 0);
        ASSERT_TRUE(threads % launch.least_threads == 0 && block % get_warp_size() == 0 &&
                    block <= 512);
        ASSERT_TRUE(share * plan.parts >= launch.shape.n &&
                    share * (plan.parts - 1) < launch.shape.n);
        ASSERT_TRUE(launch.may_cut ? plan.steps <= held : plan.parts == 1);
        ASSERT_TRUE(plan.steps <= held || threads == 512);
    }
}

TEST_F(RowTeam, RefusesShapesPastTheLimits) {
    const auto refusal = [](const row_launch& launch) {
        return message_of([&] {
            launch_rows(nullptr, launch, MarkRows{}, row_matrix<const float>{},
                        row_matrix<float>{});
        });
    };
    const std::string limit =
        "launch_rows: there may be at most 2000000000 rows in all, of at most 2^30 elements";
    EXPECT_EQ(refusal({{1 << 20, 1, 1 << 20}}), limit);
    EXPECT_EQ(refusal({{1, (1 << 30) + 1}}), limit);
    EXPECT_EQ(refusal({{1, 8}, false, 3}),
              "launch_rows: least_threads must be a power of two up to 32");
}

} // namespace
} // namespace ck_tile::test
