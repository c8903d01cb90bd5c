// The rules that choose a GEMM's tile, its splits and what it keeps in the workspace.
#pragma once

#include "ck_tile/ops/common/workspace.hpp"
#include "ck_tile/ops/gemm/arguments.hpp"

namespace ck_tile::detail {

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
    CK_TILE_HOST stored_matrix<T> take(index_t lines, index_t width, long_index_t batches) {
        const long_index_t stride = pitch<T>(width);
        const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(workspace_.data) + used_;
        used_ += batches * lines * stride * sizeof(T);
        return {reinterpret_cast<T*>(address), lines, width, stride,
                batches > 1 ? lines * stride : 0};
    }
    CK_TILE_HOST std::size_t used() const { return used_; }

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

/// The tiles of 128 x tile_n.
template <typename T>
CK_TILE_HOST double tiles_of(const gemm_job<T>& job, index_t tile_n) {
    return 1.0 * job.batch * integer_divide_ceil(job.m, 128) * integer_divide_ceil(job.n, tile_n);
}

/// Sets job.splits, and returns where the partial sums go. By rule, splits fill the device's
/// `places` for blocks, as long as each has 8 steps.
template <typename T>
CK_TILE_HOST stored_matrix<float> plan_splits(gemm_job<T>& job, index_t asked, index_t tile_n,
                                              index_t places, workspace_carver& workspace) {
    const auto by_rule = min(static_cast<index_t>(places / tiles_of(job, tile_n)), job.steps() / 8);
    const index_t splits = asked == 0 ? by_rule : min(asked, job.steps());
    const bool fits = workspace.has_room<float>(job.m, job.n, 1.0 * job.batch * splits);
    gemm_requires(fits || asked <= 1 || splits <= 1, "split_k",
                  " needs a workspace of gemm_workspace_bytes");
    if (splits <= 1 || !fits) {
        return {};
    }
    job.splits = splits;
    return workspace.take<float>(job.m, job.n, long_index_t{job.batch} * splits);
}

/// Whether the wide tile finishes sooner. Per element, the narrow one takes about a seventh longer.
template <typename T>
CK_TILE_HOST bool prefers_wide_tiles(const gemm_job<T>& job, index_t splits, index_t places) {
    const auto rounds = [&](index_t tile_n) {
        return __builtin_ceil(tiles_of(job, tile_n) * max(splits, 1) / places);
    };
    return 7 * rounds(256) < 4 * rounds(128);
}

/// The operands that the bulk copy engine cannot read, and where their copies go.
template <typename T>
struct repack_plan {
    stored_matrix<T> a, b;

    /// A copy pays if both operands are used many times over. It then takes its place in the job.
    CK_TILE_HOST repack_plan(gemm_job<T>& job, workspace_carver& workspace) {
        workspace_carver trial = workspace;
        gemm_job<T> packed = job;
        const auto place = [&](stored_matrix<const T>& x, index_t rows, stored_matrix<T>& copy) {
            const index_t batches = x.batch_stride == 0 ? 1 : job.batch;
            if (x.is_aligned() && (sizeof(T) == 2 || !x.transposed)) {
                return true;
            }
            if (min(job.m, job.n, job.k) < 256 || !trial.has_room<T>(rows, job.k, batches)) {
                return false;
            }
            copy = trial.take<T>(rows, job.k, batches);
            x = {copy.data, copy.lines, copy.width, copy.stride, copy.batch_stride};
            return true;
        };
        if (place(packed.a, job.m, a) && place(packed.b, job.n, b)) {
            job = packed;
            workspace = trial;
        } else {
            a = b = {};
        }
    }
};

} // namespace ck_tile::detail
