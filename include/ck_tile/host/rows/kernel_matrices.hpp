// The matrices of launch_rows, as its kernels get them.
#pragma once

#include "ck_tile/host/rows/row_shape.hpp"

namespace ck_tile::detail {

struct row_index {
    std::uint32_t batch, row;
};

/// A matrix as a kernel gets it. A null one has strides of 0, so that its rows are null too.
template <typename T>
struct matrix_of_rows {
    T* data;
    std::uint64_t stride, batch_stride; ///< In bytes.

    CK_TILE_HOST matrix_of_rows(const row_matrix<T>& x, long_index_t first_row)
        : data(x.data == nullptr ? nullptr : x.data + first_row * x.stride),
          stride(x.data == nullptr ? 0 : x.stride * sizeof(T)),
          batch_stride(x.data == nullptr ? 0 : x.batch_stride * sizeof(T)) {}

    CK_TILE_DEVICE T* start_of(row_index at) const {
        using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
        return reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) +
                                    (at.batch * batch_stride + at.row * stride));
    }
};
template <typename T>
struct one_row {
    T* data;
    CK_TILE_DEVICE T* start_of(row_index) const { return data; }
};

template <typename T>
CK_TILE_HOST matrix_of_rows<T> for_kernel(const row_shape& shape, const row_matrix<T>& x,
                                          long_index_t first_row = 0) {
    return {shape.resolved(x), first_row};
}
template <typename T>
CK_TILE_HOST one_row<T> for_kernel(const row_shape&, const repeated_row<T>& x, long_index_t = 0) {
    return {x.data};
}

} // namespace ck_tile::detail
