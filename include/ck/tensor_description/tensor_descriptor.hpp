// ck_tile's descriptors under ck's spellings. Where a call sees both namespaces, the functions here
// are the more specialised, and their results serve ck_tile too.
#pragma once

#include "ck/utility/common_header.hpp"
#include "ck_tile/core/layout/descriptor.hpp"
#include "ck_tile/core/layout/transforms.hpp"

namespace ck {

using ck_tile::make_merge_transform;
using ck_tile::make_pass_through_transform;

template <typename Core>
struct TensorDescriptor : Core {
    constexpr TensorDescriptor() = default;
    CK_TILE_HOST_DEVICE constexpr explicit TensorDescriptor(const Core& core) : Core(core) {}

    template <index_t I>
    CK_TILE_HOST_DEVICE constexpr auto GetLength(Number<I> i) const {
        return this->get_length(i);
    }
    template <typename Index>
    CK_TILE_HOST_DEVICE constexpr auto CalculateOffset(const Index& index) const {
        return this->calculate_offset(index);
    }
};

template <typename... Lengths, typename... Strides>
CK_TILE_HOST_DEVICE constexpr auto make_naive_tensor_descriptor(Tuple<Lengths...> lengths,
                                                                Tuple<Strides...> strides) {
    const auto core = ck_tile::make_naive_tensor_descriptor(lengths, strides);
    return TensorDescriptor<std::remove_const_t<decltype(core)>>(core);
}

template <typename Core, typename Transforms, typename LowerIds, typename UpperIds>
CK_TILE_HOST_DEVICE constexpr auto
transform_tensor_descriptor(const TensorDescriptor<Core>& descriptor, const Transforms& transforms,
                            LowerIds lower, UpperIds upper) {
    const auto core = ck_tile::transform_tensor_descriptor(static_cast<const Core&>(descriptor),
                                                           transforms, lower, upper);
    return TensorDescriptor<std::remove_const_t<decltype(core)>>(core);
}

} // namespace ck
