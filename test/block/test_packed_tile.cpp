#include "ck_tile/block/packed_tile.hpp"
#include "core/tensor/tile_fixture.hpp"

namespace ck_tile::test {
namespace {

using PackedTile = DeviceTest;

/// Replaces each of two tiles by the one before it.
struct ShiftTiles {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        packed_tile<static_distributed_tensor<std::int16_t, Layout>> earlier;
        for (index_t i = 0; i < 2; ++i) {
            const auto own = load_tile(make_tile_window(dense_window(tiles, i), Layout{}));
            store_tile(dense_window(tiles, i), cast_tile<int>(earlier.tile()));
            earlier = cast_tile<std::int16_t>(own);
        }
    }
};

TEST_F(PackedTile, StartsAsZerosAndKeepsATile) {
    const DeviceVector<int> tiles(counting(2 * cells));
    run_warps<ShiftTiles>(2, tiles.data());
    expect_tile(tiles.read(), 0, [](int, int) { return 0; });
    expect_tile(tiles.read(), 1, [](int i, int j) { return i * columns + j + 1; });
}

} // namespace
} // namespace ck_tile::test
