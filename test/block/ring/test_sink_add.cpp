// Adding tiles to a sink.
#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_ring.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using SinkAdd = DeviceTest;

CK_TILE_HOST_DEVICE float addend(index_t row, index_t column) {
    return static_cast<float>(row * 200 + column + 1);
}

/// Each block adds the same tile twice to the second matrix, and between those stores it to a
/// matrix of its own, unless it Races.
template <index_t M, index_t N, tile_access Access, bool Races = false>
struct AddTwice {
    static constexpr index_t threads = 256, first_row = 8, first_column = 4;
    using Ring = block_ring<lds_tile<fp16_t, 8, 64>, threads>;
    tile_sink<float, Access> sink;

    CK_TILE_DEVICE void operator()(auto& ring) const {
        if (ring.consumes) {
            typename DefaultBlockGemm<fp16_t, M, N, threads>::CTile tile{};
            map_positions(tile, {0, 0}, [](float, index_t i, index_t j) { return addend(i, j); });
            ring.add(sink, tile, {first_row, first_column, 1});
            ring.store(sink, tile, {first_row, first_column, Races ? 1 : 2 + get_block_id()});
            ring.add(sink, tile, {first_row, first_column, 1});
        }
    }
};

/// The tile hangs over both edges of a matrix, whose rows have gaps between them.
template <index_t M, index_t N, tile_access Access = tile_access::aligned, bool Races = false>
void expect_sums() {
    using Kernel = AddTwice<M, N, Access, Races>;
    constexpr index_t blocks = 5, rows = M - 3, columns = N - (Access == tile_access::any ? 9 : 8),
                      stride = N;
    const DeviceVector<float> sums((2 + blocks) * rows * stride, 0.5F);
    launch_ring(nullptr,
                Kernel{row_major_matrix(sums.data(), rows, columns, stride)
                           .batched(2 + blocks, rows * stride)},
                blocks);
    const std::vector<float> found = sums.read();
    for (index_t i = 0; i < static_cast<index_t>(found.size()); ++i) {
        const index_t batch = i / stride / rows, row = i / stride % rows - Kernel::first_row;
        const index_t column = i % stride - Kernel::first_column;
        const bool is_touched = batch > 0 && row >= 0 && column >= 0 && i % stride < columns;
        const float wanted =
            batch == 1 ? 0.5F + 2 * blocks * addend(row, column) : addend(row, column);
        ASSERT_EQ(found[i], is_touched ? wanted : 0.5F) << M << " x " << N << " at " << i;
    }
}

TEST_F(SinkAdd, BlocksAddToTheSameElements) {
    expect_sums<256, 128>(); // On Hopper, pairs of boxes.
    expect_sums<128, 96>();  // An odd number of them.
    expect_sums<64, 128>();  // Warpgroups side by side.
    expect_sums<128, 48>();  // No whole boxes.
    expect_sums<128, 64, tile_access::any>();
}

#if CK_TILE_BACKEND_EMULATOR
TEST_F(SinkAdd, AStoreRacesWithAnAddition) {
    try {
        expect_sums<128, 64, tile_access::aligned, true>();
        ADD_FAILURE() << "no finding";
    } catch (const std::runtime_error& error) {
        EXPECT_NE(std::string(error.what()).find("race"), std::string::npos) << error.what();
    }
}
#endif

} // namespace
} // namespace ck_tile::test
