// The softmax of each row.
#pragma once

#include "ck_tile/host/launch_rows.hpp"
#include "ck_tile/ops/rows/launch.hpp"

namespace ck_tile {
namespace rows_impl {

struct softmax_op {
    /// The sum of exp(x - peak). The peak starts finite, so that minus infinity adds 0.
    struct alignas(8) State {
        float peak, sum;
    };
    static constexpr bool writes_rows = true;
    static constexpr index_t columns = 0;

    CK_TILE_DEVICE static float exp_of(float x) { return fast_exp2(x * 1.44269504F); }

    CK_TILE_DEVICE State identity() const { return {numeric<float>::lowest(), 0}; }
    CK_TILE_DEVICE State merge(State a, State b) const {
        const float peak = __builtin_fmaxf(a.peak, b.peak);
        return {peak, a.sum * exp_of(a.peak - peak) + b.sum * exp_of(b.peak - peak)};
    }
    CK_TILE_DEVICE State across(State state, lane_group lanes) const {
        const float peak =
            lanes.fold(state.peak, [](float a, float b) { return __builtin_fmaxf(a, b); });
        return {peak, lanes.sum(state.sum * exp_of(state.peak - peak))};
    }

    template <index_t N>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(State& state,
                                                  const thread_buffer<float, N>& values) const {
        float peak = state.peak, sum = 0;
        CK_TILE_UNROLL
        for (index_t i = 0; i < N; ++i) {
            peak = __builtin_fmaxf(peak, values[i]);
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < N; ++i) {
            sum += exp_of(values[i] - peak);
        }
        state = {peak, state.sum * exp_of(state.peak - peak) + sum};
    }

    /// With the sum's reciprocal.
    CK_TILE_DEVICE State finish(State state, long_index_t, bool) const {
        return {state.peak, fast_rcp(state.sum)};
    }

    CK_TILE_DEVICE float apply(State row, float x, float, float) const {
        return exp_of(x - row.peak) * row.sum;
    }
};

struct SoftmaxKernel {
    template <typename Row, typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* x, T* y) const {
        const auto values = row.load(x);
        const float peak = row.reduce(values, ReduceOp::FastMax{}, numeric<float>::lowest());
        const auto powers = row.hold([&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements([&](float value) { return softmax_op::exp_of(value - peak); },
                                values(at));
        });
        const float factor = fast_rcp(row.reduce(powers, ReduceOp::Add{}));
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            at.store(y, map_elements([&](float power) { return power * factor; }, powers(at)));
        });
    }
};

} // namespace rows_impl

/// The softmax of each row, computed in float. y may be x. A stride of -1 means n.
template <typename T>
CK_TILE_HOST const char* softmax(const T* x, T* y, long_index_t m, long_index_t n,
                                 long_index_t x_stride = -1, long_index_t y_stride = -1,
                                 hipStream_t stream = nullptr, device_workspace workspace = {}) {
    const rows_impl::row_checker check("softmax", m, n);
    const rows_impl::row_job<T> job{m, n, check.rows("x", x, x_stride),
                                    check.rows("y", y, y_stride)};
    check.tensors({reads("x", check.matrix(job.x)).in_place(),
                   writes("y", check.matrix(job.y)).in_place(), writes(workspace).optional()});
    return n == 0
               ? "none"
               : rows_impl::launch_row_op(check, job, rows_impl::softmax_op{}, stream, workspace);
}

/// The same, for rows with two strides.
template <typename T>
CK_TILE_HOST void softmax(row_matrix<const T> x, row_matrix<T> y, row_shape shape,
                          hipStream_t stream = nullptr) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value, "softmax takes fp16, bf16 or fp32");
    constexpr argument_checker check("softmax");
    shape.validate(check);
    check.tensors(
        {reads("x", shape.tensor(x)).in_place(), writes("y", shape.tensor(y)).in_place()});
    launch_rows(stream, {shape}, rows_impl::SoftmaxKernel{}, x, y);
}

} // namespace ck_tile
