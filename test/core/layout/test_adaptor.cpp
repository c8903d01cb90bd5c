// Coordinates, adaptors and curves, held against index arithmetic written out here.
#include "ck_tile/core/algorithm/space_filling_curve.hpp"
#include "ck_tile/core/layout/adaptor.hpp"
#include "ck_tile/core/layout/coordinate.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace ck_tile::test::adaptors {
namespace {

template <index_t... Is>
constexpr tuple<sequence<Is>...> singly{};
template <index_t... Is>
constexpr tuple<sequence<Is...>> together{};

// A multi_index can be given as a sequence or a tuple, on either side of a sum.
static_assert(multi_index<2>(sequence<3, 4>{}) == make_multi_index(3, 4));
static_assert(make_tuple(9, number<7>{}) - make_multi_index(1, 2) == make_multi_index(8, 5));
static_assert(!std::is_convertible_v<sequence<3>, multi_index<2>>);

TEST(TransformMembers, MapAndCount) {
    constexpr auto merge = make_merge_transform(make_tuple(4, number<5>{}));
    static_assert(merge.get_num_of_lower_dimension() == 2 &&
                  merge.get_num_of_upper_dimension() == 1 && !merge.is_known_at_compile_time());
    multi_index<2> digits;
    merge.calculate_lower_index(digits, make_multi_index(13));
    EXPECT_TRUE(digits == make_multi_index(2, 3));

    constexpr auto pad = make_pad_transform(number<3>{}, number<1>{}, number<2>{});
    static_assert(pad.is_known_at_compile_time());
    for (index_t up = 0; up < 6; ++up) {
        multi_index<1> low;
        pad.calculate_lower_index(low, {up});
        EXPECT_EQ(low[0], up - 1);
        EXPECT_EQ(pad.is_valid_upper_index_mapped_to_valid_lower_index(make_tuple(up)),
                  1 <= up && up < 4);
    }
    multi_index<0> none;
    make_insert_transform(3).calculate_lower_index(none, {2});
    multi_index<1> frozen;
    make_freeze_transform(6).calculate_lower_index(frozen, none);
    EXPECT_EQ(frozen[0], 6);
}

// The index is (flat position in a 5 x 7 matrix padded to 5 x 10, batch), and the bottom is
// (batch, row, column).
constexpr auto pads = make_tuple(make_pass_through_transform(3), make_pass_through_transform(5),
                                 make_pad_transform(7, 1, number<2>{}));
constexpr auto merges =
    make_tuple(make_pass_through_transform(number<3>{}), make_merge_transform(sequence<5, 10>{}));
constexpr auto merged_ids = make_tuple(sequence<0>{}, sequence<1, 2>{});

TEST(Coordinates, FollowARandomWalk) {
    const auto descriptor = transform_tensor_descriptor(
        transform_tensor_descriptor(
            make_naive_tensor_descriptor(make_tuple(3, 5, 7), make_tuple(1000, 20, 2)), pads,
            singly<0, 1, 2>, singly<0, 1, 2>),
        merges, merged_ids, singly<1, 0>);
    const auto adaptor = transform_tensor_adaptor(
        make_single_stage_tensor_adaptor(pads, singly<0, 1, 2>, singly<0, 1, 2>), merges,
        merged_ids, singly<1, 0>);
    static_assert(adaptor.get_num_of_top_dimension() == 2 &&
                  adaptor.get_num_of_bottom_dimension() == 3 && !adaptor.is_static());
    static_assert(decltype(adaptor.get_top_dimension_length(number<0>{}))::value == 50 &&
                  decltype(adaptor.get_element_size())::value == 150 &&
                  decltype(descriptor.get_element_size())::value == 150);

    auto place = make_tensor_coordinate(descriptor, {0, 0});
    auto point = make_tensor_adaptor_coordinate(adaptor, sequence<0, 0>{});
    std::mt19937 random(3);
    for (int trial = 0; trial < 2000; ++trial) {
        const index_t flat = random() % 55, batch = static_cast<index_t>(random() % 5) - 1;
        const multi_index<2> top{flat, batch}, step = top - place.get_index();
        const multi_index<3> bottom{batch, flat / 10, flat % 10 - 1};
        const bool unpadded = 0 <= bottom[2] && bottom[2] < 7;
        const bool valid = unpadded && flat < 50 && 0 <= batch && batch < 3;

        move_tensor_coordinate(descriptor, place, {step[0], step[1]});
        ASSERT_TRUE(place.get_index() == top);
        ASSERT_EQ(place.get_offset(), 1000 * batch + 20 * bottom[1] + 2 * bottom[2]);
        ASSERT_EQ(coordinate_has_valid_offset_assuming_top_index_is_valid(descriptor, place),
                  unpadded);
        ASSERT_EQ(coordinate_has_valid_offset(descriptor, place), valid);

        const multi_index<3> before = point.get_bottom_index();
        multi_index<3> moved;
        move_tensor_adaptor_coordinate(adaptor, point, step, moved);
        ASSERT_TRUE(point.get_top_index() == top && point.get_bottom_index() == bottom);
        ASSERT_TRUE(before + moved == bottom && adaptor.calculate_bottom_index(top) == bottom);
        ASSERT_EQ(adaptor_coordinate_is_valid_assuming_top_index_is_valid(adaptor, point),
                  unpadded);
        ASSERT_EQ(adaptor_coordinate_is_valid(adaptor, point), valid);
    }
}

TEST(Coordinates, NeverWrap) {
    const auto wide =
        make_naive_tensor_descriptor_packed(make_tuple(long_index_t{1} << 20, 1 << 20));
    EXPECT_EQ(make_tensor_coordinate(wide, {1 << 19, 5}).get_offset(), (1LL << 39) + 5);
    const auto narrow = make_naive_tensor_descriptor_packed(make_tuple(1 << 20, 1 << 20));
    EXPECT_THROW(make_tensor_coordinate(narrow, {1 << 19, 5}), std::length_error);
}

TEST(Adaptors, ChainFromTheBottomUp) {
    constexpr auto flatten = make_single_stage_tensor_adaptor(
        make_tuple(make_unmerge_transform(sequence<2, 3, 4>{})), singly<0>, together<0, 1, 2>);
    constexpr auto cluster = make_cluster_descriptor(sequence<2, 3, 4>{}, sequence<2, 0, 1>{});
    constexpr auto shift = make_single_stage_tensor_adaptor(
        make_tuple(make_slice_transform(number<24>{}, number<4>{}, number<24>{})), singly<0>,
        singly<0>);
    constexpr auto chain = chain_tensor_adaptors(flatten, cluster, shift);
    static_assert(chain.is_known_at_compile_time() && chain.get_element_size() == 20);
    static_assert(decltype(chain){}.calculate_bottom_index({1})[0] == 20);

    const auto row_major = make_cluster_descriptor(make_multi_index(4, 6));
    for (index_t id = 4; id < 24; ++id) {
        const multi_index<3> index{id / 3 % 2, id % 3, id / 6};
        EXPECT_TRUE(cluster.calculate_bottom_index(make_tuple(id)) == index);
        EXPECT_EQ(chain.calculate_bottom_index({id - 4})[0],
                  12 * index[0] + 4 * index[1] + index[2]);
        EXPECT_TRUE(row_major.calculate_bottom_index({id}) == make_multi_index(id / 6, id % 6));
    }
}

template <bool Snake>
using Curve = space_filling_curve<sequence<4, 3, 8>, sequence<2, 0, 1>, sequence<2, 1, 4>, Snake>;

template <bool Snake>
void expect_walk() {
    std::vector<multi_index<3>> expected, actual;
    for (index_t k = 0, pass = 0; k < 2; ++k) {
        for (index_t i = 0; i < 2; ++i, ++pass) {
            for (index_t j = 0; j < 3; ++j) {
                expected.emplace_back(2 * (Snake && k == 1 ? 1 - i : i),
                                      Snake && pass % 2 == 1 ? 2 - j : j, 4 * k);
            }
        }
    }
    static_for<0, Curve<Snake>::get_num_of_access(), 1>{}(
        [&](auto i) { actual.push_back(Curve<Snake>::get_index(i)); });
    EXPECT_TRUE(actual == expected);
    EXPECT_TRUE(Curve<Snake>::get_forward_step(number<5>{}) == expected[6] - expected[5]);
    EXPECT_TRUE(Curve<Snake>::get_backward_step(number<3>{}) == expected[2] - expected[3]);
    EXPECT_TRUE(Curve<Snake>::get_step_between(number<10>{}, number<1>{}) ==
                expected[1] - expected[10]);
}

TEST(SpaceFillingCurve, WalksInOrder) {
    expect_walk<true>();
    expect_walk<false>();
    static_assert(Curve<true>::get_index(number<7>{})[number<2>{}].value == 4);
}

} // namespace
} // namespace ck_tile::test::adaptors
