// The GEMM's host functions.
#pragma once

#include "ck_tile/host/launch_ring.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_kernel.hpp"
#include "ck_tile/ops/gemm/kernel/repack_kernel.hpp"
#include "ck_tile/ops/gemm/kernel/sum_splits_kernel.hpp"
#include "ck_tile/ops/gemm/plan.hpp"

namespace ck_tile {

/// One of the kernels that gemm chooses among, with its plan for one GEMM. See gemm_variants.
struct gemm_variant {
    const char* pipeline = "none"; ///< As gemm returns it.
    index_t tile_m = 0, tile_n = 0, split_k = 1;
    std::size_t workspace_bytes = 0;
    bool is_chosen = false;
};

namespace gemm_impl {

/// For a pipeline that is not worth compiling where the TMA one takes its cases.
template <typename Pipeline>
struct without_tma : Pipeline {
    static constexpr bool kOnlyWithoutTma = true;
};

/// One call of gemm. Everything is checked and planned before C is written.
template <typename T, typename C, typename F>
class gemm_call {
    template <typename Pipeline>
    using Kernel = GemmKernel<Pipeline, C, F>;
    template <typename Pipeline>
    using Tiles = std::conditional_t<
        Pipeline::kCopies == ring_copies::best, GemmPairScheduler,
        std::conditional_t<may_widen<Pipeline>, WideningScheduler<T>, GemmTileScheduler>>;
    // A size that the type or the target lacks stands for the nearest one, and is not compiled.
    template <index_t N>
    using Bulk = GemmPipelineBulk<T, sizeof(T) == 2 ? N : min(N, 128)>;
    template <index_t Side>
    using Aligned = without_tma<
        GemmPipelinePrefetch<T, true, clamp(Side, tuning::smallest_side, tuning::largest_side)>>;
    using General = GemmPipelinePrefetch<T>;
    static constexpr bool has_bulk = target::has_mma && is_wgmma_type<T>;

  public:
    CK_TILE_HOST gemm_call(const gemm_args<T, C, F>& args, hipStream_t stream,
                           device_workspace workspace)
        : args_(args), whole_(checked_arguments(args, workspace)), stream_(stream),
          workspace_(workspace) {}
    /// A call that only plans, with all the workspace that it would like.
    CK_TILE_HOST explicit gemm_call(const gemm_args<T, C, F>& args) : gemm_call(args, nullptr, {}) {
        workspace_ = workspace_carver({nullptr, std::size_t{1} << 60});
        launches_ = false;
    }

    /// Calls each(Pipeline{}) for every pipeline that run_best may take, and for some twice.
    template <typename Each>
    CK_TILE_HOST static void for_each_pipeline(const Each& each) {
        if constexpr (has_bulk) {
            each(Bulk<64>{}), each(Bulk<128>{}), each(Bulk<256>{});
        }
        each(Aligned<64>{}), each(Aligned<128>{}), each(Aligned<256>{}), each(General{});
    }

    CK_TILE_HOST const char* run_best() {
        if (whole_.is_empty()) {
            return "none";
        }
        if constexpr (has_bulk) {
            if (can_launch<Bulk<128>>() && prepare_for_tma()) {
                return run_tma();
            }
        }
        if (Aligned<128>::takes(whole_.job) && can_launch<Aligned<128>>()) {
            const tiling plan =
                plan_registers(whole_.job, args_.split_k, current_device(), workspace_);
            plan.columns == 256   ? launch<Aligned<256>>(whole_, plan.splits)
            : plan.columns == 128 ? launch<Aligned<128>>(whole_, plan.splits)
                                  : launch<Aligned<64>>(whole_, plan.splits);
        } else {
            run<General>();
        }
        return first_.pipeline;
    }

    template <typename Pipeline>
    CK_TILE_HOST void run_only() {
        if (!whole_.is_empty()) {
            gemm_check.require(
                can_launch<Pipeline>(),
                "the pipeline was not compiled for this device: the bulk one needs sm_90a");
            gemm_check.require(Pipeline::takes(whole_.job),
                               "the pipeline cannot take the alignment, size or layout of a and b");
            run<Pipeline>();
        }
    }

    /// Runs the pipeline as run_best would have, or returns false if it cannot take the GEMM.
    template <typename Pipeline>
    CK_TILE_HOST bool try_to_run() {
        if (whole_.is_empty() || !can_launch<Pipeline>()) {
            return false;
        }
        if constexpr (Pipeline::kAccess == tile_access::tma_only) {
            prepare_for_tma();
        }
        if (!Pipeline::takes(whole_.job)) {
            return false;
        }
        run<Pipeline>();
        return true;
    }

    /// What the first launch was, and the workspace that all have taken.
    CK_TILE_HOST gemm_variant variant() const {
        return {first_.pipeline, first_.tile_m, first_.tile_n, first_.split_k, workspace_.used()};
    }

