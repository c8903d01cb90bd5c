// Mistakes with encodings, windows and tiles that must not compile.
#include "ck_tile/core.hpp"

using namespace ck_tile;

/// An 8 x 16 tile, of which lanes own (1, 0) and (2, 0).
template <typename YsMajor, typename YsMinor>
using WithYs = tile_distribution<
    tile_distribution_encoding<sequence<>, tuple<sequence<8>, sequence<4, 4>>,
                               tuple<sequence<1, 2>>, tuple<sequence<0, 0>>, YsMajor, YsMinor>>;
using Good = WithYs<sequence<2>, sequence<1>>;
using Other = tile_layout<tile_dim<by::step<4>, by::lane<2>>, tile_dim<by::lane<16>>>;

__global__ void kernel(float* data) {
    constexpr auto lengths = Good::get_lengths();
    const auto view = make_naive_tensor_view_packed<address_space_enum::global>(data, lengths);
    const auto plain = make_tile_window(view, lengths, {0, 0});
    const auto window = make_tile_window(plain, Good{});
    auto tile = load_tile(window);
#if CASE == 0
    store_tile(window, tile);
    store_tile(plain, load_tile(make_tile_window(plain, Other{})));
#elif CASE == 1  // CASE 1: no P or Y owns the factor
    make_tile_window(plain, WithYs<sequence<>, sequence<>>{});
#elif CASE == 2  // CASE 2: has two owners
    make_tile_window(plain, WithYs<sequence<2, 2>, sequence<0, 1>>{});
#elif CASE == 3  // CASE 3: the encoding has no factor
    make_tile_window(plain, WithYs<sequence<2>, sequence<2>>{});
#elif CASE == 4  // CASE 4: -DCK_TILE_WARP_SIZE=64
    make_tile_window(plain,
                     tile_layout<tile_dim<by::lane<2>>, tile_dim<by::lane<get_warp_size()>>>{});
#elif CASE == 5  // CASE 5: the same element type: use cast_tile
    store_tile(plain, cast_tile<half_t>(tile));
#elif CASE == 6  // CASE 6: must have the same distribution
    store_tile(make_tile_window(plain, Other{}), tile);
#elif CASE == 7  // CASE 7: cannot load from a window with no distribution
    load_tile(plain);
#elif CASE == 8  // CASE 8: shuffle_tile moves nothing between threads
    shuffle_tile(tile, load_tile(make_tile_window(plain, Other{})));
#elif CASE == 9  // CASE 9: a slice cannot cut across threads
    get_slice_tile(tile, sequence<0, 0>{}, sequence<8, 8>{});
#elif CASE == 10 // CASE 10: a Y slice needs an origin and a length for each Y
    tile.get_y_sliced_thread_data(sequence<3>{}, sequence<2>{});
#elif CASE == 11 // CASE 11: a sweep needs one unpack count per dimension
    sweep_tile(tile, [](auto...) {}, sequence<1, 3>{});
#endif
}
