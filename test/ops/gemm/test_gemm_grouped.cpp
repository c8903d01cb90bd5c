// The GEMM with groups, gathered rows and a gate.
#include "ops/gemm/options_check.hpp"
#include "ops/gemm/refusal_of.hpp"
#include "support/chip.hpp"

namespace ck_tile::test {
namespace {

using GroupedGemm = DeviceTest;
using Grouped = OptionsCheck<bf16_t, bf16_t, gemm_groups, gemm_alpha_beta<bf16_t>>;
using GroupedBytes = OptionsCheck<fp8_t, float, gemm_groups, gemm_scales>;
using Gated = OptionsCheck<fp16_t, float, gemm_gate>;
using Experts = OptionsCheck<fp8_t, float, gemm_groups, gemm_gather, gemm_gate, gemm_block_scales>;

/// The length that is cut has a rest that no group takes.
OptionsCase cut_into(group_cut cut, const std::vector<int>& sizes, GemmCase shape) {
    OptionsCase x{shape};
    x.cut = cut;
    x.group_sizes = sizes;
    x.batch = static_cast<int>(sizes.size());
    (cut == group_cut::m   ? x.m
     : cut == group_cut::n ? x.n
                           : x.k) =
        integer_least_multiple(std::accumulate(sizes.begin(), sizes.end(), 1), 16);
    return x;
}

TEST_F(GroupedGemm, EveryTileTakesEachCutInEachLayout) {
    for (const group_cut cut : {group_cut::m, group_cut::n, group_cut::k}) {
        for (const bool turned : {false, true}) {
            OptionsCase x = cut_into(cut, {3, 0, 150, 39}, {48, 80, 80, {turned}, {!turned}});
            x.in_place = turned;
            Grouped(x).by_variants();
        }
    }
}

TEST_F(GroupedGemm, ANarrowTileOfACutAlongKClearsOnlyItsOwnStage) {
    if (!has_tma_gemm()) {
        GTEST_SKIP() << "for sm_90a";
    }
    for (const index_t columns : {64, 160}) {
        Grouped(cut_into(group_cut::k, {3, 150, 39}, {48, 80, 0}))
            .by_variant({"bulk", 128, columns});
    }
}

TEST_F(GroupedGemm, TheWeightGradientsOfEmptyGroupsAreZero) {
    OptionsCase x =
        cut_into(group_cut::k, {162, 0, 2577, 446, 0, 83}, {16, 24, 0, {true}, {false}});
    x.beta = 0;
    Grouped(x).by_rule();
}

TEST_F(GroupedGemm, RandomCases) {
    std::mt19937 random(4);
    for (int round = 0; round < 18; ++round) {
        OptionsCase x =
            random_options(random, 200, 1 + round % 4, static_cast<group_cut>(round % 3));
        x.c.column_major = false;
        round % 2 == 0 ? Grouped(x).by_variants(round / 6) : GroupedBytes(x).by_variants(round / 6);
    }
}

TEST_F(GroupedGemm, ScaledBytesTakeEachCut) {
    for (const group_cut cut : {group_cut::m, group_cut::n, group_cut::k}) {
        GroupedBytes(cut_into(cut, {5, 0, 140}, {48, 80, 144})).by_variants();
    }
}

TEST_F(GroupedGemm, EachGroupOfRowsMayHaveAScaleOfItsOwn) {
    const DeviceVector<fp8_t> ones(32, type_convert<fp8_t>(1));
    const DeviceVector<float> scales(std::vector<float>{1, 10}), c(2, 0);
    const DeviceVector<index_t> ends(std::vector{1, 2});
    const gemm_args<fp8_t, float, AddPosition> args{
        {ones.data()}, {ones.data(), matrix_layout::column_major}, {c.data()}, 2, 1, 16, 2};
    const auto with = [&](scale_per each) {
        return args.with(gemm_groups{ends.data()}, gemm_scales{{scales.data(), each, 1}});
    };
    gemm(with(scale_per::tensor));
    EXPECT_EQ(c.read(), std::vector<float>({16, AddPosition{}(160, {1, 1, 0})}));
    EXPECT_EQ(refusal_of(with(scale_per::row)),
              "gemm: scales.a runs along the length that is cut, so it has no batch_stride");
}

TEST_F(GroupedGemm, TheWeightsOfExpertsWithFewRowsAreNotCopied) {
    // Only the addresses are looked at.
    const auto* const far = reinterpret_cast<const fp8_t*>(std::uintptr_t{1} << 40);
    const DeviceVector<index_t> ends(256, 0);
    const gemm_args<fp8_t, float, AddPosition> args{
        {far}, {far}, {reinterpret_cast<float*>(std::uintptr_t{1} << 41)}, 256, 4096, 7168, 256};
    EXPECT_EQ(gemm_workspace_bytes(args.with(gemm_groups{ends.data()}, gemm_scales{})), 0U);
}

TEST_F(GroupedGemm, AGateHalvesTheColumns) {
    Gated(OptionsCase{{130, 400, 80}}).by_variants();
    // The second half of each row of B starts 8 bytes past a multiple of 16.
    Gated(OptionsCase{{20, 72, 80, {}, {false}}}).by_variants();
    std::mt19937 random(5);
    for (int round = 0; round < 8; ++round) {
        OptionsCase x = random_options(random, 150);
        x.n *= 2;
        x.c.column_major = false;
        x.split_k = round % 2;
        Gated(x).by_variants(round);
    }
}

TEST_F(GroupedGemm, AnExpertLayerGathersScalesAndGates) {
    Experts(cut_into(group_cut::m, {7, 0, 131}, {0, 256, 272})).by_variants();
    // The copy aligns A, whose rows are longer than a warp's piece.
    OptionsCase x = cut_into(group_cut::m, {2, 1}, {0, 256, 4112, {false, 3, 1}});
    x.a_scales.column_major = true;
    EXPECT_NE(Experts(x).by_rule(), "prefetch");
    x.k = 16;
    x.source_rows = 0;
    Experts(x).by_rule();
}

TEST_F(GroupedGemm, RefusesBadOptions) {
    const DeviceVector<index_t> memory(1024, 0);
    const index_t* const ends = memory.data() + 512;
    auto* const c = reinterpret_cast<fp16_t*>(memory.data());
    gemm_args<fp16_t> args{{c + 1024}, {c + 1024}, {c}, 4, 6, 4, 2};
    EXPECT_EQ(refusal_of(args.with(gemm_groups{})), "gemm: ends is null");
    EXPECT_EQ(refusal_of(args.with(gemm_groups{memory.data() + 11})), "gemm: ends overlaps c");
    EXPECT_EQ(refusal_of(args.with(gemm_groups{ends, group_cut::k}, gemm_gate{})),
              "gemm: groups must cut m with block scales, a gate, gathered rows or int4 weights");
    EXPECT_EQ(refusal_of(args.with(gemm_gather{ends, 3})),
              "gemm: gathered rows need a row-major a, and either groups or a batch of 1");
    EXPECT_EQ(refusal_of(args.with(gemm_gather{nullptr, 3}, gemm_groups{ends})),
              "gemm: rows is null");
    args.n = 5;
    EXPECT_EQ(refusal_of(args.with(gemm_gate{})), "gemm: n must be even with a gate");
    args.split_k = 2;
    EXPECT_EQ(refusal_of(args.with(gemm_groups{ends})),
              "gemm: split_k must be 0 or 1 with a gate or groups");

    Experts(cut_into(group_cut::m, {3}, {0, 256, 16})).with_arguments([](const auto& gathered) {
        EXPECT_THROW(gemm(gathered), std::invalid_argument) << "with no workspace";
    });
}

} // namespace
} // namespace ck_tile::test
