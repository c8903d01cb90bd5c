// The GEMM with 4-bit weights, and their stored form.
#include "ops/gemm/options_check.hpp"
#include "ops/gemm/refusal_of.hpp"

namespace ck_tile::test {
namespace {

using Int4Gemm = DeviceTest;
using Int4 = OptionsCheck<fp16_t, float, int4_weights>;
using Int4Experts = OptionsCheck<bf16_t, float, int4_weights, gemm_groups, gemm_gate>;

TEST_F(Int4Gemm, EveryTileTakesEveryGroupSize) {
    int turn = 0;
    for (const int group_size : {32, 64, 128, 256, -1}) {
        OptionsCase x{{group_size == 32 ? 140 : 19, 136, 296, {}, {}, {}, 1, 1 + turn % 2}};
        x.group_size = group_size;
        Int4(x).by_variants(group_size == 32 ? -1 : ++turn);
    }
    EXPECT_EQ(Int4(OptionsCase{{1, 8, 0}}).by_rule(), "int4, aligned");
    EXPECT_EQ(Int4(OptionsCase{{5, 8, 40, {true}}}).by_rule(), "int4");
}

TEST_F(Int4Gemm, RandomCases) {
    std::mt19937 random(6);
    for (int round = 0; round < 10; ++round) {
        OptionsCase x = random_options(random, 300);
        x.c.column_major = false;
        x.a.column_major = round % 3 == 0;
        Int4(x).by_variants(round);
    }
}

TEST_F(Int4Gemm, EachExpertHasItsOwnGatedWeights) {
    OptionsCase x{{40, 512, 136, {}, {}, {}, 3}};
    x.group_sizes = {3, 0, 35};
    x.group_size = 64;
    x.format = int4_source::awq;
    Int4Experts(x).by_variants();
}

/// Stored weights must keep opening. These bytes follow from the format's page, and not from the
/// code.
TEST(Int4Format, Version1HasTheseBytes) {
    std::mt19937 random;
    RandomCheckpoint<bf16_t> weights(int4_source::gptq, 136, 130, 64, 1, random);
    std::fill(weights.codes.begin(), weights.codes.end(), 0);
    std::fill(weights.zeros.begin(), weights.zeros.end(), 0);
    std::fill(weights.scales.begin(), weights.scales.end(), bf16_t{});
    weights.codes[(32 * 2 + 8 * 1 + 2 * 3 + 1) * 130 + 5] = 9;
    weights.codes[129 * 130 + 129] = 7;
    weights.zeros[2 * 130 + 129] = 3;
    weights.scales[2 * 130 + 129] = bf16_t{2};

    std::vector<std::uint32_t> words(32 + 2 * 2 * 2048 + 2 * 3 * 128);
    std::memcpy(words.data(), "CKTINT4", 8);
    std::copy_n(std::array{1, 2, 136, 130, 64, 1}.begin(), 6, words.begin() + 2);
    words[32 + 16 * 5 + 4 * 3 + 2] = 9 << (16 + 4 * 1);
    words[32 + 3 * 2048 + 16 * 1] = 7 << 16;
    words[32 + 4 * 2048 + (3 + 2) * 128 + 1] = 3 << 16 | 0x4000;
    std::vector<std::uint8_t> expected(4 * words.size());
    std::memcpy(expected.data(), words.data(), expected.size());

    for (const int4_source format : {int4_source::gptq, int4_source::gptq_v2, int4_source::awq}) {
        weights.format = format;
        weights.pack();
        EXPECT_TRUE(repack_int4(weights.checkpoint()) == expected) << static_cast<int>(format);
    }
    const int4_layout layout = read_int4_layout(expected.data(), expected.size());
    EXPECT_EQ(std::tuple(layout.type, layout.k, layout.n, layout.group_size, layout.batch),
              std::tuple(int4_scale_type::bf16, 136, 130, 64, 1));
}

TEST(Int4Format, NoZeroPointsMeansEight) {
    std::mt19937 random;
    RandomCheckpoint<fp16_t> weights(int4_source::gptq, 64, 8, 32, 2, random);
    std::fill(weights.zeros.begin(), weights.zeros.end(), 8);
    weights.pack();
    auto symmetric = weights.checkpoint();
    symmetric.qzeros = {};
    EXPECT_TRUE(repack_int4(symmetric) == repack_int4(weights.checkpoint()));
}

template <typename Action>
std::string int4_refusal(const Action& action) {
    try {
        action();
        return "accepted";
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
}

TEST(Int4Format, RefusesWhatItCannotRead) {
    std::mt19937 random;
    const RandomCheckpoint<fp16_t> weights(int4_source::gptq, 64, 8, 32, 1, random);
    auto from = weights.checkpoint();
    const auto repack = [&] { repack_int4(from); };
    std::vector<std::int32_t> order(64, 0);
    from.g_idx = order;
    EXPECT_TRUE(int4_refusal(repack).starts_with("repack_int4: g_idx is not in order"));
    std::fill(order.begin() + 32, order.end(), 1);
    EXPECT_EQ(int4_refusal(repack), "accepted");
    from.group_size = 64;
    EXPECT_EQ(int4_refusal(repack),
              "repack_int4: scales has 16 elements, but these sizes need 1 x 1 x 8");
    from.group_size = 48;
    EXPECT_NE(int4_refusal(repack).find("group_size"), std::string::npos);

    auto packed = repack_int4(weights.checkpoint());
    const auto read = [&] { read_int4_layout(packed.data(), packed.size()); };
    packed.pop_back();
    EXPECT_EQ(int4_refusal(read),
              "read_int4_layout: the int4 weights are not of the size that their header gives");
    packed[8] = 2;
    EXPECT_EQ(int4_refusal(read), "read_int4_layout: this library reads int4 weights of version 1, "
                                  "and these are of version 2");
    packed[0] = 0;
    EXPECT_NE(int4_refusal(read).find("do not start with the header"), std::string::npos);
    packed.resize(100);
    EXPECT_NE(int4_refusal(read).find("shorter than their header"), std::string::npos);
}

TEST_F(Int4Gemm, RefusesWeightsThatDoNotFit) {
    const DeviceVector<fp16_t> memory(16384, fp16_t{});
    fp16_t* const x = memory.data();
    gemm_args<fp16_t> args{{x}, {}, {x + 64}, 1, 8, 64};
    const int4_weights weights{
        {.type = int4_scale_type::fp16, .k = 64, .n = 8, .group_size = 32, .batch = 1}, x + 128};
    EXPECT_EQ(refusal_of(args.with(weights)), "accepted");
    EXPECT_EQ(refusal_of(args.with(int4_weights{weights.layout, x})),
              "gemm: int4_weights.packed overlaps c");
    EXPECT_EQ(refusal_of(args.with(int4_weights{weights.layout, x + 129})),
              "gemm: the int4 weights are not aligned to 16 bytes");
    int4_weights other = weights;
    other.layout.type = int4_scale_type::bf16;
    EXPECT_EQ(refusal_of(args.with(other)),
              "gemm: the int4 weights' scales must have the type of a");
    args.k = 32;
    EXPECT_EQ(refusal_of(args.with(weights)),
              "gemm: the int4 weights were packed for another k or n");
}

} // namespace
} // namespace ck_tile::test
