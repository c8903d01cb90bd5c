// The forward pass on seeded mixes of options, and at each size of head.
#include "forward_check.hpp"
#include "random_options.hpp"
#include "support/environment.hpp"

namespace ck_tile::test {
namespace {

/// Calls run(args) on problems with heads up to these sizes. A GPU gets eight times as many.
template <typename T, typename Run>
void expect_random_forwards(index_t d, index_t dv, std::uint32_t count, Run run) {
    const std::uint32_t first = 1000 * d + 100 * dv;
    for (std::uint32_t seed = first; seed < first + count * (is_emulated() ? 1 : 8); ++seed) {
        fmha::Problem<T> problem(random_options(seed, d, dv));
        const std::string loop = loop_of(run(problem.args()));
        EXPECT_EQ(loop, problem.o.host.empty() ? "none" : forward_loop()) << "seed " << seed;
        EXPECT_EQ(problem.check_forward(), "") << "seed " << seed;
    }
}
template <typename T, index_t D, index_t Dv = D>
void expect_random_forwards(std::uint32_t count) {
    expect_random_forwards<T>(D, Dv, count,
                              [](const auto& args) { return attention_up_to<D, Dv>(args); });
}

TEST_F(AttentionForward, RandomOptions) { expect_random_forwards<bf16_t, 64>(16); }
TEST_F(AttentionForward, RandomOptionsInHalves) { expect_random_forwards<fp16_t, 128>(4); }
TEST_F(AttentionForward, HeadsUpTo96) { expect_random_forwards<bf16_t, 96>(2); }
// On Hopper it has a single stage of queries.
TEST_F(AttentionForward, HeadsUpTo256) { expect_random_forwards<bf16_t, 256>(2); }

#if CK_TILE_DETAIL_NVIDIA_LAYER
/// Gives each multiprocessor two heads, so that the plan's estimate does not depend on the device.
template <index_t D>
void expect_kernel(const char* on_hopper, index_t queries, index_t keys, attention_mask mask = {}) {
    SCOPED_TRACE(testing::Message() << queries << " queries on " << keys << " keys");
    const index_t heads = 2 * multiprocessor_count();
    fmha::Problem<bf16_t> problem({1, heads, 1, queries, keys, D - 8, D, mask});
    EXPECT_STREQ(attention_up_to<D>(problem.args()), has_tma_gemm() ? on_hopper : "portable");
    EXPECT_EQ(problem.check_forward(heads / 4), "");
}

TEST_F(AttentionForward, SmallHeadsGetTheTileThatWastesLeast) {
    expect_kernel<64>("hopper", 120, 250);
    expect_kernel<64>("hopper, 192 queries", 190, 380, attention_mask::causal());
    expect_kernel<64>("hopper, 192 queries", 130, 70, {20, 5, mask_alignment::top_left});
    expect_kernel<64>("hopper, 208 keys", 100, 197);
    expect_kernel<64>("hopper, 208 keys", 100, 700, {300, 0});
    expect_kernel<96>("hopper", 120, 250);
    expect_kernel<96>("hopper, 192 queries", 190, 280, attention_mask::causal());
}
#endif

#if !CK_TILE_BACKEND_EMULATOR
TEST_F(AttentionForward, EveryHeadSize) {
    const auto run = [](const auto& args) { return attention(args); };
    for (index_t d = 8; d <= 256; d += 8) {
        expect_random_forwards<bf16_t>(d, d, 1, run);
    }
    expect_random_forwards<bf16_t>(192, 128, 2, run);
    expect_random_forwards<bf16_t>(64, 256, 1, run);
}
#endif

TEST(AttentionHeadSizes, BothRulesGiveTheSmallestKernelThatHoldsThem) {
    using namespace attention_impl;
    using sizes = std::pair<index_t, index_t>;
    const sizes kernels[] = {{64, 64}, {96, 96}, {128, 128}, {192, 128}, {192, 192}, {256, 256}};
    for (index_t i = 0; i < 32 * 32; ++i) {
        const index_t d = 8 + i / 32 * 8, dv = 8 + i % 32 * 8;
        const sizes wanted = *std::find_if(std::begin(kernels), std::end(kernels), [&](sizes each) {
            return d <= each.first && dv <= each.second;
        });
        ASSERT_EQ(with_head_sizes(d, dv, [](index_t a, index_t b) { return sizes(a, b); }), wanted);
        ASSERT_EQ(sizes(kernel_head_size(d, dv), kernel_v_head_size(d, dv)), wanted);
    }
}

#if CK_TILE_BACKEND_EMULATOR && CK_TILE_WARP_SIZE == 64
template <typename T, index_t D>
void expect_no_bank_conflicts() {
    const ScopedVariable profiled("CK_TILE_PROFILE", "1");
    detail::emulator::profile::of_program().take_report();
    fmha::Problem<T> problem({.queries = 128, .keys = 64, .head_size = D, .v_head_size = D});
    attention_up_to<D>(problem.args());
    const std::string report = detail::emulator::profile::of_program().take_report();
    EXPECT_NE(report.find("LDS load, 16 bytes a lane, no bank conflicts"), std::string::npos);
    EXPECT_EQ(report.find("-way"), std::string::npos) << D << '\n' << report;
}

TEST_F(AttentionForward, HasNoBankConflicts) {
    expect_no_bank_conflicts<bf16_t, 64>();
    expect_no_bank_conflicts<bf16_t, 96>();
    expect_no_bank_conflicts<fp16_t, 128>();
}
#endif

} // namespace
} // namespace ck_tile::test
