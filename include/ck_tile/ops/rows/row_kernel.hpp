// The kernel of every row-wise operator: reduce the row, then map it. Each row slides so that the
// output's vectors are aligned, and waits in LDS between the two passes as far as it fits.
#pragma once

#include "ck_tile/ops/reduce/group_reduce.hpp"
#include "ck_tile/ops/rows/row_share.hpp"

namespace ck_tile::detail {

template <typename T, typename Op, bool WithResidual>
struct RowKernel {
    static constexpr index_t kBlockSize = row_plan::most_threads;
    static constexpr index_t kMinBlocks = 2;
    static constexpr index_t vector = 16 / sizeof(T);
    /// The loads that a thread has in flight.
    static constexpr index_t batch = WithResidual ? 2 : 4;

    CK_TILE_DEVICE void operator()(index_t tile, const row_job<T>& job, const Op& op,
                                   const row_plan& plan) const {
        const share own(tile, job, plan,
                        Op::writes_rows ? strided_rows<const T>{job.y.data, job.y.stride} : job.x);
        State* const partials = static_cast<State*>(plan.workspace) + own.row * plan.partials;
        State state = op.identity();
        if (plan.link == row_link::from_workspace) {
            CK_TILE_DETAIL_NO_UNROLL
            for (index_t i = own.thread; i < plan.partials; i += plan.threads) {
                state = op.merge(state, partials[i]);
            }
        } else {
            reduce_pass(own, job, op, plan, state);
        }
        state = group_reduce(
            state, op.identity(), [&](State a, State b) { return op.merge(a, b); }, plan.threads,
            plan.link == row_link::cluster ? index_t{plan.parts} : 1);

        const bool is_first = own.thread == 0 && own.exists;
        if (plan.link == row_link::to_workspace) {
            if (is_first) {
                partials[own.part] = state;
            }
        } else if constexpr (Op::writes_rows) {
            map_pass(own, job, op, plan, op.finish(state, own.row, is_first && own.part == 0));
        } else {
            op.finish(state, own.row, is_first && own.part == 0);
        }
    }

  private:
    /// Past the first cache, which the per-column tensors need.
    static constexpr auto once = Op::uses_columns ? amd_buffer_coherence_enum::glc
                                                  : amd_buffer_coherence_enum::coherence_default;
    using share = row_share<T>;
    using State = typename Op::State;
    using Vector = static_distributed_tensor<T, own_vector<vector>>;
    using Packed = packed_vector<T, vector>;
    using Buffer = thread_buffer<T, vector>;

    /// Where the thread's row waits. Each thread reads back only what it wrote.
    struct kept_row {
        T* data;
        index_t end;

        CK_TILE_DEVICE kept_row(const share& own, const row_plan& plan)
            : data(static_cast<T*>(get_dynamic_lds()) +
                   (get_thread_id() - own.thread) * plan.kept * vector),
              end(plan.kept * plan.threads * vector) {}

        CK_TILE_DEVICE auto view(index_t position) const {
            return with_bounds_check<bounds_check::trusted>(
                make_naive_tensor_view_packed<address_space_enum::lds>(
                    data + position, own_vector<vector>::get_lengths()));
        }
        CK_TILE_DEVICE void put(index_t position, const Vector& values) const {
            view(position).set_vectorized_elements({{0}, {0, true}}, values.get_thread_buffer());
        }
        CK_TILE_DEVICE Vector get(index_t position) const {
            return {view(position).template get_vectorized_elements<Buffer>({{0}, {0, true}})};
        }
    };

    CK_TILE_DEVICE static Vector added(const Vector& x, [[maybe_unused]] const Vector& residual) {
        if constexpr (WithResidual) {
            return cast_tile<T>(tile_elementwise_in(
                [](T a, T b) { return type_convert<float>(a) + type_convert<float>(b); }, x,
                residual));
        } else {
            return x;
        }
    }

    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE static Packed
    load_any(const share& own, const row_job<T>& job, index_t position) {
        const Packed x = own.load(own.start(job.x), position);
        if constexpr (WithResidual) {
            return added(x.tile(), own.load(own.start(job.residual), position).tile());
        } else {
            return x;
        }
    }

    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE static void
    reduce_pass(const share& own, const row_job<T>& job, const Op& op, const row_plan& plan,
                State& state) {
        const kept_row kept(own, plan);
        const auto consume = [&](index_t position,
                                 const Vector& values) CK_TILE_DETAIL_FORCE_INLINE {
            if (Op::writes_rows && position < kept.end) {
                kept.put(position, values);
            }
            const auto floats = cast_tile<float>(values).get_thread_buffer();
            if (own.is_whole(position)) {
                op.take(state, floats, [](index_t) { return true; });
            } else {
                op.take(state, floats, [&](index_t i) {
                    return is_below(position + i - own.low, own.high - own.low);
                });
            }
        };

        const T* const x = own.start(job.x);
        const T* const residual = WithResidual ? own.start(job.residual) : x;
        const index_t pitch = plan.threads * vector;
        index_t position = own.thread * vector;
        position += position + vector <= own.low ? pitch : 0;

        // An aligned vector at the edge of a row is loaded whole, unless it may leave the tensor.
        index_t end =
            misalignment<vector>(x) == 0 && misalignment<vector>(residual) == 0 ? own.high : 0;
        if (own.row * job.n < vector && position < own.low) {
            end = 0;
        } else if ((job.m - 1 - own.row) * job.n < vector) {
            end = end / vector * vector;
        }
        CK_TILE_DETAIL_NO_UNROLL
        while (position < end) {
            Vector xs[batch], residuals[batch];
            static_for<0, batch, 1>{}([&](index_t i) CK_TILE_DETAIL_FORCE_INLINE {
                if (position + i * pitch < end) {

                    load_tile(xs[i], own.template whole_window<bounds_check::trusted, once>(
                                         x, position + i * pitch));
                    if constexpr (WithResidual) {
                        load_tile(residuals[i],
                                  own.template whole_window<bounds_check::trusted, once>(
                                      residual, position + i * pitch));
                    }
                }
            });
            static_for<0, batch, 1>{}([&](index_t i) CK_TILE_DETAIL_FORCE_INLINE {
                if (position < end) {
                    consume(position, added(xs[i], residuals[i]));
                    position += pitch;
                }
            });
        }
        CK_TILE_DETAIL_NO_UNROLL
        for (; position < own.high; position += pitch) {
            consume(position, load_any(own, job, position).tile());
        }
    }

    /// Nothing is written before this pass, so an output may be an input.
    template <typename Result>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE static void
    map_pass(const share& own, const row_job<T>& job, const Op& op, const row_plan& plan,
             const Result& result) {
        const kept_row kept(own, plan);
        T* const y = own.start(job.y);
        const index_t pitch = plan.threads * vector;
        index_t position = own.thread * vector;
        position += position + vector <= own.low ? pitch : 0;
        CK_TILE_DETAIL_NO_UNROLL
        for (; position < own.high; position += pitch) {
            const Vector values =
                (position < kept.end ? Packed(kept.get(position)) : load_any(own, job, position))
                    .tile();
            if (WithResidual && job.sum.data != nullptr) {
                own.store(own.start(job.sum), position, values);
            }
            own.store(y, position,
                      cast_tile<T>(op.apply(result, values,
                                            [&](const T* columns) CK_TILE_DETAIL_FORCE_INLINE {
                                                return own.load(columns + own.origin, position);
                                            })));
        }
    }
};

} // namespace ck_tile::detail
