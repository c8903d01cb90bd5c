#include "ck_tile/ops/rope.hpp"
#include "ops/rope/rope_check.hpp"
#include "support/device_test.hpp"
#include "support/refusal.hpp"

namespace ck_tile::test {
namespace {

using Rope = DeviceTest;

TEST_F(Rope, RandomCases) {
    std::mt19937 random(1);
    const auto from_one = [&](int n) { return 1 + static_cast<int>(random() % n); };
    for (int round = 0; round < 32; ++round) {
        const int unit = round % 2 == 0 ? 8 : 1, rotary = 2 * unit * from_one(5);
        const RopeCase x{from_one(20),
                         from_one(round < 8 ? 70 : 5),
                         from_one(3),
                         rotary + unit * (from_one(4) - 1),
                         rotary,
                         static_cast<rope_style>(round / 2 % 2),
                         round / 4 % 4 != 0,
                         round % 5 == 0,
                         unit * (round % 3)};
        round % 3 == 0 ? check_rope<fp16_t, fp16_t, fp16_t>(x)
                       : check_rope<bf16_t, float, fp8_t>(x);
    }
    check_rope<bf16_t, float, fp8_t>({5, 2, 1, 16, 0});
}

TEST_F(Rope, EachStyleTurnsItsOwnPairs) {
    const DeviceVector<fp16_t> table({fp16_t{0}, fp16_t{1}, fp16_t{1}, fp16_t{0}});
    const DeviceVector<std::int64_t> zero(1, 0);
    const auto turned = [&](rope_style style, bool is_inverse) {
        const DeviceVector<fp16_t> q({fp16_t{1}, fp16_t{2}, fp16_t{3}, fp16_t{4}, fp16_t{5}});
        rope<fp16_t, fp16_t>(
            {{q.data()}, {}, {}, zero.data(), table.data(), 1, 1, 1, 0, 5, 4, style, is_inverse});
        std::vector<float> values;
        for (const fp16_t value : q.read()) {
            values.push_back(type_convert<float>(value));
        }
        return values;
    };
    // The first pair turns by a right angle, and the second not at all.
    EXPECT_EQ(turned(rope_style::neox, false), std::vector<float>({-3, 2, 1, 4, 5}));
    EXPECT_EQ(turned(rope_style::interleaved, false), std::vector<float>({-2, 1, 3, 4, 5}));
    EXPECT_EQ(turned(rope_style::interleaved, true), std::vector<float>({2, -1, 3, 4, 5}));
}

TEST_F(Rope, RefusesBadArgumentsAndIndices) {
    const DeviceVector<fp16_t> memory(64, fp16_t{});
    fp16_t* const p = memory.data();
    const DeviceVector<std::int64_t> one(1, 1);
    rope_args<fp16_t> args{{p}, {p + 4}, {p + 8}, one.data(), p + 16, 2, 1, 1, 1, 4};
    rope_cache<fp16_t> cache{{p + 32}, {p + 40}, one.data(), 2, 1};
    const auto run = [&] { rope(args, cache); };
    EXPECT_EQ(message_of(run), "accepted");
    EXPECT_EQ(message_of([&] { rope(args); }), "rope: v needs a cache");
    if (is_emulated()) {
        cache.page_size = 1;
        expect_refusal("a slot must be below", run);
        cache.page_size = 2;
        args.table_rows = 1;
        expect_refusal("a position must be a row of the table", run);
    }
    cache.v.data = p + 39;
    EXPECT_EQ(message_of(run), "rope: cache.v overlaps cache.k");
    args.rotary_size = 3;
    EXPECT_EQ(message_of(run), "rope: rotary_size must be even, and at most head_size");
}

} // namespace
} // namespace ck_tile::test
