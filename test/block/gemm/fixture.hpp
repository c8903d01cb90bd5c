// Matrices of small integers, whose products are exact in every element type, and their way to LDS.
#pragma once

#include "ck_tile/block/gemm/block_gemm.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>

namespace ck_tile::test {

template <typename T>
std::vector<T> small_integers(int count, int seed, int limit = 3) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) {
        value = type_convert<T>(static_cast<int>(random() % (2 * limit + 1)) - limit);
    }
    return values;
}

/// a (m x k) * b (n x k)^T, or b (k x n) if it is `transposed`.
template <typename A, typename B>
std::vector<float> product(const std::vector<A>& a, const std::vector<B>& b, int k,
                           bool transposed = false) {
    const int m = a.size() / k, n = b.size() / k;
    std::vector<float> c(std::size_t{1} * m * n);
    for (int i = 0; i < m * n * k; ++i) {
        const int row = i / k / n, column = i / k % n, depth = i % k;
        c[i / k] += type_convert<float>(a[row * k + depth]) *
                    type_convert<float>(b[transposed ? depth * n + column : column * k + depth]);
    }
    return c;
}

template <typename Distribution, address_space_enum Space = address_space_enum::global, typename T>
CK_TILE_DEVICE auto dense(T* data) {
    return make_tile_window(
        with_bounds_check<bounds_check::trusted>(make_naive_tensor_view_packed<Space>(
            data, Distribution::get_lengths(), number<16 / sizeof(T)>{})),
        Distribution::get_lengths(), {}, Distribution{});
}

/// Stores a row-major matrix through the window of an lds_tile, or of its transpose.
template <typename Window, typename T>
CK_TILE_DEVICE void fill_window(const Window& window, const T* from) {
    const auto view = window.get_bottom_tensor_view();
    const index_t rows = window.get_window_lengths()[number<0>{}];
    const index_t columns = window.get_window_lengths()[number<1>{}];
    for (index_t i = get_thread_id(); i < rows * columns; i += get_block_size()) {
        const multi_index<2> at{i / columns, i % columns};
        view.set_vectorized_elements(make_tensor_coordinate(view.get_tensor_descriptor(), at),
                                     thread_buffer<T, 1>{from[i]});
    }
}

template <typename Atom>
struct OneWarp {
    template <typename A, typename B>
    CK_TILE_DEVICE void operator()(A* a, B* b, typename Atom::CDataType* c) const {
        store_tile(dense<typename Atom::CWarpDstr>(c),
                   Atom{}(load_tile(dense<typename Atom::AWarpDstr>(a)),
                          load_tile(dense<typename Atom::BWarpDstr>(b))));
    }
};

/// Returns whether one warp gets the right product from the warp GEMM.
template <typename Atom>
bool multiplies() {
    const auto a = small_integers<typename Atom::ADataType>(Atom::kM * Atom::kK, 1);
    const auto b = small_integers<typename Atom::BDataType>(Atom::kN * Atom::kK, 2);
    const DeviceVector x(a);
    const DeviceVector y(b);
    const DeviceVector<typename Atom::CDataType> c(Atom::kM * Atom::kN, -1);
    run_warps<OneWarp<Atom>>(1, x.data(), y.data(), c.data());
    const auto found = c.read();
    return std::vector<float>(found.begin(), found.end()) == product(a, b, Atom::kK);
}

/// Runs one block, with launch bounds that leave room for the accumulators.
template <typename Kernel, index_t Threads = 4 * get_warp_size(), typename... Args>
void run_block(Args... args) {
    launch_kernel(stream_config{}, make_kernel<Threads, 1>(Kernel{}, 1, Threads, 0, args...));
}

} // namespace ck_tile::test
