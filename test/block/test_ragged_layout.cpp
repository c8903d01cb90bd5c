#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_ring.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>

namespace ck_tile::test {
namespace {

using RaggedLayout = DeviceTest;

/// Sets each element of one tile of y to the sum of its row in x, plus the sum of its column over
/// the whole tile.
struct SumRaggedTile {
    static constexpr index_t side = 64;
    static constexpr index_t threads = side / DefaultWarpGemm<fp16_t>::kM * get_warp_size();
    using Multiply = DefaultBlockGemm<fp16_t, side, side, threads, 1>;
    struct Stage {
        lds_tile<fp16_t, side, side> upright;
        lds_tile<fp16_t, side, side, matrix_order::column_major> turned;
    };
    using Ring = block_ring<Stage, threads>;

    ragged_layout layout;
    tile_source<decltype(Stage::upright), tile_access::ragged> upright;
    tile_source<decltype(Stage::turned), tile_access::ragged> turned;
    tile_sink<fp16_t, tile_access::ragged> y;
    index_t outer, inner, row, first_row;

    template <typename End>
    CK_TILE_DEVICE void operator()(End& ring) const {
        const tile_origin at = layout.origin(outer, inner, row, first_row);
        Stage& filled = ring.acquire();
        ring.copy(filled.upright, upright, at);
        ring.copy(filled.turned, turned, layout.transposed_origin(outer, inner, row, first_row));
        ring.commit();
        if constexpr (End::consumes) {
            static_distributed_tensor<fp16_t, Multiply::ADistribution<side>> a;
            static_distributed_tensor<fp16_t, Multiply::BDistribution<side>> b;
            set_tile(a, fp16_t{1});
            set_tile(b, fp16_t{1});
            Stage& stage = ring.wait();
            auto sums = Multiply{}(stage.upright, b);
            Multiply{}(sums, a, stage.turned);
            ring.release();
            ring.store(y, sums, at);
        }
    }
};

TEST_F(RaggedLayout, ATileTouchesOnlyTheRowsOfItsSequence) {
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto below = [&](index_t end) { return static_cast<index_t>(random() % end); };
        const index_t height = 1 + below(100), width = 8 + 8 * below(8),
                      pitch = width + 8 * below(2);
        const bool has_rows_last = below(2) == 0;
        const ragged_layout::dimension outers{2, 3L * height * pitch + 8L * below(2)};
        const ragged_layout::dimension inners{3, has_rows_last ? height * pitch : pitch};
        const ragged_layout::dimension lines{height, has_rows_last ? pitch : 3 * pitch};
        const index_t outer = below(2), inner = below(3), end = height - below(2) * below(height);
        const index_t first = seed % 6 == 0 ? end : below(end), row = end - SumRaggedTile::side;

        std::vector<fp16_t> values(2 * outers.stride), wanted(values.size(), -1);
        std::generate(values.begin(), values.end(), [&] { return 1 + below(3); });
        const DeviceVector<fp16_t> x(values), y(wanted);
        const ragged_layout layout(SumRaggedTile::side, outers, inners, lines);
        launch_ring(nullptr,
                    SumRaggedTile{layout, layout.matrix(x.data(), width),
                                  layout.transposed_matrix(x.data(), width),
                                  layout.matrix(y.data(), width), outer, inner, row, first},
                    1);

        const auto for_each_element = [&](auto f) {
            for (index_t i = max(row, first) * width; i < end * width; ++i) {
                f(i / width, i % width,
                  outer * outers.stride + inner * inners.stride + i / width * lines.stride +
                      i % width);
            }
        };
        std::vector<float> of_row(height), of_column(width);
        for_each_element([&](index_t i, index_t j, long_index_t at) {
            of_row[i] += values[at];
            of_column[j] += values[at];
        });
        for_each_element(
            [&](index_t i, index_t j, long_index_t at) { wanted[at] = of_row[i] + of_column[j]; });
        EXPECT_TRUE(y.read() == wanted);
    }
}

TEST(RaggedLayoutLimits, AreRefused) {
    EXPECT_THROW(ragged_layout(0, {1, 0}, {1, 0}, {5, 8}), std::invalid_argument);
    EXPECT_THROW(ragged_layout(8, {-1, 0}, {1, 0}, {5, 8}), std::invalid_argument);
    EXPECT_THROW(ragged_layout(8, {2, 64}, {2, -8}, {5, 8}), std::invalid_argument);
    EXPECT_THROW(ragged_layout(8, {1, 0}, {1, 0}, {5, 0}), std::invalid_argument);
    EXPECT_THROW(ragged_layout(8, {2, 8L << 31}, {1, 0}, {5, 8}), std::length_error);
    // The same span is allowed with a greater common divisor.
    const ragged_layout far(8, {2, 8L << 31}, {1, 0}, {5, 16});
    EXPECT_EQ(far.origin(1, 0, 2, 0).batch * far.matrix<fp16_t>(nullptr, 8).batch_stride,
              (8L << 31) + 32);
}

} // namespace
} // namespace ck_tile::test
