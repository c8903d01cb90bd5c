// The kernel of every row-wise operator: reduce the row, then map it. A thread takes its vectors in
// chunks. Between the two passes one chunk waits in registers and some in LDS; the rest is read
// again.
#pragma once

#include "ck_tile/ops/rows/kernel/operation.hpp"
#include "ck_tile/ops/rows/kernel/row_share.hpp"

namespace ck_tile::rows_impl {

/// With Aligned, every row of every tensor is whole, aligned vectors.
template <typename T, typename Op, bool Aligned>
struct RowKernel {
    static constexpr index_t kBlockSize = tuning::most_threads;
    static constexpr index_t kMinBlocks = tuning::min_blocks;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t vector = 16 / sizeof(T);

    CK_TILE_DEVICE void operator()(index_t tile, const row_job<T>& job, const Op& op,
                                   const row_plan& plan) const {
        const row_share<T, Aligned> own(
            tile, job, plan,
            Op::writes_rows ? strided_rows<const T>{job.y.data, job.y.stride} : job.x);
        worker work{job, op, plan, own, plan.threads * vector, {}, {}};

        const State* const partials = static_cast<State*>(plan.workspace) + own.row * plan.partials;
        const bool is_reduced = plan.link == row_link::from_workspace;
        State state = work.read(!is_reduced);
        CK_TILE_NO_UNROLL
        for (index_t i = own.thread; is_reduced && i < plan.partials; i += plan.threads) {
            state = op.merge(state, partials[i]);
        }
        const thread_group group{plan.threads, plan.link == row_link::cluster ? plan.parts : 1};
        state = group.reduce(state, op);

        const bool is_first = own.leads;
        if (plan.link == row_link::to_workspace) {
            if (is_first) {
                // This launch numbers its blocks as the workspace numbers its partials.
                static_cast<State*>(plan.workspace)[tile] = state;
            }
        } else if constexpr (Op::writes_rows) {
            if constexpr (redoes_rows<Op>) {
                // All threads of a row hold the same state, bit for bit, and so branch alike.
                if (!op.is_in_range(state)) [[unlikely]] {
                    redo(tile, job, op, plan);
                    return;
                }
            }
            work.write(op.finish(state, own.row, is_first && own.part == 0));
        } else {
            op.finish(state, own.row, is_first && own.part == 0);
        }
    }

  private:
    using State = typename Op::State;
    using Vector = packed_vector<T>;
    using Scalar = packed_vector<T, 1>;
    static constexpr bool may_add = Op::columns > 0;

    /// The row's first block takes all of it. Where the block has other rows, which do not join
    /// its barriers and shuffles, the work is left to one warp, or else to one thread.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void redo(index_t tile, const row_job<T>& job,
                                                         const Op& op, const row_plan& plan) {
        // The factor is 1 wherever it matters. It makes the compiler work the share out afresh,
        // where it would otherwise spill registers on the fast path to keep it.
        const row_share<T, Aligned> own(tile * plan.redoes, job, plan, job.x);
        constexpr index_t lanes = get_warp_size();
        const index_t threads = plan.threads < lanes ? 1
                                : plan.rows > 1      ? lanes
                                                     : index_t{plan.threads};
        if (plan.redoes != 0 && own.exists && own.part == 0 && own.thread < threads) {
            const auto start = [&](auto rows) {
                return rows.data != nullptr ? own.at(rows, 0) : nullptr;
            };
            op.redo(whole_row<T, address_space_enum::global>{own.row, own.thread, threads,
                                                             start(job.x), start(job.y),
                                                             start(job.residual), start(job.sum)});
        }
    }

    struct worker {
        const row_job<T>& job;
        const Op& op;
        const row_plan& plan;
        const row_share<T, Aligned>& own;
        index_t pitch;
        Vector held[chunk];
        Scalar first_loose;

