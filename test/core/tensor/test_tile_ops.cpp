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

struct Unpacks {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        const auto input = load_dense<Reordered>(tiles);
        auto output = make_static_distributed_tensor<int>(Layout{});
        int count = 0;
        const auto number_box = [&](auto... indices) {
            constexpr auto rows_of_box = make_tuple(indices[number<0>{}]...);
            static_assert(rows_of_box.size() == 4);
            ((output(indices) = count++), ...);
        };
        sweep_tile<decltype(output)>(number_box, sequence<2, 2>{});
        store_tile(dense_window(tiles, 1), output);

        const auto swap = [&](auto left, auto right) {
            output(left) = input[right];
            output(right) = input[left];
        };
        sweep_tile(input, swap, sequence<1, 2>{});
        store_tile(dense_window(tiles, 2), output);

        const tile_sweeper each{output, [&](auto index) { output(index) = input[index]; }};
        const auto pairs = tile_sweeper{input, swap, sequence<1, 2>{}};
        static_assert(decltype(each)::get_num_of_access() == 8 &&
                      decltype(pairs)::get_num_of_access() == 4);
        each();
        pairs(number<1>{});
        store_tile(dense_window(tiles, 3), output);

        auto masked = input;
        set_tile_if(masked, -1.5f, [](auto x) { return x.at(number<0>{}) < 2 * x[1]; });
        store_tile(dense_window(tiles, 4), masked);
    }
};

TEST_F(TileOps, SweepsWithUnpacksAndMasks) {
    const std::vector<int> tiles = tiles_after<Unpacks>(5);
    expect_tile(tiles, 1, [](int i, int j) { return j % 4 / 2 * 4 + i / (rows / 2) * 2 + j % 2; });
    expect_tile(tiles, 2, [](int i, int j) { return input_at(i, j ^ 1); });
    expect_tile(tiles, 3,
                [](int i, int j) { return input_at(i, i < rows / 2 && j % 4 >= 2 ? j ^ 1 : j); });
    expect_tile(tiles, 4, [](int i, int j) { return i < 2 * j ? -1 : input_at(i, j); });
}

struct Slices {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        using Stepped = tile_layout<tile_dim<by::step<2>, by::warp<2>, by::lane<rows / 4>>,
                                    tile_dim<by::step<4>, by::lane<4>>>;
        auto tile = load_dense<Stepped>(tiles);
        const auto part = get_slice_tile(tile, sequence<rows / 2, 4>{}, sequence<rows, 16>{});
        static_assert(
            std::is_same_v<decltype(part)::StaticTileDistribution,
                           tile_layout<tile_dim<by::step<1>, by::warp<2>, by::lane<rows / 4>>,
                                       tile_dim<by::step<3>, by::lane<4>>>>);
        set_slice_tile(tile, cast_tile<float>(part), sequence<0, 0>{}, sequence<rows / 2, 12>{});
        store_tile(dense_window(tiles, 1), tile);

        auto moved = dense_window(tiles, 2);
        move_tile_window(moved, sequence<5, 5>{});
        const auto window = get_slice_tile(moved, sequence<3, 1>{}, sequence<3 + rows / 2, 13>{});
        static_assert(std::is_same_v<decltype(window.get_window_lengths()),
                                     tuple<number<rows / 2>, number<12>>>);
        store_tile(window, part);
    }
};

TEST_F(TileOps, SlicesOfTilesAndWindows) {
    const std::vector<int> tiles = tiles_after<Slices>(3);
    expect_tile(tiles, 1, [](int i, int j) {
        return i < rows / 2 && j < 12 ? input_at(i + rows / 2, j + 4) : input_at(i, j);
    });
    expect_tile(tiles, 2, [](int i, int j) {
        const bool inside = 3 <= i && i < 3 + rows / 2 && 1 <= j && j < 13;
        return inside ? input_at(i - 3 + rows / 2, j + 3) : poison;
    });
}

/// The index maps in device code, where each thread names the cells that it holds.
struct IndexMaps {
    CK_TILE_DEVICE void operator()(int* tiles) const {
        constexpr auto to_xs = Layout::get_ps_ys_to_xs_adaptor();
        constexpr auto slots = Layout::get_ys_to_d_descriptor();
        using Curve = space_filling_curve<sequence<2, 4>, sequence<0, 1>, sequence<1, 1>>;
        const auto ps = make_cluster_descriptor(make_tuple(2, get_block_size() / 2))
                            .calculate_bottom_index({get_thread_id()});
        const auto descriptor = make_naive_tensor_descriptor_packed(Lengths{});
        auto point = make_tensor_adaptor_coordinate(to_xs, {ps[0], ps[1], 0, 0});
        auto place = make_tensor_coordinate(descriptor, point.get_bottom_index());
        static_for<0, 8, 1>{}([&](auto i) {
            if (coordinate_has_valid_offset(descriptor, place)) {
                tiles[cells + place.get_offset()] = slots.calculate_offset(Curve::get_index(i));
            }
            if constexpr (i < 7) {
                multi_index<2> step;
                move_tensor_adaptor_coordinate(
                    to_xs, point, container_concat(multi_index<2>{}, Curve::get_forward_step(i)),
                    step);
                move_tensor_coordinate(descriptor, place, step);
            }
        });
    }
};

TEST_F(TileOps, IndexMapsAgreeWithTheDistribution) {
    expect_tile(tiles_after<IndexMaps>(2), 1,
                [](int i, int j) { return i / (rows / 2) * 4 + j % 4; });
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
