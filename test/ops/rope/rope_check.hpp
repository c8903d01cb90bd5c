// Runs RoPE on a packed QKV against its reference, and compares whole allocations.
#pragma once

#include "ck_tile/ops/rope/reference.hpp"
#include "support/device_rows.hpp"

#include <numeric>

namespace ck_tile::test {

struct RopeCase {
    int tokens, heads, kv_heads, head_size, rotary_size;
    rope_style style = rope_style::neox;
    bool has_cache = true, is_inverse = false;
    int gap = 0; ///< After each token.
};

/// The two may differ by the last place of T.
template <typename T>
void expect_same(const std::vector<T>& found, const std::vector<T>& expected, const char* name) {
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double wanted = type_convert<float>(expected[i]);
        ASSERT_NEAR(type_convert<float>(found[i]), wanted,
                    type_convert<float>(numeric<T>::epsilon()) * std::abs(wanted) + 2e-6)
            << name << ", element " << i;
    }
}

template <typename T, typename Table, typename KV>
void check_rope(const RopeCase& x) {
    SCOPED_TRACE(testing::Message()
                 << x.tokens << " tokens, heads of " << x.head_size << " and " << x.rotary_size
                 << ", style " << static_cast<int>(x.style) << ", cache " << x.has_cache);
    constexpr int table_rows = 50, page_size = 3;
    const int pages = x.tokens / page_size + 2,
              stride = (x.heads + 2 * x.kv_heads) * x.head_size + x.gap;
    const int of_cache = pages * page_size * x.kv_heads * x.head_size;
    std::mt19937 random(x.tokens);
    std::vector<T> qkv = random_rows<T>(x.tokens, stride, 1).mData;
    std::vector<KV> cache(std::size_t{2} * of_cache, type_convert<KV>(7));
    std::vector<Table> table = rope_table<Table>(table_rows, x.rotary_size);
    std::vector<std::int64_t> positions(x.tokens), slots(std::size_t{page_size} * pages);
    std::generate(positions.begin(), positions.end(), [&] { return random() % table_rows; });
    std::iota(slots.begin(), slots.end(), -2);
    std::shuffle(slots.begin(), slots.end(), random);
    // The small one makes an 8-bit cache saturate.
    std::vector<float> scales(x.kv_heads, 0.5F);
    scales.back() = 0x1p-8F;

    const auto run = [&](T* data, KV* paged, const Table* angles, const std::int64_t* at,
                         const std::int64_t* to, const float* factors, const auto& call) {
        T* const k = data + x.heads * x.head_size;
        const rope_args<T, Table> args{
            {data, stride},
            {k, stride},
            {x.has_cache ? k + x.kv_heads * x.head_size : nullptr, stride},
            at,
            angles,
            table_rows,
            x.tokens,
            x.heads,
            x.kv_heads,
            x.head_size,
            x.rotary_size,
            x.style,
            x.is_inverse};
        // V's pages are (head, row, column).
        const paged_heads<KV> values{paged + of_cache,        of_cache / pages, x.head_size,
                                     page_size * x.head_size, factors,          1};
        x.has_cache
            ? call(args,
                   rope_cache<KV>{{.data = paged, .scale = factors}, values, to, page_size, pages})
            : call(args);
    };
    const DeviceVector<T> device_qkv(qkv);
    const DeviceVector<KV> device_cache(cache);
    const DeviceVector<Table> device_table(table);
    const DeviceVector<std::int64_t> device_positions(positions), device_slots(slots);
    const DeviceVector<float> device_scales(scales);
    run(device_qkv.data(), device_cache.data(), device_table.data(), device_positions.data(),
        device_slots.data(), device_scales.data(), [](const auto&... all) { rope(all...); });
    run(qkv.data(), cache.data(), table.data(), positions.data(), slots.data(), scales.data(),
        [](const auto&... all) { reference_rope(all...); });
    expect_same(device_qkv.read(), qkv, "qkv");
    expect_same(device_cache.read(), cache, "cache");
}

} // namespace ck_tile::test
