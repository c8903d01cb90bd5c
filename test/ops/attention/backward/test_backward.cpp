#include "ck_tile/ops/attention_backward.hpp"
#include "fmha/backward_problem.hpp"
#include "ops/attention/random_options.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"
#include "support/environment.hpp"

namespace ck_tile::test {
namespace {

using AttentionBackward = DeviceTest;
using Problem = fmha::BackwardProblem<bf16_t>;

/// Runs both passes, and returns the backward's method.
template <index_t D = 64, index_t Dv = D, typename AnyProblem>
std::string run(AnyProblem& problem) {
    attention_up_to<D, Dv>(problem.args());
    return attention_backward_up_to<D, Dv>(problem.args(), problem.gradients(), nullptr,
                                           problem.workspace());
}

/// The same with dQ added atomically, if the chip can, however short the sequences are.
template <index_t D, index_t Dv, typename T, typename F>
void run_adding_dq(fmha::BackwardProblem<T, F>& problem) {
    attention_up_to<D, Dv>(problem.args());
    attention_impl::backward_job<T, F> job(problem.args(), problem.gradients());
    job.adds_dq = true;
    const DeviceMem workspace(job.workspace_bytes());
    workspace.SetValue(std::uint32_t{0xFFFFFFFF});
    job.take({workspace.GetDeviceBuffer(), workspace.GetBufferSize()});
    attention_impl::backward_launcher<D, Dv, T, F>(job, nullptr).run();
    ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
}

template <typename T, index_t D, index_t Dv = D, typename F = keep_score>
void expect_random_backwards(std::uint32_t first_seed, std::uint32_t count) {
    for (std::uint32_t seed = first_seed; seed < first_seed + count * (is_emulated() ? 1 : 12);
         ++seed) {
        fmha::BackwardProblem<T, F> problem(random_options(seed, D, Dv));
        if (seed % 2 == 0) {
            run<D, Dv>(problem);
        } else {
            run_adding_dq<D, Dv>(problem);
        }
        EXPECT_EQ(problem.check_backward(), "") << "seed " << seed;
    }
}

/// Bends the scores, and hides every third key, where its derivative is not a number.
struct Bend {
    CK_TILE_HOST_DEVICE static bool hides(attention_position at) {
        return (at.query + 2 * at.key + at.head) % 3 == 0;
    }
    CK_TILE_HOST_DEVICE float operator()(float score, attention_position at) const {
        return hides(at) ? -numeric<float>::infinity()
                         : score / (1 + 0.1F * __builtin_fabsf(score));
    }
    CK_TILE_HOST_DEVICE float derivative(float score, attention_position at) const {
        const float below = 1 + 0.1F * __builtin_fabsf(score);
        return hides(at) ? numeric<float>::quiet_NaN() : 1 / (below * below);
    }
};

TEST_F(AttentionBackward, RandomOptions) { expect_random_backwards<bf16_t, 64>(1, 8); }
TEST_F(AttentionBackward, RandomOptionsWithAFunctor) {
    expect_random_backwards<bf16_t, 256, 256, Bend>(100, 1);
}
TEST_F(AttentionBackward, RandomOptionsInHalves) { expect_random_backwards<fp16_t, 128>(300, 4); }
#if !CK_TILE_BACKEND_EMULATOR
TEST_F(AttentionBackward, EveryHeadSize) {
    expect_random_backwards<bf16_t, 96>(200, 2);
    expect_random_backwards<bf16_t, 192, 128>(400, 1);
    expect_random_backwards<fp16_t, 192>(500, 1);
    expect_random_backwards<fp16_t, 64, 64, Bend>(600, 1);
}
#endif

TEST_F(AttentionBackward, ABlockTakesSeveralTiles) {
    const index_t heads = 2 * multiprocessor_count() + 1;
    Problem problem({.heads = heads,
                     .kv_heads = heads,
                     .queries = 130,
                     .keys = 131,
                     .head_size = 8,
                     .v_head_size = 8,
                     .mask = attention_mask::causal()});
    run(problem);
    EXPECT_EQ(problem.check_backward(), "");
    run_adding_dq<64, 64>(problem);
    EXPECT_EQ(problem.check_backward(), "");
}

TEST_F(AttentionBackward, BlocksShareAGroupOnlyIfThereAreFewTiles) {
    const index_t many = 4 * multiprocessor_count();
    for (const index_t batch : {1, many / 2, many}) {
        Problem problem({.batch = batch,
                         .heads = 6,
                         .queries = 5,
                         .keys = 9,
                         .head_size = 16,
                         .v_head_size = 8});
        const attention_impl::backward_job<bf16_t, keep_score> job(problem.args(),
                                                                   problem.gradients());
        EXPECT_EQ(job.splits, batch == 1 ? 6 : many / batch);
        run(problem);
        EXPECT_EQ(problem.check_backward(), "") << batch;
    }
}

TEST_F(AttentionBackward, DeterministicRepeatsHaveTheSameBits) {
    const fmha::Options options{.heads = 2,
                                .queries = is_emulated() ? 20 : 700,
                                .keys = has_tma_gemm() ? 3100 : 300,
                                .head_size = 16,
                                .v_head_size = 8,
                                .has_sinks = true};
    Problem fast(options), problem(options, true);
    EXPECT_EQ(run(fast), has_tma_gemm() ? "hopper atomic" : "portable");
    EXPECT_EQ(fast.check_backward(), "");
    EXPECT_LE(problem.workspace().bytes, fast.workspace().bytes);

    const auto bits = [&] {
        EXPECT_EQ(run(problem), has_tma_gemm() ? "hopper" : "portable");
        std::string all;
        const auto append = [&](auto& x) {
            x.download();
            all.append(reinterpret_cast<const char*>(x.host.data()),
                       x.host.size() * sizeof(x.host[0]));
        };
        append(problem.d_q), append(problem.d_k), append(problem.d_v), append(problem.d_sinks);
        return all;
    };
    const std::string first = bits();
    EXPECT_EQ(problem.check_backward(), "");
    for (index_t repeat = 0; repeat < (is_emulated() ? 1 : 20); ++repeat) {
        EXPECT_TRUE(bits() == first);
    }
}

bool is_zero(const std::vector<bf16_t>& all, long_index_t first, long_index_t count) {
    return std::all_of(all.begin() + first, all.begin() + first + count,
                       [](bf16_t x) { return type_convert<float>(x) == 0; });
}

TEST_F(AttentionBackward, QueriesThatSeeNoKeyGetZero) {
    for (const bool has_sinks : {false, true}) {
        Problem problem(
            {.queries = 5, .keys = 2, .mask = attention_mask::causal(), .has_sinks = has_sinks});
        std::fill(problem.sinks.host.begin(), problem.sinks.host.end(),
                  -numeric<float>::infinity());
        problem.upload();
        run(problem);
        EXPECT_EQ(problem.check_backward(), "");
        EXPECT_TRUE(is_zero(problem.d_q.host, 0, 3 * 64));
        EXPECT_FALSE(is_zero(problem.d_q.host, 4 * 64, 64));
    }
}

TEST_F(AttentionBackward, KeysThatNoQuerySeesGetZero) {
    // Of these packed sequences, most have keys and half have no queries.
    Problem packed({.batch = 6, .queries = 1, .keys = 200, .is_packed = true});
    const std::vector<index_t>&queries = packed.query_starts.host, &keys = packed.key_starts.host;
    run_adding_dq<64, 64>(packed);
    EXPECT_EQ(packed.check_backward(), "");
    index_t unseen = 0;
    for (index_t b = 0; b < 6; ++b) {
        const index_t count = queries[b] == queries[b + 1] ? keys[b + 1] - keys[b] : 0;
        EXPECT_TRUE(is_zero(packed.d_k.host, keys[b] * 64, count * 64) &&
                    is_zero(packed.d_v.host, keys[b] * 64, count * 64));
        unseen += count;
    }
    EXPECT_GT(unseen, 128);

    Problem windowed({.queries = 3, .keys = 300, .mask = {.left = 4}});
    run(windowed);
    EXPECT_EQ(windowed.check_backward(), "");
    EXPECT_TRUE(is_zero(windowed.d_k.host, 0, 293 * 64) && is_zero(windowed.d_v.host, 0, 293 * 64));
}

TEST_F(AttentionBackward, AnySizeMayBeZero) {
    for (const fmha::Options& options : {fmha::Options{.batch = 0, .has_sinks = true},
                                         {.heads = 0, .kv_heads = 0},
                                         {.queries = 0, .has_sinks = true},
                                         {.keys = 0, .has_sinks = true},
                                         {.queries = 0, .keys = 0}}) {
        Problem problem(options);
        run(problem);
        EXPECT_EQ(problem.check_backward(), "");
    }
}

TEST_F(AttentionBackward, ScoresFarBelowZero) {
    // Each product is -51,200, but for one key's -46,080.
    Problem problem({.queries = 3, .keys = 150, .scale = 1.0F});
    std::fill(problem.q.host.begin(), problem.q.host.end(), bf16_t(20.0F));
    std::fill(problem.k.host.begin(), problem.k.host.end(), bf16_t(-40.0F));
    std::fill_n(problem.k.host.begin() + 7 * 64, 64, bf16_t(-36.0F));
    problem.upload();
    for (const bool adds_dq : {false, true}) {
        adds_dq ? run_adding_dq<64, 64>(problem) : static_cast<void>(run(problem));
        EXPECT_EQ(problem.check_backward(), "");
        EXPECT_TRUE(is_zero(problem.d_v.host, 0, 7 * 64));
        EXPECT_FALSE(is_zero(problem.d_v.host, 7 * 64, 64));
    }
}

TEST_F(AttentionBackward, BadArgumentsAreNamedBeforeAnythingIsWritten) {
    Problem problem({.heads = 2, .queries = 9, .keys = 7});
    struct Call {
        attention_args<bf16_t> args;
        attention_gradients<bf16_t> gradients;
        device_workspace workspace;
    };
    const auto expect = [&](const std::string& words, const auto& spoil) {
        Call call{problem.args(), problem.gradients(), problem.workspace()};
        spoil(call);
        try {
            attention_backward_up_to<64>(call.args, call.gradients, nullptr, call.workspace);
            ADD_FAILURE() << "not refused: " << words;
        } catch (const std::invalid_argument& error) {
            EXPECT_EQ(std::string(error.what()).substr(0, 20 + words.size()),
                      "attention_backward: " + words);
        }
    };
    expect("lse is null", [](Call& c) { c.args.lse = nullptr; });
    expect("o is null", [](Call& c) { c.args.o.data = nullptr; });
    expect("d_o is null", [](Call& c) { c.gradients.d_o.data = nullptr; });
    expect("d_v is null", [](Call& c) { c.gradients.d_v.data = nullptr; });
    expect("d_q must start at a multiple of 16", [](Call& c) { ++c.gradients.d_q.data; });
    expect("d_k must have strides", [](Call& c) { c.gradients.d_k.row_stride = 68; });
    expect("d_q overlaps o", [](Call& c) { c.gradients.d_q = c.args.o; });
    expect("d_v overlaps d_k", [](Call& c) { c.gradients.d_v = c.gradients.d_k; });
    expect("d_q overlaps itself", [](Call& c) { c.gradients.d_q.head_stride = 0; });
    expect("d_sinks needs sinks", [](Call& c) { c.gradients.d_sinks = c.args.lse; });
    expect("kv_heads must be 0 if", [](Call& c) { c.args.heads = 0; });
    expect("workspace is smaller", [](Call& c) { --c.workspace.bytes; });
    expect("workspace is null", [](Call& c) { c.workspace.data = nullptr; });
    expect("workspace overlaps", [](Call& c) { c.workspace.data = c.gradients.d_q.data; });
    expect("head_size or v_head_size is above", [](Call& c) { c.args.v_head_size = 72; });
    for (fmha::Tensor<bf16_t>* x : {&problem.d_q, &problem.d_k, &problem.d_v}) {
        x->download();
        EXPECT_TRUE(std::all_of(x->host.begin(), x->host.end(),
                                [](bf16_t y) { return ck_tile::isnan(y); }));
    }
}

#if CK_TILE_BACKEND_EMULATOR && CK_TILE_WARP_SIZE == 64
TEST_F(AttentionBackward, HasNoBankConflicts) {
    const ScopedVariable profiled("CK_TILE_PROFILE", "1");
    detail::emulator::profile::of_program().take_report();
    Problem narrow({.queries = 128, .keys = 128});
    fmha::BackwardProblem<fp16_t> wide(
        {.queries = 128, .keys = 128, .head_size = 128, .v_head_size = 128});
    run(narrow);
    run<128>(wide);
    const std::string report = detail::emulator::profile::of_program().take_report();
    EXPECT_NE(report.find("portable.hpp"), std::string::npos);
    EXPECT_EQ(report.find("-way"), std::string::npos) << report;
}
#endif

#if !CK_TILE_BACKEND_EMULATOR
/// The second sequence of every tensor lies 2^31 elements after the first, and the call is a graph.
TEST_F(AttentionBackward, FarApartAndInAGraph) {
    for (const bool deterministic : {false, true}) {
        Problem problem({.batch = 2, .heads = 2, .queries = 150, .keys = 4100, .has_sinks = true},
                        deterministic);
        attention_up_to<64>(problem.args());
        constexpr long_index_t far = (long_index_t{1} << 31) + 64, each = 1 << 19;
        const DeviceMem all((far + 8 * each) * sizeof(bf16_t));
        const std::array tensors{&problem.q,   &problem.k,   &problem.v,   &problem.o,
                                 &problem.d_o, &problem.d_q, &problem.d_k, &problem.d_v};
        const auto moved = [&](index_t i) {
            return static_cast<bf16_t*>(all.GetDeviceBuffer()) + i * each;
        };
        const auto copy = [&](bool back) {
            for (index_t i = 0; i < 16; ++i) {
                const std::size_t size = tensors[i / 2]->host.size() / 2;
                bf16_t* const dense = tensors[i / 2]->on(fmha::Side::device) + i % 2 * size;
                bf16_t* const apart = moved(i / 2) + i % 2 * far;
                ASSERT_EQ(hipMemcpy(back ? dense : apart, back ? apart : dense,
                                    size * sizeof(bf16_t), hipMemcpyDeviceToDevice),
                          hipSuccess);
            }
        };
        auto args = problem.args();
        auto gradients = problem.gradients();
        args.q = {moved(0), far}, args.k = {moved(1), far}, args.v = {moved(2), far};
        args.o = {moved(3), far}, gradients.d_o = {moved(4), far};
        gradients.d_q = {moved(5), far}, gradients.d_k = {moved(6), far},
        gradients.d_v = {moved(7), far};

        hipStream_t stream{};
        hipGraph_t graph{};
        hipGraphExec_t replay{};
        ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
        ASSERT_EQ(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal), hipSuccess);
        attention_backward_up_to<64>(args, gradients, stream, problem.workspace());
        ASSERT_EQ(hipStreamEndCapture(stream, &graph), hipSuccess);
        ASSERT_EQ(hipGraphInstantiateWithFlags(&replay, graph, 0), hipSuccess);
        copy(false);
        for (index_t repeat = 0; repeat < 2; ++repeat) {
            ASSERT_EQ(hipGraphLaunch(replay, stream), hipSuccess);
        }
        ASSERT_EQ(hipStreamSynchronize(stream), hipSuccess);
        copy(true);
        EXPECT_EQ(problem.check_backward(), "");
        EXPECT_EQ(hipGraphExecDestroy(replay), hipSuccess);
        EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
        EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
    }
}
#endif

} // namespace
} // namespace ck_tile::test
