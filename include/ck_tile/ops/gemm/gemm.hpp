// The GEMM's host functions.
#pragma once

#include "ck_tile/ops/gemm/gemm_plan.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_kernel.hpp"
#include "ck_tile/ops/gemm/pipeline/bulk_pipeline.hpp"
#include "ck_tile/ops/gemm/pipeline/prefetch_pipeline.hpp"

namespace ck_tile {
namespace detail {

/// One call of gemm. Everything is checked and planned before the first launch.
template <typename T, typename C, typename F>
class gemm_call {
    using Epilogue = gemm_epilogue<C, F>;

  public:
    /// Unless it `launches`, it only counts the workspace.
    CK_TILE_HOST gemm_call(const gemm_args<T, C, F>& args, hipStream_t stream,
                           device_workspace workspace, bool launches)
        : args_(args), given_(checked_arguments(args)), job_(given_.job), stream_(stream),
          workspace_(workspace), launches_(launches) {
        if (launches) {
            const auto begin = reinterpret_cast<std::uintptr_t>(workspace.data);
            const byte_range range{begin, begin + workspace.bytes};
            gemm_requires(begin % 16 == 0 && (begin != 0 || workspace.bytes == 0), "workspace",
                          " is null, or not aligned to 16 bytes");
            gemm_requires(!range.meets(range_of(job_.a, job_.batch)) &&
                              !range.meets(range_of(job_.b, job_.batch)) &&
                              !range.meets(range_of(given_.c, job_.batch)),
                          "workspace", " overlaps a matrix");
        }
    }

    CK_TILE_HOST const char* run_best() {
        if (is_empty()) {
            return "none";
        }
        if constexpr (arch::has_mma && arch::is_wgmma_type<T>) {
            using Narrow = GemmPipelineBulk<T, 128>;
            if (GemmKernel<Narrow, Epilogue>::can_launch()) {
                const repack_plan<T> copies(job_, workspace_);
                if (Narrow::takes(job_)) {
                    if constexpr (sizeof(T) == 2) {
                        if (prefers_wide_tiles(job_, args_.split_k, arch::multiprocessors())) {
                            run<GemmPipelineBulk<T, 256>>(&copies);
                            return "bulk 128x256";
                        }
                    }
                    run<Narrow>(&copies);
                    return "bulk 128x128";
                }
            }
        } else if constexpr (arch::has_checked_buffers) {
            if (GemmPipelinePrefetch<T, true>::takes(job_)) {
                run<GemmPipelinePrefetch<T, true>>();
                return "prefetch, aligned";
            }
        }
        run<GemmPipelinePrefetch<T>>();
        return "prefetch";
    }

    template <typename Pipeline>
    CK_TILE_HOST void run_only() {
        if (!is_empty()) {
            gemm_requires(GemmKernel<Pipeline, Epilogue>::can_launch(), "the pipeline",
                          " was not compiled for this device: the bulk one needs sm_90a");
            gemm_requires(Pipeline::takes(job_), "the pipeline",
                          " cannot take the alignment, size or layout of a and b");
            run<Pipeline>();
        }
    }

    CK_TILE_HOST std::size_t workspace_used() const { return workspace_.used(); }

  private:
    CK_TILE_HOST bool is_empty() const { return job_.m == 0 || job_.n == 0 || job_.batch == 0; }

    template <typename Pipeline, typename Copies = void>
    CK_TILE_HOST void run([[maybe_unused]] const Copies* copies = nullptr) {
        const auto partial =
            plan_splits(job_, args_.split_k, Pipeline::kN,
                        Pipeline::kMinBlocks * arch::multiprocessors(), workspace_);
        if (!launches_) {
            return;
        }
        if constexpr (!std::is_void_v<Copies>) {
            if (copies->a.data != nullptr) {
                RepackKernel<T>::launch(given_.job.a, copies->a, job_.batch, stream_);
            }
            if (copies->b.data != nullptr) {
                RepackKernel<T>::launch(given_.job.b, copies->b, job_.batch, stream_);
            }
        }
        const Epilogue epilogue{given_.c, partial, job_.splits, args_.epilogue};
        GemmKernel<Pipeline, Epilogue>::launch(job_, epilogue, stream_);
        if (job_.splits > 1) {
            SumSplitsKernel<Epilogue>::launch(epilogue, job_.batch, Pipeline::kStartsEarly,
                                              stream_);
        }
    }

    const gemm_args<T, C, F>& args_;
    checked_gemm<T, C> given_;
    gemm_job<T> job_;
    hipStream_t stream_;
    workspace_carver workspace_;
    bool launches_;
};

} // namespace detail

/// Queues the GEMM, and returns the name of the pipeline that it chose. It throws
/// std::invalid_argument, with C untouched, for an argument that is wrong.
template <typename T, typename C, typename F>
CK_TILE_HOST const char* gemm(const gemm_args<T, C, F>& args, hipStream_t stream = nullptr,
                              device_workspace workspace = {}) {
    return detail::gemm_call(args, stream, workspace, true).run_best();
}

/// The same through one pipeline, which alone is compiled. It throws if that cannot take the GEMM.
template <typename Pipeline, typename T, typename C, typename F>
CK_TILE_HOST void gemm_with(const gemm_args<T, C, F>& args, hipStream_t stream = nullptr,
                            device_workspace workspace = {}) {
    detail::gemm_call(args, stream, workspace, true).template run_only<Pipeline>();
}

/// The workspace that gemm would like on the current device. Only a split_k above 1 depends on it.
template <typename T, typename C, typename F>
CK_TILE_HOST std::size_t gemm_workspace_bytes(const gemm_args<T, C, F>& args) {
    detail::gemm_call call(args, nullptr, {nullptr, std::size_t{1} << 60}, false);
    call.run_best();
    return call.workspace_used();
}

} // namespace ck_tile
