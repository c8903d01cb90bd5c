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

/// y = x * z - (the row's sum of x * z), for small integers.
struct CentreProducts {
    static constexpr index_t kKeptBytes = sizeof(float);

    template <typename Row>
    CK_TILE_DEVICE void operator()(const Row& row, const fp16_t* x, const float* z,
                                   float* y) const {
        const auto read = [&](const auto& part) {
            const auto xs = part.load(x);
            auto values = part.load(z);
            part.for_each([&](const auto& at) {
                values.set(at, decltype(values(at))(
                                   map_elements(multiplies<float>{}, xs(at), values(at))));
            });
            return values;
        };
        float sum = 0;
        auto products = row.keep(read, [&](const auto& part, const auto& values) {
            part.for_each([&](const auto& at) { sum = at.fold(sum, values(at), ReduceOp::Add{}); });
        });
        if (row.combine(sum, simple_reduction<float, plus<float>>{0, {}})) {
            products.for_each_part([&](const auto& part, const auto& values) {
                part.for_each([&](const auto& at) {
                    at.store(y, map_elements([&](float value) { return value - sum; }, values(at)));
                });
            });
        }
    }
};

TEST_F(RowTeam, KeepsRowsOfAnyLengthAndSplitsTheLongest) {
    std::vector<RowsCase> cases = rows_cases();
    const long_index_t longest = is_emulated() ? 140000 : 1200000;
    cases.insert(cases.end(), {{{2, 50000}}, {{1, longest, 2}, 8}, {{3, longest + 3}, 2}});
    for (const RowsCase& x : cases) {
        SCOPED_TRACE(testing::Message() << x);
        const long_index_t rows = x.shape.rows(), n = x.shape.n;
        HostTensor<fp16_t> first({rows, n});
        HostTensor<float> second({rows, n});
        std::vector<float> sums(rows), wanted;
        std::mt19937 random(n);
        for (long_index_t i = 0; i < rows * n; ++i) {
            const auto value = static_cast<float>(random() % 5);
            first.mData[i] = type_convert<fp16_t>(value);
            second.mData[i] = static_cast<float>(random() % 3);
            sums[i / n] += value * second.mData[i];
            wanted.push_back(value * second.mData[i]);
        }
        for (long_index_t i = 0; i < rows * n; ++i) {
            wanted[i] -= sums[i / n];
        }
        const DeviceRows<fp16_t> xs(x, first);
        const DeviceRows<float> zs(x, second);
        const DeviceMem scratch(row_workspace_bytes(rows, n));
        const std::string method = launch_rows(
            nullptr,
            {.shape = x.shape, .workspace = {scratch.GetDeviceBuffer(), scratch.GetBufferSize()}},
            CentreProducts{}, xs.in(), zs.in(), zs.out());
        EXPECT_EQ(method == "split", n >= longest);
        EXPECT_TRUE(zs.read() == wanted);
    }
}

TEST(RowPlan, CoversItsRowsWithValidTeamsWithinWhatTheDeviceGrants) {
    std::mt19937 random(2);
    const auto below = [&](index_t limit) { return static_cast<index_t>(random() % limit); };
    const auto length = [&](int bits) -> long_index_t { return 1 + below(2 << below(bits)); };
    int clusters = 0, splits = 0;
    for (int round = 0; round < 20000; ++round) {
        const bool only_reduces = below(4) == 0, may_cut = !only_reduces && below(3) == 0;
        alignas(16) std::byte workspace[16];
        const row_launch launch{.shape = {length(12), length(26)},
                                .may_cut = may_cut,
                                .least_threads = 1 << below(6),
                                .workspace = {!may_cut && below(2) == 0 ? workspace : nullptr, 0}};
        const detail::row_kernel_facts kernel{.steps = 1 + below(4),
                                              .width = 4 << below(2),
                                              .kept_bytes = only_reduces ? 0 : 2 * below(3),
                                              .only_reduces = only_reduces,
                                              .fit = static_cast<detail::piece_fit>(below(3)),
                                              .is_shifted = below(2) == 0,
                                              .units = 1 + below(300),
                                              .cluster = 1 + below(8),
                                              .lds_bytes = 32768U + below(65537)};
        const bool is_whole = kernel.fit == detail::piece_fit::whole;
        const auto expect_cover = [&](const detail::row_plan& plan) {
            const index_t threads = plan.team.threads;
            const tile_launch blocks = plan.blocks(kernel.width * kernel.kept_bytes);
            ASSERT_TRUE(threads % get_warp_size() == 0 || get_warp_size() % threads == 0);
            ASSERT_TRUE(threads % launch.least_threads == 0 &&
                        blocks.threads % get_warp_size() == 0 && blocks.threads <= 512);
            ASSERT_GE(long_index_t{threads} * plan.team.steps * kernel.width * plan.parts,
                      launch.shape.n + (is_whole ? 1 - 2 * kernel.width : plan.shift_mask));
            ASSERT_TRUE(is_whole || plan.shift_mask < kernel.width || plan.team.steps > 1)
                << "thread 0 has an element";
            ASSERT_TRUE(blocks.lds_bytes <= kernel.lds_bytes && blocks.cluster <= kernel.cluster);
            ASSERT_TRUE(plan.parts == 1 || plan.teams_of_block == 1);
            ASSERT_TRUE(!may_cut || plan.team.steps <= kernel.steps);
        };
        SCOPED_TRACE(round);
        const detail::row_plan plan(launch, kernel);
        ASSERT_NO_FATAL_FAILURE(expect_cover(plan));
        clusters += plan.team.blocks > 1 ? 1 : 0;
        if (plan.team.pass == detail::row_pass::reduce) {
            ++splits;
            ASSERT_NO_FATAL_FAILURE(expect_cover(plan.for_finish(kernel)));
            ASSERT_LE(16U * plan.rows * (plan.team.partials + 1),
                      row_workspace_bytes(launch.shape.m, launch.shape.n));
        } else if (!may_cut) {
            ASSERT_EQ(plan.parts, plan.team.blocks);
        }
    }
    EXPECT_GT(min(clusters, splits), 200);
}

TEST(RowPlan, ARowPastABlocksLimitNeedsTheWorkspace) {
    alignas(16) std::byte workspace[16];
    row_launch launch{{2, long_index_t{1} << 38}};
    const detail::row_kernel_facts kernel{.steps = 4, .width = 8, .cluster = 8};
    EXPECT_THROW(detail::row_plan(launch, kernel), std::invalid_argument);
    launch.workspace.data = workspace;
    const detail::row_plan plan = detail::row_plan(launch, kernel).for_finish(kernel);
    EXPECT_EQ(long_index_t{plan.parts} * plan.team.threads * plan.team.steps * 8, launch.shape.n);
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
    EXPECT_EQ(refusal({{1 << 20, (1 << 20) + 1}}),
              "launch_rows: there may be at most 2^40 elements");
    EXPECT_EQ(refusal({{1, 8}, false, 3}),
              "launch_rows: least_threads must be a power of two up to 32");
}

} // namespace
} // namespace ck_tile::test
