#include "random_decode.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using AttentionDecode = DeviceTest;

template <typename T, typename KV, index_t D>
void expect_random_decodes(std::uint32_t first_seed, std::uint32_t count) {
    for (std::uint32_t seed = first_seed; seed < first_seed + count * (is_emulated() ? 1 : 8);
         ++seed) {
        EXPECT_EQ((check_random_decode<T, KV, D>(seed)), "") << "seed " << seed;
    }
}

TEST_F(AttentionDecode, RandomOptions) { expect_random_decodes<bf16_t, bf16_t, 64>(1, 40); }

} // namespace
} // namespace ck_tile::test
