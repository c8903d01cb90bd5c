// The reduction of each row to one value.
#pragma once

#include "ck_tile/core/algorithm/reduce_op.hpp"
#include "ck_tile/ops/rows/arguments.hpp"
#include "ck_tile/ops/rows/narrow/launch.hpp"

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

template <typename T, typename Y, typename Reduction>
struct ReduceRowsKernel {
    static constexpr index_t kWidth = width_of<T>, kMinBlocks = 2;
    static constexpr bool kOnlyReduces = true;
    reduce_rows_op<Y, Reduction> reduction;

    template <typename Row>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* x) const {
        float state = reduction.identity();
        row.for_each_part([&](const auto& part) CK_TILE_FORCE_INLINE {
            const auto values = part.load(x);
            part.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
                if (at.exists()) {
                    reduction.take(state, values(at).floats());
                }
            });
        });
        if (row.combine(state, reduction)) {
            reduction.finish(state, row.number(), row.leads());
        }
    }
};

} // namespace rows_impl

/// y[i] = the reduction of row i of x, counted through all batches, in float. `op` has the form of
/// a ReduceOp, and is associative and commutative. An empty row gives its identity.
template <typename T, typename Y, typename Op>
CK_TILE_HOST const char* reduce_rows(row_matrix<const T> x, Y* y, row_shape shape, Op op,
                                     hipStream_t stream = nullptr,
                                     device_workspace workspace = {}) {
    using namespace rows_impl;
    static_assert((is_float_v<Y> || std::is_floating_point_v<Y>) && sizeof(Y) >= 2,
                  "reduce_rows computes in float, so y must be fp16, bf16, fp32 or fp64: an "
                  "integer or an 8-bit float could not hold the result");
    const row_checker<T> check("reduce_rows", shape);
    x = check.rows("x", x);
    check.tensors({reads("x", shape.tensor(x)), writes("y", dense_tensor(y, shape.rows())),
                   writes(workspace).optional()});
    const row_launch launch{.shape = shape,
                            .workspace = checked_row_workspace(check, shape, workspace)};
    const reduce_rows_op<Y, Op> reduction{y, op};
    return launch_if_narrow(stream, shape, x, row_matrix<T>{}, reduction)
               ? "narrow"
               : launch_rows(stream, launch, ReduceRowsKernel<T, Y, Op>{reduction}, x);
}

/// The same for one matrix. A stride of -1 means n.
template <typename T, typename Y, typename Op>
CK_TILE_HOST const char* reduce_rows(const T* x, Y* y, long_index_t m, long_index_t n,
                                     long_index_t x_stride, Op op, hipStream_t stream = nullptr,
                                     device_workspace workspace = {}) {
    return reduce_rows(row_matrix{x, x_stride}, y, {m, n}, op, stream, workspace);
}

} // namespace ck_tile
