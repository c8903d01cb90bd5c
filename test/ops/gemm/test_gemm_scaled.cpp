// The GEMM with scales, with alpha and beta, and on int8 and fp32.
#include "ops/gemm/options_check.hpp"
#include "ops/gemm/refusal_of.hpp"

namespace ck_tile::test {
namespace {

using ScaledGemm = DeviceTest;
using ScaledBytes = OptionsCheck<std::int8_t, float, gemm_scales, gemm_alpha_beta<float>>;
using BlockScaled = OptionsCheck<fp8_t, bf16_t, gemm_block_scales>;

TEST_F(ScaledGemm, EveryTileScalesAndAdds) {
    ScaledBytes(OptionsCase{{150, 272, 272}}).by_variants();
    OptionsCase in_place{{70, 80, 272, {}, {true}, {true}, 2, 2}};
    in_place.in_place = true;
    ScaledBytes(in_place).by_variants();
}

TEST_F(ScaledGemm, RandomCases) {
    std::mt19937 random(1);
    for (int round = 0; round < 12; ++round) {
        ScaledBytes(random_options(random, 200)).by_variants(round);
    }
}

TEST_F(ScaledGemm, NarrowedTilesKeepTheirScalesAndResidual) {
    OptionsCase x{{256, 400, 512}};
    x.in_place = true;
    ScaledBytes(x).by_variants();
}

TEST_F(ScaledGemm, BlockScalesReachThePartialTileAndTheLastBlock) {
    BlockScaled(OptionsCase{{1088, 144, 144}}).by_rule();
    BlockScaled(OptionsCase{{70, 272, 400, {}, {true}, {}, 1, 2}}).by_variants();
    BlockScaled(OptionsCase{{9, 17, 0}}).by_rule();
}

TEST_F(ScaledGemm, RandomBlockScales) {
    std::mt19937 random(2);
    for (int round = 0; round < 10; ++round) {
        OptionsCase x = random_options(random, 300);
        x.c.column_major = false;
        BlockScaled(x).by_variants(round);
    }
}

TEST_F(ScaledGemm, Int8IsExactUpToItsLongestSum) {
    constexpr int k = 131071;
    const DeviceVector<std::int8_t> least(k + 1, -128);
    const DeviceVector<float> c(1, 0);
    gemm_args<std::int8_t, float, AddPosition> args{
        {least.data()}, {least.data(), matrix_layout::column_major}, {c.data()}, 1, 1, k};
    if (!is_emulated()) {
        gemm(args.with(gemm_scales{}, gemm_alpha_beta<float>{}));
        EXPECT_EQ(c.read()[0], 128.0F * 128 * k);
    }
    EXPECT_EQ(refusal_of(args), "accepted");
    ++args.k;
    EXPECT_EQ(refusal_of(args),
              "gemm: k is limited to 131071 for int8 without block scales, as its sums are int32");
}

TEST_F(ScaledGemm, Fp32KeepsEveryBitOfItsInputs) {
    std::mt19937 random(3);
    for (int round = 0; round < 6; ++round) {
        OptionsCheck<float, float>(random_options(random, 150)).by_variants(round);
    }
    const DeviceVector<float> a({1 + 0x1p-23F, 0, 0, 0}), b({4, 0, 0, 0}), c(1, 0);
    gemm(gemm_args<float, float, AddPosition>{
        {a.data()}, {b.data(), matrix_layout::column_major}, {c.data()}, 1, 1, 4});
    EXPECT_EQ(c.read()[0], 4 + 0x1p-21F);
}

TEST_F(ScaledGemm, RefusesBadOptions) {
    const DeviceVector<float> memory(1024, 0);
    float *const c = memory.data(), *const other = c + 512;
    const auto* const bytes = reinterpret_cast<const fp8_t*>(other);
    gemm_args<fp8_t, float> args{{bytes}, {bytes}, {c}, 4, 8, 16};
    EXPECT_EQ(refusal_of(args.with(gemm_scales{{other, scale_per::column}})),
              "gemm: scales.a must be per tensor or per row");
    EXPECT_EQ(refusal_of(args.with(gemm_scales{{}, {other, scale_per::row}})),
              "gemm: scales.b must be per tensor or per column");
    EXPECT_EQ(refusal_of(args.with(gemm_scales{{c + 31, scale_per::tensor}})),
              "gemm: scales.a overlaps c");
    EXPECT_EQ(refusal_of(args.with(gemm_scales{{other + 64, scale_per::row}}), {other + 64, 16}),
              "gemm: scales.a overlaps workspace");
    EXPECT_EQ(refusal_of(args.with(gemm_block_scales{{other}, {}})),
              "gemm: block_scales.b is null");

    using AlphaBeta = gemm_alpha_beta<float>;
    EXPECT_EQ(refusal_of(args.with(AlphaBeta{2, 0})), "accepted");
    EXPECT_EQ(refusal_of(args.with(AlphaBeta{2, 1})), "gemm: residual is null");
    EXPECT_EQ(refusal_of(args.with(AlphaBeta{2, 1, {c + 1}})), "gemm: residual overlaps c");
    EXPECT_EQ(refusal_of(args.with(AlphaBeta{2, 1, {other, matrix_layout::column_major}})),
              "gemm: residual must have the layout of c");

    args.c.layout = matrix_layout::column_major;
    EXPECT_EQ(refusal_of(args.with(gemm_block_scales{{other}, {other}})),
              "gemm: c must be row-major with block scales, a gate, groups, gathered rows or int4 "
              "weights");
}

} // namespace
} // namespace ck_tile::test
