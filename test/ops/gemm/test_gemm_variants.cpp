// Every kernel that gemm chooses among on this device, and the list of them.
#include "ck_tile/ops/gemm/variants.hpp"
#include "gemm_check.hpp"
#include "support/environment.hpp"

namespace ck_tile::test {
namespace {

using GemmVariants = DeviceTest;
using Args = gemm_args<fp16_t, fp16_t, AddPosition>;

/// Checks the result of each variant, and returns them all.
template <typename T, typename C>
std::vector<gemm_variant> check_variants(const GemmCase& x) {
    std::vector<gemm_variant> all(1);
    for (std::size_t i = 0; i < all.size(); ++i) {
        check_gemm<T, C>(x, [&](const auto& args, device_workspace) {
            all = gemm_variants(args);
            const gemm_variant& one = all.at(i);
            const DeviceVector<std::uint8_t> workspace(one.workspace_bytes + 16, 0xFF);
            gemm_with(one, args, nullptr, {workspace.data(), one.workspace_bytes});
            EXPECT_EQ(workspace.read()[one.workspace_bytes], 0xFF);
            return one.pipeline + (" " + std::to_string(one.tile_n));
        });
    }
    EXPECT_EQ(std::ranges::count(all, true, &gemm_variant::is_chosen), 1);
    return all;
}

TEST_F(GemmVariants, EveryTileInEveryLayout) {
    for (int layouts = 0; layouts < 4; ++layouts) {
        const auto all = check_variants<fp16_t, fp16_t>(
            {264, 136, 136, {layouts % 2 == 1, 8}, {layouts / 2 == 1}, {false, layouts}});
        EXPECT_GE(all.size(), 2U);
        EXPECT_STREQ(all.back().pipeline, "prefetch");
    }
    check_variants<fp8_t, float>({.m = 80, .n = 272, .k = 272, .batch = 2});
    check_variants<fp8_t, float>({272, 48, 144, {true}, {false}});
}

TEST_F(GemmVariants, FewStepsAndSeveralTilesInABlock) {
    for (const int k : {0, 8, 128}) {
        check_variants<fp16_t, fp16_t>({24, 40, k});
    }
    const int batch = multiprocessor_count() + 1;
    check_variants<fp16_t, fp16_t>({.m = 8, .n = 8, .k = 72, .batch = batch, .persistent = true});
}

TEST_F(GemmVariants, CdnaHasThreeAlignedTiles) {
    if (!target::has_buffer_loads || get_warp_size() != 64) {
        GTEST_SKIP() << "for CDNA";
    }
    std::vector<index_t> sides;
    for (const gemm_variant& each : check_variants<fp16_t, fp16_t>({8, 8, 8})) {
        sides.push_back(each.tile_m);
    }
    EXPECT_EQ(sides, (std::vector{64, 128, 256, 128}));
}

#if CK_TILE_BACKEND_EMULATOR && CK_TILE_WARP_SIZE == 64
TEST_F(GemmVariants, NoneHasBankConflicts) {
    const ScopedVariable profiled("CK_TILE_PROFILE", "1");
    detail::emulator::profile::of_program().take_report();
    for (const bool flip : {false, true}) {
        check_variants<fp16_t, fp16_t>({16, 16, 64, {flip}, {flip}});
        check_variants<fp8_t, float>({16, 16, 128, {flip}, {flip}});
    }
    const std::string report = detail::emulator::profile::of_program().take_report();
    for (const char* access : {"load, 16", "store, 16", "store, 8", "store, 4"}) {
        const auto line = std::string("LDS ") + access + " bytes a lane, no bank conflicts";
        EXPECT_NE(report.find(line), std::string::npos) << report;
    }
    EXPECT_EQ(report.find("-way"), std::string::npos) << report;
}
#endif

TEST_F(GemmVariants, EachHasItsOwnSplits) {
    const GemmCase deep{.m = 8, .n = 24, .k = 2056, .split_k = 0};
    for (const gemm_variant& each : check_variants<fp16_t, fp16_t>(deep)) {
        EXPECT_GT(each.split_k, 1) << each.pipeline;
        EXPECT_EQ(each.workspace_bytes, sizeof(float) * 8 * 24 * each.split_k);
    }
}

TEST_F(GemmVariants, TheChosenOneIsWhatGemmRuns) {
    for (const GemmCase& x : {GemmCase{72, 40, 64}, {9, 7, 67}, {256, 256, 257}}) {
        check_gemm<fp16_t, fp16_t>(x, [](const Args& args, device_workspace workspace) {
            const auto all = gemm_variants(args);
            const auto chosen = std::ranges::find(all, true, &gemm_variant::is_chosen);
            EXPECT_STREQ(gemm(args, nullptr, workspace), chosen->pipeline);
            EXPECT_EQ(chosen->workspace_bytes, workspace.bytes);
            return chosen->pipeline;
        });
    }
}

TEST_F(GemmVariants, OneThatDoesNotSuitIsRefused) {
    const DeviceVector<fp16_t> x(256, fp16_t{});
    Args args{{x.data()}, {x.data()}, {x.data() + 128}, 8, 8, 8};
    const gemm_variant aligned = gemm_variants(args).front();
    EXPECT_THROW(gemm_with({"prefetch", 96, 96}, args), std::invalid_argument);
    args.k = 7;
    EXPECT_THROW(gemm_with(aligned, args), std::invalid_argument);
    args.m = 0;
    EXPECT_TRUE(gemm_variants(args).empty());
}

} // namespace
} // namespace ck_tile::test
