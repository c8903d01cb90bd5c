// Copies an operand that TMA cannot read into one whose lines run along k, and are whole vectors.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/gemm/job.hpp"

namespace ck_tile::gemm_impl {

/// For an operand whose lines run along k already. A block takes a few lines, or a piece of one.
template <typename T>
struct RealignKernel {
    static constexpr index_t kBlockSize = 256, kMinBlocks = 4;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t vector = 16 / sizeof(T), steps = 4, capacity = steps * kBlockSize;

    struct Args {
        global_matrix<const T> from;
        global_matrix<T> to;
        fast_divisor lines, pieces, vectors; ///< Of a matrix, of a line, and of a piece.
        index_t lines_of_block, all_lines;
    };

    CK_TILE_DEVICE void operator()(index_t block, const Args& args) const {
        const global_matrix<const T>& from = args.from;
        const index_t band = args.pieces.divide(block), piece = block - band * args.pieces;
        // Where each vector is read, how many elements may be read from there on, and where it
        // goes.
        const T* starts[steps];
        index_t reach[steps];
        T* places[steps];
        CK_TILE_UNROLL
        for (index_t i = 0; i < steps; ++i) {
            const index_t own = i * kBlockSize + get_thread_id(), down = args.vectors.divide(own);
            const index_t column = ((piece - down) * args.vectors + own) * vector;
            const index_t number = min(band * args.lines_of_block + down, args.all_lines - 1);
            const index_t batch = args.lines.divide(number), line = number - batch * args.lines;
            const bool exists = down < args.lines_of_block &&
                                band * args.lines_of_block + down == number && column < from.width;
            starts[i] =
                from.data + batch * from.batch_stride + line * from.stride + (exists ? column : 0);
            // The padding may get anything, so a dense line's last vector runs on into the next.
            const bool runs_on = from.stride == from.width && line + 1 < from.lines;
            reach[i] = exists ? min(from.width - column, 2 * vector) +
                                    (runs_on ? min(from.width, 2 * vector) : 0)
                              : 0;
            places[i] = exists ? args.to.data + number * args.to.stride + column : nullptr;
        }
        // NVIDIA reads the aligned words that a vector overlaps, which needs a margin on both
        // sides. Without a branch between them, the loads of such vectors are in flight together.
        const auto is_inner = [&](index_t i) {
            return reach[i] >= 2 * vector && starts[i] - from.data >= vector;
        };
        packed_vector<T> held[steps];
        if (is_inner(0)) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < steps; ++i) {
                held[i] = ragged_run<const T>(is_inner(i) ? starts[i] : starts[0], vector)
                              .load_unaligned(0);
            }
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < steps; ++i) {
            if (reach[i] > 0 && !(is_inner(0) && is_inner(i))) {
                held[i] = ragged_run<const T>(starts[i], vector).gather([&](index_t k) {
                    return min(k, reach[i] - 1);
                });
            }
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < steps; ++i) {
            if (places[i] != nullptr) {
                ragged_run<T>(places[i], vector).store_aligned(0, held[i]);
            }
        }
    }

    CK_TILE_HOST static void launch(const global_matrix<const T>& from, const global_matrix<T>& to,
                                    hipStream_t stream) {
        const index_t of_line = integer_divide_ceil(to.width, vector);
        const index_t pieces = integer_divide_ceil(of_line, capacity);
        const index_t vectors = integer_divide_ceil(of_line, pieces);
        const index_t lines = capacity / vectors, all_lines = to.batches * to.lines;
        launch_tiles<RealignKernel>(stream,
                                    long_index_t{pieces} * integer_divide_ceil(all_lines, lines),
                                    Args{from, to, fast_divisor(to.lines), fast_divisor(pieces),
                                         fast_divisor(vectors), lines, all_lines});
    }
};

/// For one whose lines run across k. A block turns a tile.
template <typename T>
struct TurnKernel {
    static constexpr index_t kBlockSize = 256, kMinBlocks = 4;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t rows = 128, depth = gemm_depth<T>, lanes = get_warp_size();

    using Source = tile_source<lds_tile<T, rows, depth>, tile_access::any, true>;
    using Layout =
        tile_layout<tile_dim<by::step<4>, by::warp<kBlockSize / lanes>, by::lane<lanes / 8>>,
                    tile_dim<by::lane<8>, by::step<16 / sizeof(T)>>>;

    CK_TILE_DEVICE void operator()(index_t number, const Source& from,
                                   const global_matrix<T>& to) const {
        __shared__ typename Source::LdsTile lds;
        const index_t steps = integer_divide_ceil(to.width, depth);
        const index_t down = integer_divide_ceil(to.lines, rows);
        const tile_origin at{number / steps % down * rows, number % steps * depth,
                             number / steps / down};

        staged_copy<Source, kBlockSize> copy;
        copy.start(from, at);
        copy.finish(lds);
        block_sync_lds();
        store_tile(make_tile_window(to.template view<bounds_check::trusted>(at.batch),
                                    Layout::get_lengths(), {at.row, at.column}),
                   load_tile(make_tile_window(lds.window(), Layout{})));
    }

    CK_TILE_HOST static void launch(const global_matrix<const T>& from, const global_matrix<T>& to,
                                    hipStream_t stream) {
        const long_index_t tiles = long_index_t{to.batches} * integer_divide_ceil(to.lines, rows) *
                                   integer_divide_ceil(to.width, depth);
        launch_tiles<TurnKernel>(stream, tiles, Source(from), padded(to));
    }
};

/// Does nothing if there is no place for a copy.
template <typename T>
CK_TILE_HOST void launch_repack(const global_matrix<const T>& from, const global_matrix<T>& to,
                                hipStream_t stream) {
    if (to.data != nullptr) {
        from.transposed ? TurnKernel<T>::launch(from, to, stream)
                        : RealignKernel<T>::launch(from, to, stream);
    }
}

} // namespace ck_tile::gemm_impl
