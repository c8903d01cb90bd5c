// Zeroing the part of an LDS tile that lies outside a range of k.
#pragma once

#include "ck_tile/block/lds_tile.hpp"

namespace ck_tile::detail {

/// The first Threads threads store zeros to all columns but those from `first` up to `end`. They
/// read nothing, since a tile's rows past its matrix may never have been written.
template <index_t Threads, typename Tile>
CK_TILE_DEVICE void clear_outside(Tile& tile, index_t first, index_t end, call_site site) {
    using T = typename Tile::DataType;
    constexpr bool turned = Tile::kStoredTransposed;
    constexpr index_t vector = 16 / sizeof(T),
                      across = (turned ? Tile::kRows : Tile::kColumns) / vector;
    const auto stored = [&] {
        if constexpr (turned) {
            return tile.transposed().window().get_bottom_tensor_view();
        } else {
            return tile.window().get_bottom_tensor_view();
        }
    }();
    const auto clear = [&](index_t line, index_t place, auto zeros) CK_TILE_FORCE_INLINE {
        stored.template set_vectorized_elements<decltype(zeros)>(
            make_tensor_coordinate(stored.get_tensor_descriptor(), multi_index<2>{line, place}), 0,
            zeros, {}, site);
    };
    CK_TILE_NO_UNROLL
    for (index_t i = get_thread_id(); i < Tile::kRows * Tile::kColumns / vector; i += Threads) {
        const index_t line = i / across, place = i % across * vector;
        const index_t low = turned ? line : place, high = turned ? line + 1 : place + vector;
        if (high <= first || end <= low) {
            clear(line, place, thread_buffer<T, vector>{});
        } else if (!turned && (low < first || end < high)) {
            CK_TILE_NO_UNROLL
            for (index_t k = low; k < high; ++k) {
                if (k < first || end <= k) {
                    clear(line, k, thread_buffer<T, 1>{});
                }
            }
        }
    }
}

} // namespace ck_tile::detail
