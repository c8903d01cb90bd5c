// What derives from a distribution: its index maps, embedded and reduced encodings, and slices.
#include "ck_tile/core/layout/derived_encodings.hpp"
#include "ck_tile/core/layout/encoding_builder.hpp"
#include "ck_tile/core/layout/patterns.hpp"
#include "ck_tile/core/tensor/slice_tile.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ck_tile::test::derived {
namespace {

template <index_t... Is>
using S = sequence<Is...>;

using Grid = tile_distribution_encoding<S<2>, tuple<S<3, 2>, S<5>>, tuple<S<0, 1>>, tuple<S<0, 1>>,
                                        S<2, 1>, S<0, 0>>;
using Warp = tile_distribution_encoding<S<4>, tuple<S<2>, S<4, 6>>, tuple<S<2, 0, 1>>,
                                        tuple<S<0, 0, 0>>, S<2>, S<1>>;
using Block =
    tile_distribution_encoding<S<2, 4>, tuple<S<3, 2, 2>, S<5, 4, 6>>, tuple<S<0, 1>, S<2, 0, 1>>,
                               tuple<S<0, 1>, S<1, 1, 2>>, S<2, 1, 2>, S<0, 0, 2>>;
static_assert(
    std::is_same_v<decltype(detail::make_embed_tile_distribution_encoding(Grid{}, Warp{})), Block>);

template <typename Encoding, index_t... Dims>
using Reduced = decltype(detail::make_reduce_tile_distribution_encoding(Encoding{}, S<Dims...>{}));
static_assert(std::is_same_v<
              Reduced<Block, 1>,
              tile_distribution_encoding<S<2, 4, 4>, tuple<S<3, 2, 2>>, tuple<S<0, 1>, S<0, 0, 1>>,
                                         tuple<S<0, 1>, S<2, 1, 2>>, S<1>, S<0>>>);
static_assert(
    std::is_same_v<
        Reduced<Block, 0>,
        tile_distribution_encoding<S<2, 4, 2, 2>, tuple<S<5, 4, 6>>, tuple<S<0, 0>, S<1, 0, 0>>,
                                   tuple<S<0, 2>, S<1, 1, 3>>, S<1, 1>, S<0, 2>>>);
static_assert(std::is_same_v<Reduced<Warp, 1, 0>,
                             tile_distribution_encoding<S<4, 2, 4>, tuple<>, tuple<S<0, 0, 0>>,
                                                        tuple<S<2, 0, 1>>, S<>, S<>>>);
static_assert(std::is_same_v<Reduced<Block>, Block>);

// A block's own factors may be all Ys, with no partition index.
static_assert(
    std::is_same_v<decltype(detail::make_embed_tile_distribution_encoding(
                       tile_distribution_encoding<S<>, tuple<S<2>>, tuple<>, tuple<>, S<1>, S<0>>{},
                       tile_encoding<tile_dim<by::lane<8>>>{})),
                   tile_encoding<tile_dim<by::step<2>, by::lane<8>>>>);

// The shuffled form of a pattern with a third column factor is its transpose too.
using Wide = tile_distribution_encoding_pattern_2d<warpSize, 2, warpSize * 8, 4,
                                                   tile_distribution_pattern::warp_raked>;
static_assert(
    Wide::X2 == 2 &&
    detail::same_owners(
        detail::table_of<decltype(Wide::Make2DStaticTileDistribution())::DstrEncode>,
        detail::table_of<decltype(Wide::MakeShuffled2DStaticTileDistribution())::DstrEncode>,
        true));

template <typename Encoding>
constexpr auto to_xs = tile_distribution<Encoding>::get_ps_ys_to_xs_adaptor();

TEST(DerivedEncodings, PlaceElementsByPlainArithmetic) {
    constexpr auto slots = tile_distribution<Block>::get_ys_to_d_descriptor();
    static_assert(slots.is_static() && slots.get_element_space_size() == 90 &&
                  to_sequence(slots.get_lengths()) == S<5, 3, 6>{});
    static_assert(to_sequence(to_xs<Block>.get_top_dimension_lengths()) == S<4, 32, 5, 3, 6>{});

    std::mt19937 random(4);
    for (int trial = 0; trial < 1000; ++trial) {
        const index_t warp = random() % 4, lane = random() % 32;
        const index_t a = random() % 5, b = random() % 3, c = random() % 6;
        const auto x = to_xs<Block>.calculate_bottom_index({warp, lane, a, b, c});
        ASSERT_EQ(x[0], b * 4 + warp % 2 * 2 + lane % 2);
        ASSERT_EQ(x[1], a * 24 + lane / 8 * 6 + c);
        ASSERT_EQ(slots.calculate_offset({a, b, c}), (a * 3 + b) * 6 + c);
        using Rows = Reduced<Block, 1>;
        using Columns = Reduced<Block, 0>;
        ASSERT_EQ(to_xs<Rows>.calculate_bottom_index({warp, lane, b})[0], x[0]);
        ASSERT_EQ(to_xs<Columns>.calculate_bottom_index({warp, lane, a, c})[0], x[1]);
    }
}

TEST(YSlices, CopyABoxInRowMajorOrder) {
    auto tile = make_static_distributed_tensor<int>(tile_distribution<Block>{});
    for (index_t slot = 0; slot < 90; ++slot) {
        tile.get_thread_buffer()[slot] = slot;
    }
    const auto part = tile.get_y_sliced_thread_data(S<3, 1, 2>{}, S<2, 1, 3>{});
    static_assert(std::is_same_v<decltype(part), const thread_buffer<int, 6>>);
    EXPECT_TRUE(part == (array<int, 6>{62, 63, 64, 80, 81, 82}));

    auto expected = tile.get_thread_buffer();
    for (index_t i = 0; i < 6; ++i) {
        expected[18 + i / 2 * 6 + 4 + i % 2] = part[i];
    }
    tile.set_y_sliced_thread_data(S<1, 0, 4>{}, S<1, 3, 2>{}, part);
    EXPECT_TRUE(tile.get_thread_buffer() == expected);
}

/// A slice is possible only if every thread keeps the same slots. If accepted, it holds exactly
/// them.
TEST(TileSlices, NeverCutAcrossThreads) {
    using Encoding =
        tile_encoding<tile_dim<by::step<3>, by::warp<1>, by::step<4>, by::lane<2>, by::step<2>>>;
    const auto& table = detail::table_of<Encoding>;
    index_t accepted = 0;
    for (index_t begin = -1; begin <= 49; ++begin) {
        for (index_t end = -1; end <= 49; ++end) {
            detail::index_list begins, ends;
            begins.push(begin);
            ends.push(end);
            const detail::slice_table slice(table, begins, ends);
            ASSERT_EQ(slice.inside, 0 <= begin && begin < end && end <= 48);
            if (!slice.inside || !slice.only_ys) {
                continue;
            }
            ++accepted;
            for (index_t x = 0; x < 48; ++x) {
                bool held = true;
                for (index_t i = 0; i < table.count; ++i) {
                    const detail::factor& f = table.factors[i];
                    held = held && detail::is_below(x / f.weight % f.length - slice.origins.at[i],
                                                    slice.lengths.at[i]);
                }
                ASSERT_EQ(held, begin <= x && x < end) << begin << " to " << end;
            }
        }
    }
    // The 6 ranges of the first Y, and within each of its 3 values the 9 partial ones of the
    // second.
    EXPECT_EQ(accepted, 6 + 3 * 9);
}

} // namespace
} // namespace ck_tile::test::derived
