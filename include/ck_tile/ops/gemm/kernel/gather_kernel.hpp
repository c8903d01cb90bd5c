// Copies the rows of A that a table names, and their scales, into the workspace. TMA cannot gather.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/gemm/job.hpp"

namespace ck_tile::gemm_impl {

/// A warp takes a piece of a row, and a lane loads its vectors of that before it stores any.
template <typename T>
struct GatherKernel {
    static constexpr index_t kBlockSize = 256, kMinBlocks = 4;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t lanes = get_warp_size(), warps = kBlockSize / lanes;
    static constexpr index_t vector = 16 / sizeof(T), vectors = 4, piece = lanes * vectors * vector;

    struct Args {
        const index_t* rows;
        global_matrix<const T> from;
        global_matrix<T> to; ///< Its lines are padded to whole vectors.
        scale_array scales;
        /// A line for each block of scales along k. It has none if they do not go by row.
        global_matrix<float> scales_to;
        fast_divisor pieces = {};
    };

    CK_TILE_DEVICE void operator()(index_t block, const Args& args) const {
        const index_t band = args.pieces.divide(block), number = block - band * args.pieces;
        const index_t row = band * warps + get_warp_id();
        if (row >= args.to.lines) {
            return;
        }
        const index_t source = ragged_run<const index_t>(args.rows, args.to.lines).get(row);
        const bool exists = 0 <= source && source < args.from.lines;
        const ragged_run<const T> from(args.from.data + (exists ? source : 0) * args.from.stride,
                                       exists ? args.from.width : 0);
        const ragged_run<T> to(args.to.data + row * args.to.stride, args.to.width);
        const index_t first = number * piece + get_lane_id() * vector;
        packed_vector<T> held[vectors];
        CK_TILE_UNROLL
        for (index_t i = 0; i < vectors; ++i) {
            held[i] = from.load(first + i * lanes * vector);
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < vectors; ++i) {
            if (first + i * lanes * vector < args.to.width) {
                to.store_aligned(first + i * lanes * vector, held[i]);
            }
        }

        const ragged_run<float> scales(args.scales_to.data, args.scales_to.span());
        for (index_t i = number * lanes + get_lane_id(); i < args.scales_to.lines;
             i += args.pieces * lanes) {
            scales.set(i * args.scales_to.stride + row, exists ? args.scales.get(0, source, i) : 0);
        }
    }

    CK_TILE_HOST static void launch(Args args, hipStream_t stream) {
        args.to = padded(args.to);
        args.pieces = fast_divisor(max(integer_divide_ceil(args.to.width, piece), 1));
        launch_tiles<GatherKernel>(
            stream, long_index_t{integer_divide_ceil(args.to.lines, warps)} * args.pieces, args);
    }
};

} // namespace ck_tile::gemm_impl
