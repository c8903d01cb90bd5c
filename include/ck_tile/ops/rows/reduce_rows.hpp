// The reduction of each row to one value.
#pragma once

#include "ck_tile/core/algorithm/reduce_op.hpp"
#include "ck_tile/ops/rows/launch.hpp"

namespace ck_tile {
namespace rows_impl {

template <typename Y, typename Reduction>
struct reduce_rows_op {
    using State = float;
    static constexpr bool writes_rows = false;
    static constexpr index_t columns = 0;

    Y* y;
    Reduction op;

    CK_TILE_DEVICE float identity() const { return op.template GetIdentityValue<float>(); }
    CK_TILE_DEVICE float merge(float a, float b) const { return combine_partials(op, a, b); }

    /// The vector is reduced first, which keeps a long sum accurate.
    template <index_t N>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(float& state,
                                                  const thread_buffer<float, N>& values) const {
        float part = identity();
        CK_TILE_UNROLL
        for (index_t i = 0; i < N; ++i) {
            part = op(part, values[i]);
        }
        state = merge(state, part);
    }

    CK_TILE_DEVICE void finish(float state, long_index_t row, bool is_first) const {
        if (is_first) {
            y[row] = type_convert<Y>(state);
        }
    }
};

} // namespace rows_impl

/// y[i] = the reduction of row i of x, in float. `op` has the form of a ReduceOp, and is
/// associative and commutative. An empty row gives its identity. A stride of -1 means n.
template <typename T, typename Y, typename Op>
CK_TILE_HOST const char* reduce_rows(const T* x, Y* y, long_index_t m, long_index_t n,
                                     long_index_t x_stride, Op op, hipStream_t stream = nullptr,
                                     device_workspace workspace = {}) {
    static_assert((is_float_v<Y> || std::is_floating_point_v<Y>) && sizeof(Y) >= 2,
                  "reduce_rows computes in float, so y must be fp16, bf16, fp32 or fp64: an "
                  "integer or an 8-bit float could not hold the result");
    const rows_impl::row_checker check("reduce_rows", m, n);
    const rows_impl::row_job<T> job{m, n, check.rows("x", x, x_stride)};
    check.tensors({reads("x", check.matrix(job.x)), writes("y", check.per_row(y)),
                   writes(workspace).optional()});
    return rows_impl::launch_row_op(check, job, rows_impl::reduce_rows_op<Y, Op>{y, op}, stream,
                                    workspace);
}

} // namespace ck_tile
