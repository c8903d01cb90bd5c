// Runs the samples of the page on attention.
#include "ck_tile/ops/attention.hpp"
#include "fmha/problem.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test::forward_samples {

using ForwardSamples = DeviceTest;

#include "attention_functor.inc"

TEST_F(ForwardSamples, Causal) {
    const index_t batch = 1, length = 9;
    fmha::Problem<bf16_t> problem(
        {batch, 8, 2, length, length, 128, 128, attention_mask::causal()});
    const auto given = problem.args();
    const bf16_t *q = given.q.data, *k = given.k.data, *v = given.v.data;
    bf16_t* const o = given.o.data;
    hipStream_t stream = nullptr;
#include "attention.inc"
    EXPECT_EQ(problem.check_forward(), "");
}

/// Documents in one sequence give what packed sequences do.
TEST_F(ForwardSamples, PackingAndFunctor) {
    const index_t total_rows = 5, longest = 3;
    const DeviceVector<index_t> first_rows({0, 2, 5}), documents({7, 7, 8, 8, 8});
    fmha::Problem<bf16_t> problem({.queries = total_rows, .keys = total_rows});
    const DeviceVector<bf16_t> by_functor(problem.o.host);
    auto args = problem.args();
    attention_args<bf16_t, SameDocument> whole{
        args.q, args.k, args.v, {by_functor.data()}, 1, 1, total_rows, total_rows, 64};
    whole.score = {documents.data()};
    attention_up_to<64>(whole);

    const index_t* const starts = first_rows.data();
    args.batch = 2;
#include "attention_packed.inc"
    attention(args);
    problem.o.download();
    const std::vector<bf16_t> found = by_functor.read();
    for (std::size_t i = 0; i < found.size(); ++i) {
        ASSERT_NEAR(found[i], problem.o.host[i], 0x1p-6) << i;
    }
}

} // namespace ck_tile::test::forward_samples
