// Operations on tiles in registers, and tiles that pass through LDS.
#include "core/tensor/tile_fixture.hpp"

namespace ck_tile::test {
namespace {

constexpr int input_at(int row, int column) { return row * columns + column + 1; }

template <typename Distribution = Layout>
CK_TILE_DEVICE auto load_dense(int* tiles) {
    return load_tile(make_tile_window(dense_window(tiles), Distribution{}));
}

/// Runs a kernel on `count` dense tiles, of which the first is its input.
template <typename Kernel>
std::vector<int> tiles_after(index_t count) {
    std::vector<int> values = counting(cells);
    values.resize(count * cells, poison);
    const DeviceVector<int> tiles(values);
    run_warps<Kernel>(2, tiles.data());
    return tiles.read();
}

/// Layout with its Ys swapped, so that a vector's elements are not neighbours in the buffer.
using Reordered = tile_distribution<tile_distribution_encoding<
    sequence<>, tuple<sequence<2, 2, rows / 4>, sequence<4, 4>>, tuple<sequence<1>, sequence<1, 2>>,
    tuple<sequence<1>, sequence<2, 0>>, sequence<2, 1>, sequence<1, 0>>>;

using TileOps = DeviceTest;

struct Sweeps {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        const auto input = load_dense<Reordered>(tiles);
        auto output = make_static_distributed_tensor<int>(Layout{});
        constexpr auto spans = decltype(input)::get_distributed_spans();
        int count = 0;
        sweep_tile_span(spans[number<0>{}], [&](auto i) {
            sweep_tile_span(spans[number<1>{}], [&](auto j) {
                constexpr auto index = make_tuple(i, j);
                output(index) = 10 * input[index] + count++;
            });
        });
        store_tile(dense_window(tiles, 1), output);

        sweep_tile(output, [&](auto index) {
            const auto x = get_x_indices_from_distributed_indices(Layout{}, index);
            output(index) = 100 * x.at(number<0>{}) + x.at(number<1>{});
        });
        store_tile(dense_window(tiles, 2), output);

        sweep_tile<decltype(input)>([&](auto index) { output(index) = count++; });
        store_tile(dense_window(tiles, 3), output);
    }
};

TEST_F(TileOps, SweepsVisitEachElementInRowMajorOrder) {
    const std::vector<int> tiles = tiles_after<Sweeps>(4);
    expect_tile(tiles, 1,
                [](int i, int j) { return 10 * input_at(i, j) + i / (rows / 2) * 4 + j % 4; });
    expect_tile(tiles, 2, [](int i, int j) { return 100 * i + j; });
    expect_tile(tiles, 3, [](int i, int j) { return 8 + i / (rows / 2) * 4 + j % 4; });
}

struct Elementwise {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        auto tile = load_dense(tiles);
        const auto halves = cast_tile<half_t>(tile_elementwise_in(
            [](int a, float b) { return 0.25f * static_cast<float>(a) + 0.25f * b; }, tile,
            tile_elementwise_in(type_convert<float, int>, tile)));
        static_assert(std::is_same_v<decltype(halves)::DataType, half_t>);
        store_tile(dense_window(tiles, 1), cast_tile<int>(cast_tile<half_t>(halves)));

        auto threes = tile;
        set_tile(threes, number<3>{});
        tile_elementwise_inout([](int& y, int x) { y *= x; }, tile, threes);
        store_tile(dense_window(tiles, 2), tile);
        clear_tile(tile);
        store_tile(dense_window(tiles, 3), tile);
    }
};

TEST_F(TileOps, ElementwiseAndCasts) {
    const std::vector<int> tiles = tiles_after<Elementwise>(4);
    expect_tile(tiles, 1, [](int i, int j) { return input_at(i, j) / 2; });
    expect_tile(tiles, 2, [](int i, int j) { return 3 * input_at(i, j); });
    expect_tile(tiles, 3, [](int, int) { return 0; });
}

struct Reorders {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        auto shuffled = make_static_distributed_tensor<float>(Reordered{});
        shuffle_tile(shuffled, load_dense(tiles));
        store_tile(dense_window(tiles, 1), cast_tile<int>(shuffled));

