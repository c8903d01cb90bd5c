// An adaptor maps a top index to a bottom index. It is a descriptor's transforms without a root.
#pragma once

#include "ck_tile/core/layout/transform_stage.hpp"
#include "ck_tile/core/layout/transforms.hpp"

namespace ck_tile {
namespace detail {

/// Upper's result is Lower's argument.
template <typename Lower, typename Upper>
struct composed_map {
    static_assert(Lower::num_upper == Upper::num_lower,
                  "each adaptor or stage must consume every top dimension of the one below it");
    static constexpr index_t num_lower = Lower::num_lower, num_upper = Upper::num_upper;
    static constexpr bool is_static = Lower::is_static && Upper::is_static;

    Lower below;
    Upper above;

    CK_TILE_HOST_DEVICE constexpr auto get_upper_lengths() const {
        return above.get_upper_lengths();
    }
    CK_TILE_HOST_DEVICE constexpr bool lower(const index_t* up, index_t* low) const {
        index_t middle[Upper::num_lower + 1] = {};
        const bool valid = above.lower(up, middle);
        return below.lower(middle, low) && valid;
    }
};

template <typename Map>
struct tensor_adaptor {
    Map map;

    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_top_dimension() {
        return Map::num_upper;
    }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_bottom_dimension() {
        return Map::num_lower;
    }
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return Map::is_static; }
    CK_TILE_HOST_DEVICE static constexpr bool is_known_at_compile_time() { return is_static(); }

    CK_TILE_HOST_DEVICE constexpr auto get_top_dimension_lengths() const {
        return map.get_upper_lengths();
    }
    template <index_t I>
    CK_TILE_HOST_DEVICE constexpr auto get_top_dimension_length(number<I> i) const {
        return get_top_dimension_lengths()[i];
    }
    CK_TILE_HOST_DEVICE constexpr auto get_element_size() const {
        return as_size(long_product(get_top_dimension_lengths(), iota<Map::num_upper>{}));
    }

    template <typename Index = multi_index<Map::num_upper>>
    CK_TILE_HOST_DEVICE constexpr multi_index<Map::num_lower>
    calculate_bottom_index(Index top) const {
        return map_index(map, top).index;
    }
};

template <index_t TopDims, index_t BottomDims>
struct adaptor_coordinate {
    multi_index<TopDims> top;
    mapped_index<BottomDims> bottom;

    CK_TILE_HOST_DEVICE constexpr multi_index<TopDims> get_top_index() const { return top; }
    CK_TILE_HOST_DEVICE constexpr multi_index<BottomDims> get_bottom_index() const {
        return bottom.index;
    }
};

template <typename Map>
using coordinate_in = adaptor_coordinate<Map::num_upper, Map::num_lower>;

} // namespace detail

/// Transform k creates the top dimensions UpperIds[k] from the bottom ones LowerIds[k].
template <typename Transforms, typename LowerIds, typename UpperIds>
CK_TILE_HOST_DEVICE constexpr auto make_single_stage_tensor_adaptor(Transforms transforms, LowerIds,
                                                                    UpperIds) {
    return detail::tensor_adaptor<detail::transform_stage<Transforms, LowerIds, UpperIds>>{
        {transforms}};
}

/// The top of each adaptor is the bottom of the next.
template <typename Map>
CK_TILE_HOST_DEVICE constexpr auto chain_tensor_adaptors(detail::tensor_adaptor<Map> only) {
    return only;
}
template <typename Lower, typename Upper, typename... Rest>
CK_TILE_HOST_DEVICE constexpr auto chain_tensor_adaptors(detail::tensor_adaptor<Lower> lower,
                                                         detail::tensor_adaptor<Upper> upper,
                                                         Rest... rest) {
    return chain_tensor_adaptors(
        detail::tensor_adaptor<detail::composed_map<Lower, Upper>>{{lower.map, upper.map}},
        rest...);
}

template <typename Map, typename Transforms, typename LowerIds, typename UpperIds>
CK_TILE_HOST_DEVICE constexpr auto
transform_tensor_adaptor(detail::tensor_adaptor<Map> adaptor, Transforms transforms,
                         LowerIds lower_ids, UpperIds upper_ids) {
    return chain_tensor_adaptors(
        adaptor, make_single_stage_tensor_adaptor(transforms, lower_ids, upper_ids));
}

/// From a linear id to an index below `lengths`. The last entry of `order` is the fastest.
template <typename Lengths, typename Order = detail::iota<Lengths::size()>>
CK_TILE_HOST_DEVICE constexpr auto make_cluster_descriptor(Lengths lengths, Order order = {}) {
    static_assert(Order::size() == Lengths::size() && detail::is_permutation(Order{}),
                  "make_cluster_descriptor: the order must list each dimension once");
    return make_single_stage_tensor_adaptor(
        ck_tile::make_tuple(make_merge_transform(detail::pick(lengths, order))), tuple<Order>{},
        tuple<sequence<0>>{});
}

template <typename Map, typename Index = multi_index<Map::num_upper>>
CK_TILE_HOST_DEVICE constexpr detail::coordinate_in<Map>
make_tensor_adaptor_coordinate(detail::tensor_adaptor<Map> adaptor, Index top) {
    return {to_multi_index(top), detail::map_index(adaptor.map, top)};
}

template <typename Map, typename Step = multi_index<Map::num_upper>>
CK_TILE_HOST_DEVICE constexpr void
move_tensor_adaptor_coordinate(detail::tensor_adaptor<Map> adaptor,
                               detail::coordinate_in<Map>& coordinate, Step step) {
    static_assert(Step::size() == Map::num_upper, "the step needs one entry per dimension");
    coordinate = make_tensor_adaptor_coordinate(adaptor, coordinate.top + step);
}
/// Also reports how far the bottom index moved.
template <typename Map, typename Step = multi_index<Map::num_upper>>
CK_TILE_HOST_DEVICE constexpr void
move_tensor_adaptor_coordinate(detail::tensor_adaptor<Map> adaptor,
                               detail::coordinate_in<Map>& coordinate, Step step,
                               multi_index<Map::num_lower>& bottom_step) {
    const auto before = coordinate.bottom.index;
    move_tensor_adaptor_coordinate(adaptor, coordinate, step);
    bottom_step = coordinate.bottom.index - before;
}

/// Whether no pad makes the position invalid.
template <typename Map>
CK_TILE_HOST_DEVICE constexpr bool adaptor_coordinate_is_valid_assuming_top_index_is_valid(
    detail::tensor_adaptor<Map>, const detail::coordinate_in<Map>& coordinate) {
    return coordinate.bottom.valid;
}

/// Whether, besides, the top index lies within the adaptor's lengths.
template <typename Map>
CK_TILE_HOST_DEVICE constexpr bool
adaptor_coordinate_is_valid(detail::tensor_adaptor<Map> adaptor,
                            const detail::coordinate_in<Map>& coordinate) {
    return coordinate.bottom.valid &&
           detail::is_within(coordinate.top, adaptor.get_top_dimension_lengths());
}

} // namespace ck_tile
