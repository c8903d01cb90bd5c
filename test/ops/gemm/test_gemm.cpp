#include "gemm_check.hpp"
#include "refusal_of.hpp"
#include "support/chip.hpp"

#include <cmath>

namespace ck_tile::test {
namespace {

using Gemm = DeviceTest;
using Args = gemm_args<fp16_t, fp16_t, AddPosition>;
constexpr auto column_major = matrix_layout::column_major;

TEST_F(Gemm, CountingInColumnMajor) {
    std::vector<fp16_t> counting(12);
    for (int i = 0; i < 12; ++i) {
        counting[i] = type_convert<fp16_t>(i);
    }
    const DeviceVector<fp16_t> x(counting), c(8, fp16_t{});
    gemm(Args{
        {x.data(), column_major}, {x.data(), column_major}, {c.data(), column_major}, 2, 4, 3});
    const float expected[2][4] = {{10, 28, 46, 64}, {13, 40, 67, 94}};
    const auto found = c.read();
    for (int i = 0; i < 8; ++i) {
        EXPECT_EQ(type_convert<float>(found[i]),
                  AddPosition{}(expected[i % 2][i / 2], {0, i % 2, i / 2}));
    }
}

TEST_F(Gemm, RaggedInEveryLayout) {
    for (int layouts = 0; layouts < 4; ++layouts) {
        check_gemm<fp16_t, fp16_t>({.m = 257,
                                    .n = 129,
                                    .k = 512,
                                    .a = {layouts % 2 == 1},
                                    .b = {layouts / 2 == 1},
                                    .has_workspace = false});
    }
    check_gemm<fp16_t, fp16_t>({128, 128, 72});
}

TEST_F(Gemm, EverySplitOfUpToEightSteps) {
    for (int steps = 1; steps <= 8; ++steps) {
        for (int split_k = 1; split_k <= steps + 1; ++split_k) {
            check_gemm<fp16_t, fp16_t>(
                {.m = 40, .n = 24, .k = 64 * steps - split_k % 2 * 8, .split_k = split_k});
        }
    }
}

TEST_F(Gemm, SplitsByRuleOnlyWithAWorkspace) {
    const GemmCase deep{.m = 3, .n = 5, .k = 2048, .split_k = 0};
    check_gemm<fp16_t, fp16_t>(deep, [](const Args& args, device_workspace workspace) {
        EXPECT_GT(workspace.bytes, 0U);
        return gemm(args, nullptr, workspace);
    });
    check_gemm<fp16_t, fp16_t>(deep, [](const Args& args, device_workspace) { return gemm(args); });
}

TEST_F(Gemm, EmptySizes) {
    check_gemm<fp16_t, fp16_t>({.m = 5, .n = 130, .k = 0, .split_k = 2});
    EXPECT_STREQ(gemm(Args{.a = {}, .b = {}, .c = {}, .m = 0, .n = 3, .k = 0}), "none");
    EXPECT_STREQ(gemm(Args{.a = {}, .b = {}, .c = {}, .m = 2, .n = 3, .k = 4, .batch = 0}), "none");
}

TEST_F(Gemm, RandomShapes) {
    std::mt19937 random(6);
    for (int i = 0; i < (is_emulated() ? 10 : 150); ++i) {
        check_gemm<fp16_t, fp16_t>(random_case(random, is_emulated() ? 300 : 900));
        check_gemm<fp8_t, float>(random_case(random, is_emulated() ? 200 : 900));
    }
}

TEST_F(Gemm, EachJobTakesItsPipeline) {
    const auto pipeline = [](const GemmCase& x) { return check_gemm<fp16_t, fp16_t>(x); };
    const auto tma_or = [](const char* other) { return has_tma_gemm() ? "bulk" : other; };
    for (int layouts = 0; layouts < 4; ++layouts) {
        EXPECT_EQ(pipeline({72, 40, 136, {layouts % 2 == 1}, {layouts / 2 == 1}}),
                  tma_or("prefetch, aligned"));
    }
    EXPECT_EQ(pipeline({.m = 9, .n = 7, .k = 136, .batch = 3, .split_k = 2}),
              tma_or("prefetch, aligned"));
    // Lines that start aligned but end in the middle of a vector.
    EXPECT_EQ(pipeline({9, 7, 67, {false, 5}, {true, 5}}), tma_or("prefetch"));
    EXPECT_EQ(pipeline({.m = 9, .n = 7, .k = 67, .has_workspace = false}), "prefetch");
    EXPECT_EQ(pipeline({.m = 9, .n = 7, .k = 64, .a = {false, 0, 1}, .has_workspace = false}),
              "prefetch");
    // Unaligned operands are first copied to the workspace, unless that takes longer.
    EXPECT_EQ(pipeline({256, 256, 257}), tma_or("prefetch"));
    EXPECT_EQ(pipeline({.m = 256, .n = 256, .k = 257, .has_workspace = false}), "prefetch");
    EXPECT_EQ(pipeline({1, 256 * multiprocessor_count(), 513}), "prefetch");

    // wgmma takes only the OCP formats, and only with k along the lines.
    const bool is_ocp = std::is_same_v<fp8_t, fp8_ocp_t>;
    EXPECT_EQ((check_gemm<fp8_t, float>({48, 32, 144})),
              has_tma_gemm() && !is_ocp ? "prefetch" : tma_or("prefetch, aligned"));
    EXPECT_EQ((check_gemm<fp8_t, float>(
                   {.m = 48, .n = 32, .k = 144, .a = {true}, .has_workspace = false}))
                  .substr(0, 8),
              "prefetch");
}

TEST_F(Gemm, ABlockTakesSeveralTiles) {
    const int batch = 2 * detail::arch::multiprocessors() + 3;
    check_gemm<fp16_t, fp16_t>({.m = 9, .n = 16, .k = 72, .batch = batch, .persistent = true});
}

// Sizes that the emulator would take long over: wide tiles, clusters and repacked operands.
TEST_F(Gemm, LargeShapes) {
    if (is_emulated()) {
        GTEST_SKIP() << "for a GPU";
    }
    const auto expect_tma = [](const GemmCase& x) {
        const std::string name = check_gemm<fp16_t, fp16_t>(x);
        EXPECT_TRUE(name.starts_with(has_tma_gemm() ? "bulk" : "prefetch")) << name << " for " << x;
    };
    for (int layouts = 0; layouts < 8; ++layouts) {
        const Placing a{layouts % 2 == 1}, b{layouts / 2 % 2 == 1}, c{layouts / 4 == 1};
        expect_tma({2056, 3848, 328, a, b, c});
        expect_tma({1921, 2047, 257, a, b, c});
        expect_tma({2048, 2056, 2048, a, b, c, 1, 0});
    }
    expect_tma({.m = 120, .n = 4400, .k = 136, .batch = 7});
    expect_tma({.m = 1024, .n = 1016, .k = 520, .split_k = 4});
    check_gemm<fp8_t, float>({.m = 2049, .n = 2100, .k = 300, .a = {true}});
}

// sm_80 has these two pipelines alone.
TEST_F(Gemm, OnePipelineByName) {
    using Aligned = GemmPipelinePrefetch<fp16_t, true>;
    const auto aligned = [](const Args& args, device_workspace workspace) {
        gemm_with<Aligned>(args, nullptr, workspace);
        return "aligned";
    };
    for (int layouts = 0; layouts < 4; ++layouts) {
        check_gemm<fp16_t, fp16_t>(
            {136, 72, 200, {layouts % 2 == 1}, {layouts / 2 == 1}, {false, 1}, 2, layouts},
            aligned);
    }
    EXPECT_THROW((check_gemm<fp16_t, fp16_t>({8, 8, 9}, aligned)), std::invalid_argument);
}

TEST_F(Gemm, RepacksAnOperand) {
    constexpr int rows = 131, k = 70, pitch = 72;
    std::vector<fp16_t> values(rows * k + 1);
    for (int i = 0; i < rows * k; ++i) {
        values[i + 1] = type_convert<fp16_t>(i % 2039);
    }
    const DeviceVector<fp16_t> from(values), to(std::size_t{1} * rows * pitch, fp16_t{});
    gemm_impl::launch_repack<fp16_t>({from.data() + 1, k, rows, rows, true},
                                     {to.data(), rows, k, pitch}, nullptr);
    const auto found = to.read();
    for (int i = 0; i < rows * k; ++i) {
        ASSERT_EQ(type_convert<float>(found[i % rows * pitch + i / rows]), i % 2039);
    }
}

TEST_F(Gemm, RealignsLinesOfAnyLength) {
    std::mt19937 random(8);
    for (const int k : {1, 7, 9, 17, 257, 8200}) {
        const int rows = 1 + static_cast<int>(random() % (20000 / k)), batches = 2;
        const int stride = k + static_cast<int>(random() % 2) * 3, pitch = (k + 7) & -8;
        const int batch_stride = rows * stride + 5;
        // It ends with the last element, so the checker finds a load that reaches further.
        std::vector<fp16_t> values(1 + batch_stride + (rows - 1) * stride + k);
        std::generate(values.begin(), values.end(),
                      [&] { return type_convert<fp16_t>(static_cast<int>(random() % 2039)); });
        const DeviceVector<fp16_t> from(values),
            to(std::size_t{1} * batches * rows * pitch, fp16_t{});
        gemm_impl::launch_repack<fp16_t>(
            {from.data() + 1, rows, k, stride, false, batches, batch_stride},
            {to.data(), rows, k, pitch, false, batches, long_index_t{rows} * pitch}, nullptr);
        const auto found = to.read();
        for (int i = 0; i < batches * rows * k; ++i) {
            const int line = i / k, column = i % k;
            ASSERT_EQ(found[line * pitch + column],
                      values[1 + line / rows * batch_stride + line % rows * stride + column])
                << k;
        }
    }
}

TEST_F(Gemm, RefusesByName) {
    const DeviceVector<fp16_t> memory(4096, fp16_t{1});
    fp16_t* const x = memory.data();
    const Args good{{x}, {x}, {x + 2048}, 8, 8, 128};
    const auto expect_refusal = [&](const char* text, void (*spoil)(Args&),
                                    device_workspace workspace = {}) {
        Args args = good;
        spoil(args);
        try {
            gemm(args, nullptr, workspace);
            ADD_FAILURE() << "not refused: " << text;
        } catch (const std::invalid_argument& error) {
            EXPECT_NE(std::string(error.what()).find(text), std::string::npos) << error.what();
        }
    };
    expect_refusal("m must be 0 to", [](Args& args) { args.m = -1; });
    expect_refusal("k must be 0 to", [](Args& args) { args.k = 1LL << 31; });
    expect_refusal("a.stride must", [](Args& args) { args.a.stride = 127; });
    expect_refusal("b.stride must", [](Args& args) { args.b = {args.b.data, column_major, 8}; });
    expect_refusal("b is null", [](Args& args) { args.b.data = nullptr; });
    expect_refusal("a is limited to 1 TiB", [](Args& args) { args.a.stride = INT64_MAX; });
    expect_refusal("c overlaps a", [](Args& args) { args.c.data -= 1025; });
    expect_refusal("c overlaps b", [](Args& args) { args.b.data = args.c.data + 63; });
    expect_refusal("c overlaps itself",
                   [](Args& args) { args.batch = 2, args.c.batch_stride = 63; });
    expect_refusal("split_k must not", [](Args& args) { args.split_k = -1; });
    expect_refusal("split_k needs a workspace", [](Args& args) { args.split_k = 2; });
    expect_refusal("workspace overlaps", [](Args&) {}, {x, 64});
    expect_refusal("workspace is not aligned", [](Args&) {}, {x + 3001, 64});
    for (const fp16_t value : memory.read()) {
        ASSERT_EQ(type_convert<float>(value), 1);
    }
}

TEST_F(Gemm, TakesPartsOfOneMatrix) {
    const DeviceVector<fp16_t> whole(4 * 8, fp16_t{1});
    const gemm_matrix<const fp16_t> left{.data = whole.data(), .stride = 8};
    gemm(Args{left, left, {.data = whole.data() + 4, .stride = 8}, 4, 4, 4});
    EXPECT_EQ(type_convert<float>(whole.read()[8 + 4]), AddPosition{}(4, {0, 1, 0}));
    EXPECT_THROW(gemm(Args{left, left, {.data = whole.data() + 3, .stride = 8}, 4, 4, 4}),
                 std::invalid_argument);
}

TEST_F(Gemm, IgnoresTheStrideOfALengthOfOne) {
    const DeviceVector<fp16_t> x(std::vector<fp16_t>{2.0F, 3.0F}), c(1, fp16_t{});
    for (const long_index_t stride : std::vector<long_index_t>{1, 0, -7, INT64_MAX}) {
        gemm(Args{{x.data(), matrix_layout::row_major, stride, stride},
                  {x.data(), column_major, stride, stride},
                  {c.data(), matrix_layout::row_major, stride, stride},
                  1,
                  1,
                  2});
        EXPECT_EQ(type_convert<float>(c.read()[0]), 13);
    }
}

TEST_F(Gemm, RefusesABiasThatItWouldOverwrite) {
    const DeviceVector<fp16_t> memory(256, fp16_t{1});
    fp16_t* const x = memory.data();
    const auto refusal = [&](const fp16_t* bias) -> std::string {
        return refusal_of(
            gemm_args<fp16_t, fp16_t, BiasActivation<fp16_t>>{
                {x}, {x}, {.data = x + 64, .stride = 8}, 4, 4, 4, 1, {bias}},
            {x + 128, 64});
    };
    EXPECT_EQ(refusal(x + 61), "gemm: bias overlaps c");
    EXPECT_EQ(refusal(x + 159), "gemm: bias overlaps workspace");
    EXPECT_EQ(refusal(x + 68), "accepted");
    EXPECT_EQ(refusal(x), "accepted");
    EXPECT_EQ(refusal(nullptr), "accepted");
}

TEST_F(Gemm, TakesARecordForEachBatch) {
    const DeviceVector<fp16_t> records(2 * 12, fp16_t{1});
    const auto field = [&]<typename T>(T* data) {
        return gemm_matrix<T>{.data = data, .batch_stride = 12};
    };
    const fp16_t* const x = records.data();
    gemm(Args{field(x), field(x + 4), field(records.data() + 8), 2, 2, 2, 2});
    EXPECT_EQ(type_convert<float>(records.read()[12 + 8]), AddPosition{}(2, {1, 0, 0}));
    EXPECT_THROW(gemm(Args{field(x), field(x + 4), field(records.data() + 9), 2, 2, 2, 2}),
                 std::invalid_argument);
}

struct Activate {
    CK_TILE_DEVICE void operator()(float* x, gemm_activation kind) const {
        float& own = x[get_thread_id()];
        BiasActivation<float>{nullptr, kind}.passes(
            [&](const auto& f) { own = f(own, gemm_position{}); });
    }
};

TEST_F(Gemm, ActivationsKeepLargeSums) {
    std::vector<float> large(get_warp_size(), 1e20F);
    large[0] = numeric<float>::infinity();
    for (const auto kind : {gemm_activation::relu, gemm_activation::gelu, gemm_activation::silu}) {
        const DeviceVector<float> x(large);
        run_warps<Activate>(1, x.data(), kind);
        EXPECT_EQ(x.read(), large);
    }
}

TEST_F(Gemm, ActivationsTakeMinusInfinityToZeroAndKeepNaN) {
    std::vector<float> low(get_warp_size(), -3e38F);
    low[0] = -numeric<float>::infinity();
    low[1] = numeric<float>::quiet_NaN();
    for (const auto kind : {gemm_activation::relu, gemm_activation::gelu, gemm_activation::silu}) {
        const DeviceVector<float> x(low);
        run_warps<Activate>(1, x.data(), kind);
        const std::vector<float> found = x.read();
        EXPECT_EQ(found[0], 0);
        EXPECT_TRUE(std::isnan(found[1]));
        EXPECT_EQ(found[2], 0);
    }
}

TEST(GemmScheduler, VisitsEachTileAndStepOnce) {
    std::mt19937 random(7);
    for (int round = 0; round < 200; ++round) {
        const auto draw = [&](int most) { return 1 + static_cast<int>(random() % most); };
        const int batch = draw(3), down = draw(27), across = draw(12), steps = draw(9);
        const GemmTileScheduler tiles(batch, down * 4 - draw(4) + 1, across * 8 - draw(8) + 1, 4, 8,
                                      steps, draw(steps));
        std::vector<int> visits(std::size_t{1} * batch * down * across * steps);
        for (int block = 0; block < tiles.count(); ++block) {
#if CK_TILE_BACKEND_EMULATOR
            const gemm_tile tile = tiles[tiles.number_of(block)];
#else
            const gemm_tile tile = tiles[block]; // The host cannot call number_of.
#endif
            ASSERT_TRUE(tile.steps > 0 && tile.row < down * 4 && tile.column < across * 8);
            for (int i = tile.first_step; i < tile.first_step + tile.steps; ++i) {
                ++visits.at(
                    ((tile.batch * down + tile.row / 4) * across + tile.column / 8) * steps + i);
            }
        }
        ASSERT_EQ(visits, std::vector(visits.size(), 1));
    }
    EXPECT_THROW(GemmTileScheduler(2, 1 << 22, 1 << 22, 128, 128, 1), std::length_error);
    EXPECT_THROW(GemmTileScheduler(1, 8, 8, 4, 4, 2, 0), std::invalid_argument);
}

} // namespace
} // namespace ck_tile::test
