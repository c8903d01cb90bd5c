// The GEMM's host functions.
#pragma once

#include "ck_tile/host/launch_ring.hpp"
#include "ck_tile/ops/gemm/kernel/gather_kernel.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_kernel.hpp"
#include "ck_tile/ops/gemm/kernel/repack_kernel.hpp"
#include "ck_tile/ops/gemm/kernel/sum_splits_kernel.hpp"
#include "ck_tile/ops/gemm/plan_bulk.hpp"

namespace ck_tile {

/// One of the kernels that gemm chooses among, with its plan for one GEMM. See gemm_variants.
struct gemm_variant {
    const char* pipeline = "none"; ///< As gemm returns it.
    index_t tile_m = 0, tile_n = 0, split_k = 1;
    std::size_t workspace_bytes = 0;
    bool is_chosen = false;
    bool is_swapped = false; ///< The tiles are those of C's transpose.
};

namespace gemm_impl {

/// For a pipeline that is not worth compiling where the TMA one takes its cases.
template <typename Pipeline>
struct without_tma : Pipeline {
    static constexpr bool kOnlyWithoutTma = true;
};

/// One call of gemm. Everything is checked and planned before C is written.
template <typename Args>
class gemm_call {
    using Form = form_of<Args>;
    using T = typename Form::Element;
    using C = typename Form::Output;

    template <typename Pipeline>
    using Kernel = GemmKernel<Pipeline, Args>;
    template <typename Pipeline>
    using Order = std::conditional_t<Form::has_groups, GroupedTileScheduler,
                                     std::conditional_t<Pipeline::kAccess == tile_access::tma_only,
                                                        GemmPairScheduler, GemmTileScheduler>>;
    template <typename Pipeline>
    using Tiles = std::conditional_t<may_widen<Pipeline>, WideningScheduler<T, Order<Pipeline>>,
                                     Order<Pipeline>>;

    /// Without TMA, a block's product beside the sums leaves no registers for 256 columns.
    static constexpr tile_widths widths{64 * Form::sides,
                                        Form::has_block_scales || sizeof(T) == 4 ? 128 : 256};
    // A size that the GEMM or the target lacks stands for the nearest one, and is not compiled.
    template <index_t N>
    using Bulk = GemmPipelineBulk<T, max(N, widths.least)>;
    template <index_t Side>
    using Aligned =
        without_tma<GemmPipelinePrefetch<T, true,
                                         clamp(Side, max(tuning::smallest_side, widths.least),
                                               min(tuning::largest_side, widths.most))>>;
    using General = GemmPipelinePrefetch<T>;
    template <index_t M, bool IsAligned = true>
    using Int4 = GemmPipelineInt4<T, M, IsAligned, 128 * Form::sides>;
    /// A narrowed tile starts at a multiple of 16 bytes in C, and in a B whose rows are contiguous.
    static constexpr index_t column_unit = sizeof(C) == 1 ? 16 : 8;
    static constexpr bool has_bulk = target::has_mma && is_wgmma_type<T>;
    /// The widest tile gains most beside its swapped form, and is compiled only with that.
    using Widest = Bulk<sizeof(T) == 2 && may_swap<Form> ? 320 : 256>;

  public:
    CK_TILE_HOST gemm_call(const Args& args, hipStream_t stream, device_workspace workspace)
        : gemm_call(args, checked_gemm(args, workspace), stream, workspace, true) {}
    /// A call that only plans, with all the workspace that it would like.
    CK_TILE_HOST explicit gemm_call(const Args& args)
        : gemm_call(args, checked_gemm(args, {}), nullptr, {nullptr, std::size_t{1} << 60}, false) {
    }

    /// Calls each(Pipeline{}) for every pipeline that run_best may take, and for some twice.
    template <typename Each>
    CK_TILE_HOST static void for_each_pipeline(const Each& each) {
        if constexpr (Form::has_int4) {
            each(Int4<tuning::fewest_int4_rows>{}), each(Int4<64>{}),
                each(Int4<tuning::most_int4_rows>{});
            each(Int4<64, false>{});
        } else {
            if constexpr (has_bulk) {
                each(Bulk<64>{}), each(Bulk<128>{}), each(Bulk<256>{}), each(Widest{});
            }
            each(Aligned<64>{}), each(Aligned<128>{}), each(Aligned<256>{}), each(General{});
        }
    }

    CK_TILE_HOST const char* run_best() {
        if (whole_.job.is_empty()) {
            return "none";
        }
        if constexpr (Form::has_int4) {
            run_int4();
        } else {
            if constexpr (has_bulk) {
                if (can_launch<Bulk<128>>() && prepare_for_tma()) {
                    run_tma();
                    return launched_.pipeline;
                }
            }
            run_registers();
        }
        return launched_.pipeline;
    }

