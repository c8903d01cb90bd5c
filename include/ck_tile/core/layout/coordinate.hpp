// A position in a descriptor. Moving one evaluates the descriptor again.
#pragma once

#include "ck_tile/core/layout/descriptor.hpp"

namespace ck_tile {
namespace detail {

template <index_t Dims, typename Offset>
struct tensor_coordinate {
    multi_index<Dims> index;
    location<Offset> found{};

    CK_TILE_HOST_DEVICE constexpr multi_index<Dims> get_index() const { return index; }
    CK_TILE_HOST_DEVICE constexpr Offset get_offset() const { return found.offset; }
};

} // namespace detail

/// `index` is a multi_index, tuple, sequence or brace list.
template <typename Descriptor, typename Index = multi_index<Descriptor::get_num_of_dimension()>>
CK_TILE_HOST_DEVICE constexpr auto make_tensor_coordinate(const Descriptor& descriptor,
                                                          Index index) {
    static_assert(Index::size() == Descriptor::get_num_of_dimension(),
                  "the index needs one entry per dimension");
    const auto top = to_multi_index(index);
    return detail::tensor_coordinate<Index::size(), typename Descriptor::offset_type>{
        top, descriptor.checked_locate(top.data)};
}

template <typename Descriptor, index_t Dims, typename Offset, typename Step = multi_index<Dims>>
CK_TILE_HOST_DEVICE constexpr void
move_tensor_coordinate(const Descriptor& descriptor,
                       detail::tensor_coordinate<Dims, Offset>& coordinate, Step step) {
    static_assert(Step::size() == Dims, "the step needs one entry per dimension");
    coordinate = make_tensor_coordinate(descriptor, coordinate.index + step);
}

/// Whether no pad makes the position invalid.
template <typename Descriptor, index_t Dims, typename Offset>
CK_TILE_HOST_DEVICE constexpr bool coordinate_has_valid_offset_assuming_top_index_is_valid(
    const Descriptor&, const detail::tensor_coordinate<Dims, Offset>& coordinate) {
    return coordinate.found.valid;
}

/// Whether, besides, the index lies within the descriptor's lengths.
template <typename Descriptor, index_t Dims, typename Offset>
CK_TILE_HOST_DEVICE constexpr bool
coordinate_has_valid_offset(const Descriptor& descriptor,
                            const detail::tensor_coordinate<Dims, Offset>& coordinate) {
    return coordinate.found.valid && detail::is_within(coordinate.index, descriptor.get_lengths());
}

} // namespace ck_tile
