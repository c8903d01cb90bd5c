#include "random_decode.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"
#include "support/refusal.hpp"

namespace ck_tile::test {
namespace {

using AttentionDecode = DeviceTest;
using Paged = fmha::PagedProblem<bf16_t>;

/// Depends on each part of the position, and hides some keys.
struct TiltAndHide {
    CK_TILE_HOST_DEVICE float operator()(float score, attention_position at) const {
        const index_t mix = at.batch + 2 * at.head + 3 * at.query + 5 * at.key;
        return mix % 11 == 0 ? -numeric<float>::infinity()
                             : score + 0.25F * static_cast<float>(mix % 7);
    }
};

template <typename T, typename KV, index_t D, typename F = keep_score>
void expect_random_decodes(std::uint32_t first_seed, std::uint32_t count) {
    for (std::uint32_t seed = first_seed; seed < first_seed + count * (is_emulated() ? 1 : 4);
         ++seed) {
        EXPECT_EQ((check_random_decode<T, KV, D, F>(seed)), "") << "seed " << seed;
    }
}

TEST_F(AttentionDecode, RandomOptions) { expect_random_decodes<bf16_t, bf16_t, 64>(1, 40); }
TEST_F(AttentionDecode, RandomOptionsWithAnEightBitCacheAndAFunctor) {
    expect_random_decodes<fp16_t, fp8_t, 128, TiltAndHide>(1000, 12);
}

template <bool IsEmulated = is_emulated()>
void expect_other_decode_kernels() {
    if constexpr (IsEmulated) {
        GTEST_SKIP() << "they take too long to compile here";
    } else {
        expect_random_decodes<bf16_t, bf16_t, 128>(2000, 12);
        expect_random_decodes<bf16_t, bf16_t, 256>(3000, 8);
        expect_random_decodes<bf16_t, fp8_t, 256>(4000, 8);
        expect_random_decodes<bf16_t, bf8_t, 64>(5000, 8);
        for (const index_t size : {8, 72, 200}) {
            Paged problem({2, 4, 2, 1, 700, 8, size}, 16);
            attention_decode(problem.decode_args(), problem.cache());
            EXPECT_EQ(problem.check_forward(), "") << size;
        }
    }
}
TEST_F(AttentionDecode, EveryHeadSize) { expect_other_decode_kernels(); }

/// Sets the lengths that both the kernel and the reference read.
void set_lengths(Paged& problem, const std::vector<index_t>& lengths) {
    problem.lengths.host = problem.key_counts.host = lengths;
    problem.lengths.device.ToDevice(lengths.data());
}

TEST_F(AttentionDecode, TheTileFollowsTheRows) {
    Paged few({1, 8, 2, 4, 100, 64, 64}, 16), many({1, 8, 2, 17, 100, 64, 64}, 16);
    EXPECT_EQ(check_decode<64>(few, 0, "narrow"), "");
    EXPECT_EQ(check_decode<64>(many, 0, "wide"), "");
    Paged empty({0, 8, 2, 1, 100, 64, 64}, 16), keyless({2, 2, 2, 1, 0, 64, 64}, 16);
    EXPECT_EQ(check_decode<64>(empty, 0, "none"), "");
    EXPECT_EQ(check_decode<64>(keyless, 3), "");
}

TEST_F(AttentionDecode, OneLongSequenceIsSharedByMostBlocks) {
    const index_t keys = 1000 * multiprocessor_count();
    Paged problem({.batch = 3, .keys = keys, .head_size = 8, .v_head_size = 8}, 16);
    set_lengths(problem, {5, keys, 0});
    const std::size_t bytes =
        attention_decode_workspace_bytes(problem.decode_args(), problem.cache());
    const DeviceVector<float> workspace(bytes / 4, -1);
    attention_decode_up_to<64>(problem.decode_args(), problem.cache(), nullptr,
                               {workspace.data(), bytes});
    EXPECT_EQ(problem.check_forward(), "");
    // There are two slots for each block.
    const std::vector<float> after = workspace.read();
    EXPECT_LT(std::count(after.begin(), after.end(), -1.0F), 0.55 * after.size());
}

TEST_F(AttentionDecode, FixedSplitsGiveTheSameBitsBesideAnySequence) {
    Paged problem({.batch = 2, .heads = 4, .keys = 900}, 16);
    std::vector<bf16_t> first;
    for (const index_t other : {900, 77}) {
        set_lengths(problem, {811, other});
        EXPECT_EQ(check_decode<64>(problem, 3), "");
        first = first.empty() ? problem.o.host : first;
        EXPECT_TRUE(std::equal(first.begin(), first.begin() + 4 * 64, problem.o.host.begin()));
    }
}

TEST_F(AttentionDecode, WildLengthsAreClamped) {
    Paged problem({.batch = 4, .heads = 2, .keys = 300, .has_lse = true}, 16);
    set_lengths(problem, {INT32_MAX, -1, INT32_MIN, 301});
    EXPECT_EQ(check_decode<64>(problem, 0), "");
}

TEST_F(AttentionDecode, WildPagesReadAsZeros) {
    for (const index_t queries : {1, 70}) {
        Paged problem({.queries = queries, .keys = 160}, 16);
        std::ptrdiff_t entry = 0;
        for (const index_t page : {-1, problem.pages, INT32_MAX, INT32_MIN}) {
            entry += 2;
            problem.table.host[entry] = page;
            std::fill_n(problem.k.host.begin() + entry * 16 * 64, 16 * 64, 0);
            std::fill_n(problem.v.host.begin() + entry * 16 * 64, 16 * 64, 0);
        }
        problem.table.upload();
        EXPECT_EQ(check_decode<64>(problem, 2), "");
    }
}

TEST_F(AttentionDecode, HighPagesInACachePastFourGiB) {
    if (is_emulated()) {
        GTEST_SKIP() << "the checker's records would not fit";
    }
    for (const index_t queries : {1, 70}) {
        Paged problem({1, 32, 32, queries, 100, 64, 64}, 16);
        const index_t first = 70000; // Its offset passes 2^31 elements, too.
        const long_index_t page = 16 * 32 * 64, bytes = problem.pages * page * sizeof(bf16_t);
        const DeviceMem pool((first + 2 * problem.pages) * page * sizeof(bf16_t));
        auto* const k = static_cast<bf16_t*>(pool.GetDeviceBuffer());
        auto* const v = k + problem.pages * page;
        ASSERT_EQ(
            hipMemcpy(k + first * page, problem.k_cache.host.data(), bytes, hipMemcpyHostToDevice),
            hipSuccess);
        ASSERT_EQ(
            hipMemcpy(v + first * page, problem.v_cache.host.data(), bytes, hipMemcpyHostToDevice),
            hipSuccess);
        for (index_t& entry : problem.table.host) {
            entry += first;
        }
        problem.table.upload();
        auto args = problem.decode_args();
        attention_cache cache = problem.cache();
        args.k.data = k;
        args.v.data = v;
        cache.pages += first;
        attention_decode_up_to<64>(args, cache);
        EXPECT_EQ(problem.check_forward(7), "");
    }
}

TEST_F(AttentionDecode, FiveCausalQueriesOnTwoKeys) {
    Paged problem({.queries = 5, .keys = 2, .mask = attention_mask::causal(), .has_lse = true}, 16);
    EXPECT_EQ(check_decode<64>(problem, 2), "");
    EXPECT_EQ(problem.lse.host[2], -numeric<float>::infinity());
    EXPECT_EQ(type_convert<float>(problem.o.host[3 * 64 - 1]), 0);
}

TEST_F(AttentionDecode, ScoresFarBelowZero) {
    Paged problem({.keys = 300, .scale = 1}, 0);
    std::fill(problem.q.host.begin(), problem.q.host.end(), 32);
    std::fill(problem.k_cache.host.begin(), problem.k_cache.host.end(), -32);
    std::fill_n(problem.k_cache.host.begin() + 211 * 64, 64, -29);
    problem.k.host = problem.k_cache.host;
    problem.upload();
    problem.k_cache.upload();
    EXPECT_EQ(check_decode<64>(problem, 4), "");
    EXPECT_TRUE(std::equal(problem.o.host.begin(), problem.o.host.end(),
                           problem.v.host.begin() + 211 * 64));
}

TEST_F(AttentionDecode, PackedKeysNeedNoTable) {
    fmha::Problem<bf16_t> problem(
        {.batch = 5, .heads = 4, .kv_heads = 2, .queries = 3, .keys = 400, .is_packed = true});
    const fmha::Workspace workspace(attention_decode_workspace_bytes(problem.args(), {}));
    attention_decode_up_to<64>(problem.args(), {}, nullptr, workspace);
    EXPECT_EQ(problem.check_forward(), "");
}

TEST_F(AttentionDecode, PackedQueriesThatOverlapTooMuchStopTheKernel) {
    if (!is_emulated()) {
        GTEST_SKIP() << "a GPU would trap";
    }
    // Every other sequence claims all the queries. The keys are never reached.
    const index_t batch = 8, queries = 4096;
    Paged problem({.queries = queries, .keys = 16, .head_size = 8, .v_head_size = 8}, 16);
    const DeviceVector<index_t> starts(tabulate(batch + 1, [](int b) { return b % 2 * queries; }));
    auto args = problem.decode_args();
    args.batch = batch;
    args.keys = 14'000'000;
    args.key_counts = nullptr;
    args.query_packing = {starts.data(), queries};
    const DeviceVector<index_t> table(args.keys / 16, 0);
    const attention_cache cache{table.data(), 16, 1, 0};
    const fmha::Workspace workspace(attention_decode_workspace_bytes(args, cache));
    expect_refusal("overlap", [&] { attention_decode_up_to<64>(args, cache, nullptr, workspace); });
}

#if !CK_TILE_BACKEND_EMULATOR
TEST_F(AttentionDecode, AGraphReadsTheLengthsOfEachReplay) {
    Paged problem({.batch = 3, .heads = 4, .keys = 3000, .has_lse = true}, 16);
    const fmha::Workspace workspace(
        attention_decode_workspace_bytes(problem.decode_args(), problem.cache()));
    hipStream_t stream = nullptr;
    hipGraph_t graph = nullptr;
    hipGraphExec_t replay = nullptr;
    ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
    ASSERT_EQ(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal), hipSuccess);
    attention_decode_up_to<64>(problem.decode_args(), problem.cache(), stream, workspace);
    ASSERT_EQ(hipStreamEndCapture(stream, &graph), hipSuccess);
    ASSERT_EQ(hipGraphInstantiateWithFlags(&replay, graph, 0), hipSuccess);
    for (const index_t length : {3000, 40, 0, 1777}) {
        set_lengths(problem, {length, 3000 - length, 9});
        ASSERT_EQ(hipGraphLaunch(replay, stream), hipSuccess);
        ASSERT_EQ(hipStreamSynchronize(stream), hipSuccess);
        EXPECT_EQ(problem.check_forward(), "") << length;
    }
    EXPECT_EQ(hipGraphExecDestroy(replay), hipSuccess);
    EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
    EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}
#endif

TEST_F(AttentionDecode, BadArgumentsAreNamedBeforeAnythingIsWritten) {
    Paged problem({.batch = 2, .heads = 2, .keys = 500}, 16);
    const fmha::Workspace scratch(
        attention_decode_workspace_bytes(problem.decode_args(), problem.cache()));
    struct Call {
        attention_args<bf16_t> args;
        attention_cache cache;
        device_workspace workspace;
    };
    const auto expect_named = [&](const std::string& words, void (*spoil)(Call&)) {
        Call call{problem.decode_args(), problem.cache(), scratch};
        spoil(call);
        try {
            attention_decode_up_to<64>(call.args, call.cache, nullptr, call.workspace);
            ADD_FAILURE() << "not refused: " << words;
        } catch (const std::invalid_argument& error) {
            EXPECT_TRUE(std::string(error.what()).starts_with("attention_decode: " + words))
                << error.what();
        }
    };
    expect_named("dropout.rate", [](Call& c) { c.args.dropout.rate = 0.5F; });
    expect_named("head_size or", [](Call& c) {
        c.args.head_size = 72;
        c.args.k = {c.args.k.data};
    });
    expect_named("key_packing", [](Call& c) { c.args.key_packing = {c.args.key_counts, 1}; });
    expect_named("k is null", [](Call& c) { c.args.k.data = nullptr; });
    expect_named("cache has a page_size", [](Call& c) { c.cache.page_table = nullptr; });
    expect_named("cache.page_size", [](Call& c) { c.cache.page_size = 0; });
    expect_named("cache.pages", [](Call& c) { c.cache.pages = 0; });
    expect_named("cache.table_stride", [](Call& c) { c.cache.table_stride = 31; });
    expect_named("cache.splits", [](Call& c) { c.cache.splits = -1; });
    expect_named("cache.k_descale",
                 [](Call& c) { c.cache.v_descale.data = static_cast<float*>(c.workspace.data); });
    expect_named("workspace is smaller", [](Call& c) { c.workspace.bytes = 16; });
    expect_named("workspace must start", [](Call& c) {
        c.cache.splits = 2;
        c.workspace = {static_cast<char*>(c.workspace.data) + 4, c.workspace.bytes - 4};
    });
    expect_named("workspace overlaps o", [](Call& c) { c.workspace = {c.args.o.data, 16}; });
    expect_named("workspace overlaps cache.page_table",
                 [](Call& c) { c.cache.page_table = static_cast<index_t*>(c.workspace.data); });
    problem.o.download();
    EXPECT_TRUE(std::all_of(problem.o.host.begin(), problem.o.host.end(),
                            [](bf16_t x) { return ck_tile::isnan(x); }));
}

} // namespace
} // namespace ck_tile::test
