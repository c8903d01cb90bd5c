// What becomes of a finished accumulator.
#pragma once

#include "ck_tile/ops/epilogue/functors.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_job.hpp"
#include "ck_tile/ops/gemm/kernel/tile_scheduler.hpp"

namespace ck_tile {
namespace detail {

template <typename Tile, typename F, index_t... Slots>
CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void at_each_position(Tile& tile, multi_index<2> first,
                                                                 const F& f, sequence<Slots...>) {
    using encoding = encoding_of<Tile>;
    CK_TILE_DETAIL_FOR_EACH(tile.thread_buf_.data[Slots] = f(
                                tile.thread_buf_.data[Slots],
                                first[0] + number<table_of<encoding>.x_of_slot(Slots, 0)>::value,
                                first[1] + number<table_of<encoding>.x_of_slot(Slots, 1)>::value));
}

/// Applies a user's functor, rounds to C and stores. With split-K it stores the bare sums, and
/// SumSplitsKernel does the rest.
template <typename C, typename F>
struct gemm_epilogue {
    using CDataType = C;

    stored_matrix<C> c; ///< Transposed if the user's is column-major.
    stored_matrix<float> partial;
    index_t splits;
    F f;

    /// The functor never sees a position outside C.
    CK_TILE_DEVICE float at(float sum, index_t batch, index_t line, index_t column) const {
        const index_t i = min(line, c.lines - 1), j = min(column, c.width - 1);
        return f(sum, gemm_position{batch, c.transposed ? j : i, c.transposed ? i : j});
    }

    /// store(matrix, batch, values) writes a tile.
    template <typename Tile, typename Store>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void operator()(Tile& sums, const gemm_tile& tile,
                                                               Store store) const {
        if (splits > 1) {
            store(partial, tile.batch * splits + tile.split, sums);
            return;
        }
        if (!is_identity()) {
            at_each_position(
                sums,
                Tile::get_tile_distribution().calculate_index() +
                    multi_index<2>{tile.row, tile.column},
                [&](float sum, index_t line, index_t column)
                    CK_TILE_DETAIL_FORCE_INLINE { return at(sum, tile.batch, line, column); },
                iota<Tile::get_thread_buffer_size()>{});
        }
        store(c, tile.batch, sums);
    }

  private:
    CK_TILE_DEVICE bool is_identity() const {
        if constexpr (requires { f.is_identity(); }) {
            return f.is_identity();
        } else {
            return false;
        }
    }
};

} // namespace detail
} // namespace ck_tile
