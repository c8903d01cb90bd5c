// The piece of a row that one block works on, as one of its threads sees it.
#pragma once

#include "ck_tile/ops/rows/plan.hpp"

namespace ck_tile::rows_impl {

/// A row is a body of aligned vectors, which its blocks share, and a few loose elements on either
/// side, which go to its first block. Past the last row the piece is empty.
template <typename T, bool Aligned>
struct row_share {
    static constexpr index_t vector = 16 / sizeof(T);

    long_index_t row;
    long_index_t origin; ///< The column of the thread's first vector.
    index_t part, thread;
    index_t length;      ///< The elements from there to the end of the piece.
    index_t head, loose; ///< How many loose elements lie before the body, and in all.
    bool exists;
    bool leads; ///< Whether this is the first thread of the block on a row that exists.

    /// The body starts where the vectors of `aligned` do.
    CK_TILE_DEVICE row_share(index_t tile, const row_job<T>& job, const row_plan& plan,
                             strided_rows<const T> aligned) {
        const index_t slow = plan.fastest.divide(tile), fast = tile - slow * plan.fastest;
        const index_t local = plan.threads.divide(get_thread_id());
        // Blocks that run together need the same piece of gamma and beta.
        const bool by_column = plan.link == row_link::from_workspace;
        part = by_column ? slow : fast;
        thread = get_thread_id() - local * plan.threads;
        row = long_index_t{by_column ? fast : slow} * plan.rows + local;
        exists = row < job.m;
        row = exists ? row : 0;
        leads = exists && thread == 0;

        const index_t lead = misalignment<2 * vector>(aligned.data + row * aligned.stride);
        head = Aligned ? 0 : plan.margin + ((-lead - plan.margin) & plan.lead_mask);
        const long_index_t body = Aligned ? job.n : max(job.n - head - plan.margin, 0) & -vector;
        loose = exists && part == 0 ? static_cast<index_t>(job.n - body) : 0;

        const index_t share = plan.steps * plan.threads * vector;
        const long_index_t before = long_index_t{part} * share;
        origin = head + before + thread * vector;
        length = exists ? static_cast<index_t>(min(body - before, share)) - thread * vector : 0;
    }

    CK_TILE_DEVICE long_index_t loose_column(index_t i, const row_job<T>& job) const {
        return i < head ? i : job.n - loose + i;
    }

    template <typename Element>
    CK_TILE_DEVICE Element* at(strided_rows<Element> rows, long_index_t column) const {
        return pin_address(rows.data + (row * rows.stride + column));
    }
};

} // namespace ck_tile::rows_impl
