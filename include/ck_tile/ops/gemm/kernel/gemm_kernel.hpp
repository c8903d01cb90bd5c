// The GEMM's kernel, and the two that may run before and after it.
#pragma once

#include "ck_tile/core/arch/resident_launch.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/common/flat_memory.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_epilogue.hpp"
#include "ck_tile/ops/gemm/pipeline/operand_loader.hpp"

namespace ck_tile::detail {

template <typename Kernel, typename Args>
CK_TILE_HOST void launch_in_place(hipStream_t stream, index_t blocks, std::size_t lds_bytes,
                                  arch::launch_options options, const Args& args) {
    arch::launch_with(arch::in_place_entry<Kernel, Args>, blocks, Kernel::kBlockSize, lds_bytes,
                      options, stream, args);
    hip_check_error(hipGetLastError(), "cannot launch the kernel");
}

/// The pipeline takes the block's tiles from its scheduler, and hands each one's sums to the
/// epilogue, along with its own way to store them.
template <typename Pipeline, typename Epilogue>
struct GemmKernel {
    static constexpr index_t kBlockSize = Pipeline::kBlockSize, kMinBlocks = Pipeline::kMinBlocks;
    static constexpr bool kIsSupported = Pipeline::kIsSupported;

    struct Args {
        typename Pipeline::Args pipeline;
        Epilogue epilogue;
    };

    CK_TILE_DEVICE void operator()(const Args& args) const {
        Pipeline::run(args.pipeline, args.epilogue);
    }

    CK_TILE_HOST static bool can_launch() { return arch::can_launch<GemmKernel, Args>(); }

    template <typename T>
    CK_TILE_HOST static void launch(const gemm_job<T>& job, const Epilogue& epilogue,
                                    hipStream_t stream) {
        const Args args{Pipeline::make_args(job, epilogue), epilogue};
        launch_in_place<GemmKernel>(
            stream, args.pipeline.blocks, Pipeline::kLdsBytes,
            {static_cast<unsigned>(args.pipeline.cluster), Pipeline::kStartsEarly}, args);
    }
};

/// Adds up split-K's partial sums, in a fixed order. A thread takes four neighbours.
template <typename Epilogue>
struct SumSplitsKernel {
    static constexpr index_t kBlockSize = 256, kMinBlocks = 2;
    static constexpr bool kIsSupported = true;

    struct Args {
        Epilogue epilogue;
        long_index_t quads;
    };

    CK_TILE_DEVICE void operator()(const Args& args) const {
        using C = typename Epilogue::CDataType;
        const auto& [c, partial, splits, f] = args.epilogue;
        arch::wait_for_earlier_kernels();
        for (long_index_t quad = long_index_t{get_block_id()} * kBlockSize + get_thread_id();
             quad < args.quads; quad += long_index_t{get_grid_size()} * kBlockSize) {
            const auto batch = static_cast<index_t>(quad * 4 / partial.batch_stride);
            const long_index_t within = quad * 4 - batch * partial.batch_stride;
            const auto line = static_cast<index_t>(within / partial.stride);
            const auto column = static_cast<index_t>(within - line * partial.stride);

            const flat_global<float> parts(partial.data + batch * partial.batch_stride * splits,
                                           partial.batch_stride * splits);
            fp32x4_t sum{};
            for (index_t split = 0; split < splits; ++split) {
                const auto part = parts.load<fp32x4_t>(within + split * partial.batch_stride);
                sum = {{sum[0] + part[0], sum[1] + part[1], sum[2] + part[2], sum[3] + part[3]}};
            }
            const flat_global<C> out(c.data + batch * c.batch_stride, c.span());
            CK_TILE_DETAIL_UNROLL
            for (index_t i = 0; i < 4; ++i) {
                if (column + i < c.width) {
                    out.store(line * c.stride + column + i,
                              type_convert<C>(args.epilogue.at(sum[i], batch, line, column + i)));
                }
            }
        }
    }

    CK_TILE_HOST static void launch(const Epilogue& epilogue, index_t batch, bool starts_early,
                                    hipStream_t stream) {
        const long_index_t quads = batch * epilogue.partial.batch_stride / 4;
        launch_in_place<SumSplitsKernel>(
            stream, static_cast<index_t>(min(integer_divide_ceil(quads, kBlockSize), 1 << 20)), 0,
            {1, starts_early}, Args{epilogue, quads});
    }
};

/// Copies an operand into one whose lines run along k, and are whole, aligned vectors.
template <typename T>
struct RepackKernel {
    static constexpr index_t kBlockSize = 256, kMinBlocks = 4;
    using Loader = operand_loader<T, false>;

    CK_TILE_DEVICE void operator()(index_t number, stored_matrix<const T> from,
                                   stored_matrix<T> to) const {
        __shared__ typename Loader::Lds lds;
        const index_t steps = integer_divide_ceil(to.width, gemm_depth<T>);
        const index_t down = integer_divide_ceil(to.lines, 128);
        const index_t step = number % steps, row = number / steps % down * 128;
        const index_t batch = number / steps / down;

        Loader loader(from, batch, row, step);
        loader.load();
        loader.store(lds);
        block_sync_lds();
        const auto tile = load_tile(make_tile_window(lds.window(), typename Loader::AlongK{}));
        store_tile(make_tile_window(to.template view<bounds_check::trusted>(batch),
                                    tile.get_lengths(), {row, step * gemm_depth<T>}),
                   tile);
    }

    CK_TILE_HOST static void launch(const stored_matrix<const T>& from, const stored_matrix<T>& to,
                                    index_t batch, hipStream_t stream) {
        const long_index_t batches = to.batch_stride == 0 ? 1 : batch;
        launch_tiles<RepackKernel>(stream,
                                   batches * integer_divide_ceil(to.lines, 128) *
                                       integer_divide_ceil(to.width, gemm_depth<T>),
                                   from, to);
    }
};

} // namespace ck_tile::detail
