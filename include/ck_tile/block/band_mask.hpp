// Masks that give each row of a tile a first or a last column, as causal and windowed attention do.
// An element costs a comparison with a constant and a select, where mask_tile also adds.
#pragma once

#include "ck_tile/block/tile_vectors.hpp"

namespace ck_tile {
namespace detail {

template <typename Encoding>
struct band_mask {
    static_assert(check_matrix<Encoding::NDimX>::checked);
    static constexpr index_t columns = table_of<Encoding>.x_lengths.at[1];

    /// Fills the elements on one side of `edge(row)`, among those that lie from First up to End
    /// columns past the thread's first.
    template <bool Before, index_t First, index_t End, typename T, typename Edge, index_t... Slots>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void run(T* slots, multi_index<2> own, T fill,
                                                        const Edge& edge, sequence<Slots...>) {
        CK_TILE_FOR_EACH(
            one<Before, First, End, table_of<Encoding>.x_of_slot(Slots, 0),
                table_of<Encoding>.x_of_slot(Slots, 1)>(slots[Slots], own, fill, edge));
    }

  private:
    template <bool Before, index_t First, index_t End, index_t Row, index_t Column, typename T,
              typename Edge>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    one([[maybe_unused]] T& element, [[maybe_unused]] multi_index<2> own, [[maybe_unused]] T fill,
        [[maybe_unused]] const Edge& edge) {
        if constexpr (First <= Column && Column < End) {
            element = (Column < edge(own[0] + Row) - own[1]) == Before ? fill : element;
        }
    }
};

} // namespace detail

/// Sets the elements from column end(row) on to `fill`. Rows and columns count as in mask_tile.
///
///     mask_from(scores, {first_query, first_key}, hidden, [](index_t i) { return i + 1; });
template <detail::tile Tile, typename End>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void mask_from(Tile& tile, multi_index<2> origin,
                                                   typename Tile::DataType fill, const End& end) {
    using Mask = detail::band_mask<detail::encoding_of<Tile>>;
    CK_TILE_DETAIL_CHECK(use_tiles(tile));
    Mask::template run<false, 0, Mask::columns>(
        tile.thread_buf_.data, origin + Tile::get_tile_distribution().calculate_index(), fill, end,
        detail::iota<Tile::get_thread_buffer_size()>{});
}

/// Sets the elements before column begin(row) to `fill`. No row's begin is past `latest`, which
/// lets it skip the quarters of the tile that lie after that.
template <detail::tile Tile, typename Begin>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void mask_before(Tile& tile, multi_index<2> origin,
                                                     typename Tile::DataType fill,
                                                     const Begin& begin, index_t latest) {
    using Mask = detail::band_mask<detail::encoding_of<Tile>>;
    constexpr index_t part = integer_divide_ceil(Mask::columns, 4);
    CK_TILE_DETAIL_CHECK(use_tiles(tile));
    if (latest > origin[1]) {
        const multi_index<2> own = origin + Tile::get_tile_distribution().calculate_index();
        static_for<0, 4 * part, part>{}([&](auto first) CK_TILE_FORCE_INLINE {
            constexpr index_t column = decltype(first)::value;
            if (latest > origin[1] + column) {
                Mask::template run<true, column, column + part>(
                    tile.thread_buf_.data, own, fill, begin,
                    detail::iota<Tile::get_thread_buffer_size()>{});
            }
        });
    }
}

} // namespace ck_tile
