// The softmax of each row.
#pragma once

#include "ck_tile/ops/rows/arguments.hpp"
#include "ck_tile/ops/rows/narrow/launch.hpp"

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

template <typename T>
struct SoftmaxKernel {
    static constexpr index_t kWidth = width_of<T>, kKeptBytes = sizeof(T), kMinBlocks = 2;
    static constexpr bool kPrefetches = true;

    template <typename Row>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* x, T* y) const {
        if constexpr (Row::kHoldsAll) {
            with_held_powers(row, x, y);
        } else {
            in_two_passes(row, x, y);
        }
    }

  private:
    using State = softmax_op::State;

    /// The powers are relative to the thread's own peak. So each element takes one exponential, and
    /// the row one reduction.
    template <typename Row>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void with_held_powers(const Row& row, const T* x,
                                                                     T* y) {
        const softmax_op op;
        const auto values = row.load(x);
        State state = op.identity();
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            state.peak = at.fold(state.peak, values(at), ReduceOp::FastMax{});
        });
        const float own_peak = state.peak;
        const auto powers = row.hold([&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements([&](float value) { return softmax_op::exp_of(value - own_peak); },
                                values(at));
        });
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            state.sum = at.fold(state.sum, powers(at), ReduceOp::Add{});
        });
        row.combine(state, op);
        const float factor = op.apply(op.finish(state, 0, false), own_peak, 0, 0);
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            at.store(y, map_elements([&](float power) { return power * factor; }, powers(at)));
        });
    }

    template <typename Row>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void in_two_passes(const Row& row, const T* x,
                                                                  T* y) {
        const softmax_op op;
        State state = op.identity();
        auto kept = row.keep([&](const auto& part) CK_TILE_FORCE_INLINE { return part.load(x); },
                             [&](const auto& part, const auto& values) CK_TILE_FORCE_INLINE {
                                 part.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
                                     if (at.exists()) {
                                         op.take(state, values(at).floats());
                                     }
                                 });
                             });
        if (!row.combine(state, op)) {
            return;
        }
        const State total = op.finish(state, 0, false);
        kept.for_each_part([&](const auto& part, const auto& values) CK_TILE_FORCE_INLINE {
            part.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
                at.store(y, map_elements([&](float value) { return op.apply(total, value, 0, 0); },
                                         values(at)));
            });
        });
    }
};

} // namespace rows_impl

/// The softmax of each row, computed in float. y may be x.
template <typename T>
CK_TILE_HOST const char* softmax(row_matrix<const T> x, row_matrix<T> y, row_shape shape,
                                 hipStream_t stream = nullptr, device_workspace workspace = {}) {
    using namespace rows_impl;
    const row_checker<T> check("softmax", shape);
    x = check.rows("x", x);
    y = check.rows("y", y);
    check.tensors({reads("x", shape.tensor(x)).in_place(), writes("y", shape.tensor(y)).in_place(),
                   writes(workspace).optional()});
    const row_launch launch{.shape = shape,
                            .workspace = checked_row_workspace(check, shape, workspace)};
    return shape.n == 0 ? "none"
           : launch_if_narrow(stream, shape, x, y, softmax_op{})
               ? "narrow"
               : launch_rows(stream, launch, SoftmaxKernel<T>{}, x, y);
}

/// The same for one matrix. A stride of -1 means n.
template <typename T>
CK_TILE_HOST const char* softmax(const T* x, T* y, long_index_t m, long_index_t n,
                                 long_index_t x_stride = -1, long_index_t y_stride = -1,
                                 hipStream_t stream = nullptr, device_workspace workspace = {}) {
    return softmax(row_matrix{x, x_stride}, row_matrix{y, y_stride}, {m, n}, stream, workspace);
}

} // namespace ck_tile