        /// Leaves the first chunk in `held`. Unless it `reduces`, it reads no other.
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE State read(bool reduces) {
            if (!Aligned && own.thread < own.loose) {
                first_loose = load_loose(own.thread);
            }
            State state = op.identity();
            CK_TILE_NO_UNROLL
            for (index_t step = reduces ? (plan.steps - 1) & -chunk : 0; step >= 0; step -= chunk) {
                load_chunk(step);
                if (Op::columns > 0 && step == chunk) {
                    prefetch_first_chunk();
                }
                if (Op::writes_rows && is_kept(step)) {
                    for_each(step,
                             [&](index_t i, index_t) { kept(step + i).store_aligned(0, held[i]); });
                }
                for_each(step, [&](index_t i, index_t) { op.take(state, held[i].floats()); });
                if constexpr (requires { op.settle(state); }) {
                    state = step > 0 ? op.settle(state) : state;
                }
            }
            CK_TILE_NO_UNROLL
            for (index_t i = own.thread; !Aligned && i < own.loose; i += plan.threads) {
                op.take(state, (i == own.thread ? first_loose : load_loose(i)).floats());
            }
            return reduces ? state : op.identity();
        }

        /// A norm's write pass is long, which leaves too few loads in flight unless the last two
        /// chunks travel together. The threads take neighbouring stretches of the chunk.
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void prefetch_first_chunk() const {
            if (const index_t at = own.thread * (chunk - 1) * vector; at < own.length) {
                prefetch_global(own.at(job.x, own.origin + at));
            }
        }

        /// A thread writes only what it has read itself, so an output may be an input.
        template <typename Result>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void write(const Result& result) {
            const bool keeps_sum = may_add && job.sum.data != nullptr;
            CK_TILE_NO_UNROLL
            for (index_t i = own.thread; !Aligned && i < own.loose; i += plan.threads) {
                const long_index_t column = own.loose_column(i, job);
                const Scalar x = i == own.thread ? first_loose : load_loose(i);
                const column_values<Op, Scalar> columns(
                    column_source<T>(op, column), [](const T* data) { return load_one(data); });
                store_one(own.at(job.y, column), columns.apply(op, result, x));
                if (keeps_sum) {
                    store_one(own.at(job.sum, column), x);
                }
            }

            CK_TILE_NO_UNROLL
            for (index_t step = 0;;) {
                if (keeps_sum) {
                    store_chunk(piece_of(job.sum), step);
                }
                map_chunk(result, step);
                if (step += chunk; step >= plan.steps) {
                    break;
                }
                if (is_kept(step)) {
                    for_each(step,
                             [&](index_t i, index_t) { held[i] = kept(step + i).load_aligned(0); });
                } else {
                    load_chunk(step);
                }
            }
        }

        /// Gamma and beta are asked for as far ahead as the registers allow, to hide their latency.
        template <typename Result>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void map_chunk(const Result& result,
                                                           index_t step) const {
            const ragged_run<T> y = piece_of(job.y);
            const column_source<T> source(op, own.origin);
            const auto columns_at = [&](index_t at) CK_TILE_FORCE_INLINE {
                return column_values<Op, Vector>(source, [&](const T* data) {
                    const ragged_run<const T> piece(data, own.length);
                    if constexpr (Aligned) {
                        return piece.load_aligned(at);
                    } else {
                        return piece.load_unaligned(at);
                    }
                });
            };
            if (Op::columns > 0 && source.exists && plan.prefetches) {
                for_each(step, [&](index_t i, index_t at) {
                    if (i > 0) {
                        prefetch_global(source.gamma + at);
                    }
                    if (i > 0 && Op::columns > 1) {
                        prefetch_global(source.beta + at);
                    }
                });
            }
            if constexpr (tuning::loads_whole_chunks) {
                column_values<Op, Vector> columns[chunk];
                if (source.exists && step * pitch < own.length) {
                    for_each_load(step,
                                  [&](index_t i, index_t at) { columns[i] = columns_at(at); });
                    pin_loaded(columns);
                }
                for_each(step, [&](index_t i, index_t at) CK_TILE_FORCE_INLINE {
                    y.store_aligned(at, columns[i].apply(op, result, held[i]));
                });
            } else if constexpr (!Aligned) {
                for_each(step, [&](index_t i, index_t at) CK_TILE_FORCE_INLINE {
                    y.store_aligned(at, columns_at(at).apply(op, result, held[i]));
                });
            } else if (step * pitch < own.length) {
                auto next = columns_at(step * pitch);
                for_each(step, [&](index_t i, index_t at) CK_TILE_FORCE_INLINE {
                    const auto columns = next;
                    if (i + 1 < chunk) {
                        next = columns_at(at + pitch < own.length ? at + pitch : at);
                    }
                    y.store_aligned(at, columns.apply(op, result, held[i]));
                });
            }
        }

