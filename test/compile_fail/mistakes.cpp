// A newcomer's mistakes, in an ordinary kernel with a policy and a launch. Each case lists the rule
// and the numbers or types that the first lines of the error must hold.
#include "ck_tile/core.hpp"
#include "ck_tile/host/kernel_launch.hpp"

using namespace ck_tile;

struct Policy {
    /// An 8 x 28 tile, of which lanes own (1, 0) and (2, 0).
    template <typename YsMajor, typename YsMinor, typename Columns = sequence<4, 7>>
    CK_TILE_HOST_DEVICE static constexpr auto with_ys() {
        return make_static_tile_distribution(
            tile_distribution_encoding<sequence<>, tuple<sequence<8>, Columns>,
                                       tuple<sequence<1, 2>>, tuple<sequence<0, 0>>, YsMajor,
                                       YsMinor>{});
    }

    template <typename T>
    CK_TILE_HOST_DEVICE static constexpr auto distribution() {
#if CASE == 1 // CASE 1: no P or Y owns the factor | unclaimed, 2, 1>
        return with_ys<sequence<>, sequence<>>();
#elif CASE == 2 // CASE 2: has two owners | claimed_twice, 2, 0>
        return with_ys<sequence<2, 2>, sequence<0, 1>>();
#elif CASE == 3 // CASE 3: the encoding has no factor | no_such_factor, 2, 5>
        return with_ys<sequence<2>, sequence<5>>();
#elif CASE == 4 // CASE 4: as many minors | <1, 3>
        return with_ys<sequence<2>, sequence<1, 0, 0>>();
#elif CASE == 5 // CASE 5: -DCK_TILE_WARP_SIZE=64 | <128,
        return with_ys<sequence<2>, sequence<1>, sequence<16, 7>>();
#else
        return with_ys<sequence<2>, sequence<1>>();
#endif
    }
};

using Other = tile_layout<tile_dim<by::step<4>, by::lane<2>>, tile_dim<by::lane<14>, by::step<2>>>;

template <typename T>
struct Kernel {
    CK_TILE_DEVICE void operator()(T* data) const {
        constexpr auto lengths = make_tuple(number<8>{}, number<28>{});
        const auto view = make_naive_tensor_view_packed<address_space_enum::global>(data, lengths);
        const auto plain = make_tile_window(view, lengths, {0, 0});
        const auto window = make_tile_window(plain, Policy::distribution<T>());
        auto tile = load_tile(window);
#if CASE == 6 // CASE 6: the same element type: use cast_tile | <double, int>
        store_tile(plain, cast_tile<double>(tile));
#elif CASE == 7  // CASE 7: must have the same distribution | sequence<4, 7> | sequence<14, 2>
        store_tile(make_tile_window(plain, Other{}), tile);
#elif CASE == 8  // CASE 8: must have the same distribution | sequence<4, 7> | sequence<14, 2>
        tile = load_tile(make_tile_window(plain, Other{}));
#elif CASE == 9  // CASE 9: cannot load from a window with no distribution | ...
        store_tile(plain, load_tile(plain));
#elif CASE == 10 // CASE 10: as many elements per thread | <7, 8>
        tile_elementwise_inout([](T& a, T b) { a += b; }, tile,
                               load_tile(make_tile_window(plain, Other{})));
#elif CASE == 11 // CASE 11: index out of range | index<9> | span<7>
        tile(make_tuple(tile_distributed_index<>{}, tile_distributed_index<9>{})) = 0;
#elif CASE == 12 // CASE 12: index out of range | <9, 2>
        data[0] = lengths[number<9>{}];
#elif CASE == 13 // CASE 13: one stride per length | <2, 3>
        make_naive_tensor_descriptor(lengths, make_tuple(1, 2, 3));
#elif CASE == 14 // CASE 14: one length per dimension | <1, 2>
        store_tile(make_tile_window(view, make_tuple(8), {0, 0}), tile);
#elif CASE == 15 // CASE 15: same number of dimensions | <1, 2>
        store_tile(plain, make_static_distributed_tensor<T>(tile_layout<tile_dim<by::lane<32>>>{}));
#endif
        store_tile(window, tile);
    }
};

/// g++ prints the way to a mistake before the message, so that way is long here.
template <int Levels, typename T>
void dispatch(T* data) {
    if constexpr (Levels > 0) {
        dispatch<Levels - 1>(data);
    } else {
        launch_kernel(stream_config{}, make_kernel(Kernel<T>{}, 1, get_warp_size(), 0, data));
    }
}

void run(int* data) { dispatch<8>(data); }
