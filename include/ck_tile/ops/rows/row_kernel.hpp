// The kernel of every row-wise operator: reduce the row, then map it. Each row slides so that the
// output's vectors are aligned, and waits in LDS between the two passes if it fits.
#pragma once

#include "ck_tile/ops/reduce/group_reduce.hpp"
#include "ck_tile/ops/rows/row_plan.hpp"
#include "ck_tile/ops/rows/row_vector.hpp"

#ifndef TUNE_BATCH
#define TUNE_BATCH 4
#endif
#ifndef TUNE_CACHE
#define TUNE_CACHE coherence_default
#endif
#ifndef TUNE_BLOCKS
#define TUNE_BLOCKS 2
#endif

namespace ck_tile::detail {

template <typename T, typename Op, bool WithResidual>
struct RowKernel {
    static constexpr index_t kBlockSize = row_plan::most_threads;
    static constexpr index_t kMinBlocks = TUNE_BLOCKS;
    static constexpr index_t vector = 16 / sizeof(T);
    /// The loads that a thread has in flight.
    static constexpr index_t batch = WithResidual ? 2 : TUNE_BATCH;

    CK_TILE_DEVICE void operator()(index_t tile, const row_job<T>& job, const Op& op,
                                   const row_plan& plan) const {
        const share own(tile, job, plan);
        State state = op.identity();
        if (plan.link == row_link::from_workspace) {
            CK_TILE_DETAIL_NO_UNROLL
            for (index_t i = own.thread; i < plan.partials; i += plan.threads) {
                state = op.merge(state, own.partials()[i]);
            }
        } else {
            reduce_pass(own, op, state);
        }
        state = group_reduce(
            state, op.identity(), [&](State a, State b) { return op.merge(a, b); }, plan.threads,
            plan.link == row_link::cluster ? index_t{plan.parts} : 1);

        const bool is_first = own.thread == 0 && own.n > 0;
        if (plan.link == row_link::to_workspace) {
            if (is_first) {
                own.partials()[own.part] = state;
            }
        } else if constexpr (Op::writes_rows) {
            map_pass(own, op, op.finish(state, own.row, is_first && own.part == 0));
        } else {
            op.finish(state, own.row, is_first && own.part == 0);
        }
    }

  private:
    using State = typename Op::State;
    using Vector = static_distributed_tensor<T, own_vector<vector>>;
    static constexpr auto global = address_space_enum::global;

    /// A thread's part of its row. A row past the last has no columns.
    struct share {
        const row_job<T>& job;
        const row_plan& plan;
        index_t part, thread, lead;
        long_index_t row, n;

        CK_TILE_DEVICE share(index_t tile, const row_job<T>& of_job, const row_plan& by_plan)
            : job(of_job), plan(by_plan) {
            const index_t group = plan.parts.divide(tile),
                          local = plan.threads.divide(get_thread_id());
            part = tile - group * plan.parts;
            thread = get_thread_id() - local * plan.threads;
            row = long_index_t{group} * plan.rows + local;
            n = row < job.m ? job.n : 0;
            row = min(row, job.m - 1);
            lead = n == 0
                       ? 0
                       : misalignment<2 * vector>(Op::writes_rows ? start(job.y) : start(job.x)) &
                             plan.lead_mask;
        }

        template <typename Element>
        CK_TILE_DEVICE Element* start(strided_rows<Element> rows) const {
            return rows.data + row * rows.stride;
        }
        CK_TILE_DEVICE long_index_t first_column() const {
            return (long_index_t{part} * plan.steps * plan.threads + thread) * vector - lead;
        }
        CK_TILE_DEVICE State* partials() const {
            return static_cast<State*>(plan.workspace) + row * plan.partials;
        }

        /// A vector at the row's edge is loaded whole, unless that would leave the tensor.
        CK_TILE_DEVICE auto source(strided_rows<const T> rows) const {
            const index_t before = row > 0 && rows.stride >= vector ? lead % vector : 0;
            const index_t after = row + 1 < job.m && rows.stride >= vector
                                      ? -(static_cast<index_t>(n) + lead) & (vector - 1)
                                      : 0;
            const auto buffer = make_buffer_view<global, amd_buffer_coherence_enum::TUNE_CACHE>(
                start(rows) - before, before + n + after);
            return
                [=](long_index_t column) { return vector_window<vector>(buffer, column + before); };
        }
        template <typename Element>
        CK_TILE_DEVICE auto window(Element* data, long_index_t column) const {
            return vector_window<vector>(make_buffer_view<global>(data, n), column);
        }
        CK_TILE_DEVICE auto kept(index_t step) const {
            const index_t threads = get_block_size();
            return vector_window<vector, vector, bounds_check::trusted>(
                make_buffer_view<address_space_enum::lds>(static_cast<T*>(get_dynamic_lds()),
                                                          1 << 20),
                (step * threads + get_thread_id()) * vector);
        }
    };

    CK_TILE_DEVICE static Vector added(const Vector& x, const Vector& residual) {
        return cast_tile<T>(tile_elementwise_in(
            [](T a, T b) { return type_convert<float>(a) + type_convert<float>(b); }, x, residual));
    }

    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE static void reduce_pass(const share& own,
                                                                       const Op& op, State& state) {
        const index_t steps = own.plan.steps, pitch = own.plan.threads * vector;
        const auto x = own.source(own.job.x), residual = own.source(own.job.residual);
        long_index_t column = own.first_column();
        CK_TILE_DETAIL_NO_UNROLL
        for (index_t step = 0; step < steps; step += batch, column += batch * pitch) {
            Vector xs[batch], residuals[batch];
            static_for<0, batch, 1>{}([&](index_t i) CK_TILE_DETAIL_FORCE_INLINE {
                if (step + i < steps) {
                    load_tile(xs[i], x(column + i * pitch));
                    if constexpr (WithResidual) {
                        load_tile(residuals[i], residual(column + i * pitch));
                    }
                }
            });
            static_for<0, batch, 1>{}([&](index_t i) CK_TILE_DETAIL_FORCE_INLINE {
                if (step + i < steps) {
                    const Vector values = WithResidual ? added(xs[i], residuals[i]) : xs[i];
                    if (Op::writes_rows && own.plan.keeps) {
                        store_tile(own.kept(step + i), values);
                    }
                    take_vector(op, state, values, column + i * pitch, own.n);
                }
            });
        }
    }

    /// Nothing is written before this pass, so an output may be an input.
    template <typename Result>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE static void map_pass(const share& own, const Op& op,
                                                                    const Result& result) {
        const row_job<T>& job = own.job;
        long_index_t column = own.first_column();
        CK_TILE_DETAIL_NO_UNROLL
        for (index_t step = 0; step < own.plan.steps; ++step, column += own.plan.threads * vector) {
            Vector values;
            if (own.plan.keeps) {
                load_tile(values, own.kept(step));
            } else {
                load_tile(values, own.window(own.start(job.x), column));
                if constexpr (WithResidual) {
                    values = added(values, load_tile(own.window(own.start(job.residual), column)));
                }
            }
            if (column < own.n) {
                if (WithResidual && job.sum.data != nullptr) {
                    store_tile(own.window(own.start(job.sum), column), values);
                }
                const auto on_columns = [&](const T* data) { return own.window(data, column); };
                store_tile(own.window(own.start(job.y), column),
                           applied(op, result, values, on_columns));
            }
        }
    }
};

} // namespace ck_tile::detail