        /// Calls f(i, position) for the vectors of a chunk that are in the piece.
        template <typename F>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(index_t step, F f) const {
            CK_TILE_UNROLL
            for (index_t i = 0; i < chunk; ++i) {
                if (const index_t at = (step + i) * pitch; at < own.length) {
                    f(i, at);
                }
            }
        }

        /// The same for loads. With loads_whole_chunks, the chunk must start in the piece, and a
        /// vector past the end repeats its first.
        template <typename F>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_load(index_t step, F f) const {
            if constexpr (!tuning::loads_whole_chunks) {
                for_each(step, f);
            } else {
                const index_t first = step * pitch;
                CK_TILE_UNROLL
                for (index_t i = 0; i < chunk; ++i) {
                    f(i, first + i * pitch < own.length ? first + i * pitch : first);
                }
            }
        }

        CK_TILE_DEVICE bool is_kept(index_t step) const {
            // One unsigned comparison tests both ends of the range.
            return static_cast<std::uint32_t>(step - chunk) < static_cast<std::uint32_t>(plan.kept);
        }
        /// The place in LDS for one of the thread's vectors. It reads back only what it wrote.
        CK_TILE_DEVICE lds_run<T> kept(index_t step) const {
            const index_t at = (step - chunk) * plan.rows * pitch + get_thread_id() * vector;
            return {static_cast<T*>(get_dynamic_lds()) + at, vector};
        }
        /// The block's piece of a row, from the thread's first vector on.
        template <typename Element>
        CK_TILE_DEVICE ragged_run<Element> piece_of(strided_rows<Element> rows) const {
            return {own.at(rows, own.origin), own.length};
        }

        CK_TILE_DEVICE bool adds() const { return may_add && job.residual.data != nullptr; }

        CK_TILE_DEVICE Scalar load_loose(index_t i) const {
            const long_index_t column = own.loose_column(i, job);
            const Scalar x = load_one(own.at(job.x, column));
            return adds() ? rounded_sum(x, load_one(own.at(job.residual, column))) : x;
        }

        /// The kind of load is chosen once for the chunk, so that its loads start together.
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
        load_vectors(Vector (&to)[chunk], ragged_run<const T> from, index_t step) {
            if (!Aligned && Op::writes_rows &&
                (!target::needs_aligned_vectors || from.lead() != 0)) {
                for_each_load(step,
                              [&](index_t i, index_t at) { to[i] = from.load_unaligned(at); });
            } else if (tuning::may_bypass_cache && Op::columns > 0 && plan.spares_cache) {
                for_each_load(step, [&](index_t i, index_t at) { to[i] = from.load_once(at); });
            } else {
                for_each_load(step, [&](index_t i, index_t at) { to[i] = from.load_aligned(at); });
            }
        }

        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_chunk(index_t step) {
            if (tuning::loads_whole_chunks && step * pitch >= own.length) {
                return;
            }
            load_vectors(held, piece_of(job.x), step);
            if (adds()) {
                Vector more[chunk] = {};
                load_vectors(more, piece_of(job.residual), step);
                pin_loaded(held, more);
                for_each(step,
                         [&](index_t i, index_t) { held[i] = rounded_sum(held[i], more[i]); });
            } else {
                pin_loaded(held);
            }
        }

        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store_chunk(ragged_run<T> to, index_t step) const {
            if (Aligned || to.lead() == 0) {
                for_each(step, [&](index_t i, index_t at) { to.store_aligned(at, held[i]); });
            } else {
                for_each(step, [&](index_t i, index_t at) {
                    to.scatter(held[i], [&](index_t k) { return long_index_t{at} + k; });
                });
            }
        }
    };
};

} // namespace ck_tile::rows_impl
