// Each kernel of each operator, on one small case. It is cheap enough to build for every emulated
// chip, while the operators' own tests go into depth on a few.
#include "block/ring/ring_kernels.hpp"
#include "ck_tile/host.hpp"
#include "ck_tile/ops/attention.hpp"
#include "ck_tile/ops/gemm/variants.hpp"
#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/reduce.hpp"
#include "ck_tile/ops/rmsnorm2d.hpp"
#include "ck_tile/ops/softmax.hpp"
#include "fmha/backward_problem.hpp"
#include "ops/attention/random_decode.hpp"
#include "ops/attention/random_options.hpp"
#include "ops/batched_transpose/transpose_check.hpp"
#include "ops/elementwise/elementwise_check.hpp"
#include "ops/gemm/options_check.hpp"
#include "ops/moe/moe_check.hpp"
#include "ops/permute/permute_check.hpp"
#include "ops/rope/rope_check.hpp"
#include "ops/rows/fused/fused_check.hpp"
#include "support/chip.hpp"

namespace ck_tile::test {
namespace {

using EveryOperator = DeviceTest;

/// Every tile, with both operands along k and with neither, and then split-K.
template <typename T, typename C>
void check_each_gemm_kernel() {
    for (const bool along_k : {true, false}) {
        for (std::size_t i = 0, count = 1; i < count; ++i) {
            check_gemm<T, C>({80, 48, 144, {!along_k}, {along_k}},
                             [&](const auto& args, device_workspace workspace) {
                                 const std::vector<gemm_variant> all = gemm_variants(args);
                                 count = all.size();
                                 gemm_variant one = all.at(i);
                                 one.split_k = 1;
                                 gemm_with(one, args, nullptr, workspace);
                                 return one.pipeline;
                             });
        }
    }
    check_gemm<T, C>({.m = 9, .n = 7, .k = 259, .split_k = 2});
}

TEST_F(EveryOperator, GemmOfFp16) { check_each_gemm_kernel<fp16_t, fp16_t>(); }
TEST_F(EveryOperator, GemmOfBf16) { check_each_gemm_kernel<bf16_t, bf16_t>(); }
TEST_F(EveryOperator, GemmOfFp8) { check_each_gemm_kernel<fp8_t, float>(); }
TEST_F(EveryOperator, GemmOfBf8) { check_each_gemm_kernel<bf8_t, bf16_t>(); }

/// What differs between chips: the instructions for int8 and float, the widening of fp8, whose
/// steps are then half a block of scales, and the lanes' shares of int4 weights.
TEST_F(EveryOperator, GemmWithOptions) {
    OptionsCase x{{40, 48, 272, {}, {true}, {}, 2}};
    x.group_sizes = {3, 35};
    x.group_size = 32;
    OptionsCheck<std::int8_t, float, gemm_scales>(x).by_variants();
    OptionsCheck<float, float>(x).by_variants();
    OptionsCheck<fp8_t, float, gemm_block_scales, gemm_groups>(x).by_variants();
    OptionsCheck<bf16_t, float, int4_weights>(x).by_variants();
    x.cut = group_cut::k;
    x.group_sizes = {70, 131};
    OptionsCheck<fp8_t, float, gemm_groups>(x).by_variants();
}

/// Runs each row-wise operator on m x n, and expects it to take `method`.
void check_row_operators(index_t m, index_t n, const char* method) {
    SCOPED_TRACE(testing::Message() << m << " x " << n);
    using T = bf16_t;
    HostTensor<T> x({m, n}), gamma({n}), beta({n}), wanted({m, n});
    HostTensor<float> each_row({m}), unused({m});
    for (HostTensor<T>* tensor : {&x, &gamma, &beta}) {
        FillUniformDistribution<T>{-2, 2,
                                   tensor == &beta    ? 1U
                                   : tensor == &gamma ? 2U
                                                      : 3U}(*tensor);
    }
    const DeviceVector<T> in(x.mData), scale(gamma.mData), shift(beta.mData), out(x.mData);
    const DeviceVector<float> sums(each_row.mData);
    const DeviceMem scratch(row_workspace_bytes(m, n));
    const device_workspace workspace{scratch.GetDeviceBuffer(), scratch.GetBufferSize()};
    const auto is_wanted = [&](const char* name, double absolute) {
        return check_err(out.read(), wanted.mData, name, 0x1p-7, absolute);
    };

    EXPECT_STREQ(softmax(in.data(), out.data(), m, n, -1, -1, nullptr, workspace), method);
    reference_softmax<T, float>(x, wanted);
    EXPECT_TRUE(is_wanted("softmax", 0));

    norm_args<T> args{.x = in.data(), .y = out.data(), .m = m, .n = n, .gamma = scale.data()};
    EXPECT_STREQ(rmsnorm(args, nullptr, workspace), method);
    reference_rmsnorm2d_fwd<T, T, float>(x, gamma, wanted, unused, args.epsilon);
    EXPECT_TRUE(is_wanted("rmsnorm", 0));

    args.beta = shift.data();
    EXPECT_STREQ(layernorm(args, nullptr, workspace), method);
    reference_layernorm2d_fwd<T, T, T, float>(x, gamma, beta, wanted, each_row, unused,
                                              args.epsilon);
    EXPECT_TRUE(is_wanted("layernorm", 1e-3));

    EXPECT_STREQ(reduce_rows(in.data(), sums.data(), m, n, -1, ReduceOp::Add{}, nullptr, workspace),
                 method);
    reference_reduce<T, double, float>(x, each_row, ReduceOp::Add{});
    EXPECT_TRUE(check_err(sums.read(), each_row.mData, "sum", 1e-5, 1e-3));
}

TEST_F(EveryOperator, Rows) {
    check_row_operators(70, 49, "narrow");
    check_row_operators(5, 769, "block");
    // Long enough to be kept in LDS, and on gfx950 in more of it than the other chips have to
    // spare.
    check_row_operators(1, 65536, "block");
    check_row_operators(1, 140001, "split");
}

/// What differs between chips: the lanes of a team, and the conversions to bf16 and fp8.
TEST_F(EveryOperator, FusedRows) {
    for (const RowsCase& x : {RowsCase{{9, 40}}, RowsCase{{2, 1027}, 1}}) {
        check_fused_norm<false, bf16_t, bf16_t, fp8_t>(x, 2 + x.gap);
        check_norm_backward<true, bf16_t, bf16_t>(x, 0);
    }
    check_rope<bf16_t, float, fp8_t>({5, 4, 2, 64, 32});
    check_sort(check_routing({{70, 24}}, random_rows<float>(70, 24, 1), 3, 0), 3, 24);
}

TEST_F(EveryOperator, Attention) {
    for (const std::uint32_t seed : {1, 2}) {
        fmha::Problem<bf16_t> problem(random_options(seed, 64, 64));
        attention_up_to<64>(problem.args());
        EXPECT_EQ(problem.check_forward(), "") << "seed " << seed;
    }
}

/// The second problem's gradients are subnormal in fp16, which gfx90a's MFMA would take for zero.
TEST_F(EveryOperator, AttentionBackward) {
    for (const float factor : {1.0F, 2.5e-5F}) {
        fmha::BackwardProblem<fp16_t> problem(
            factor == 1 ? random_options(2, 64, 64) : fmha::Options{.queries = 70, .keys = 9});
        for (fp16_t& x : problem.d_o.host) {
            x = type_convert<fp16_t>(factor * type_convert<float>(x));
        }
        problem.d_o.upload();
        attention_up_to<64>(problem.args());
        attention_backward_up_to<64>(problem.args(), problem.gradients(), nullptr,
                                     problem.workspace());
        EXPECT_EQ(problem.check_backward(), "") << factor;
    }
}

/// Each tile, split so that the merge runs too. An 8-bit cache takes each chip's own conversions.
TEST_F(EveryOperator, Decode) {
    for (const index_t queries : {1, 40}) {
        fmha::PagedProblem<bf16_t, fp8_t> problem({2, 4, 2, queries, 150, 64, 48}, 16);
        EXPECT_EQ(check_decode<64>(problem, 2, queries == 1 ? "narrow" : "wide"), "");
    }
}

TEST_F(EveryOperator, Transpose) {
    using T = std::uint16_t;
    EXPECT_EQ(check_transpose<T>({1, 384, 256}), "aligned");
    EXPECT_EQ(check_transpose<T>({1, 3, 2048}), "interleave");
    EXPECT_EQ(check_transpose<T>({101, 3, 5}), "staged matrices");
    EXPECT_EQ(check_transpose<T>({1, 131, 229, 1, 3}), "staged run");
    EXPECT_EQ(check_transpose<T>({1, 331, 129}), "staged rows");
}

TEST_F(EveryOperator, Permute) {
    using T = std::uint16_t;
    EXPECT_EQ(check_permute<T>({{7, 1, 1301}, {1, 0, 2}, 3, 5}), "copy");
    EXPECT_EQ(check_permute<T>({{2, 9, 5, 2, 64}, {0, 2, 1, 3, 4}}), "rows");
    EXPECT_EQ(check_permute<T>({{31, 3, 61}, {2, 1, 0}}), "boxes");
}

TEST_F(EveryOperator, Elementwise) {
    check_elementwise({67, 49}, {{49, 1}}, {{49, 1}, 1}, {{0, 1}});
    check_elementwise({31, 33}, {{35, 1}, 1}, {{1, 31}}, {{0, 1}});
}

TEST(EveryChip, ARingMayFillTheLds) {
    constexpr index_t rows = get_smem_capacity() / (2 * 64 * sizeof(fp16_t));
    static_assert(rows == (CK_TILE_EMULATED_GFX == 950 ? 640 : 256));
    std::vector<fp16_t> values(std::size_t{rows} * 64);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<float>(i % 2039);
    }
    const DeviceVector<fp16_t> from(values), to(2 * values.size(), 1);
    // The second tile lies past the matrix, and fills the second stage with zeros.
    using Kernel = CopyThroughRing<lds_tile<fp16_t, rows, 64>, 256>;
    launch_ring(nullptr,
                Kernel{row_major_matrix<const fp16_t>(from.data(), rows, 64), to.data(), 1, 2}, 1);
    values.resize(2 * values.size(), 0);
    EXPECT_TRUE(to.read() == values);
}

} // namespace
} // namespace ck_tile::test
