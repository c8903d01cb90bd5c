// The rule that chooses among AMD's tiles, on devices that need not be present.
#include "ck_tile/ops/gemm/plan.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ck_tile::gemm_impl {
namespace {

constexpr gemm_device mi250{104, tuning::cdna2}, mi300x{304, tuning::cdna3};

class AmdPlan : public testing::Test {
  protected:
    void SetUp() override {
        if (tuning::largest_side != 256) {
            GTEST_SKIP() << "for CDNA";
        }
    }

    /// Returns the tile's side and the splits.
    static std::pair<index_t, index_t> plan(const gemm_device& device, index_t m, index_t n,
                                            index_t k, index_t batch = 1,
                                            std::size_t workspace = std::size_t{1} << 40) {
        const tiling best = plan_registers(gemm_job<bf16_t>{{}, {}, m, n, k, batch}, 0, device,
                                           workspace_carver({nullptr, workspace}));
        return {best.columns, best.splits};
    }
};

TEST_F(AmdPlan, TheTileGrowsWithTheProblem) {
    EXPECT_EQ(plan(mi300x, 512, 512, 512), std::pair(64, 1));
    EXPECT_EQ(plan(mi300x, 2048, 2048, 2048), std::pair(128, 1));
    EXPECT_EQ(plan(mi300x, 4096, 4096, 4096), std::pair(256, 1));
    EXPECT_EQ(plan(mi300x, 16384, 16384, 1024), std::pair(256, 1));
}

TEST_F(AmdPlan, BatchesFillTheDeviceButDoNotPadATile) {
    EXPECT_EQ(plan(mi300x, 512, 512, 512, 304), std::pair(256, 1));
    EXPECT_EQ(plan(mi300x, 64, 64, 512, 10000), std::pair(64, 1));
}

TEST_F(AmdPlan, FewerUnitsTakeALargeTileSooner) {
    EXPECT_EQ(plan(mi300x, 2560, 2560, 1024).first, 128);
    EXPECT_EQ(plan(mi250, 2560, 2560, 1024).first, 256);
}

TEST_F(AmdPlan, AWaveThatWouldBeNearlyEmptyTakesSmallerTiles) {
    EXPECT_EQ(plan(mi300x, 19 * 256, 16 * 256, 4096).first, 256);
    EXPECT_EQ(plan(mi300x, 20 * 256, 16 * 256, 4096).first, 128);
}

TEST_F(AmdPlan, ADeepThinProblemIsSplitIfThereIsAWorkspace) {
    const auto [side, splits] = plan(mi300x, 16, 4096, 8192);
    EXPECT_EQ(side, 64);
    EXPECT_GE(4096 / side * splits, mi300x.units);
    EXPECT_EQ(plan(mi300x, 16, 4096, 8192, 1, 0), std::pair(64, 1));
}

TEST_F(AmdPlan, NoEstimateBeatsThePeakAndNoSplitIsShortOrQueued) {
    std::mt19937 random(3);
    const auto length = [&] { return 1 + static_cast<index_t>(random() % (2 << random() % 14)); };
    for (int round = 0; round < 3000; ++round) {
        const tuning::amd_chip chip = tuning::amd_chip_of(9 + round % 4, round / 4 % 6);
        const gemm_device device{static_cast<index_t>(chip.units) >> round % 3, chip};
        const gemm_job<bf16_t> job{{}, {}, length(), length(), length(), 1};
        const tiling best =
            plan_registers(job, 0, device, workspace_carver({nullptr, std::size_t{1} << 40}));
        const double peak = chip.flops_of_16_bits * chip.megahertz * device.units;
        ASSERT_GT(best.time, 2.0 * job.m * job.n * job.k / peak);
        if (best.splits > 1) {
            const tile_kind kind = register_kind(best.columns, 2, device);
            ASSERT_GE(job.steps(), best.splits * tuning::least_steps_of_split);
            ASSERT_LE(best.splits * integer_divide_ceil(job.m, kind.rows) *
                          integer_divide_ceil(job.n, kind.columns),
                      kind.units * kind.resident);
        }
    }
}

TEST_F(AmdPlan, TheFiguresGiveThePublishedPeaks) {
    const auto teraflops = [](int major, int minor) {
        const tuning::amd_chip chip = tuning::amd_chip_of(major, minor);
        return chip.units * chip.megahertz * chip.flops_of_16_bits / 1e6;
    };
    EXPECT_NEAR(2 * teraflops(9, 0), 362.1, 0.1);
    EXPECT_NEAR(teraflops(9, 4), 1307.4, 0.1);
    EXPECT_NEAR(teraflops(9, 5), 2306.9, 0.1);
    EXPECT_NEAR(teraflops(11, 0), 123, 0.5);
    EXPECT_NEAR(teraflops(12, 0), 195, 0.5);
}

} // namespace
} // namespace ck_tile::gemm_impl
