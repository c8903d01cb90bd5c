// The rule that chooses the TMA tiles, for an H100 that need not be present.
#include "ck_tile/ops/gemm/plan_bulk.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ck_tile::gemm_impl {
namespace {

constexpr index_t h100_units = 132;

tiling plan_bulk(index_t m, index_t n, index_t k, index_t asked = 0, bulk_kernel kernel = {},
                 std::size_t workspace = std::size_t{1} << 40) {
    const gemm_job<bf16_t> job{row_major_matrix<const bf16_t>(nullptr, m, k),
                               row_major_matrix<const bf16_t>(nullptr, n, k),
                               m,
                               n,
                               k,
                               1};
    const bulk_rule rule(job, asked, h100_units, kernel, workspace_carver({nullptr, workspace}));
    EXPECT_EQ(rule.remembered_best().time, rule.best().time);
    return rule.remembered_best();
}
long_index_t blocks_of(const tiling& plan, index_t m, index_t n) {
    return long_index_t{plan.splits} * integer_divide_ceil(m, plan.rows) *
           integer_divide_ceil(n, plan.columns);
}

TEST(BulkRule, ALargeProblemTakesTheLargestTileInPairs) {
    const tiling plan = plan_bulk(4096, 14336, 4096);
    EXPECT_EQ(std::tuple(plan.rows, plan.columns, plan.splits), std::tuple(128, 256, 1));
    EXPECT_NE(plan.pairing, tile_pairing::none);
}

TEST(BulkRule, TilesNarrowToFillTheirWave) {
    const tiling plan = plan_bulk(1280, 2304, 6144);
    EXPECT_LT(plan.columns, 256);
    EXPECT_GT(blocks_of(plan, 1280, 2304), 110);
    EXPECT_LE(blocks_of(plan, 1280, 2304), h100_units);
}

TEST(BulkRule, TheOperandsSwapToSaveAWave) {
    const tiling plan = plan_bulk(840, 5632, 4096, 0, {.most_columns = 320, .may_swap = true});
    EXPECT_TRUE(plan.is_swapped);
    EXPECT_LE(blocks_of(plan, 5632, 840), h100_units);
}

TEST(BulkRule, ADeepThinProblemIsSplitOnlyWithAWorkspaceAndByLeave) {
    EXPECT_GT(plan_bulk(16, 256, 16384).splits, 4);
    EXPECT_EQ(plan_bulk(16, 256, 16384, 0, {}, 0).splits, 1);
    EXPECT_EQ(plan_bulk(16, 256, 16384, 1).splits, 1);
    EXPECT_EQ(plan_bulk(16, 256, 16384, 3).splits, 3);
}

TEST(BulkRule, EveryPlanIsOneThatTheKernelHas) {
    std::mt19937 random(3);
    const auto length = [&] { return 1 + static_cast<index_t>(random() % (2 << random() % 15)); };
    for (int round = 0; round < 3000; ++round) {
        const index_t m = length(), n = length(), k = length();
        const bulk_kernel kernel{.least_columns = 64 << round % 2,
                                 .most_columns = round % 4 == 0 ? 320 : 256,
                                 .column_unit = round % 2 == 1 ? 0 : 8 << round / 2 % 2,
                                 .may_share_a = round % 3 > 0,
                                 .may_share_b = round % 5 > 0,
                                 .may_swap = round % 4 == 0};
        const std::size_t workspace = random() % (2U << random() % 26);
        const tiling plan = plan_bulk(m, n, k, 0, kernel, workspace);
        SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k);
        ASSERT_TRUE(plan.rows == 128 || (plan.rows == 64 && kernel.column_unit > 0));
        ASSERT_TRUE(plan.columns <= plan.product && plan.product <= kernel.most_columns);
        ASSERT_TRUE(plan.blocks == 1 || (plan.blocks <= 3 && max(plan.rows, plan.product) == 64));
        ASSERT_TRUE(plan.splits == 1 || (!plan.is_swapped && plan.product <= 256));
        ASSERT_TRUE(kernel.may_swap || !plan.is_swapped);
        ASSERT_TRUE(plan.columns > 0 &&
                    plan.columns % (kernel.column_unit > 0 ? kernel.column_unit : 128) == 0);
        ASSERT_TRUE(kernel.may_share_a || plan.pairing != tile_pairing::shares_a);
        ASSERT_TRUE(kernel.may_share_b || plan.pairing != tile_pairing::shares_b);
        ASSERT_TRUE(plan.splits == 1 ||
                    (plan.splits <= k / 64 && 4.0 * m * n * plan.splits <= workspace));
        ASSERT_GT(plan.time, 2.0 * m * n * k / 1070e6) << "no estimate beats the peak";
    }
}

} // namespace
} // namespace ck_tile::gemm_impl
