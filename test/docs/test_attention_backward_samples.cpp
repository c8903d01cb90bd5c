// Runs the samples of the page on attention's backward pass.
#include "ck_tile/ops/attention_backward.hpp"
#include "fmha/backward_problem.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test::backward_samples {

using BackwardSamples = DeviceTest;

#include "attention_derivative.inc"

TEST_F(BackwardSamples, WithAFunctor) {
    fmha::BackwardProblem<bf16_t, Temperature> problem({.queries = 19, .keys = 23}, false, {0.5F});
    const auto args = problem.args();
    attention_up_to<64>(args);
    const auto given = problem.gradients();
    const bf16_t* const d_o = given.d_o.data;
    bf16_t *d_q = given.d_q.data, *d_k = given.d_k.data, *d_v = given.d_v.data;
    hipStream_t stream = nullptr;
#include "attention_backward.inc"
    EXPECT_EQ(problem.check_backward(), "");
}

} // namespace ck_tile::test::backward_samples
