#include "ck_tile/ops/attention.hpp"
#include "random_options.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using AttentionForward = DeviceTest;

template <typename T, index_t D, index_t Dv = D>
void expect_random_forwards(std::uint32_t first_seed, std::uint32_t count) {
    for (std::uint32_t seed = first_seed; seed < first_seed + count * (is_emulated() ? 1 : 8);
         ++seed) {
        fmha::Problem<T> problem(random_options(seed, D, Dv));
        attention_up_to<D, Dv>(problem.args());
        EXPECT_EQ(problem.check_forward(), "") << "seed " << seed;
    }
}

TEST_F(AttentionForward, RandomOptions) { expect_random_forwards<bf16_t, 64>(1, 24); }
TEST_F(AttentionForward, RandomOptionsInHalves) { expect_random_forwards<fp16_t, 128>(1000, 8); }

} // namespace
} // namespace ck_tile::test
