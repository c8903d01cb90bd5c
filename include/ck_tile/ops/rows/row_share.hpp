// The piece of a row that one block works on, as one of its threads sees it.
#pragma once

#include "ck_tile/ops/rows/row_plan.hpp"
#include "ck_tile/ops/rows/row_vector.hpp"

namespace ck_tile::detail {

/// Positions count from an aligned place at or before the piece, which is [low, high). Past the
/// last row the piece is empty.
template <typename T>
struct row_share {
    static constexpr index_t vector = 16 / sizeof(T);

    long_index_t row, origin; ///< `origin` is the column of position 0.
    index_t part, thread, low, high;
    bool exists;

    /// The piece slides so that the vectors of `aligned` are.
    CK_TILE_DEVICE row_share(index_t tile, const row_job<T>& job, const row_plan& plan,
                             strided_rows<const T> aligned) {
        const index_t group = plan.parts.divide(tile), local = plan.threads.divide(get_thread_id());
        part = tile - group * plan.parts;
        thread = get_thread_id() - local * plan.threads;
        row = long_index_t{group} * plan.rows + local;
        exists = row < job.m;
        row = exists ? row : 0;

        const index_t lead =
            misalignment<2 * vector>(aligned.data + row * aligned.stride) & plan.lead_mask;
        const index_t length = plan.steps * plan.threads * vector;
        origin = long_index_t{part} * length - lead;
        low = part == 0 ? lead : 0;
        high = exists ? static_cast<index_t>(min(job.n - origin, length)) : 0;
    }

    CK_TILE_DEVICE bool is_whole(index_t position) const {
        return position >= low && position + vector <= high;
    }

    /// The address of position 0.
    template <typename Element>
    CK_TILE_DEVICE Element* start(strided_rows<Element> rows) const {
        return rows.data + (row * rows.stride + origin);
    }

    /// An aligned vector, with no checks.
    template <amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default,
              typename Element>
    CK_TILE_DEVICE auto aligned_window(Element* start, index_t position) const {
        return vector_window<vector, vector, bounds_check::trusted>(
            make_buffer_view<address_space_enum::global, Coherence>(start + position,
                                                                    long_index_t{vector}),
            number<0>{});
    }
    /// Any vector, cut to the piece.
    template <typename Element>
    CK_TILE_DEVICE auto window(Element* start, index_t position) const {
        return vector_window<vector>(
            make_buffer_view<address_space_enum::global>(start + low, long_index_t{high - low}),
            position - low);
    }
};

} // namespace ck_tile::detail
