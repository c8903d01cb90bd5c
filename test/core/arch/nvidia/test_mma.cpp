// mma.sync and ldmatrix.
#include "core/arch/nvidia/fixture.hpp"

namespace ck_tile::test {
namespace {

using Mma = DeviceTest;

template <typename T>
struct MultiplyFragments {
    CK_TILE_DEVICE void operator()(const T* a, const T* b, float* c) const {
        const index_t lane = get_lane_id();
        std::uint32_t x[4], y[2];
        detail::sum_of<T> sums[4];
        __builtin_memcpy(x, a + 16 / sizeof(T) * lane, sizeof x);
        __builtin_memcpy(y, b + 8 / sizeof(T) * lane, sizeof y);
        for (index_t i = 0; i < 4; ++i) {
            sums[i] = static_cast<detail::sum_of<T>>(4 * lane + i);
        }
        ptx::mma<T>(sums, x, y, detail::here());
        for (index_t i = 0; i < 4; ++i) {
            c[4 * lane + i] = static_cast<float>(sums[i]);
        }
    }
};

template <typename T>
void expect_mma() {
    constexpr int word = 4 / sizeof(T);
    const SmallMatrix a(16, 8 * word, 1), b(8, 8 * word, 2);
    std::vector<T> b_fragments;
    for (int lane = 0; lane < 32; ++lane) {
        for (int i = 0; i < 2 * word; ++i) {
            const int k = (i / word * 4 + lane % 4) * word + i % word;
            b_fragments.push_back(type_convert<T>(b(lane / 4, k)));
        }
    }
    const DeviceVector<T> x(fragments_of<T>(a)), y(b_fragments);
    const DeviceVector<float> c(128, 0);
    run_warps<MultiplyFragments<T>>(1, x.data(), y.data(), c.data());
    EXPECT_EQ(c.read(), accumulators_of(a, b, 1));
}

TEST_F(Mma, MultipliesFragments) {
    expect_mma<fp16_t>();
    expect_mma<bf16_t>();
    expect_mma<std::int8_t>();
}

/// Element i of LDS holds i, and lane l points at row 5 l % 32.
template <bool Transposes>
struct LoadScatteredRows {
    CK_TILE_DEVICE void operator()(std::uint16_t* out) const {
        alignas(16) __shared__ std::uint16_t lds[256];
        const index_t lane = get_lane_id();
        for (index_t i = lane; i < 256; i += 32) {
            lds[i] = static_cast<std::uint16_t>(i);
        }
        block_sync_lds();
        const auto words = ptx::ldmatrix<Transposes>(lds + 5 * lane % 32 * 8, detail::here());
        __builtin_memcpy(out + 8 * lane, &words, sizeof words);
    }
};

TEST_F(Mma, LdmatrixDealsOutRowsOrColumns) {
    const DeviceVector<std::uint16_t> plain(256, 0), transposed(256, 0);
    run_warps<LoadScatteredRows<false>>(1, plain.data());
    run_warps<LoadScatteredRows<true>>(1, transposed.data());
    const auto rows = plain.read(), columns = transposed.read();
    for (int i = 0; i < 256; ++i) {
        const int lane = i / 8, matrix = i % 8 / 2, across = lane % 4 * 2 + i % 2;
        ASSERT_EQ(rows[i], 5 * (8 * matrix + lane / 4) % 32 * 8 + across) << i;
        ASSERT_EQ(columns[i], 5 * (8 * matrix + across) % 32 * 8 + lane / 4) << i;
    }
}

} // namespace
} // namespace ck_tile::test
