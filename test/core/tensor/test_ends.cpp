// Every element of a global view is reached, wherever its ends fall within a vector.
#include "ck_tile/core.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>

namespace ck_tile::test::ends {
namespace {

using Ends = DeviceTest;
using op = memory_operation_enum;
constexpr auto global = address_space_enum::global;
constexpr index_t lanes = get_warp_size();

/// The calls that move a tile. Each leaves in `seen` what it read, and adds that to `to`.
enum class route : std::uint8_t { tile, accesses, add, atomic, async, accessors };

/// A view of one dimension, or with IsMatrix a matrix of one row.
template <typename T, index_t N, bool IsMatrix>
struct Line {
    using Along = tile_dim<by::step<2>, by::lane<lanes>, by::step<N>>;
    using Layout =
        std::conditional_t<IsMatrix, tile_layout<tile_dim<by::step<1>>, Along>, tile_layout<Along>>;
    static constexpr index_t size = 2 * lanes * N;

    CK_TILE_DEVICE static auto index([[maybe_unused]] index_t row, index_t column) {
        if constexpr (IsMatrix) {
            return multi_index<2>{row, column};
        } else {
            return multi_index<1>{column};
        }
    }

    template <op Op = op::set, typename U>
    CK_TILE_DEVICE static auto window(U* data, index_t length, index_t origin) {
        const auto view = make_naive_tensor_view<global, Op>(
            data, index(1, length), index(length, 1), number<N>{}, number<1>{});
        auto placed =
            make_tile_window_linear(view, Layout::get_lengths(), index(0, origin - N), Layout{});
        move_tile_window(placed, index(0, N));
        return placed;
    }

