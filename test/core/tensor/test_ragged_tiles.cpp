// Tiles of several vectors a lane, on matrices whose edges fall anywhere.
#include "ck_tile/core.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>

namespace ck_tile::test::ragged_tiles {
namespace {

using RaggedTiles = DeviceTest;
using op = memory_operation_enum;
constexpr index_t lanes = get_warp_size(), height = 3 * lanes / 4;

enum class route : std::uint8_t { store, async, atomic };

struct shape {
    index_t rows, columns, stride, row, column;
};

/// Moves one tile between two matrices of one shape. With Pad, each element is checked against the
/// lengths. Without, only the ends of the matrix stop it.
template <typename T, typename Stride, bool Pad>
struct Move {
    static constexpr index_t vector = 16 / sizeof(T), width = 4 * vector;
    using Layout = tile_layout<tile_dim<by::step<3>, by::lane<lanes / 4>>,
                               tile_dim<by::lane<4>, by::step<vector>>>;

    template <op Op = op::set, typename U>
    CK_TILE_DEVICE static auto window(U* data, shape s) {
        const auto view = make_naive_tensor_view<address_space_enum::global, Op>(
            data, make_tuple(s.rows, s.columns), make_tuple(Stride{s.stride}, 1), number<vector>{},
            number<1>{});
        constexpr auto bounds = Pad ? bounds_check::per_element : bounds_check::standard;
        return make_tile_window(with_bounds_check<bounds>(pad_tensor_view(
                                    view, Layout::get_lengths(), sequence<Pad, Pad>{})),
                                Layout::get_lengths(), {s.row, s.column}, Layout{});
    }

    CK_TILE_DEVICE void operator()(route by, const T* from, T* to, T* seen, shape s) const {
        auto tile = make_static_distributed_tensor<T>(Layout{});
        if (by == route::async) {
            alignas(16) __shared__ T lds[height * width];
            const auto staged = make_tile_window(
                make_naive_tensor_view_packed<address_space_enum::lds>(lds, Layout::get_lengths()),
                Layout::get_lengths(), {0, 0}, Layout{});
            async_load_tile(staged, window(from, s));
            async_load_fence();
            load_tile(tile, staged);
        } else {
            load_tile(tile, window(from, s));
        }
        if (by == route::atomic) {
            update_tile(window<op::atomic_add>(to, s), tile);
        } else {
            store_tile(window(to, s), tile);
        }
        store_tile(window(seen, {height, width, width, 0, 0}), tile);
    }
};

template <typename T, typename Stride, bool Pad>
void expect_moves() {
    using Kernel = Move<T, Stride, Pad>;
    constexpr index_t width = Kernel::width, margin = 16;
    std::mt19937 random(sizeof(T) + sizeof(Stride));
    const auto below = [&](index_t end) { return static_cast<index_t>(random() % end); };
    for (int trial = 0; trial < 60; ++trial) {
        // Without pads the rows have no gaps, and are long enough that no element is reached twice.
        const index_t columns = Pad ? 1 + below(trial % 2 == 0 ? 5 : 2 * width) : width + below(9);
        const shape s{1 + below(height + 4), columns, columns + (Pad ? below(4) : 0), below(3) - 1,
                      trial % 4 == 0 ? 0 : below(2 * Kernel::vector) - Kernel::vector};
        const index_t start = margin + below(4), size = (s.rows - 1) * s.stride + s.columns;
        const auto by = static_cast<route>(trial % 3);

        const std::vector<int> numbers =
            tabulate(size + 3 * margin, [](int i) { return i % 100 + 1; });
        const std::vector<T> source(numbers.begin(), numbers.end());
        std::vector<T> target(source.size(), T(1)), loaded(height * width, T(0));
        const DeviceVector<T> from(source), to(target), seen(loaded.size(), T(-1));
        run_warps<Kernel>(1, by, static_cast<const T*>(from.data() + start), to.data() + start,
                          seen.data(), s);

        for (index_t i = 0; i < height * width; ++i) {
            const index_t row = s.row + i / width, column = s.column + i % width;
            const index_t at = row * s.stride + column;
            if (Pad ? is_below(row, s.rows) && is_below(column, s.columns) : is_below(at, size)) {
                loaded[i] = source[start + at];
                target[start + at] = T(numbers[start + at] + (by == route::atomic ? 1 : 0));
            }
        }
        ASSERT_TRUE(seen.read() == loaded) << "trial " << trial;
        ASSERT_TRUE(to.read() == target) << "trial " << trial;
    }
}

TEST_F(RaggedTiles, Unpadded) { expect_moves<half_t, index_t, false>(); }
TEST_F(RaggedTiles, Padded) { expect_moves<bf16_t, index_t, true>(); }
TEST_F(RaggedTiles, UnpaddedWith64BitOffsets) { expect_moves<float, long_index_t, false>(); }
TEST_F(RaggedTiles, PaddedWith64BitOffsets) { expect_moves<half_t, long_index_t, true>(); }

/// Rows that lie 2^32 elements apart would all be the first one in 32 bits.
struct FarRows {
    CK_TILE_DEVICE void operator()(float* data) const {
        using Kernel = Move<float, long_index_t, false>;
        const auto view = make_naive_tensor_view<address_space_enum::global>(
            data, make_tuple(1, 16), make_tuple(long_index_t{1} << 32, 1), number<4>{},
            number<1>{});
        auto tile = make_static_distributed_tensor<float>(Kernel::Layout{});
        set_tile(tile, 1);
        store_tile(make_tile_window(view, Kernel::Layout::get_lengths(), {1, 0}), tile);
    }
};

TEST_F(RaggedTiles, A64BitStrideDoesNotWrap) {
    const DeviceVector<float> data(16, 0.0F);
    run_warps<FarRows>(1, data.data());
    EXPECT_EQ(data.read(), std::vector<float>(16, 0));
}

} // namespace
} // namespace ck_tile::test::ragged_tiles
