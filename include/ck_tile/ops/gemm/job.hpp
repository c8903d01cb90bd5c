// A GEMM as its kernels see it. C is always row-major: a column-major one is C^T = B^T A^T.
#pragma once

#include "ck_tile/block/global_matrix.hpp"

namespace ck_tile::gemm_impl {

/// For a matrix in the workspace: with the padding that fills each line's last vector.
template <typename T>
CK_TILE_HOST global_matrix<T> padded(global_matrix<T> x) {
    x.width = integer_least_multiple(x.width, index_t{16 / sizeof(T)});
    return x;
}

/// `count` rows from `first` on, or as many columns.
template <typename T>
CK_TILE_HOST global_matrix<T> part_of(global_matrix<T> x, bool of_rows, index_t first,
                                      index_t count) {
    const bool of_lines = of_rows != x.transposed;
    x.data += count == 0 ? 0 : first * (of_lines ? x.stride : 1);
    (of_lines ? x.lines : x.width) = count;
    return x;
}

/// How much of k a pipeline takes at a time, in bytes and in elements.
inline constexpr index_t step_bytes = 128;
template <typename T>
inline constexpr index_t gemm_depth = step_bytes / sizeof(T);

template <typename T>
struct gemm_job {
    global_matrix<const T> a, b; ///< m x k and n x k.
    index_t m, n, k, batch;

    CK_TILE_HOST index_t steps() const { return integer_divide_ceil(k, gemm_depth<T>); }
};

/// A rectangle of C, and its job.
template <typename T, typename C>
struct gemm_part {
    gemm_job<T> job;
    global_matrix<C> c;
    bool is_transposed; ///< The user's C is column-major.
    index_t first_line = 0, first_column = 0;

    CK_TILE_HOST bool is_empty() const { return job.m == 0 || job.n == 0 || job.batch == 0; }

    CK_TILE_HOST gemm_part rows(index_t first, index_t count) const {
        gemm_part less{job, part_of(c, true, first, count), is_transposed, first_line + first,
                       first_column};
        less.job.a = part_of(job.a, true, first, count);
        less.job.m = count;
        return less;
    }
    CK_TILE_HOST gemm_part columns(index_t first, index_t count) const {
        gemm_part less{job, part_of(c, false, first, count), is_transposed, first_line,
                       first_column + first};
        less.job.b = part_of(job.b, true, first, count);
        less.job.n = count;
        return less;
    }
};

} // namespace ck_tile::gemm_impl