        using Pattern = TileDistributionEncodingPattern2D<2 * warpSize, rows, columns, 2,
                                                          tile_distribution_pattern::thread_raked>;
        auto turned =
            make_static_distributed_tensor<half_t>(Pattern::MakeShuffled2DStaticTileDistribution());
        transpose_tile2d(turned,
                         load_dense<decltype(Pattern::Make2DStaticTileDistribution())>(tiles));
        store_tile(dense_window<tuple<number<columns>, number<rows>>>(tiles, 2),
                   cast_tile<int>(turned));
    }
};

TEST_F(TileOps, ShuffleAndTranspose) {
    const std::vector<int> tiles = tiles_after<Reorders>(3);
    expect_tile(tiles, 1, input_at);
    expect_tile(tiles, 2, [](int i, int j) {
        const int flat = i * columns + j;
        return input_at(flat % rows, flat / rows);
    });
}

struct SwizzledLds {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        constexpr auto four = number<4>{};
        constexpr auto ids = make_tuple(sequence<0, 1>{}, sequence<2>{});
        constexpr auto mixed = transform_tensor_descriptor(
            make_naive_tensor_descriptor_packed(sequence<rows, 4, 4>{}, four),
            make_tuple(make_xor_transform(sequence<rows, 4>{}), make_pass_through_transform(four)),
            ids, ids);
        constexpr auto swizzled = transform_tensor_descriptor(
            mixed,
            make_tuple(make_pass_through_transform(number<rows>{}),
                       make_merge_transform(make_tuple(four, four))),
            make_tuple(sequence<0>{}, sequence<1, 2>{}), make_tuple(sequence<0>{}, sequence<1>{}));
        __shared__ int lds[swizzled.get_element_space_size()];
        const auto window = make_tile_window(
            make_tensor_view<address_space_enum::lds>(lds, swizzled), Lengths{}, {0, 0});

        store_tile(window, load_dense(tiles));
        block_sync_lds();
        using ByRow = tile_layout<tile_dim<by::lane<rows / 2>, by::step<2>>,
                                  tile_dim<by::warp<2>, by::lane<2>, by::step<4>>>;
        store_tile(dense_window(tiles, 1), load_tile(make_tile_window(window, ByRow{})));
        for (index_t i = get_thread_id(); i < cells; i += get_block_size()) {
            tiles[2 * cells + i] = lds[i];
        }
    }
};

TEST_F(TileOps, LdsWithAnXorSwizzle) {
    const std::vector<int> tiles = tiles_after<SwizzledLds>(3);
    expect_tile(tiles, 1, input_at);
    expect_tile(tiles, 2, [](int i, int j) { return input_at(i, j ^ (i % 4 * 4)); });
}

/// Each warp hands its half of the tile from lane to lane, three times through the same memory.
struct LaneExchange {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        using Across = tile_layout<tile_dim<by::warp<2>, by::step<2>, by::lane<rows / 4>>,
                                   tile_dim<by::lane<4>, by::step<4>>>;
        using Down = tile_layout<tile_dim<by::warp<2>, by::lane<rows / 2>>,
                                 tile_dim<by::step<8>, by::lane<2>>>;
        alignas(16) __shared__ int lds[cells + 1];
        const auto window = make_tile_window(
            make_naive_tensor_view_packed<address_space_enum::lds>(lds + 1, Lengths{}, number<4>{}),
            Lengths{}, {0, 0});
        auto tile = load_dense<Across>(tiles);
        for (index_t round = 1; round <= 3; ++round) {
            store_tile(window, tile);
            auto down = load_tile(make_tile_window(window, Down{}));
            tile_elementwise_inout([](int& x) { x *= 2; }, down);
            store_tile(window, down);
            load_tile(tile, make_tile_window(window, Across{}));
        }
        // A plain read sees the other lanes' stores too.
        tile_elementwise_inout([](int& x) { ++x; }, tile);
        store_tile(window, tile);
        for (index_t i = get_lane_id(); i < cells / 2; i += warpSize) {
            const index_t cell = get_warp_id() * (cells / 2) + i;
            tiles[cells + cell] = lds[1 + cell];
        }
    }
};

TEST_F(TileOps, LanesExchangeThroughLdsWithNoBarrier) {
    expect_tile(tiles_after<LaneExchange>(2), 1,
                [](int i, int j) { return 8 * input_at(i, j) + 1; });
}

} // namespace
} // namespace ck_tile::test
