// The forward pass on sequences that are empty, poisoned, wrongly described or very far apart.
#include "forward_check.hpp"

namespace ck_tile::test {
namespace {

/// Three packed sequences in tensors of 300 rows, all of which hold numbers.
struct ThreeSequences : fmha::Problem<bf16_t> {
    ThreeSequences(const std::vector<index_t>& of_queries, const std::vector<index_t>& of_keys)
        : Problem(narrow_options(1, 300, 300)) {
        query_starts.host = of_queries;
        key_starts.host = of_keys;
    }
    static void pack(attention_args<bf16_t>& args) {
        args.batch = 3;
        args.query_packing.rows = args.key_packing.rows = 300;
    }
};

TEST_F(AttentionForward, NanStaysInItsSequence) {
    ThreeSequences problem({0, 70, 150, 300}, {0, 131, 170, 300});
    const auto poison = [](std::vector<bf16_t>& rows, std::ptrdiff_t first, std::ptrdiff_t end) {
        std::fill(rows.begin() + 8 * first, rows.begin() + 8 * end, numeric<bf16_t>::quiet_NaN());
    };
    poison(problem.q.host, 70, 150);
    for (auto* rows : {&problem.k.host, &problem.v.host}) {
        poison(*rows, 100, 170);
        poison(*rows, 299, 300);
    }
    problem.key_counts.host = {100, 39, 129};
    expect_rounding_only(problem, ThreeSequences::pack, 1);
    EXPECT_TRUE(ck_tile::isnan(problem.o.host[std::size_t{70} * 8]));
}

TEST_F(AttentionForward, StartsAndCountsAreClampedToTheTensors) {
    ThreeSequences outside({INT32_MIN, 140, INT32_MAX, INT32_MAX}, {-1, 200, 301, INT32_MAX});
    expect_rounding_only(outside, ThreeSequences::pack);

    ThreeSequences backwards({0, 100, 200, 300}, {250, INT32_MAX, INT32_MIN, 290});
    expect_rounding_only(backwards, ThreeSequences::pack);

    ThreeSequences counted({0, 100, 200, 300}, {0, 100, 200, 300});
    counted.key_counts.host = {INT32_MIN, INT32_MAX, 101};
    expect_rounding_only(counted, ThreeSequences::pack);
}

TEST_F(AttentionForward, QueryStartsThatDecreaseStayInsideTheTensors) {
    ThreeSequences problem({200, INT32_MAX, INT32_MIN, 50}, {0, 100, 200, 300});
    problem.upload();
    auto args = problem.args();
    ThreeSequences::pack(args);
    attention_up_to<64>(args);
    problem.o.download();
    for (index_t i = 50 * 8; i < 200 * 8; ++i) {
        ASSERT_TRUE(ck_tile::isnan(problem.o.host[i])) << "no sequence has row " << i / 8;
    }
}

TEST_F(AttentionForward, RowsPastTheGreatestLengthAreIgnored) {
    ThreeSequences problem({0, 150, 160, 300}, {0, 10, 200, 300});
    expect_rounding_only(problem, [](attention_args<bf16_t>& args) {
        ThreeSequences::pack(args);
        args.queries = 130;
        args.keys = 70;
    });
    for (index_t row = 0; row < 300; ++row) {
        ASSERT_EQ(ck_tile::isnan(problem.lse.host[row]), (row >= 130 && row < 150) || row >= 290);
    }
}

TEST_F(AttentionForward, WindowsOfAnyWidth) {
    constexpr long_index_t wide = INT64_MAX;
    for (const auto alignment : {mask_alignment::top_left, mask_alignment::bottom_right}) {
        for (const auto& [left, right] :
             {std::pair{wide, wide}, {0, 0}, {INT32_MAX, 0}, {0, wide}}) {
            fmha::Options options = narrow_options(1, 150, 20);
            options.mask = {left, right, alignment};
            fmha::Problem<bf16_t> problem(options);
            expect_rounding_only(problem);
        }
    }
}

TEST_F(AttentionForward, EmptyTensorsMayBeNull) {
    fmha::Problem<bf16_t> no_keys(narrow_options(2, 3, 0));
    expect_rounding_only(no_keys);
    EXPECT_EQ(no_keys.lse.host.back(), -HUGE_VALF);
    using Args = attention_args<bf16_t>;
    for (const auto size : {&Args::batch, &Args::heads, &Args::queries}) {
        Args args{{}, {}, {}, {}, 2, 2, 2, 0, 64};
        args.*size = 0;
        EXPECT_STREQ(attention_up_to<64>(args), "none");
    }
}

#if !CK_TILE_BACKEND_EMULATOR

/// Zeros in device memory, which end with a copy of some other memory.
template <typename T>
struct EndingWith {
    DeviceMem all;
    const DeviceMem& end;

