// The descriptors that CK Tile's drivers give their host tensors.
#pragma once

#include "ck_tile/core/numeric/integral_constant.hpp"
#include "ck_tile/host/host_tensor.hpp"

namespace ck_tile {

/// Returns the descriptor of a matrix whose rows, or else columns, are `stride` elements apart.
template <bool RowMajor>
HostTensorDescriptor host_tensor_descriptor(detail::extent rows, detail::extent columns,
                                            detail::extent stride, bool_constant<RowMajor>) {
    return {{rows, columns}, {RowMajor ? stride : 1, RowMajor ? 1 : stride}};
}

/// Returns `stride`, or if that is 0, the stride of a matrix with no gaps.
template <bool RowMajor>
std::size_t get_default_stride(detail::extent rows, detail::extent columns, detail::extent stride,
                               bool_constant<RowMajor>) {
    return (stride.value != 0 ? stride : RowMajor ? columns : rows).value;
}

/// Returns the descriptor whose dimension i is the old dimension order[i]. Throws
/// std::invalid_argument unless the order is a permutation.
template <typename Order = std::vector<std::size_t>>
HostTensorDescriptor transpose_host_tensor_descriptor_given_new2old(const HostTensorDescriptor& old,
                                                                    const Order& order) {
    std::vector<std::size_t> axes(order.size());
    for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i] = order[i];
    }
    return detail::permuted(old, axes);
}

} // namespace ck_tile
