// The yardstick for AMD code size and compile time: an fp16 add in the style of existing kernels.
#include "ck_tile/core.hpp"

namespace ck_tile {

extern "C" __global__ void __launch_bounds__(256)
    yardstick_add(const half_t* a, const half_t* b, half_t* y, index_t m, index_t n) {
    constexpr index_t rows = 4, columns = 2048, vector = 8, lanes = 64;
    constexpr auto distribution = make_static_tile_distribution(
        tile_distribution_encoding<
            sequence<>,
            tuple<sequence<1, rows, 1, 1>, sequence<columns / lanes / vector, 1, lanes, vector>>,
            tuple<sequence<1, 2>, sequence<1, 2>>, tuple<sequence<1, 1>, sequence<2, 2>>,
            sequence<1, 1, 2, 2>, sequence<0, 3, 0, 3>>{});

    const auto window_on = [&](auto* data) {
        const auto view =
            make_naive_tensor_view<address_space_enum::global, memory_operation_enum::set,
                                   amd_buffer_coherence_enum::slc>(
                data, make_tuple(m, n), make_tuple(n, 1), number<vector>{}, number<1>{});
        return make_tile_window(view, make_tuple(number<rows>{}, number<columns>{}),
                                {get_block_id() * rows, 0}, distribution);
    };
    auto a_window = window_on(a);
    auto b_window = window_on(b);
    auto y_window = window_on(y);

    const index_t steps = __builtin_amdgcn_readfirstlane(integer_divide_ceil(n, columns));
    for (index_t step = 0; step < steps; ++step) {
        const auto a_tile = load_tile(a_window);
        const auto b_tile = load_tile(b_window);
        auto y_tile = load_tile(y_window);

        constexpr auto spans = decltype(a_tile)::get_distributed_spans();
        sweep_tile_span(spans[number<0>{}], [&](auto i) {
            sweep_tile_span(spans[number<1>{}], [&](auto j) {
                constexpr auto index = make_tuple(i, j);
                y_tile(index) =
                    type_convert<float>(a_tile[index]) + type_convert<float>(b_tile[index]);
            });
        });

        store_tile(y_window, cast_tile<half_t>(y_tile));
        move_tile_window(a_window, {0, columns});
        move_tile_window(b_window, {0, columns});
        move_tile_window(y_window, {0, columns});
    }
}

} // namespace ck_tile
