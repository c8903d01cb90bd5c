// A GEMM as its kernels see it. C is always row-major: a column-major one is C^T = B^T A^T.
#pragma once

#include "ck_tile/block/tile_scheduler.hpp"
#include "ck_tile/ops/gemm/options.hpp"

namespace ck_tile::gemm_impl {

/// For a matrix in the workspace: with the padding that fills each line's last vector.
template <typename T>
CK_TILE_HOST global_matrix<T> padded(global_matrix<T> x) {
    x.width = integer_least_multiple(x.width, index_t{16 / sizeof(T)});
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
    index_t second_half = 0; ///< With a gate, the row of b where that starts.
    bool has_int4 = false;   ///< b is then empty.

    CK_TILE_HOST bool is_empty() const { return m == 0 || n == 0 || batch == 0; }
    CK_TILE_HOST index_t depth() const { return has_int4 ? int4_block::kDepth : gemm_depth<T>; }
    CK_TILE_HOST index_t steps() const { return integer_divide_ceil(k, depth()); }
    CK_TILE_HOST bool is_along_k() const { return !a.transposed && !b.transposed; }
    /// The job of C's transpose.
    CK_TILE_HOST gemm_job swapped() const { return {b, a, n, m, k, batch}; }
    /// Whether each tile of b starts at a multiple of 16 bytes.
    CK_TILE_HOST bool is_b_aligned() const {
        return b.is_aligned() && (!b.transposed || second_half * sizeof(T) % 16 == 0);
    }
};

/// A job, and where its result goes.
template <typename T, typename C>
struct gemm_task {
    gemm_job<T> job;
    global_matrix<C> c;
    bool is_transposed; ///< The user's C is column-major.
};

/// How a launch cuts up its job.
struct tiling {
    index_t rows = 0, columns = 0, splits = 1;
    double time = 0; ///< As the rule estimates it.
    tile_pairing pairing = tile_pairing::none;
    index_t product = 0;     ///< With TMA, the columns that are multiplied: at least `columns`.
    index_t blocks = 1;      ///< With TMA, so many share a multiprocessor.
    bool is_swapped = false; ///< The tiles are those of C's transpose.
    bool reads_a_once = false, reads_b_once = false; ///< Only one block reads each part.
};

/// The scales of one operand: for each batch, `lines` across k by `blocks` along it. A line is a
/// row of A, or a column of B or 128 of them. A line stride of 0 means one scale for the matrix.
struct scale_array {
    const float* data; ///< Null if there are none.
    index_t lines, blocks;
    long_index_t line_stride, block_stride, batch_stride;

    CK_TILE_HOST_DEVICE bool is_by_line() const { return data != nullptr && line_stride != 0; }
    CK_TILE_DEVICE const float* of_batch(index_t batch) const {
        return data + batch * batch_stride;
    }
    CK_TILE_DEVICE const float* address(index_t batch, index_t line, index_t block) const {
        return of_batch(batch) + block * block_stride + line * line_stride;
    }
    CK_TILE_DEVICE float get(index_t batch, index_t line, index_t block) const {
        return load_element(address(batch, line, block));
    }
};

/// The options. Each is set only if the GEMM has it.
template <typename C>
struct gemm_extras {
    scale_array of_rows, of_columns;
    float alpha, beta;
    global_matrix<const C> residual;
    gemm_gate gate;
    gemm_groups groups;
    gemm_gather gather;
    int4_weights weights;
};

} // namespace ck_tile::gemm_impl
