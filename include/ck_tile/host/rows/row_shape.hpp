// The arguments of launch_rows.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/host/kernel_launch.hpp"

namespace ck_tile {

/// Row i of batch b starts at data + b * batch_stride + i * stride, and -1 stands for the dense
/// stride. A null matrix gives null rows.
template <typename T>
struct row_matrix {
    T* data = nullptr;
    long_index_t stride = -1, batch_stride = -1;
};
// Clang deduces an aggregate's arguments only from version 17.
template <typename T, typename... Strides>
row_matrix(T*, Strides...) -> row_matrix<T>;

/// A matrix that has the same row throughout.
template <typename T>
struct repeated_row : row_matrix<T> {};

/// Returns one, such as a norm's weights.
template <typename T>
CK_TILE_HOST repeated_row<T> in_each_row(T* data) {
    return {{data, 0, 0}};
}

/// `batch` matrices of m rows of n elements.
struct row_shape {
    static constexpr long_index_t kMostRows = 2'000'000'000, kMostColumns = 1 << 30;
    long_index_t m = 0, n = 0, batch = 1;

    CK_TILE_HOST long_index_t rows() const { return m * batch; }

    /// Throws through `check` for a length that is negative or past the limits.
    CK_TILE_HOST void validate(const argument_checker& check) const {
        check.length("m", m);
        check.length("n", n);
        check.length("batch", batch);
        check.require(max(1.0 * m * batch, 1.0 * m, 1.0 * batch) <= kMostRows && n <= kMostColumns,
                      "there may be at most 2000000000 rows in all, of at most 2^30 elements");
    }
    /// Returns the matrix with its -1s filled in. A stride that is never taken becomes 0.
    template <typename T>
    CK_TILE_HOST row_matrix<T> resolved(const row_matrix<T>& x) const {
        const long_index_t stride = x.stride == -1 ? n : x.stride;
        return {x.data, m > 1 ? stride : 0,
                batch <= 1             ? 0
                : x.batch_stride == -1 ? dense_stride(m, stride)
                                       : x.batch_stride};
    }
    /// For an argument_checker.
    template <typename T>
    CK_TILE_HOST strided_tensor tensor(const row_matrix<T>& x) const {
        const row_matrix<T> whole = resolved(x);
        return strided_tensor(x.data, {{batch, whole.batch_stride}, {m, whole.stride}, {n, 1}});
    }
};

/// A shape, and what the kernel allows or needs.
struct row_launch {
    row_shape shape;
    /// Whether a long row may be cut among teams, because the kernel reduces no whole row.
    bool may_cut = false;
    /// A power of two up to 32. Above 1, so many neighbouring lanes have neighbouring pieces, which
    /// start at a multiple of their columns.
    index_t least_threads = 1;
    /// False if the kernel makes pointers of its own to rows that may not start at 16 bytes.
    bool has_aligned_pointers = true;
    /// Null, or row_workspace_bytes for a kernel whose only reduction is one `combine`.
    device_workspace workspace = {};
};

} // namespace ck_tile
