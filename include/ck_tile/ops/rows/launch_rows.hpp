// Picks the kernel and the plan for a row-wise operator.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/rows/narrow_row_kernel.hpp"
#include "ck_tile/ops/rows/row_kernel.hpp"

namespace ck_tile::detail {

template <typename T>
CK_TILE_HOST bool has_aligned_rows(strided_rows<T> rows, long_index_t m) {
    constexpr index_t vector = 16 / sizeof(T);
    return misalignment<vector>(rows.data) == 0 && (m == 1 || rows.stride % vector == 0);
}

template <bool WithResidual, typename T, typename Op>
CK_TILE_HOST const char* launch_wide_rows(const row_job<T>& job, const Op& op, hipStream_t stream,
                                          void* workspace) {
    using Kernel = RowKernel<T, Op, WithResidual>;
    constexpr index_t vector = Kernel::vector;
    const bool aligned =
        Op::writes_rows ? has_aligned_rows(job.y, job.m) : has_aligned_rows(job.x, job.m);
    // A long row starts at a whole sector, and a short one at a whole vector.
    const index_t lead_mask = aligned ? 0 : (job.n >= 1024 ? 2 : 1) * vector - 1;
    const long_index_t vectors = integer_divide_ceil(job.n + lead_mask, vector);

    const index_t blocks = vectors > row_plan::one_block(Op::writes_rows)
                               ? max_cluster_size<Kernel, row_job<T>, Op, row_plan>()
                               : 1;
    row_plan plan(job.m, vectors, Op::writes_rows, blocks, workspace);
    plan.lead_mask = lead_mask;

    const auto launch = [&] {
        const tile_launch shape{integer_divide_ceil(job.m, plan.rows) * plan.parts,
                                plan.rows * plan.threads, plan.kept * plan.step_bytes(),
                                plan.link == row_link::cluster ? index_t{plan.parts} : 1};
        launch_tiles<Kernel>(stream, shape, job, op, plan);
    };
    launch();
    if (plan.link == row_link::cluster) {
        return plan.parts > 1 ? "cluster" : "block";
    }
    plan.link = row_link::from_workspace;
    plan.parts = fast_divisor(Op::writes_rows ? plan.partials : 1);
    launch();
    return "split";
}

/// Returns the name of the method.
template <bool MayAddResidual = false, typename T, typename Op>
CK_TILE_HOST const char* launch_rows(const row_arguments& arguments, const row_job<T>& job,
                                     const Op& op, hipStream_t stream, device_workspace workspace) {
    static_assert(any_float<T> && (sizeof(T) == 2 || sizeof(T) == 4),
                  "row-wise operators take fp16, bf16 or fp32");
    const std::size_t useful = row_workspace_bytes(job.m, job.n);
    void* const scratch = useful > 0 ? workspace.data : nullptr;
    arguments.require(scratch == nullptr || (workspace.bytes >= useful &&
                                             reinterpret_cast<std::uintptr_t>(scratch) % 16 == 0),
                      "workspace",
                      "must be null, or be aligned to 16 and hold row_workspace_bytes(m, n)");
    arguments.require_apart("y", job.y, "x", job.x);
    arguments.require_apart("y", job.y, "residual", job.residual);
    arguments.require_apart("sum", job.sum, "x", job.x);
    arguments.require_apart("sum", job.sum, "residual", job.residual);
    arguments.require_apart("sum", job.sum, "y", job.y, false);
    if (job.m == 0 || job.n == 0) {
        return "none";
    }
    if constexpr (MayAddResidual) {
        if (job.residual.data != nullptr) {
            return launch_wide_rows<true>(job, op, stream, scratch);
        }
    }

    using Narrow = NarrowRowKernel<T, Op>;
    const bool dense = job.x.stride == job.n && (!Op::writes_rows || job.y.stride == job.n);
    const bool aligned = job.n % Narrow::vector == 0 && has_aligned_rows(job.x, job.m) &&
                         (!Op::writes_rows || has_aligned_rows(job.y, job.m));
    if (dense && !aligned && job.n <= Narrow::most_columns) {
        const typename Narrow::plan plan(static_cast<index_t>(job.n));
        launch_tiles<Narrow>(stream, integer_divide_ceil(job.m, plan.rows), job, op, plan);
        return "narrow";
    }
    return launch_wide_rows<false>(job, op, stream, scratch);
}

} // namespace ck_tile::detail
