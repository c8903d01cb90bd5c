// A position that 32 bits would wrap into its view is dropped or refused.
#include "ck/wrapper/tensor.hpp"
#include "ck_tile/core.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"
#include "support/refusal.hpp"

#include <random>

namespace ck_tile::test::reach {
namespace {

using Reach = DeviceTest;
using Row = tile_layout<tile_dim<by::step<1>>, tile_dim<by::lane<32>, by::step<2>>>;

/// How the store gets to its place.
enum class route : std::uint8_t { origin, set_origin, four_moves, shift, accessor, split };

/// Stores ones to one row of a view of 1 x 64 floats, or with `shift` loads from there.
template <address_space_enum Space, bool Pad>
struct Far {
    CK_TILE_DEVICE void operator()(float* data, route by, long_index_t row, index_t column) const {
        if (get_lane_id() >= 32) {
            return;
        }
        const auto view = pad_tensor_view(
            make_naive_tensor_view_packed<Space>(data, make_tuple(1, 64), number<2>{}),
            Row::get_lengths(), sequence<Pad, Pad>{});
        auto window = make_tile_window(view, Row::get_lengths(), {0, 0}, Row{});
        auto ones = make_static_distributed_tensor<float>(Row{});
        set_tile(ones, 1);
        if (by == route::origin) {
            store_tile(make_tile_window(view, Row::get_lengths(), {row, column}), ones);
        } else if (by == route::set_origin) {
            window.set_window_origin({row, column});
            update_tile(window, ones);
        } else if (by == route::four_moves) {
            for (index_t i = 0; i < 4; ++i) {
                move_tile_window(window, {row / 4, column / 4});
            }
            store_tile(window, ones);
        } else if (by == route::shift) {
            store_tile(window, load_tile_with_offset(window, row * 64 + column));
        } else if (by == route::accessor) {
            view.set_vectorized_elements(make_tensor_coordinate(view.desc_, {row, column}), 1.0F);
        } else {
            const auto split = transform_tensor_view(
                view,
                make_tuple(make_freeze_transform(0), make_unmerge_transform(make_tuple(1, 64))),
                tuple<sequence<0>, sequence<1>>{}, tuple<sequence<>, sequence<0, 1>>{});
            store_tile(make_tile_window(split, Row::get_lengths(), {row, column}), ones);
        }
    }
};

template <bool Pad, address_space_enum Space = address_space_enum::global>
void expect_nothing_stored(route by, long_index_t row, index_t column,
                           const char* refusal = nullptr) {
    SCOPED_TRACE(testing::Message() << "route " << int(by) << " to " << row << ", " << column);
    const DeviceVector<float> data(64, 0.0F);
    const auto run = [&] { run_warps<Far<Space, Pad>>(1, data.data(), by, row, column); };
    if (refusal == nullptr) {
        run();
    } else {
        expect_refusal(refusal, run);
    }
    EXPECT_EQ(data.read(), std::vector<float>(64, 0));
}

constexpr route placements[] = {route::origin, route::set_origin, route::four_moves,
                                route::accessor};

TEST_F(Reach, WithinTwoGibTheRangeCheckDrops) {
    for (const route by : placements) {
        expect_nothing_stored<false>(by, 1 << 23, 0);
        expect_nothing_stored<false>(by, -(1 << 22), 0);
    }
}

TEST_F(Reach, APadDropsAtAnyDistance) {
    for (const route by : placements) {
        expect_nothing_stored<true>(by, 1 << 24, 0);
        expect_nothing_stored<true>(by, -(1 << 26), 0);
        expect_nothing_stored<true>(by, 0, INT32_MAX - 7);
        expect_nothing_stored<true>(by, 0, INT32_MIN);
    }
}

#if CK_TILE_BACKEND_EMULATOR
TEST_F(Reach, WhatWouldWrapIsRefused) {
    for (const route by : {route::origin, route::set_origin, route::four_moves, route::shift,
                           route::accessor, route::split}) {
        expect_nothing_stored<false>(by, 1 << 24, 0, "would wrap");
        expect_nothing_stored<false>(by, -(1 << 24), 0, "would wrap");
        expect_nothing_stored<false>(by, 0, 1 << 30, "would wrap");
        expect_nothing_stored<false, address_space_enum::generic>(by, 1 << 26, 0, "would wrap");
    }
    expect_nothing_stored<true>(route::split, 1 << 26, 0, "would wrap");
    expect_nothing_stored<true>(route::shift, 1 << 26, 0, "would wrap");
}

TEST_F(Reach, AnOriginPast32BitsIsRefused) {
    for (const route by : placements) {
        expect_nothing_stored<true>(by, 1LL << 32, 0, "32 bits");
    }
}
#endif

TEST(ReachOnTheHost, OffsetsAndWrapperTilesPast32BitsAreRefused) {
    expect_refusal("32 bits", [] {
        make_naive_tensor_descriptor_with_offset(make_tuple(8), make_tuple(1), INT32_MAX);
    });
    expect_refusal("would wrap", [] {
        make_tensor_view(
            make_buffer_view<address_space_enum::global>(static_cast<int*>(nullptr), 64),
            make_naive_tensor_descriptor_packed(make_tuple(1 << 19, 1 << 12)));
    });
    expect_refusal("negative", [] {
        make_buffer_view<address_space_enum::global>(static_cast<int*>(nullptr), -1LL);
    });
    expect_refusal("limited to", [] {
        using namespace ck::wrapper;
        const auto line = make_tensor<MemoryTypeEnum::Generic>(static_cast<int*>(nullptr),
                                                               make_layout(make_tuple(64)));
        make_local_tile(line, tuple<number<64>>{}, make_tuple(1 << 26));
    });
}

/// Walks a window of 2 x 64 along a row of a 100 x 1000 view, and returns the offset in bytes of
/// the last origin that was not refused. Nothing is accessed, so only the moves can refuse.
template <typename T>
long_index_t walk_until_refused(index_t row, index_t step) {
    using Rows = tile_layout<tile_dim<by::step<2>>, tile_dim<by::lane<32>, by::step<2>>>;
    const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
        static_cast<T*>(nullptr), make_tuple(100, 1000), number<2>{});
    auto window = make_tile_window(view, Rows::get_lengths(), {row, 0}, Rows{}, {0});
    long_index_t column = 0;
    EXPECT_THROW(
        for (; std::abs(column) < 1LL << 33;
             column += step) { move_tile_window(window, {0, step}); },
        std::length_error);
    return (row * 1000LL + column) * long_index_t{sizeof(T)};
}

TEST(ReachOnTheHost, ShortMovesAreRefusedJustBeforeTheyCouldWrap) {
    constexpr long_index_t gib = 1 << 30, close = 1 << 18;
    for (const index_t row : {0, 99, 200000, -200000}) {
        const long_index_t ahead = walk_until_refused<float>(row, 16384);
        EXPECT_LE(ahead + 1064 * 4, 4 * gib);
        EXPECT_GT(ahead, 4 * gib - close);
        const long_index_t behind = walk_until_refused<float>(row, -16384);
        EXPECT_GE(behind, -2 * gib);
        EXPECT_LT(behind, -2 * gib + close);
    }
    // Here the column reaches 2^31 while the offsets are still in range.
    EXPECT_LT(walk_until_refused<half_t>(-1000000, 16384), 4 * gib - 2000000000);
}

/// A descriptor with 64-bit offsets gives the true ones, which a box that passes must not exceed.
TEST(ReachOnTheHost, ABoxThatPassesHoldsEveryValidOffset) {
    std::mt19937 random(5);
    const auto any = [&](index_t bits) {
        return static_cast<index_t>(random()) >> (32 - bits + random() % bits) % 32;
    };
    int passed = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        const auto root = make_naive_tensor_descriptor_with_offset(
            make_tuple(6, 5, 8, 8), make_tuple(long_index_t{any(20)}, any(20), any(12), any(12)),
            any(20));
        const auto mixed = transform_tensor_descriptor(
            root,
            make_tuple(make_merge_transform(make_tuple(6, number<5>{})),
                       make_xor_transform(make_tuple(8, 8))),
            tuple<sequence<0, 1>, sequence<2, 3>>{}, tuple<sequence<0>, sequence<1, 2>>{});
        const auto top = transform_tensor_descriptor(
            mixed,
            make_tuple(make_embed_transform(make_tuple(4), make_tuple(any(10))),
                       make_pad_transform(8, 2, 2), make_offset_transform(8, any(10))),
            tuple<sequence<0>, sequence<1>, sequence<2>>{},
            tuple<sequence<0>, sequence<1>, sequence<2>>{});
        const index_t origin[] = {any(20), any(4), any(20)};
        const detail::index_range box[] = {
            {origin[0], origin[0] + 3}, {origin[1], origin[1] + 3}, {origin[2], origin[2] + 3}};
        const detail::offset_band band{any(20), 1 << (8 + random() % 16)};
        if (!top.stays_in(box, band)) {
            continue;
        }
        ++passed;
        for (index_t i = 0; i < 64; ++i) {
            const index_t index[] = {origin[0] + i / 16, origin[1] + i / 4 % 4, origin[2] + i % 4};
            const auto found = top.locate(index);
            ASSERT_TRUE(!found.valid || std::abs(found.offset - band.center) <= band.radius + 16);
        }
    }
    EXPECT_GT(passed, 400);
    EXPECT_LT(passed, 3600);
}

} // namespace
} // namespace ck_tile::test::reach
