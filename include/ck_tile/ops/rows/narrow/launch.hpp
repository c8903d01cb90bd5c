// When an operator takes the narrow kernel.
#pragma once

#include "ck_tile/host/launch_rows.hpp"
#include "ck_tile/ops/rows/narrow/kernel.hpp"

namespace ck_tile::rows_impl {

/// Launches the narrow kernel if the rows suit it, and returns whether they do.
template <typename T, typename Op>
CK_TILE_HOST bool launch_if_narrow(hipStream_t stream, const row_shape& shape,
                                   row_matrix<const T> x, row_matrix<T> y, const Op& op) {
    using Kernel = NarrowRowKernel<T, Op>;
    const long_index_t m = shape.rows(), n = shape.n;
    const auto is_dense = [&](const auto& given) {
        const auto matrix = shape.resolved(given);
        return matrix.data == nullptr || ((shape.m <= 1 || matrix.stride == n) &&
                                          (shape.batch <= 1 || matrix.batch_stride == shape.m * n));
    };
    const bool is_aligned = n % Kernel::vector == 0 && misalignment<Kernel::vector>(x.data) == 0 &&
                            misalignment<Kernel::vector>(y.data) == 0;
    if (m == 0 || n == 0 || n > narrow_plan::most_columns(sizeof(T), is_aligned) || !is_dense(x) ||
        !is_dense(y) ||
        (is_aligned && m * n * index_t{sizeof(T)} <
                           long_index_t{tuning::narrow_aligned_bytes} * multiprocessor_count())) {
        return false;
    }
    bool is_in_fours = misalignment<Kernel::vector>(Op::writes_rows ? y.data : x.data) == 0;
    if constexpr (Op::columns > 0) {
        is_in_fours &= misalignment<4>(op.gamma) == 0 && misalignment<4>(op.beta) == 0;
    }
    const dense_rows<T> rows{x.data, y.data, m, static_cast<index_t>(n)};
    const narrow_plan plan(rows.n, sizeof(T), is_in_fours);
    launch_tiles<Kernel>(stream, integer_divide_ceil(m, plan.rows), rows, op, plan);
    return true;
}

} // namespace ck_tile::rows_impl
