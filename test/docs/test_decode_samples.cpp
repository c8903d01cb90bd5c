// Runs the samples of the page on decode.
#include "ck_tile/ops/attention_decode.hpp"
#include "fmha/paged_problem.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test::decode_samples {

using DecodeSamples = DeviceTest;

constexpr index_t batch = 2, longest = 300;

TEST_F(DecodeSamples, Paged) {
    fmha::PagedProblem<bf16_t> problem({batch, 8, 2, 1, longest}, 16);
    const auto given = problem.decode_args();
    const bf16_t *q = given.q.data, *k_pool = given.k.data, *v_pool = given.v.data;
    bf16_t* const o = given.o.data;
    const index_t *lengths = given.key_counts, *table = problem.cache().page_table;
    const index_t pages = problem.pages;
    hipStream_t stream = nullptr;
#include "attention_decode.inc"
    EXPECT_EQ(problem.check_forward(), "");
}

/// The two halves of the keys give what all of them do.
TEST_F(DecodeSamples, Merge) {
    fmha::Problem<bf16_t> problem({.batch = batch, .heads = 8, .keys = longest, .has_lse = true});
    const DeviceVector<bf16_t> outputs(2 * problem.o.host.size(), 0);
    const DeviceVector<float> lses(2 * problem.lse.host.size(), 0);
    bf16_t *prefix_o = outputs.data(), *rest_o = prefix_o + problem.o.host.size();
    float *prefix_lse = lses.data(), *rest_lse = prefix_lse + problem.lse.host.size();
    for (const long_index_t half : {0, 1}) {
        auto args = problem.args();
        args.keys = longest / 2;
        args.k = {args.k.data + half * args.keys * 64, long_index_t{longest} * 64};
        args.v = {args.v.data + half * args.keys * 64, long_index_t{longest} * 64};
        args.o.data = half == 0 ? prefix_o : rest_o;
        args.lse = half == 0 ? prefix_lse : rest_lse;
        attention_decode(args, {});
    }
    bf16_t* const o = problem.args().o.data;
    float* const lse = problem.args().lse;
    hipStream_t stream = nullptr;
#include "merge_attention.inc"
    EXPECT_EQ(problem.check_forward(), "");
}

} // namespace ck_tile::test::decode_samples
