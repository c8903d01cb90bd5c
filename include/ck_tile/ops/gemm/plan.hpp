// The rules that choose the tile and the splits of a GEMM without TMA or with int4 weights, and
// what any GEMM keeps in the workspace.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/host/kernel_launch.hpp"
#include "ck_tile/ops/gemm/checks.hpp"
#include "ck_tile/ops/gemm/tuning.hpp"

namespace ck_tile::gemm_impl {

/// Hands out matrices whose lines are whole vectors. A workspace that is null only counts.
class workspace_carver {
  public:
    CK_TILE_HOST explicit workspace_carver(device_workspace workspace) : workspace_(workspace) {}

    template <typename T>
    CK_TILE_HOST bool has_room(index_t lines, index_t width, double batches) const {
        return used_ + batches * lines * pitch<T>(width) * sizeof(T) <=
               static_cast<double>(workspace_.bytes);
    }
    template <typename T>
    CK_TILE_HOST global_matrix<T> take(index_t lines, index_t width, long_index_t batches) {
        const long_index_t stride = pitch<T>(width);
        const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(workspace_.data) + used_;
        used_ += batches * lines * stride * sizeof(T);
        return {reinterpret_cast<T*>(address),
                lines,
                width,
                stride,
                false,
                static_cast<index_t>(batches),
                batches > 1 ? lines * stride : 0};
    }
    CK_TILE_HOST std::size_t used() const { return used_; }
    CK_TILE_HOST std::size_t left() const { return workspace_.bytes - used_; }

  private:
    /// Whole cache lines, unless the padding would count.
    template <typename T>
    CK_TILE_HOST static long_index_t pitch(long_index_t width) {
        return integer_least_multiple(width, (width * sizeof(T) > 1024 ? 128 : 16) /
                                                 long_index_t{sizeof(T)});
    }

