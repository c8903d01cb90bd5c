// CK Tile's containers, tuple operators, traits and counter.
#include "emulator/hip/hip_test.hpp"

#include <array>

namespace ck_tile::test {
namespace {

using CompatContainers = DeviceTest;
using namespace literals;

template <typename Expected, typename Found>
constexpr bool is_a(const Found&) {
    return std::is_same_v<Expected, Found>;
}

static_assert(is_a<std::size_t>(3_uz) && 3_uz == 3 && is_a<std::size_t>(4_zu) && 4_zu == 4);
static_assert(std::is_same_v<copy_const_t<const int, float>, const float> &&
              std::is_same_v<copy_const_t<int, float>, float>);
static_assert(is_any_of<int, float, int>::value && !is_any_of<int, float, long>::value);

static_assert(make_array(1, 2.5, number<3>{}) == array<double, 3>{1.0, 2.5, 3.0});
static_assert(to_array<long, 2>(sequence<7, 8, 9>{}) == array<long, 2>{7, 8});
static_assert(to_array<int, 2>(make_tuple(1.5, number<4>{})) == array<int, 2>{1, 4});

template <typename Lengths, typename Counts, index_t Split>
using slices = tuple<Lengths, Counts, number<Split>>;
static_assert(is_a<slices<sequence<1, 4, 2>, sequence<3, 2, 1>, 1>>(
    reverse_slice_sequence(sequence<3, 8, 2>{}, number<8>{})));
static_assert(is_a<slices<sequence<1, 8, 2>, sequence<3, 1, 1>, 0>>(
    reverse_slice_sequence(sequence<3, 8, 2>{}, number<16>{})));
static_assert(is_a<slices<sequence<3, 8>, sequence<1, 1>, 0>>(
    reverse_slice_sequence(sequence<3, 8>{}, number<24>{})));
static_assert(is_a<slices<sequence<1, 3, 2>, sequence<5, 3, 5>, 1>>(
    reverse_slice_sequence(sequence<5, 9, 10>{}, number<6>{})));
static_assert(is_a<slices<sequence<2, 8, 2>, sequence<3, 1, 1>, 0>>(
    reverse_slice_sequence(sequence<6, 8, 2>{}, number<4>{}, sequence<1, 0, 1>{})));
static_assert(is_a<slices<sequence<3, 2, 1>, sequence<1, 4, 2>, 1>>(
    slice_sequence(sequence<3, 8, 2>{}, number<6>{})));
static_assert(is_a<slices<sequence<3, 8>, sequence<1, 1>, 1>>(slice_sequence(sequence<3, 8>{},
                                                                             number<24>{})));

static_assert(is_a<tuple<number<5>, int>>(make_tuple(number<2>{}, 1) + sequence<3, 4>{}));
static_assert(is_a<multi_index<2>>(make_tuple(1, 2) + multi_index<2>{3, 4}) &&
              is_a<multi_index<2>>(multi_index<2>{3, 4} - make_tuple(1, 2)));
template <typename A, typename B>
concept can_add = requires(A a, B b) { a + b; };
static_assert(!can_add<tuple<int, int>, tuple<int>> && !can_add<tuple<int, int>, int>);

__global__ void tuples(int* failed_line, int six) {
    auto t = make_tuple(six, 1.5F);
    KERNEL_CHECK(t == make_tuple(6, 1.5F) && t != make_tuple(6, 2.5F) && t != make_tuple(7, 1.5F));
    KERNEL_CHECK(t + make_tuple(1, 2) == make_tuple(7, 3.5F));
    KERNEL_CHECK(t - array<int, 2>{1, 2} == make_tuple(5, -0.5F));
    KERNEL_CHECK(t * sequence<2, 4>{} == make_tuple(12, 6.0F));
    KERNEL_CHECK(t / make_tuple(4, 2) == make_tuple(1, 0.75F));
    KERNEL_CHECK(t * 2 == make_tuple(12, 3.0F) && number<4>{} * t == make_tuple(24, 6.0F));
    t += multi_index<2>{10, 20};
    t -= make_tuple(1, 0.5F);
    KERNEL_CHECK(t == make_tuple(15, 21.0F));
}
TEST_F(CompatContainers, TupleOperators) { EXPECT_EQ(failed_line_of(tuples, 1, 1, 6), 0); }

/// As CK Tile's block GEMMs keep a window for each of their steps.
__global__ void nested_windows(int* failed_line, const int CK_CONSTANT_ADDRESS_SPACE* constant) {
    const int* data = cast_pointer_to_generic_address_space(constant);
    constexpr index_t lanes = get_warp_size();
    const auto first =
        make_tile_window(make_naive_tensor_view_packed(data, make_tuple(6 * lanes)),
                         sequence<lanes>{}, {0}, tile_layout<tile_dim<by::lane<lanes>>>{});
    statically_indexed_array<statically_indexed_array<remove_cv_t<decltype(first)>, 3>, 2> windows;
    tuple_array<decltype(load_tile(first)), 2> tiles;
    static_for<0, 2, 1>{}([&](auto i) {
        static_for<0, 3, 1>{}([&](auto j) {
            windows(i)(j) = first;
            move_tile_window(windows(i)(j), {(i * 3 + j) * lanes});
        });
        tiles(i) = load_tile(windows[i].get(number<2>{}));
    });
    KERNEL_CHECK(tiles[number<0>{}].get_thread_buffer()[0] == 2 * lanes + get_lane_id());
    KERNEL_CHECK(tiles[number<1>{}].get_thread_buffer()[0] == 5 * lanes + get_lane_id());

    const span<const int> run(data + 2, 3);
    KERNEL_CHECK(run.size() == 3 && run.front() == 2 && run[1] == 3 && run.back() == 4);
    array<int, 2> pair{1, 2};
    span<int>(pair).back() = 9;
    KERNEL_CHECK(pair[1] == 9);
}
TEST_F(CompatContainers, ArraysHoldWindowsAndTiles) {
    const DeviceVector<int> data(tabulate(6 * get_warp_size(), [](int i) { return i; }));
    const int* pointer = cast_pointer_to_constant_address_space(data.data());
    EXPECT_EQ(failed_line_of(nested_windows, 1, get_warp_size(), pointer), 0);
}

TEST(CompatHostContainers, SpanSeesItsContainer) {
    std::vector<int> values{4, 5, 6};
    const span<int> all(values);
    all[1] = 7;
    EXPECT_EQ(std::vector<int>(all.begin(), all.end()), (std::vector<int>{4, 7, 6}));
    const span<const int> read_only(all);
    EXPECT_EQ(read_only.data(), values.data());
    EXPECT_EQ(read_only.cend() - read_only.cbegin(), 3);
    int plain[] = {1, 2};
    EXPECT_EQ(span<int>(plain).size(), 2U);
    EXPECT_EQ(span<int>().size(), 0U);
    static_assert(!std::is_constructible_v<span<int>, const std::vector<int>&> &&
                  !std::is_constructible_v<span<long>, std::vector<int>&>);
}

TEST(CompatHostContainers, ToArrayTakesTheFirstElements) {
    const std::vector<std::size_t> lengths{4, 5, std::size_t{1} << 32};
    EXPECT_TRUE((to_array<index_t, 2>(lengths) == multi_index<2>{4, 5}));
    EXPECT_TRUE((to_array<float, 1>(std::array{3, 4}) == array<float, 1>{3}));
    EXPECT_THROW((to_array<index_t, 3>(lengths)), std::length_error);
    EXPECT_THROW((to_array<long, 4>(lengths)), std::length_error);
}

/// Numbers the steps whose bit is set, as a schedule numbers its loads.
template <index_t Bits>
CK_TILE_DEVICE index_t numbered_steps() {
    constexpr auto counter = MAKE_SC();
    index_t digits = 0;
    static_for<0, 5, 1>{}([&](auto step) {
        digits *= 10;
        if constexpr ((Bits >> step & 1) != 0) {
            digits += 1 + number<NEXT_SCI(counter, step)>{};
        }
    });
    return digits;
}

__global__ void counters(int* failed_line) {
    constexpr auto one = MAKE_SC();
    constexpr auto other = MAKE_SC();
    constexpr index_t first = NEXT_SCI(one, 0), second = NEXT_SCI(one, 0);
    static_assert(first == 0 && second == 1 && NEXT_SCI(other, 0) == 0);
    KERNEL_CHECK(numbered_steps<0b10101>() == 10203 && numbered_steps<0b11110>() == 1234);
}
TEST_F(CompatContainers, EachCounterCountsOnItsOwn) {
    EXPECT_EQ(failed_line_of(counters, 1, 1), 0);
}

} // namespace
} // namespace ck_tile::test