    template <typename Pipeline>
    CK_TILE_HOST void run_only() {
        if (!whole_.job.is_empty()) {
            gemm_check.require(
                can_launch<Pipeline>(),
                "the pipeline was not compiled for this device: the bulk one needs sm_90a");
            gemm_check.require(takes<Pipeline>(),
                               "the pipeline cannot take the alignment, size or layout of a and b");
            run<Pipeline>();
        }
    }

    /// Runs the pipeline as run_best would have, or with the tiles of a variant. Returns false if
    /// it cannot take the GEMM, or has no such tiles.
    template <typename Pipeline>
    CK_TILE_HOST bool try_to_run(const gemm_variant* given = nullptr) {
        constexpr bool is_bulk = Pipeline::kAccess == tile_access::tma_only;
        if (whole_.job.is_empty() || !can_launch<Pipeline>() ||
            (given != nullptr && !has_tiles<Pipeline>(*given))) {
            return false;
        }
        if (Pipeline::kN > 256 && given == nullptr && max(whole_.job.m, whole_.job.n) <= 256) {
            return false;
        }
        if constexpr (is_bulk) {
            prepare_for_tma();
        }
        if (!takes<Pipeline>()) {
            return false;
        }
        run<Pipeline>(given);
        return true;
    }

    /// What was launched, and the workspace that it has taken.
    CK_TILE_HOST gemm_variant variant() const {
        gemm_variant all = launched_;
        all.workspace_bytes = workspace_.used();
        return all;
    }

  private:
    CK_TILE_HOST gemm_call(const Args& args, const checked_gemm<Args>& checked, hipStream_t stream,
                           device_workspace workspace, bool launches)
        : args_(args), whole_(checked.whole), extras_(checked.extras), stream_(stream),
          workspace_(workspace), launches_(launches) {
        if constexpr (Form::has_gather) {
            if (!whole_.job.is_empty()) {
                place_gathered_rows();
            }
        }
    }

    template <typename Pipeline>
    CK_TILE_HOST static bool can_launch() {
        return can_launch_main_loop<Kernel<Pipeline>, Tiles<Pipeline>>();
    }
    CK_TILE_HOST bool cuts(group_cut cut) const {
        return Form::has_groups && extras_.groups.cut == cut;
    }
    template <typename Pipeline>
    CK_TILE_HOST bool takes() const {
        return Pipeline::takes(whole_.job) && (takes_cuts_of_k<Pipeline> || !cuts(group_cut::k)) &&
               (may_split<Pipeline> || args_.split_k <= 1);
    }
    template <typename Pipeline>
    CK_TILE_HOST bool has_tiles(const gemm_variant& x) const {
        if constexpr (may_narrow<Pipeline, Form>) {
            return (x.tile_m == 64 || x.tile_m == Pipeline::kM) && x.tile_n > 0 &&
                   x.tile_n <= Pipeline::kN && x.tile_n % column_unit == 0 &&
                   (!x.is_swapped || (can_swap() && args_.split_k <= 1));
        } else {
            return x.tile_m == Pipeline::kM && x.tile_n == Pipeline::kN && !x.is_swapped;
        }
    }
    /// Swapped tiles could store any C, but only one of whole vectors quickly.
    CK_TILE_HOST bool can_swap() const { return may_swap<Form> && whole_.c.has_whole_vectors(); }

    /// What the rules are given: the splits that the user asks for, and the job.
    CK_TILE_HOST index_t asked_splits() const {
        return Form::has_gate || Form::has_groups ? 1 : args_.split_k;
    }
    CK_TILE_HOST gemm_job<T> planned(const gemm_job<T>& job) const {
        return Form::has_groups ? mean_of_groups(job, extras_.groups.cut) : job;
    }

    /// The copies of A and of its scales take their places in the job.
    CK_TILE_HOST void place_gathered_rows() {
        gemm_job<T>& job = whole_.job;
        scale_array& scales = extras_.of_rows;
        gather_ = {extras_.gather.rows, job.a, {}, scales, {}};
        const auto take = [&]<typename U>(global_matrix<U>& copy, index_t lines, index_t width) {
            gemm_check.require(workspace_.has_room<U>(lines, width, 1),
                               "gathered rows need a workspace of gemm_workspace_bytes");
            copy = workspace_.take<U>(lines, width, 1);
        };
        take(gather_.to, job.m, job.k);
        job.a = padded(gather_.to);
        if (Form::has_block_scales || scales.is_by_line()) {
            take(gather_.scales_to, scales.blocks, job.m);
            scales = {gather_.scales_to.data, job.m, scales.blocks, 1, gather_.scales_to.stride, 0};
        }
    }

