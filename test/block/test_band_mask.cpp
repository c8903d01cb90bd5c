#include "ck_tile/block/band_mask.hpp"
#include "core/tensor/tile_fixture.hpp"

namespace ck_tile::test {
namespace {

using BandMask = DeviceTest;

/// A thread's columns lie in every quarter of the tile.
using Striped = tile_layout<tile_dim<by::step<2>, by::warp<2>, by::lane<rows / 4>>,
                            tile_dim<by::step<4>, by::lane<4>>>;

/// The tile starts at (10, 100), and row i has its edge at column `edge` + i % 3.
struct MaskEachSide {
    CK_TILE_DEVICE void operator()(int* tiles, index_t edge) const {
        const auto edge_of = [&](index_t i) { return edge + i % 3; };
        auto from = load_tile(make_tile_window(dense_window(tiles), Striped{})), before = from;
        mask_from(from, {10, 100}, poison, edge_of);
        mask_before(before, {10, 100}, poison, edge_of, edge + 2);
        store_tile(dense_window(tiles), from);
        store_tile(dense_window(tiles, 1), before);
    }
};

TEST_F(BandMask, TheEdgeMayLieAnywhere) {
    for (index_t edge = 96; edge <= 100 + columns; ++edge) {
        const DeviceVector<int> tiles(counting(2 * cells));
        run_warps<MaskEachSide>(2, tiles.data(), edge);
        const std::vector<int> found = tiles.read();
        for (index_t i = 0; i < cells; ++i) {
            const bool is_before = 100 + i % columns < edge + (10 + i / columns) % 3;
            ASSERT_EQ(found[i], is_before ? i + 1 : poison) << edge << ", " << i;
            ASSERT_EQ(found[cells + i], is_before ? poison : i + 1) << edge << ", " << i;
        }
    }
}

} // namespace
} // namespace ck_tile::test
