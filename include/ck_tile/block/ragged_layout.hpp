// Tile sources and sinks on a tensor with two outer strides, whose rows form sequences that only
// the device knows.
#pragma once

#include "ck_tile/block/global_matrix.hpp"

#include <numeric>
#include <stdexcept>

namespace ck_tile {

/// Describes a tensor of (outer, inner, row, column), such as (batch, head, token, feature), for
/// tiles of `tile_rows` rows. A tile may start before the first row of its sequence. There a source
/// reads zeros and a sink writes nothing, if they are tile_access::ragged.
///
///     const ragged_layout layout(128, {batch, per_batch}, {heads, per_head}, {rows, per_row});
///     const tile_source<Tile, tile_access::ragged> source(layout.matrix(data, columns));
///     copy(tile, source, layout.origin(b, h, row, first_row)); // on the device
///
/// So cut a sequence into tiles from its end: the partial tile is the first. TMA clips only at a
/// matrix's edges, and the tensor is presented as overlapping matrices, one for every place at
/// which a row can start. Those places are the greatest common divisor of the strides apart, and
/// the tensor may span 2^31 of them: at least 32 GiB.
class ragged_layout {
  public:
    struct dimension {
        long_index_t length, stride;
    };

    /// Strides count elements. Throws std::invalid_argument for a negative length or stride, and
    /// std::length_error past the limit.
    CK_TILE_HOST ragged_layout(index_t tile_rows, dimension outer, dimension inner, dimension rows)
        : tile_rows_(tile_rows) {
        if (tile_rows < 1 || min(outer.length, inner.length, rows.length) < 0 ||
            min(outer.stride, inner.stride) < 0 || rows.stride < 1) {
            throw std::invalid_argument("ragged_layout: no length or stride may be negative, and "
                                        "tile_rows and the rows' stride must be at least 1");
        }
        outer.stride = outer.length > 1 ? outer.stride : 0;
        inner.stride = inner.length > 1 ? inner.stride : 0;
        unit_ = std::gcd(std::gcd(outer.stride, inner.stride), rows.stride);
        const auto places = [&](long_index_t steps, long_index_t stride) {
            return static_cast<double>(steps) * static_cast<double>(stride) /
                   static_cast<double>(unit_);
        };
        const double last = places(outer.length - 1, outer.stride) +
                            places(inner.length - 1, inner.stride) +
                            places(max(rows.length, 1), rows.stride);
        if (last >= INT32_MAX) {
            throw std::length_error("ragged_layout: a tensor may span at most 2^31 times the "
                                    "greatest common divisor of its strides");
        }
        places_ = static_cast<index_t>(last) + 1;
        per_outer_ = static_cast<index_t>(outer.stride / unit_);
        per_inner_ = static_cast<index_t>(inner.stride / unit_);
        per_row_ = static_cast<index_t>(rows.stride / unit_);
    }

    /// Returns what to make a source or a sink from, for a tile of tile_rows x columns.
    template <typename T>
    CK_TILE_HOST global_matrix<T> matrix(T* data, index_t columns) const {
        return row_major_matrix(data, tile_rows_, columns, per_row_ * unit_)
            .batched(places_, unit_);
    }
    /// The same for a column_major lds_tile of columns x tile_rows.
    template <typename T>
    CK_TILE_HOST global_matrix<T> transposed_matrix(T* data, index_t columns) const {
        global_matrix<T> turned = matrix(data, columns);
        turned.transposed = true;
        return turned;
    }

    /// Returns the origin of the tile that starts at `row`, in a sequence that starts at
    /// `first_row`. The tile must not end after the tensor.
    CK_TILE_HOST_DEVICE tile_origin origin(index_t outer, index_t inner, index_t row,
                                           index_t first_row) const {
        const index_t start = max(row, first_row);
        const index_t place = outer * per_outer_ + inner * per_inner_ + start * per_row_;
        // A sequence with no rows may start past the tensor, where TMA must not be sent.
        return {row - start, 0, start - row < tile_rows_ ? place : 0};
    }
    /// The same for transposed_matrix.
    CK_TILE_HOST_DEVICE tile_origin transposed_origin(index_t outer, index_t inner, index_t row,
                                                      index_t first_row) const {
        const tile_origin upright = origin(outer, inner, row, first_row);
        return {0, upright.row, upright.batch};
    }

  private:
    index_t tile_rows_, per_outer_ = 0, per_inner_ = 0, per_row_ = 0, places_ = 0;
    long_index_t unit_ = 0;
};

} // namespace ck_tile
