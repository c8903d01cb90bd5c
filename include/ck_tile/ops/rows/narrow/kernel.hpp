// Dense rows that are too short for a few threads to read in vectors. A block copies a run of them
// to LDS in aligned vectors, works on them there, and copies the run out.
#pragma once

#include "ck_tile/ops/rows/narrow/operation.hpp"
#include "ck_tile/ops/rows/narrow/plan.hpp"

namespace ck_tile::rows_impl {

/// y is null for an operator that writes no rows.
template <typename T>
struct dense_rows {
    const T* x;
    T* y;
    long_index_t m;
    index_t n;
};

template <typename T, typename Op>
struct NarrowRowKernel {
    static constexpr index_t kBlockSize = tuning::narrow_threads;
    static constexpr index_t kMinBlocks = Op::writes_rows ? tuning::narrow_min_blocks : 2;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t vector = 16 / sizeof(T);
    static constexpr index_t capacity = narrow_plan::capacity(sizeof(T));

    CK_TILE_DEVICE void operator()(index_t tile, const dense_rows<T>& job, const Op& op,
                                   narrow_plan by) const {
        const index_t n = job.n;
        const long_index_t first = long_index_t{tile} * by.rows;
        const auto rows = static_cast<index_t>(min(job.m - first, by.rows));
        const index_t lead = misalignment<vector>((Op::writes_rows ? job.y : job.x) + first * n);

        alignas(16) __shared__ T lds[capacity];
        const lds_run<T> staged(lds, capacity);
        const ragged_run<const T, index_t> x(job.x + first * n, rows * n);
        Vector held[steps];
        load_run(held, x, lead);
        for_each_vector([&](index_t i, index_t at) { staged.store_aligned(at, held[i]); });
        block_sync_lds();

        // A thread takes at most 32 rows. It notes those that are out of range, a bit for each.
        const index_t at_once = kBlockSize / by.threads;
        index_t local = get_thread_id();
        std::uint32_t to_redo = 0, bit = 1;

        // With a constant width, little is left of a row's fixed cost.
        const auto work_on_tiny = [&](index_t width) CK_TILE_FORCE_INLINE {
            CK_TILE_NO_UNROLL
            for (index_t row = local; row < rows; row += kBlockSize, bit *= 2) {
                work_on({lds + lead + row * width, width, 0, 1, false}, first + row, op, to_redo,
                        bit);
            }
        };
        if (n == 1) {
            work_on_tiny(1);
        } else if (n == 2) {
            work_on_tiny(2);
        } else if (n == 3) {
            work_on_tiny(3);
        } else {
            local = get_thread_id() / by.threads * by.spread & (at_once - 1);
            CK_TILE_NO_UNROLL
            for (index_t row = local; row - local < rows; row += at_once, bit *= 2) {
                work_on({lds + lead + row * n, row < rows ? n : 0,
                         get_thread_id() & (by.threads - 1), by.threads, by.in_fours},
                        first + row, op, to_redo, bit);
            }
        }
        if constexpr (redoes_rows<Op>) {
            CK_TILE_NO_UNROLL
            for (index_t row = local; to_redo != 0; row += at_once, to_redo /= 2) {
                if (to_redo % 2 != 0) {
                    op.redo(first + row, lds_run<T>(lds + lead + row * n, n));
                }
            }
        }
        if constexpr (Op::writes_rows) {
            block_sync_lds();
            const ragged_run<T, index_t> y(job.y + first * n, rows * n);
            for_each_vector([&](index_t i, index_t at) { held[i] = staged.load_aligned(at); });
            for_each_vector([&](index_t i, index_t at) { y.store(at - lead, held[i]); });
        }
    }

  private:
    using State = typename Op::State;
    using Vector = packed_vector<T>;

    static constexpr index_t steps = tuning::narrow_steps;

    /// Calls f(i, position) for the thread's vectors of the block's LDS.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void for_each_vector(F f) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < steps; ++i) {
            f(i, (get_thread_id() + i * kBlockSize) * vector);
        }
    }

    /// Loads them from a run that starts `lead` elements into LDS.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    load_run(Vector (&held)[steps], ragged_run<const T, index_t> x, index_t lead) {
        // AMD has no predicated load, and clang waits for each that has a branch of its own. So
        // there the whole vectors come first, and any other reads position 0.
        const auto is_early = [&](index_t at) {
            return target::has_buffer_loads && at >= lead && at - lead + vector <= x.size();
        };
        if (target::has_buffer_loads && x.size() >= vector) {
            for_each_vector([&](index_t i, index_t at) {
                held[i] = x.load_unaligned(is_early(at) ? at - lead : 0);
            });
            pin_loaded(held);
        }
        for_each_vector([&](index_t i, index_t at) {
            if (!is_early(at)) {
                held[i] = x.load(at - lead);
            }
        });
    }

    /// A row in LDS, as one of its threads sees it.
    struct staged_row {
        T* data;
        index_t n, thread, threads;
        bool in_fours;

        /// Calls f(column, width) for the thread's pieces. The last thread takes the remainder.
        template <typename F>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(F f) const {
            CK_TILE_NO_UNROLL
            for (index_t column = thread * 4; column + 4 <= n; column += threads * 4) {
                f(column, number<4>{});
            }
            if (thread == threads - 1 && (n & 2) != 0) {
                f(n & -4, number<2>{});
            }
            if (thread == threads - 1 && (n & 1) != 0) {
                f(n - 1, number<1>{});
            }
        }

        /// Loads N elements of the row, or of gamma or beta.
        template <address_space_enum Space, index_t N>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE packed_vector<T, N> load(const T* from) const {
            return ragged_run<const T, long_index_t, Space>(from, N).template load_or_gather<N>(
                N == 4 && in_fours, 0);
        }
    };

    /// A row that is out of range is left as it is, and its first thread sets `bit` in `to_redo`.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void work_on(staged_row own, long_index_t row,
                                                            const Op& op,
                                                            [[maybe_unused]] std::uint32_t& to_redo,
                                                            [[maybe_unused]] std::uint32_t bit) {
        constexpr auto lds = address_space_enum::lds;
        State state = op.identity();
        own.for_each([&]<index_t N>(index_t column, number<N>) CK_TILE_FORCE_INLINE {
            op.take(state, own.template load<lds, N>(own.data + column).floats());
        });
        state = lane_group(own.threads).reduce(state, op);

        const bool is_first = own.thread == 0 && own.n > 0;
        if constexpr (redoes_rows<Op>) {
            if (!op.is_in_range(state)) [[unlikely]] {
                if (is_first) {
                    to_redo |= bit;
                }
                return;
            }
        }
        if constexpr (Op::writes_rows) {
            const auto result = op.finish(state, row, is_first);
            const column_source<T> source(op);
            own.for_each([&]<index_t N>(index_t column, number<N>) CK_TILE_FORCE_INLINE {
                const column_values<Op, packed_vector<T, N>> columns(source, [&](const T* data) {
                    return own.template load<address_space_enum::global, N>(data + column);
                });
                T* const place = own.data + column;
                const auto y = columns.apply(op, result, own.template load<lds, N>(place));
                lds_run<T>(place, N).store_or_scatter(N == 4 && own.in_fours, 0, y);
            });
        } else {
            op.finish(state, row, is_first);
        }
    }
};

} // namespace ck_tile::rows_impl
