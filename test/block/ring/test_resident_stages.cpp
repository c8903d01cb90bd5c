// A ring's resident stages, and a GEMM on the leading part of an LDS tile.
#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_ring.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

#include <random>

namespace ck_tile::test {
namespace {

using ResidentStages = DeviceTest;

/// Tile t of c is tile t of a, times the sum of b's tiles. Only the first `depth` columns of a, and
/// `depth` x `width` of each tile of b, take part.
template <index_t Count>
struct KeepA {
    static constexpr index_t side = 64, width = 32, depth = 48, tiles = 5, steps = 3;
    static constexpr index_t threads = side / DefaultWarpGemm<fp16_t>::kM * get_warp_size();
    using Multiply = DefaultBlockGemm<fp16_t, side, width, threads, 1>;
    using A = lds_tile<fp16_t, side, side>;
    using B = lds_tile<fp16_t, side, side, matrix_order::column_major>;
    using Ring = block_ring<B, threads, 1, ring_copies::best, 0, resident_stages<A, Count>>;

    tile_source<A> a;
    tile_source<B> b;
    tile_sink<float> c;

    template <typename End>
    CK_TILE_DEVICE void operator()(End& ring) const {
        for (index_t tile = 1 - Count; tile < tiles; ++tile) {
            if (const index_t ahead = tile + Count - 1; ahead < tiles) {
                ring.resident.copy(ring.resident.acquire(), a, {ahead * side, 0});
                ring.resident.commit();
            }
            if (tile < 0) {
                continue;
            }
            const A& kept = ring.resident.wait();
            auto sums = Multiply::MakeCBlockTile();
            for (index_t step = 0; step < steps; ++step) {
                ring.copy(ring.acquire(), b, {0, step * side});
                ring.commit();
                if constexpr (End::consumes) {
                    const B& passing = ring.wait();
                    Multiply{}(sums, kept.template leading<side, depth>(),
                               passing.template leading<width, depth>());
                    ring.release();
                }
            }
            ring.resident.release();
            ring.store(c, sums, {tile * side, 0});
        }
    }
};

template <index_t Count>
void expect_kept_products() {
    using K = KeepA<Count>;
    constexpr index_t m = K::tiles * K::side, k = K::steps * K::side;
    std::mt19937 random(Count);
    std::vector<fp16_t> left(std::size_t{m} * K::side), right(std::size_t{k} * K::side);
    for (auto* matrix : {&left, &right}) {
        std::generate(matrix->begin(), matrix->end(),
                      [&] { return static_cast<float>(random() % 7); });
    }
    const DeviceVector<fp16_t> a(left), b(right);
    const DeviceVector<float> c(std::size_t{m} * K::width, -1);
    launch_ring(nullptr,
                K{row_major_matrix(a.data(), m, K::side), column_major_matrix(b.data(), K::side, k),
                  row_major_matrix(c.data(), m, K::width)},
                1);
    const std::vector<float> found = c.read();
    for (index_t i = 0; i < m * K::width; ++i) {
        float sum = 0;
        for (index_t d = 0; d < k; ++d) {
            const float x = left[i / K::width * K::side + d % K::side];
            sum += d % K::side < K::depth ? x * float{right[d * K::side + i % K::width]} : 0;
        }
        ASSERT_EQ(found[i], sum) << i;
    }
}

TEST_F(ResidentStages, One) { expect_kept_products<1>(); }
TEST_F(ResidentStages, TwoWithTheNextOnItsWay) { expect_kept_products<2>(); }

struct OnlyWithTma : KeepA<1> {
    static constexpr bool kIsSupported = Ring::kUsesTma;
};

TEST_F(ResidentStages, TheHostLearnsWhetherAKernelCanRun) {
    EXPECT_TRUE(can_launch_ring<KeepA<1>>());
    EXPECT_EQ(can_launch_ring<OnlyWithTma>(), has_tma_gemm());
}

} // namespace
} // namespace ck_tile::test
