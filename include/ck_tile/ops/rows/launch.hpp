// Picks the kernel and the plan for a row-wise operator.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/rows/kernel/narrow_row_kernel.hpp"
#include "ck_tile/ops/rows/kernel/row_kernel.hpp"

namespace ck_tile::rows_impl {

template <typename T>
CK_TILE_HOST bool has_aligned_rows(strided_rows<T> rows, long_index_t m) {
    constexpr index_t vector = 16 / sizeof(T);
    return rows.data == nullptr ||
           (misalignment<vector>(rows.data) == 0 && (m == 1 || rows.stride % vector == 0));
}

/// Whether gamma and beta start at a multiple of N elements.
template <index_t N, typename Op>
CK_TILE_HOST bool has_aligned_columns([[maybe_unused]] const Op& op) {
    if constexpr (Op::columns > 0) {
        return misalignment<N>(op.gamma) == 0 && misalignment<N>(op.beta) == 0;
    } else {
        return true;
    }
}

/// Asks the device only about what rows of this length could use, since each question takes time.
template <typename Kernel, typename T, typename Op>
CK_TILE_HOST row_limits limits_for(long_index_t vectors) {
    row_limits limits{1, Op::writes_rows ? target::dynamic_lds_budget : 0};
    if (Op::writes_rows && vectors * 16 > tuning::certain_lds_bytes) {
        limits.lds_bytes =
            available_dynamic_lds<Kernel, row_job<T>, Op, row_plan>(limits.lds_bytes);
    }
    if (vectors > row_plan::one_block(Op::writes_rows)) {
        limits.cluster = max_cluster_size<Kernel, row_job<T>, Op, row_plan>(limits.lds_bytes);
    }
    return limits;
}

/// `aligned` says that the rows of x and y start so.
template <bool Aligned, typename T, typename Op>
CK_TILE_HOST const char* launch_wide_rows(const row_checker& check, const row_job<T>& job,
                                          const Op& op, bool aligned, hipStream_t stream,
                                          void* workspace) {
    using Kernel = RowKernel<T, Op, Aligned>;
    constexpr index_t vector = Kernel::vector;
    // Margins give unaligned loads their room.
    const index_t margin =
        Op::writes_rows && !Aligned && (!aligned || Op::columns > 0) ? vector : 0;
    const long_index_t vectors = max(job.n - 2 * margin, 0) / vector;

    row_plan plan(job.m, vectors, Op::writes_rows, limits_for<Kernel, T, Op>(vectors), workspace);
    check.require(long_index_t{plan.steps} * plan.threads <= 1 << 27,
                  "without a workspace, a block's share of a row is limited to 2 GiB");
    // The body of a long row starts at a whole sector.
    plan.lead_mask = (aligned || job.n < tuning::sector_aligned_columns ? 1 : 2) * vector - 1;
    plan.margin = margin;

    const auto launch = [&](const row_job<T>& rows) {
        const tile_launch shape{integer_divide_ceil(job.m, plan.rows) * plan.parts,
                                plan.rows * plan.threads, plan.kept * plan.step_bytes(),
                                plan.link == row_link::cluster ? plan.parts : 1};
        launch_tiles<Kernel>(stream, shape, rows, op, plan);
    };
    launch(job);
    if (plan.link == row_link::cluster) {
        return plan.parts > 1 ? "cluster" : "block";
    }
    // One block cannot redo a row in place while the others read it, so that waits for a third
    // launch. It sees rows of no columns, and so leaves the rows that are in range alone.
    const bool redoes_later = redoes_rows<Op> && job.is_in_place();
    plan.follow(job.m, Op::writes_rows ? vectors : 0);
    plan.redoes = redoes_later ? 0 : 1;
    launch(job);
    if (redoes_later) {
        plan.follow(job.m, 0);
        plan.redoes = 1;
        launch({job.m, 0, job.x, job.y, job.residual, job.sum});
    }
    return "split";
}

/// For a job whose tensors have been checked. Returns the name of the method.
template <typename T, typename Op>
CK_TILE_HOST const char* launch_row_op(const row_checker& check, const row_job<T>& job,
                                       const Op& op, hipStream_t stream,
                                       device_workspace workspace) {
    static_assert(is_float_v<T> && (sizeof(T) == 2 || sizeof(T) == 4),
                  "row-wise operators take fp16, bf16 or fp32");
    const std::size_t useful = row_workspace_bytes(job.m, job.n);
    void* const scratch = useful > 0 ? workspace.data : nullptr;
    check.require(scratch == nullptr || (workspace.bytes >= useful &&
                                         reinterpret_cast<std::uintptr_t>(scratch) % 16 == 0),
                  "workspace must be null, or be aligned to 16 and hold row_workspace_bytes(m, n)");
    if (job.m == 0) {
        return "none";
    }

    using Narrow = NarrowRowKernel<T, Op>;
    const bool dense = job.x.stride == job.n && (!Op::writes_rows || job.y.stride == job.n);
    const bool aligned = has_aligned_rows(job.x, job.m) && has_aligned_rows(job.y, job.m);
    if (dense && job.n > 0 && job.residual.data == nullptr &&
        job.n <= narrow_plan::most_columns(sizeof(T), aligned)) {
        const T* const start = Op::writes_rows ? job.y.data : job.x.data;
        const narrow_plan plan(static_cast<index_t>(job.n), sizeof(T),
                               misalignment<Narrow::vector>(start) == 0 &&
                                   has_aligned_columns<4>(op));
        launch_tiles<Narrow>(stream, integer_divide_ceil(job.m, plan.rows), job, op, plan);
        return "narrow";
    }
    // Only with gamma and beta does a second kernel gain enough to be worth compiling.
    if constexpr (Op::columns > 0) {
        if (aligned && job.n % Narrow::vector == 0 && has_aligned_columns<Narrow::vector>(op) &&
            has_aligned_rows(job.residual, job.m) && has_aligned_rows(job.sum, job.m)) {
            return launch_wide_rows<true>(check, job, op, aligned, stream, scratch);
        }
    }
    return launch_wide_rows<false>(check, job, op, aligned, stream, scratch);
}

} // namespace ck_tile::rows_impl
