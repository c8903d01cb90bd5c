// Adds up split-K's partial sums, in a fixed order, and finishes them.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/gemm/kernel/epilogue.hpp"

namespace ck_tile::gemm_impl {

/// A thread takes four neighbours, and has the loads of four splits under way at a time.
template <typename GemmArgs>
struct SumSplitsKernel {
    using C = typename form_of<GemmArgs>::Output;
    static constexpr index_t kBlockSize = 256, kMinBlocks = 6;
    static constexpr auto kDependentLaunch = dependent_launch::kernel_waits;

    struct Args {
        global_matrix<C> c;
        global_matrix<float> partial;
        index_t splits, quads;
        gemm_epilogue<GemmArgs> epilogue;
        fast_divisor per_row, rows;
    };

    CK_TILE_DEVICE void operator()(index_t block, const Args& args) const {
        using Quad = tile_layout<tile_replicas<by::lane<get_warp_size()>>, tile_dim<by::step<1>>,
                                 tile_dim<by::step<4>>>;
        const index_t quad = block * kBlockSize + get_thread_id();
        const index_t rows = args.per_row.divide(quad), batch = args.rows.divide(rows);
        const multi_index<2> at{rows - batch * args.rows, (quad - rows * args.per_row) * 4};
        // This kernel is so short that the next has to start during the GEMM, to be ready in time.
        start_next_kernel();
        wait_for_earlier_kernels();
        if (quad >= args.quads) {
            return;
        }
        const long_index_t size = args.partial.batch_stride;
        const ragged_run<float> parts(args.partial.data + batch * size * args.splits,
                                      size * args.splits);
        const long_index_t first = at[0] * args.partial.stride + at[1];
        thread_buffer<float, 4> totals{};
        CK_TILE_NO_UNROLL
        for (index_t split = 0; split < args.splits; split += 4) {
            packed_vector<float> part[4] = {};
            CK_TILE_UNROLL
            for (index_t i = 0; i < 4; ++i) {
                if (split + i < args.splits) {
                    part[i] = parts.load_aligned(first + (split + i) * size);
                }
            }
            CK_TILE_UNROLL
            for (index_t i = 0; i < 16; ++i) {
                totals[i % 4] += part[i / 4].elements()[i % 4];
            }
        }
        auto sums = make_static_distributed_tensor<float>(Quad{}, totals);
        args.epilogue.apply(sums, {at[0], at[1], batch});
        store_tile(make_tile_window(args.c.template view<bounds_check::per_element>(batch),
                                    Quad::get_lengths(), at),
                   cast_tile<C>(sums));
    }

    CK_TILE_HOST static void launch(const global_matrix<C>& c, const global_matrix<float>& partial,
                                    index_t splits, const gemm_epilogue<GemmArgs>& epilogue,
                                    hipStream_t stream) {
        const index_t per_row = integer_divide_ceil(c.width, 4);
        const index_t quads = c.batches * c.lines * per_row;
        launch_tiles<SumSplitsKernel>(stream, integer_divide_ceil(quads, kBlockSize),
                                      Args{c, partial, splits, quads, epilogue,
                                           fast_divisor(per_row), fast_divisor(c.lines)});
    }
};

} // namespace ck_tile::gemm_impl