    CK_TILE_DEVICE void operator()(route by, const T* from, T* to, T* seen, index_t length,
                                   index_t origin) const {
        const auto source = window(from, length, origin);
        const auto target = window(to, length, origin);
        auto tile = make_static_distributed_tensor<T>(Layout{});
        if (by == route::accesses) {
            static_for<0, 2, 1>{}([&](auto access) { load_tile(tile, source, access); });
            static_for<0, 2, 1>{}([&](auto access) { store_tile(target, tile, access); });
        } else if (by == route::async) {
            alignas(16) __shared__ T lds[size];
            const auto staged = make_tile_window(
                make_naive_tensor_view_packed<address_space_enum::lds>(lds, Layout::get_lengths()),
                Layout::get_lengths(), index(0, 0), Layout{});
            async_load_tile(staged, source);
            async_load_fence();
            load_tile(tile, staged);
            store_tile(target, tile);
        } else if (by == route::accessors) {
            using Vector = thread_buffer<T, N>;
            static_for<0, 2, 1>{}([&](auto step) {
                const auto at =
                    make_tensor_coordinate(source.get_bottom_tensor_view().desc_,
                                           index(0, origin + (step * lanes + get_lane_id()) * N));
                const auto vector =
                    source.get_bottom_tensor_view().template get_vectorized_elements<Vector>(at);
                target.get_bottom_tensor_view().set_vectorized_elements(at, vector);
                for (index_t i = 0; i < N; ++i) {
                    tile.get_thread_buffer()[step * N + i] = vector[i];
                }
            });
        } else {
            load_tile(tile, source);
            if (by == route::tile) {
                store_tile(target, tile);
            } else if (by == route::add || sizeof(T) == 1) {
                update_tile(window<op::add>(to, length, origin), tile);
            } else if constexpr (sizeof(T) > 1) {
                update_tile(window<op::atomic_add>(to, length, origin), tile);
            }
        }
        store_tile(window(seen, size, 0), tile);
    }
};

template <typename T, index_t N, bool IsMatrix>
void expect_line(route by, index_t length, index_t origin, index_t skew) {
    SCOPED_TRACE(testing::Message() << sizeof(T) << " bytes, vectors of " << N << ", route "
                                    << int(by) << ", length " << length << ", origin " << origin);
    constexpr index_t size = Line<T, N, IsMatrix>::size;
    const index_t start = 16 + skew;
    const std::vector<int> numbers = tabulate(length + 48, [](int i) { return i % 100 + 1; });
    const std::vector<T> source(numbers.begin(), numbers.end());
    std::vector<T> target(source.size(), T(1)), loaded(size, T(0));
    const DeviceVector<T> from(source), to(target), seen(size, T(-1));
    run_warps<Line<T, N, IsMatrix>>(1, by, from.data() + start, to.data() + start, seen.data(),
                                    length, origin);

    const bool adds = by == route::add || by == route::atomic;
    for (index_t i = max(origin, 0); i < min(length, origin + size); ++i) {
        loaded[i - origin] = source[start + i];
        target[start + i] = T(numbers[start + i] + adds);
    }
    EXPECT_TRUE(seen.read() == loaded);
    EXPECT_TRUE(to.read() == target);
}

template <typename T, index_t N, bool IsMatrix = false>
void expect_lines(index_t length) {
    std::mt19937 random(N);
    for (const route by : {route::tile, route::accesses, route::add, route::atomic, route::async,
                           route::accessors}) {
        expect_line<T, N, IsMatrix>(by, length, 0, 0);
        for (int trial = 0; trial < 12; ++trial) {
            const index_t count = 1 + random() % Line<T, N, IsMatrix>::size;
            const index_t origin = static_cast<index_t>(random() % (2 * N + 1)) - N;
            expect_line<T, N, IsMatrix>(by, trial < 4 ? trial + 1 : count, origin, random() % 4);
        }
    }
}

TEST_F(Ends, LinesOfHalves) { expect_lines<half_t, 8>(101); }
TEST_F(Ends, LinesOfBytes) { expect_lines<std::int8_t, 8>(103); }
TEST_F(Ends, LinesInVectorsBelowADword) { expect_lines<std::int8_t, 2>(7); }
TEST_F(Ends, LinesOfFloats) { expect_lines<float, 4>(5); }
TEST_F(Ends, LinesOfDoubles) { expect_lines<double, 2>(5); }
TEST_F(Ends, MatricesOfHalves) { expect_lines<half_t, 8, true>(101); }
TEST_F(Ends, MatricesOfBytes) { expect_lines<std::int8_t, 16, true>(103); }

/// Copies a tile of 8 rows and Width columns between two views that `Views::make` gives.
template <typename Views, index_t Width = 8>
struct Matrix {
    using Layout = tile_layout<tile_replicas<by::lane<lanes / 8>>, tile_dim<by::lane<8>>,
                               tile_dim<by::step<Width>>>;
    template <typename T>
    CK_TILE_DEVICE void operator()(const T* from, T* to, multi_index<2> shape,
                                   index_t column) const {
        const auto window = [&](auto* data) {
            return make_tile_window(Views::make(data, shape[0], shape[1]), Layout::get_lengths(),
                                    {0, column}, Layout{});
        };
        store_tile(window(to), load_tile(window(from)));
    }
};

/// The copy of a view that starts at element `start` of 100 must write those from `begin` to `end`.
template <typename Kernel, typename T = int>
void expect_copied(multi_index<2> shape, index_t column, index_t start, index_t begin,
                   index_t end) {
    const std::vector<int> numbers = tabulate(100, [](int i) { return i + 1; });
    const std::vector<T> source(numbers.begin(), numbers.end());
    std::vector<T> target(100, T(-1));
    const DeviceVector<T> from(source), to(target);
    run_warps<Kernel>(1, static_cast<const T*>(from.data() + start), to.data() + start, shape,
                      column);
    std::copy(source.begin() + begin, source.begin() + end, target.begin() + begin);
    EXPECT_TRUE(to.read() == target);
}

template <index_t Vector, bool Pad>
struct Packed {
    template <typename T>
    CK_TILE_DEVICE static auto make(T* data, index_t rows, index_t columns) {
        const auto view = make_naive_tensor_view_packed<global>(data, make_tuple(rows, columns),
                                                                number<Vector>{});
        if constexpr (Pad) {
            return pad_tensor_view(view, sequence<8, 8>{}, sequence<true, true>{});
        } else {
            return view;
        }
    }
};

TEST_F(Ends, APaddedMatrixKeepsAnOddLastElement) {
    expect_copied<Matrix<Packed<8, true>>, half_t>({1, 7}, 0, 8, 8, 15);
}

TEST_F(Ends, AWindowBeforeAPaddedRowLeavesTheRowBefore) {
    expect_copied<Matrix<Packed<1, true>, 2>>({2, 3}, -2, 8, 0, 0);
    expect_copied<Matrix<Packed<1, true>, 4>>({2, 3}, -1, 8, 8, 14);
}

TEST_F(Ends, RaggedRowsThatSpillAreCopied) {
    expect_copied<Matrix<Packed<8, false>, 8>, half_t>({3, 3}, 0, 8, 8, 17);
}

TEST_F(Ends, AnUnpaddedMatrixKeepsBothEnds) {
    expect_copied<Matrix<Packed<8, false>>, half_t>({1, 7}, 0, 8, 8, 15);
    expect_copied<Matrix<Packed<4, false>>>({1, 4}, -1, 8, 8, 12);
}

template <typename Stride, index_t Down, index_t Across, index_t Base>
struct Strided {
    template <typename T>
    CK_TILE_DEVICE static auto make(T* data, index_t rows, index_t columns) {
        return make_tensor_view<global>(
            data, make_naive_tensor_descriptor_with_offset(make_tuple(rows, columns),
                                                           make_tuple(Stride{Down}, Across), Base));
    }
};

TEST_F(Ends, NegativeStrides) {
    expect_copied<Matrix<Strided<index_t, 8, -1, 0>>>({8, 8}, 0, 20, 13, 77);
    expect_copied<Matrix<Strided<long_index_t, 8, -1, 0>>>({8, 8}, 0, 20, 13, 77);
    expect_copied<Matrix<Strided<index_t, -8, -1, 0>>>({5, 8}, 0, 70, 31, 71);
    expect_copied<Matrix<Strided<index_t, -8, 1, 32>>>({5, 8}, 0, 30, 30, 70);
}

TEST_F(Ends, ADescriptorsOffsetMovesItsRange) {
    expect_copied<Matrix<Strided<index_t, 8, 1, 16>>>({8, 8}, 0, 4, 20, 84);
    expect_copied<Matrix<Strided<long_index_t, 8, 1, 16>>>({8, 8}, 0, 4, 20, 84);
    expect_copied<Matrix<Strided<index_t, 8, 1, -16>>>({5, 8}, -1, 20, 4, 44);
}

} // namespace
} // namespace ck_tile::test::ends
