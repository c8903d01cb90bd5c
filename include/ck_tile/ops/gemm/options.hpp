// What `gemm_args::with` can add to a GEMM. A program compiles only the options that it names.
#pragma once

#include "ck_tile/block/grouped_scheduler.hpp"
#include "ck_tile/ops/epilogue/functors.hpp"
#include "ck_tile/ops/gemm/int4_layout.hpp"

namespace ck_tile {

using matrix_layout = matrix_order;

/// Strides are in elements, and -1 means dense. A batch stride of 0 gives each batch the same
/// input. The stride of a dimension of length 1 is ignored.
template <typename T>
struct gemm_matrix {
    T* data = nullptr;
    matrix_layout layout = matrix_layout::row_major;
    long_index_t stride = -1, batch_stride = -1;
};

enum class scale_per { tensor, row, column };

/// Floats in device memory: one for each matrix, or for each row of A, or for each column of B.
struct gemm_scale {
    /// No scale.
    gemm_scale() = default;
    gemm_scale(const float* scales, scale_per each, long_index_t between_batches = -1)
        : data(scales), per(each), batch_stride(between_batches) {}

    const float* data = nullptr;
    scale_per per = scale_per::tensor;
    long_index_t batch_stride = -1;
};

/// Multiplies each sum by the scales of its row of A and of its column of B.
struct gemm_scales {
    gemm_scale a = {}, b = {};
};

/// For 8-bit operands. The sum over each 128 of k is multiplied by two scales, and added in float.
struct gemm_block_scales {
    static constexpr index_t kBlock = 128;
    gemm_matrix<const float> a; ///< m x ceil(k / 128).
    gemm_matrix<const float> b; ///< ceil(k / 128) x ceil(n / 128).
};

/// Turns each sum into alpha * sum + beta * residual. The residual has C's shape and layout, and
/// may be C itself. With a beta of 0 it is not read.
template <typename C>
struct gemm_alpha_beta {
    float alpha = 1, beta = 0;
    gemm_matrix<const C> residual = {};
};

/// C has n / 2 columns. Its column j is kind(column j) * column (n / 2 + j) of the epilogue's
/// results.
struct gemm_gate {
    gemm_activation kind = gemm_activation::silu;
};

/// Cuts m, n or k into `batch` groups. `ends` has the end of each, in device memory. A matrix that
/// has the length which is cut is not batched, and the third has a batch for each group.
struct gemm_groups {
    const index_t* ends = nullptr;
    group_cut cut = group_cut::m;
};

/// Row i of the GEMM's A is row rows[i] of the matrix `a`, which has `source_rows`. Any other index
/// gives a row of zeros. `rows` has m elements, in device memory.
struct gemm_gather {
    const index_t* rows = nullptr;
    long_index_t source_rows = 0;
};

/// Takes the place of `b`. `packed` is a copy in device memory of all that repack_int4 returned.
struct int4_weights {
    int4_layout layout;
    const void* packed = nullptr;
};

} // namespace ck_tile