    /// Copies the operands that TMA cannot read, if that pays. Returns whether it can read them
    /// now.
    CK_TILE_HOST bool prepare_for_tma() {
        if (Bulk<128>::takes(whole_.job) || whole_.job.k == 0) {
            return whole_.job.k > 0;
        }
        const repack_plan<T> copies(whole_.job, workspace_, multiprocessor_count());
        if (!copies.fits ||
            !(asked_splits() <= 1 ||
              has_room_for_splits(whole_.job, min(asked_splits(), whole_.job.steps()),
                                  copies.workspace))) {
            return false;
        }
        const tiling general =
            plan_tiles(planned(whole_.job), asked_splits(),
                       register_kind(128, sizeof(T), current_device()), workspace_);
        if (general.time * tuning::microseconds_of_unit <
            copies.time + rule_of_bulk(copies.job, copies.workspace).remembered_best().time) {
            return false;
        }
        if (launches_) {
            launch_repack(whole_.job.a, copies.a, stream_);
            launch_repack(whole_.job.b, copies.b, stream_);
        }
        whole_.job = copies.job;
        workspace_ = copies.workspace;
        return true;
    }

    CK_TILE_HOST bulk_rule<T> rule_of_bulk(const gemm_job<T>& job,
                                           const workspace_carver& workspace) const {
        // A pair along the cut would round each group up to two tiles.
        const bulk_kernel kernel{.least_columns = widths.least,
                                 .most_columns = Widest::kN,
                                 .column_unit = may_narrow<Bulk<128>, Form> ? column_unit : 0,
                                 .may_share_a = !Form::has_groups || cuts(group_cut::m),
                                 .may_share_b = !Form::has_groups || cuts(group_cut::n),
                                 .may_swap = can_swap(),
                                 .has_uneven_rows = cuts(group_cut::m),
                                 .product_time =
                                     Form::has_block_scales ? tuning::block_scaled_product_time
                                     : chains_products<T>   ? 1
                                                            : tuning::promoted_product_time,
                                 .wait_time = Form::has_block_scales ? tuning::wait_for_scales
                                              : chains_products<T>   ? 0
                                                                     : tuning::wait_for_product};
        return {planned(job), asked_splits(), multiprocessor_count(), kernel, workspace};
    }

    CK_TILE_HOST void run_tma() {
        const tiling plan = rule_of_bulk(whole_.job, workspace_).remembered_best();
        max(plan.rows, plan.columns) <= 64 ? launch<Bulk<64>>(plan)
        : plan.columns <= 128              ? launch<Bulk<128>>(plan)
        : plan.columns <= 256              ? launch<Bulk<256>>(plan)
                                           : launch<Widest>(plan);
    }

    CK_TILE_HOST void run_registers() {
        if (!takes<Aligned<128>>() || !can_launch<Aligned<128>>()) {
            return run<General>();
        }
        const tiling plan =
            plan_registers(planned(whole_.job), asked_splits(), current_device(), workspace_,
                           {widths.least, takes<Aligned<256>>() ? widths.most : 128});
        plan.columns == 256   ? launch<Aligned<256>>(plan)
        : plan.columns == 128 ? launch<Aligned<128>>(plan)
                              : launch<Aligned<64>>(plan);
    }

    /// Each tile converts all of its weights, so the best is the smallest that covers the rows.
    CK_TILE_HOST void run_int4() {
        const index_t rows = planned(whole_.job).m;
        !takes<Int4<64>>()                 ? run<Int4<64, false>>()
        : rows <= tuning::fewest_int4_rows ? run<Int4<tuning::fewest_int4_rows>>()
        : rows <= 64                       ? run<Int4<64>>()
                                           : run<Int4<tuning::most_int4_rows>>();
    }

    template <typename Pipeline>
    CK_TILE_HOST void run([[maybe_unused]] const gemm_variant* given = nullptr) {
        if constexpr (Pipeline::kAccess == tile_access::tma_only) {
            const bulk_rule<T> rule = rule_of_bulk(whole_.job, workspace_);
            launch<Pipeline>(given == nullptr
                                 ? rule.template best_of<Pipeline::kN>()
                                 : rule.template with_tile<Pipeline::kN>(
                                       given->tile_m, given->tile_n, given->is_swapped));
        } else {
            const tile_kind kind = Form::has_int4
                                       ? int4_kind<Pipeline>(current_device())
                                       : register_kind(Pipeline::kN, sizeof(T), current_device());
            const index_t splits = plan_tiles(whole_.job, asked_splits(), kind, workspace_).splits;
            launch<Pipeline>({Pipeline::kM, Pipeline::kN, splits});
        }
    }