    device_workspace workspace_;
    std::size_t used_ = 0;
};

/// The device as the rules see it. NVIDIA's use only `units`.
struct gemm_device {
    index_t units; ///< Multiprocessors.
    tuning::amd_chip chip;
};

CK_TILE_HOST gemm_device current_device() {
    int device = 0, major = 0, minor = 0;
    if constexpr (target::has_buffer_loads) {
        // With no device, the launch will say so.
        static_cast<void>(hipGetDevice(&device));
        static_cast<void>(
            hipDeviceGetAttribute(&major, hipDeviceAttributeComputeCapabilityMajor, device));
        static_cast<void>(
            hipDeviceGetAttribute(&minor, hipDeviceAttributeComputeCapabilityMinor, device));
    }
    return {multiprocessor_count(), tuning::amd_chip_of(major, minor)};
}

/// A tile on a device, as the rules see it. Times are in the unit of `costs`.
struct tile_kind {
    index_t rows, columns;
    index_t units, resident; ///< The multiprocessors, and the blocks that each runs at once.
    double step_time;        ///< For which one block's step keeps its multiprocessor busy.
    double step_latency;     ///< The least that a step takes, which resident blocks spend together.
    tuning::overheads costs;
    index_t least_steps_of_split = tuning::least_steps_of_split;
};

/// On AMD, a step is its products at the matrix cores' peak plus its loads at the cache's. A small
/// tile loads more for each product, which is all that speaks for a large one.
CK_TILE_HOST tile_kind register_kind(index_t side, index_t element_bytes,
                                     const gemm_device& device) {
    using namespace tuning;
    if constexpr (!target::has_buffer_loads) {
        return {side, side, device.units, 2, register_step_time, register_step_latency, nvidia};
    }
    const amd_chip& chip = device.chip;
    const index_t stage_bytes = 2 * side * step_bytes;
    const double flops = 2.0 * side * side * step_bytes / element_bytes;
    const double clocks = flops / (element_bytes == 4   ? amd_flops_of_floats
                                   : element_bytes == 2 ? chip.flops_of_16_bits
                                                        : chip.flops_of_8_bits) +
                          stage_bytes / amd_cache_bytes;
    const double bytes_per_time = 1e6 * chip.terabytes_per_second * device.units / chip.units;
    return {
        side,
        side,
        device.units,
        min(chip.lds_bytes / stage_bytes, amd_resident_threads / (2 * side)),
        clocks / chip.megahertz,
        amd_load_latency,
        {amd_launch_time, amd_epilogue_steps, 2 * sizeof(float) / bytes_per_time, bytes_per_time}};
}

/// A tile for int4 weights. Its step is twice as deep as that of the dense one of 128 x 128.
template <typename Pipeline>
CK_TILE_HOST tile_kind int4_kind(const gemm_device& device) {
    tile_kind kind = register_kind(128, 2, device);
    kind.rows = Pipeline::kM;
    kind.step_time *= 2;
    if constexpr (target::has_mma && Pipeline::kCopies == ring_copies::best) {
        kind.resident = Pipeline::kTmaBlocks;
        kind.step_time = tuning::int4_step_time;
        kind.step_latency = tuning::int4_step_latency;
        kind.least_steps_of_split = tuning::least_steps_of_int4_split;
        kind.costs.launch_time = tuning::int4_launch_time;
    }
    kind.step_time *= max(1.0 * kind.rows, tuning::rows_of_conversion) / 128;
    return kind;
}

/// The columns that a GEMM's tiles may have.
struct tile_widths {
    index_t least = 64, most = 256;
};

template <typename T>
CK_TILE_HOST bool has_room_for_splits(const gemm_job<T>& job, index_t splits,
                                      const workspace_carver& workspace) {
    return workspace.has_room<float>(job.m, job.n, 1.0 * job.batch * splits);
}

/// Returns the splits that a split_k of `asked` gives, or 0 if the rule is to choose. It throws if
/// they cannot be had.
template <typename T>
CK_TILE_HOST index_t allowed_splits(const gemm_job<T>& job, index_t asked,
                                    const workspace_carver& workspace) {
    const index_t splits = min(asked, max(job.steps(), 1));
    if (splits > 1) {
        gemm_check.require(1.0 * job.batch * job.m * (job.n + 32) <= 0x1p32,
                           "split_k is limited to a C of 2^32 elements");
        gemm_check.require(has_room_for_splits(job, splits, workspace),
                           "split_k needs a workspace of gemm_workspace_bytes");
    }
    return splits;
}

/// By rule, splits fill the idle multiprocessors, if that gains more than adding them up costs.
template <typename T>
CK_TILE_HOST tiling plan_tiles(const gemm_job<T>& job, index_t asked, const tile_kind& kind,
                               const workspace_carver& workspace) {
    const tuning::overheads& costs = kind.costs;
    const double reading =
        (job.m + (job.has_int4 ? 0.25 : 1) * job.n) * job.k * sizeof(T) / costs.bytes_per_time;
    const double tiles = 1.0 * job.batch * integer_divide_ceil(job.m, kind.rows) *
                         integer_divide_ceil(job.n, kind.columns);
    const auto with = [&](index_t splits) {
        const double blocks = __builtin_ceil(tiles * splits / kind.units);
        const double waves = __builtin_ceil(blocks / kind.resident);
        const double multiplying = (1.0 * job.steps() / splits + costs.epilogue_steps) *
                                   max(blocks * kind.step_time, waves * kind.step_latency);
        const double sum =
            costs.launch_time + costs.partial_sum_time * splits * job.batch * job.m * job.n;
        return tiling{kind.rows, kind.columns, splits,
                      costs.launch_time + max(multiplying, reading) + (splits > 1 ? sum : 0)};
    };
    if (asked > 0) {
        return with(allowed_splits(job, asked, workspace));
    }
    const index_t splits = min(static_cast<index_t>(kind.units * kind.resident / tiles),
                               job.steps() / kind.least_steps_of_split);
    const bool may_split = splits > 1 && has_room_for_splits(job, splits, workspace);
    return may_split && with(splits).time < with(1).time ? with(splits) : with(1);
}

/// The best of the aligned register pipeline's tiles. A larger one asks less of the L2, so it wins
/// a tie if C can fill it.
template <typename T>
CK_TILE_HOST tiling plan_registers(const gemm_job<T>& job, index_t asked, const gemm_device& device,
                                   const workspace_carver& workspace, tile_widths widths = {}) {
    tiling best{};
    for (index_t side = max(tuning::smallest_side, widths.least);
         side <= min(tuning::largest_side, widths.most); side *= 2) {
        const tiling other =
            plan_tiles(job, asked, register_kind(side, sizeof(T), device), workspace);
        const double tie = side <= min(job.m, job.n) ? 1.001 : 1;
        best = best.columns == 0 || other.time < tie * best.time ? other : best;
    }
    return best;
}

/// The rules see groups as a batch of GEMMs of their mean size.
template <typename T>
CK_TILE_HOST gemm_job<T> mean_of_groups(gemm_job<T> job, group_cut cut) {
    index_t& length = cut == group_cut::m ? job.m : cut == group_cut::n ? job.n : job.k;
    job.batch = cut == group_cut::k ? job.batch : min(job.batch, length);
    length = static_cast<index_t>(integer_divide_ceil(long_index_t{length}, job.batch));
    return job;
}

/// A tile starts at a multiple of 16 bytes in each matrix whose lines run along the cut.
template <typename T>
CK_TILE_HOST index_t alignment_of_groups(const gemm_job<T>& job, group_cut cut) {
    const bool is_free = cut == group_cut::m
                             ? !job.a.transposed
                             : cut == group_cut::k && job.a.transposed && job.b.transposed;
    return is_free ? 1 : 16;
}

/// The operands that TMA cannot read, and where their copies would go.
template <typename T>
struct repack_plan {
    global_matrix<T> a, b;
    gemm_job<T> job;            ///< With the copies in the operands' places.
    workspace_carver workspace; ///< What they leave of it.
    bool fits = true;
    double time = 0; ///< Of the copying, in microseconds.

    CK_TILE_HOST repack_plan(const gemm_job<T>& given, const workspace_carver& room, index_t units)
        : job(given), workspace(room) {
        place(job.a, given.a.is_aligned(), job.m, a, units);
        place(job.b, given.is_b_aligned(), job.n, b, units);
    }

  private:
    CK_TILE_HOST void place(global_matrix<const T>& x, bool is_aligned, index_t rows,
                            global_matrix<T>& copy, index_t units) {
        if (is_aligned && (sizeof(T) == 2 || !x.transposed)) {
            return;
        }
        const index_t batches = x.batch_stride == 0 ? 1 : job.batch;
        const double lines = 1.0 * rows * batches;
        fits &= lines <= 2e9 && workspace.has_room<T>(rows, job.k, batches);
        if (fits) {
            x = copy = workspace.take<T>(rows, job.k, batches);
            time += tuning::repack_launch_time +
                    lines * job.k * sizeof(T) / (units * tuning::repack_bytes_per_time);
        }
    }
};

} // namespace ck_tile::gemm_impl
