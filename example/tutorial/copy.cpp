#include "tutorial/matrices.hpp"
#include "tutorial/window.hpp"

namespace tutorial {

template <bounds_check Edges>
struct Copy {
    CK_TILE_DEVICE void operator()(const float* x, float* y, index_t m, index_t n) const {
        const multi_index<2> origin{blockIdx.y * side, blockIdx.x * side};
        const auto tile = load_tile(window_on<Edges>(x, m, n, origin));
        store_tile(window_on<Edges>(y, m, n, origin), tile);
    }
};

template <bounds_check Edges>
void copy(const float* x, float* y, index_t m, index_t n) {
    const dim3 grid(integer_divide_ceil(n, side), integer_divide_ceil(m, side));
    launch_kernel(stream_config{}, make_kernel(Copy<Edges>{}, grid, warps * lanes, 0, x, y, m, n));
}

} // namespace tutorial

int main(int argc, char** argv) {
    using ck_tile::bounds_check;
    return tutorial::run(argc, argv, "1 takes only whole vectors, 2 any shape", 2, false,
                         [](const float* x, float* y, int m, int n, int step) {
                             (step == 1 ? tutorial::copy<bounds_check::standard>
                                        : tutorial::copy<bounds_check::per_element>)(x, y, m, n);
                         });
}