  private:
    template <typename Pipeline>
    CK_TILE_HOST static bool can_launch() {
        return can_launch_main_loop<Kernel<Pipeline>, Tiles<Pipeline>>();
    }

    /// Copies the operands that TMA cannot read, if that pays. Returns whether it can read them
    /// now.
    CK_TILE_HOST bool prepare_for_tma() {
        const gemm_job<T> given = whole_.job;
        const repack_plan<T> copies(whole_.job, workspace_);
        if (launches_ && copies.a.data != nullptr) {
            RepackKernel<T>::launch(given.a, copies.a, stream_);
        }
        if (launches_ && copies.b.data != nullptr) {
            RepackKernel<T>::launch(given.b, copies.b, stream_);
        }
        return Bulk<128>::takes(whole_.job);
    }

    CK_TILE_HOST const char* run_tma() {
        const index_t resident = multiprocessor_count();
        const auto parts = plan_cut(whole_, args_.split_k, resident, workspace_);
        const bool is_cut = !parts[1].is_empty();
        for (index_t i = 0; i < (is_cut ? 2 : 1); ++i) {
            const index_t asked = is_cut && i == 0 ? 1 : args_.split_k;
            const tiling plan = plan_tma(parts[i].job, asked, resident, workspace_);
            plan.columns == 256   ? launch<Bulk<256>>(parts[i], plan.splits)
            : plan.columns == 128 ? launch<Bulk<128>>(parts[i], plan.splits)
                                  : launch<Bulk<64>>(parts[i], plan.splits);
        }
        return is_cut ? "bulk, in two parts" : "bulk";
    }

    template <typename Pipeline>
    CK_TILE_HOST void run() {
        const tile_kind kind = Pipeline::kAccess == tile_access::tma_only
                                   ? tma_kind(whole_.job, Pipeline::kN, multiprocessor_count())
                                   : register_kind(Pipeline::kN, sizeof(T), current_device());
        launch<Pipeline>(whole_, plan_tiles(whole_.job, args_.split_k, kind, workspace_).splits);
    }

    template <typename Pipeline>
    CK_TILE_HOST void launch(const gemm_part<T, C>& part, index_t splits) {
        const gemm_job<T>& job = part.job;
        const auto partial =
            splits > 1 ? workspace_.take<float>(job.m, job.n, long_index_t{job.batch} * splits)
                       : global_matrix<float>{};
        if (first_.tile_m == 0) {
            first_ = {Pipeline::kName, Pipeline::kM, Pipeline::kN, splits};
        }
        if (!launches_) {
            return;
        }
        // With k = 0, one step multiplies zeros.
        const Tiles<Pipeline> tiles(job.batch, job.m, job.n, Pipeline::kM, Pipeline::kN,
                                    max(job.steps(), 1), splits);
        const gemm_epilogue<F> epilogue{
            args_.epilogue, job.m, job.n, part.first_line, part.first_column, part.is_transposed};
        const Kernel<Pipeline> kernel{{job.a, rows_beyond::unspecified},
                                      {job.b, rows_beyond::unspecified},
                                      splits > 1 ? gemm_output<C>{.partial = padded(partial)}
                                                 : gemm_output<C>{.c = part.c},
                                      splits,
                                      epilogue};
        launch_main_loop(stream_, kernel, tiles, args_.persistent);
        if (splits > 1) {
            SumSplitsKernel<C, F>::launch(part.c, partial, splits, epilogue, stream_);
        }
    }

    const gemm_args<T, C, F>& args_;
    gemm_part<T, C> whole_;
    hipStream_t stream_;
    workspace_carver workspace_;
    bool launches_ = true;
    gemm_variant first_;
};

} // namespace gemm_impl

/// Queues the GEMM, and returns the name of the pipeline that it chose. It throws
/// std::invalid_argument, with C untouched, for an argument that is wrong, and std::length_error
/// past 2^30 tiles.
template <typename T, typename C, typename F>
CK_TILE_HOST const char* gemm(const gemm_args<T, C, F>& args, hipStream_t stream = nullptr,
                              device_workspace workspace = {}) {
    return gemm_impl::gemm_call(args, stream, workspace).run_best();
}

/// The same through one pipeline, which alone is compiled. It throws if that cannot take the GEMM.
template <typename Pipeline, typename T, typename C, typename F>
CK_TILE_HOST void gemm_with(const gemm_args<T, C, F>& args, hipStream_t stream = nullptr,
                            device_workspace workspace = {}) {
    gemm_impl::gemm_call(args, stream, workspace).template run_only<Pipeline>();
}

/// The workspace that gemm would like on the current device. Only a split_k above 1 depends on it.
template <typename T, typename C, typename F>
CK_TILE_HOST std::size_t gemm_workspace_bytes(const gemm_args<T, C, F>& args) {
    gemm_impl::gemm_call call(args);
    call.run_best();
    return call.variant().workspace_bytes;
}

} // namespace ck_tile
