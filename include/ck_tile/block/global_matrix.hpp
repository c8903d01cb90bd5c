// A batch of matrices in global memory, as the host describes it to a tile source or sink.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {

/// The rows from `first_row` up to `end_row`, and likewise the columns.
struct tile_bounds {
    index_t first_row, end_row, first_column, end_column;
};

/// Each matrix is `lines` runs of `width` adjacent elements: its rows, or its columns if it is
/// `transposed`. Strides count elements, and a batch stride of 0 gives each batch the same matrix.
template <typename T>
struct global_matrix {
    T* data = nullptr;
    index_t lines = 0, width = 0;
    long_index_t stride = 0;
    bool transposed = false;
    index_t batches = 1;
    long_index_t batch_stride = 0;

    CK_TILE_HOST_DEVICE index_t rows() const { return transposed ? width : lines; }
    CK_TILE_HOST_DEVICE index_t columns() const { return transposed ? lines : width; }
    CK_TILE_HOST_DEVICE bool is_empty() const { return lines == 0 || width == 0 || batches == 0; }
    /// The elements from one matrix's first to its last.
    CK_TILE_HOST_DEVICE long_index_t span() const {
        return is_empty() ? 0 : (lines - 1) * stride + width;
    }

    /// Whether each line starts at a multiple of 16 bytes.
    CK_TILE_HOST_DEVICE bool is_aligned() const {
        const auto address = reinterpret_cast<std::uintptr_t>(data);
        return (address | (stride | batch_stride) * sizeof(T)) % 16 == 0;
    }
    /// Whether each line also ends at one.
    CK_TILE_HOST_DEVICE bool has_whole_vectors() const {
        return is_aligned() && width * sizeof(T) % 16 == 0;
    }

    /// Returns `count` such matrices, `distance` elements apart.
    CK_TILE_HOST global_matrix batched(index_t count, long_index_t distance) const {
        return {data, lines, width, stride, transposed, count, distance};
    }
    /// Returns a rectangle of each matrix, without what lies past the matrix's edges. The bounds
    /// are not negative.
    CK_TILE_HOST_DEVICE global_matrix part(const tile_bounds& of) const {
        const index_t down = max(min(of.end_row, rows()) - of.first_row, 0);
        const index_t across = max(min(of.end_column, columns()) - of.first_column, 0);
        const long_index_t offset = transposed ? of.first_column * stride + of.first_row
                                               : of.first_row * stride + of.first_column;
        return {down == 0 || across == 0 ? data : data + offset,
                transposed ? across : down,
                transposed ? down : across,
                stride,
                transposed,
                batches,
                batch_stride};
    }
    template <typename U>
        requires(std::is_same_v<U, const T> && !std::is_const_v<T>)
    CK_TILE_HOST_DEVICE operator global_matrix<U>() const {
        return {data, lines, width, stride, transposed, batches, batch_stride};
    }

    /// Returns one matrix as a view of lines x width, which reads zeros and stores nothing outside
    /// it. Vector is the promise that it makes of its lines, and Op is what update_tile does.
    template <bounds_check Bounds, typename Offset = long_index_t, index_t Vector = 16 / sizeof(T),
              memory_operation_enum Op = memory_operation_enum::set>
    CK_TILE_HOST_DEVICE constexpr auto view(index_t batch) const {
        const auto whole = make_naive_tensor_view<address_space_enum::global, Op>(
            data + batch * batch_stride, make_tuple(lines, width),
            make_tuple(static_cast<Offset>(stride), number<1>{}), number<Vector>{}, number<1>{});
        return with_bounds_check<Bounds>(
            pad_tensor_view(whole, sequence<1, 1>{}, sequence<true, true>{}));
    }
};

/// Returns a matrix whose rows are contiguous and `stride` elements apart, or dense if that is -1.
template <typename T>
CK_TILE_HOST global_matrix<T> row_major_matrix(T* data, index_t rows, index_t columns,
                                               long_index_t stride = -1) {
    return {data, rows, columns, stride == -1 ? columns : stride, false};
}
/// Returns the same for a matrix whose columns are contiguous.
template <typename T>
CK_TILE_HOST global_matrix<T> column_major_matrix(T* data, index_t rows, index_t columns,
                                                  long_index_t stride = -1) {
    return {data, columns, rows, stride == -1 ? rows : stride, true};
}

/// Where a tile lies in a global_matrix: its first row and column. They are not negative, except
/// for the line of a tile_access::ragged matrix.
struct tile_origin {
    index_t row, column, batch = 0;
    /// For a copy into a ring: both blocks of a pair make the same one, so each need fetch only
    /// half of it.
    bool is_shared = false;
};

/// The origin of a store that also writes nothing outside `bounds`.
struct bounded_origin : tile_origin {
    tile_bounds bounds;
};

/// What a tile source or sink asks of its matrix.
enum class tile_access {
    /// Each line is whole, aligned vectors of 16 bytes. A source's matrix spans at most 2 GiB.
    aligned,
    /// As `aligned`, but a tile may start before the first line, as those of a ragged_layout do.
    ragged,
    /// Nothing. A source of this kind needs a ring that copies through registers.
    any,
    /// For a source: each line starts at a multiple of 16 bytes, and the kernel is for sm_90a
    /// alone.
    tma_only,
};

} // namespace ck_tile
