#include "fmha/backward_problem.hpp"
#include "random_options.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using AttentionBackward = DeviceTest;

template <index_t D, index_t Dv = D, typename Problem>
std::string run_both_passes(Problem& problem) {
    attention_up_to<D, Dv>(problem.args());
    return attention_backward_up_to<D, Dv>(problem.args(), problem.gradients(), nullptr,
                                           problem.workspace());
}

TEST_F(AttentionBackward, RandomOptions) {
    for (std::uint32_t seed = 1; seed < 12; ++seed) {
        fmha::BackwardProblem<bf16_t> problem(random_options(seed, 64, 64));
        run_both_passes<64>(problem);
        EXPECT_EQ(problem.check_backward(), "") << "seed " << seed;
    }
}

} // namespace
} // namespace ck_tile::test
