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

    /// Whether there is also a vector's room on either side.
    CK_TILE_DEVICE bool is_inner(index_t position) const {
        return position >= low + vector && position + 2 * vector <= high;
    }

    /// The address of position 0.
    template <typename Element>
    CK_TILE_DEVICE Element* start(strided_rows<Element> rows) const {
        return rows.data + (row * rows.stride + origin);
    }

    /// A vector with no checks.
    template <bounds_check Bounds = bounds_check::trusted,
              amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default,
              typename Element>
    CK_TILE_DEVICE auto whole_window(Element* start, index_t position) const {
        return vector_window<vector, vector, Bounds>(
            make_buffer_view<address_space_enum::global, Coherence>(start + position,
                                                                    long_index_t{vector}),
            number<0>{});
    }
    /// The elements of a vector that are in the piece, one by one.
    template <typename Element>
    CK_TILE_DEVICE auto edge_window(Element* start, index_t position) const {
        constexpr number<0> zero;
        const auto piece = make_tensor_view(
            make_buffer_view<address_space_enum::global>(start + low, long_index_t{high - low}),
            make_naive_tensor_descriptor_packed(make_tuple(high - low)));
        const auto padded =
            transform_tensor_view(piece, make_tuple(make_pad_transform(high - low, zero, zero)),
                                  tuple<sequence<0>>{}, tuple<sequence<0>>{});
        return make_tile_window(with_bounds_check<bounds_check::trusted>(padded),
                                own_vector<vector>::get_lengths(), {position - low},
                                own_vector<vector>{});
    }

    /// Any vector, cut to the piece.
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE packed_vector<T, vector>
    load(const T* start, index_t position) const {
        if (misalignment<vector>(start) == 0 && is_whole(position)) {
            return load_tile(whole_window(start, position));
        }
        if (is_inner(position)) {
            return load_tile(whole_window<bounds_check::trusted_unaligned>(start, position));
        }
        return load_tile(edge_window(start, position));
    }
    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void store(T* start, index_t position,
                                                          const Tile& values) const {
        if (misalignment<vector>(start) == 0 && is_whole(position)) {
            store_tile(whole_window(start, position), values);
        } else {
            store_tile(edge_window(start, position), values);
        }
    }
};

} // namespace ck_tile::detail
