// Misuse of register budgets, named barriers, dynamic LDS, rounding modes and gathered rows.
#include "ck_tile/block/ring/gathered_copy.hpp"
#include "ck_tile/core/arch/register_budget.hpp"

using namespace ck_tile;

using Layout = tile_layout<tile_dim<by::lane<8>>, tile_dim<by::lane<4>, by::step<4>>>;
struct alignas(2048) Overaligned {
    int value;
};

__global__ void kernel(gathered_rows<const float> matrix) {
    const auto window = make_gathered_window(matrix, {0, 0}, Layout{});
    [[maybe_unused]] const auto tile = load_tile(window);
#if CASE == 0
    decrease_register_budget<40>();
#elif CASE == 1 // CASE 1: must be a multiple of 8, from 24 to 256
    increase_register_budget<100>();
#elif CASE == 2 // CASE 2: must be a multiple of 32, from 32 to 1024
    named_barrier_sync<48>(1);
#elif CASE == 3 // CASE 3: dynamic LDS can have an Alignment of at most 1024 bytes
    dynamic_lds<Overaligned>().value = 0;
#elif CASE == 4 // CASE 4: cast_tile takes a rounding mode only from float to bf16_t
    cast_tile<half_t, bf16_rounding_mode::truncate>(tile);
#elif CASE == 5 // CASE 5: cannot store to gathered_rows of a const type
    store_tile(window, tile);
#elif CASE == 6 // CASE 6: SourceElementBytes of as many or half as many
    [[maybe_unused]] gathered_copy<lds_tile<fp16_t, 16, 64>, 64, float> copy;
#elif CASE == 7 // CASE 7: an async gathered_copy can neither convert nor turn its rows
    using Turned = lds_tile<float, 16, 64, matrix_order::column_major>;
    gathered_copy<Turned, 64>::start_async(
        dynamic_lds<Turned>(), locate_rows(matrix.data, 16, [](index_t row) { return row * 16; }));
#endif
}