    EndingWith(std::size_t count, const DeviceMem& last) : all(count * sizeof(T)), end(last) {
        all.SetZero();
        HIP_CHECK_ERROR(
            hipMemcpy(tail(), end.GetDeviceBuffer(), end.GetBufferSize(), hipMemcpyDeviceToDevice));
    }
    T* data() const { return static_cast<T*>(all.GetDeviceBuffer()); }
    T* tail() const { return data() + (all.GetBufferSize() - end.GetBufferSize()) / sizeof(T); }
    void copy_back() const {
        HIP_CHECK_ERROR(
            hipMemcpy(end.GetDeviceBuffer(), tail(), end.GetBufferSize(), hipMemcpyDeviceToDevice));
    }
};

bool has_free_gib(std::size_t count) {
    std::size_t free = 0, total = 0;
    HIP_CHECK_ERROR(hipMemGetInfo(&free, &total));
    return free >> 30 >= count;
}

TEST_F(AttentionForward, MoreThanTwoBillionElements) {
    if (!has_free_gib(20)) {
        GTEST_SKIP() << "needs 20 GiB";
    }
    fmha::Problem<bf16_t> last(
        {.heads = 4, .kv_heads = 4, .queries = 130, .keys = 130, .has_lse = true});
    auto args = last.args();
    args.batch = (long_index_t{1} << 31) / std::ssize(last.q.host) + 2;
    const std::size_t count = args.batch * last.q.host.size();
    const EndingWith<bf16_t> q(count, last.q.device), k(count, last.k.device);
    const EndingWith<bf16_t> v(count, last.v.device), o(count, last.o.device);
    const EndingWith<float> lse(count / 64, last.lse.device);
    args.q.data = q.data();
    args.k.data = k.data();
    args.v.data = v.data();
    args.o.data = o.data();
    args.lse = lse.data();
    attention_up_to<64>(args);
    o.copy_back();
    lse.copy_back();
    EXPECT_EQ(last.check_forward(), "");
}

TEST_F(AttentionForward, TheLongestSequence) {
    if (!has_free_gib(20)) {
        GTEST_SKIP() << "needs 20 GiB";
    }
    fmha::Options options = narrow_options(1, 130, 600);
    options.mask.left = 200;
    options.has_alibi = true;
    fmha::Problem<bf16_t> last(options);
    auto args = last.args();
    args.keys = 1 << 29;
    const EndingWith<bf16_t> k(args.keys * 8, last.k.device), v(args.keys * 8, last.v.device);
    args.k.data = k.data();
    args.v.data = v.data();
    attention_up_to<64>(args);
    EXPECT_EQ(last.check_forward(), "");
}

TEST_F(AttentionForward, AGraphReadsTheLengthsOfEachReplay) {
    fmha::Problem<bf16_t> problem(narrow_options(2, 140, 300));
    problem.key_counts.host = {0, 0};
    problem.upload();
    hipStream_t stream = nullptr;
    hipGraph_t recorded = nullptr;
    hipGraphExec_t graph = nullptr;
    HIP_CHECK_ERROR(hipStreamCreate(&stream));
    HIP_CHECK_ERROR(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
    attention_up_to<64>(problem.args(), stream);
    HIP_CHECK_ERROR(hipStreamEndCapture(stream, &recorded));
    HIP_CHECK_ERROR(hipGraphInstantiateWithFlags(&graph, recorded, 0));
    for (const index_t count : {7, 299}) {
        problem.key_counts.host = {count, 300 - count};
        problem.key_counts.device.ToDevice(problem.key_counts.host.data());
        HIP_CHECK_ERROR(hipGraphLaunch(graph, stream));
        HIP_CHECK_ERROR(hipStreamSynchronize(stream));
        EXPECT_EQ(problem.check_forward(), "");
    }
    HIP_CHECK_ERROR(hipGraphExecDestroy(graph));
    HIP_CHECK_ERROR(hipGraphDestroy(recorded));
    HIP_CHECK_ERROR(hipStreamDestroy(stream));
}

#endif

} // namespace
} // namespace ck_tile::test
