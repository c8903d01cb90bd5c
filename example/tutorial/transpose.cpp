#include "tutorial/matrices.hpp"
#include "tutorial/window.hpp"

namespace tutorial {

template <index_t Pitch, bool Barrier>
struct Transpose {
    CK_TILE_DEVICE void operator()(const float* x, float* y, index_t m, index_t n) const {
        __shared__ float lds[side * Pitch];
        const auto in_lds = [&](auto strides) {
            const auto view = make_naive_tensor_view<address_space_enum::lds>(
                lds, ByRows::get_lengths(), strides);
            return make_tile_window(view, ByRows::get_lengths(), {0, 0}, ByRows{});
        };
        const index_t row = blockIdx.y * side, column = blockIdx.x * side;

        const auto tile = load_tile(window_on(x, m, n, {row, column}));
        store_tile(in_lds(make_tuple(Pitch, 1)), tile);
        if constexpr (Barrier) {
            block_sync_lds();
        }
        const auto flipped = load_tile(in_lds(make_tuple(1, Pitch)));
        store_tile(window_on(y, n, m, {column, row}), flipped);
    }
};

template <typename Kernel>
void transpose(const float* x, float* y, index_t m, index_t n) {
    const dim3 grid(integer_divide_ceil(n, side), integer_divide_ceil(m, side));
    launch_kernel(stream_config{}, make_kernel(Kernel{}, grid, warps * lanes, 0, x, y, m, n));
}

} // namespace tutorial

int main(int argc, char** argv) {
    using namespace tutorial;
    return run(argc, argv, "1 has a race, 2 has bank conflicts, 3 has neither", 3, true,
               [](const float* x, float* y, int m, int n, int step) {
                   (step == 1   ? transpose<Transpose<32, false>>
                    : step == 2 ? transpose<Transpose<32, true>>
                                : transpose<Transpose<33, true>>)(x, y, m, n);
               });
}