    template <typename Pipeline>
    CK_TILE_HOST Tiles<Pipeline> tiles_of(const gemm_job<T>& job, const tiling& plan) const {
        const index_t n = job.n / Form::sides, columns = plan.columns / Form::sides;
        if constexpr (Form::has_groups) {
            const group_cut cut = extras_.groups.cut;
            return {extras_.groups.ends,
                    job.batch,
                    cut,
                    {job.m, n, job.k},
                    {plan.rows, columns, job.depth()},
                    alignment_of_groups(job, cut),
                    plan.pairing};
        } else if constexpr (Pipeline::kAccess == tile_access::tma_only) {
            return {job.batch, job.m,       n,           plan.rows,
                    columns,   job.steps(), plan.splits, plan.pairing};
        } else {
            // With k = 0, one step multiplies zeros.
            return {job.batch, job.m, n, Pipeline::kM, columns, max(job.steps(), 1), plan.splits};
        }
    }

    template <typename Pipeline>
    CK_TILE_HOST void launch(tiling plan) {
        const index_t splits = plan.splits;
        const gemm_job<T> job = plan.is_swapped ? whole_.job.swapped() : whole_.job;
        // Keeping the groups apart along k clears a stage's whole tile of B.
        plan.product = cuts(group_cut::k) ? Pipeline::kN : plan.product;
        plan.reads_b_once = planned(job).m <= plan.rows;
        plan.reads_a_once = plan.is_swapped && job.n <= plan.columns;
        const auto partial =
            splits > 1 ? workspace_.take<float>(job.m, job.n, long_index_t{job.batch} * splits)
                       : global_matrix<float>{};
        launched_ = {.pipeline = Pipeline::kName,
                     .tile_m = plan.rows,
                     .tile_n = plan.columns,
                     .split_k = splits,
                     .is_swapped = plan.is_swapped};
        if (!launches_) {
            return;
        }
        const auto tiles = tiles_of<Pipeline>(job, plan);
        const gemm_epilogue<Args> epilogue(
            args_.epilogue, {job, whole_.c, whole_.is_transposed != plan.is_swapped}, extras_);
        const typename Kernel<Pipeline>::Product product(job, extras_, plan);
        const Kernel<Pipeline> kernel{product,
                                      splits > 1 ? gemm_output<C>{.partial = padded(partial)}
                                                 : gemm_output<C>{.c = whole_.c},
                                      splits,
                                      plan.rows,
                                      plan.columns,
                                      epilogue,
                                      plan.is_swapped,
                                      Kernel<Pipeline>::depth_for(product, plan)};
        if constexpr (Form::has_gather) {
            GatherKernel<T>::launch(gather_, stream_);
        }
        launch_main_loop(stream_, kernel, tiles, args_.persistent);
        if constexpr (!Form::has_gate && !Form::has_groups) {
            if (splits > 1) {
                SumSplitsKernel<Args>::launch(whole_.c, partial, splits, epilogue, stream_);
            }
        }
    }

    const Args& args_;
    gemm_task<T, C> whole_;
    gemm_extras<C> extras_;
    hipStream_t stream_;
    workspace_carver workspace_;
    bool launches_;
    gemm_variant launched_;
    std::conditional_t<Form::has_gather, typename GatherKernel<T>::Args, bool> gather_{};
};

} // namespace gemm_impl

/// Queues the GEMM, and returns the name of the pipeline that it chose. It throws
/// std::invalid_argument, with C untouched, for an argument that is wrong, and std::length_error
/// past 2^30 tiles.
template <typename T, typename C, typename F, typename... Options>
CK_TILE_HOST const char* gemm(const gemm_args<T, C, F, Options...>& args,
                              hipStream_t stream = nullptr, device_workspace workspace = {}) {
    return gemm_impl::gemm_call(args, stream, workspace).run_best();
}

/// The same through one pipeline, which alone is compiled. It throws if that cannot take the GEMM.
template <typename Pipeline, typename T, typename C, typename F, typename... Options>
CK_TILE_HOST void gemm_with(const gemm_args<T, C, F, Options...>& args,
                            hipStream_t stream = nullptr, device_workspace workspace = {}) {
    gemm_impl::gemm_call(args, stream, workspace).template run_only<Pipeline>();
}

/// The workspace that gemm would like on the current device. Only a split_k above 1 and gathered
/// rows need it.
template <typename T, typename C, typename F, typename... Options>
CK_TILE_HOST std::size_t gemm_workspace_bytes(const gemm_args<T, C, F, Options...>& args) {
    gemm_impl::gemm_call call(args);
    call.run_best();
    return call.variant().workspace_bytes;
}

} // namespace ck_tile
