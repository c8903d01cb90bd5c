// How long the bulk pipeline takes over a job with one tiling.
#pragma once

#include "ck_tile/ops/gemm/plan.hpp"

#include <cmath>

namespace ck_tile::gemm_impl {

/// What the kernel of one form of GEMM can do, and how long its products take.
struct bulk_kernel {
    index_t least_columns = 64, most_columns = 256; ///< Of its narrowest and widest pipelines.
    /// A tile's columns may be any multiple of this. With 0, they are those of its pipeline.
    index_t column_unit = 8;
    bool may_share_a = true, may_share_b = true, may_swap = false;
    bool has_uneven_rows = false; ///< The job's m is the mean of its groups'.
    double product_time = 1;      ///< Of a step, relative to one of 16-bit elements.
    double wait_time = 0;         ///< For each product that is added to the sums.

    bool operator==(const bulk_kernel&) const = default;
};

class bulk_estimate {
  public:
    /// `units` are the device's multiprocessors.
    template <typename T>
    CK_TILE_HOST bulk_estimate(const gemm_job<T>& job, const bulk_kernel& kernel, index_t units,
                               const tiling& plan)
        : steps_(integer_divide_ceil(job.steps(), plan.splits)),
          rows_(max(plan.rows, plan.product) <= 64 ? 64 : 128),
          stage_bytes_(step_bytes * (rows_ + plan.product)), has_groups_(kernel.has_uneven_rows) {
        const bool shares_a = plan.pairing == tile_pairing::shares_a,
                   shares_b = plan.pairing == tile_pairing::shares_b;
        const auto tiles = [](long_index_t length, index_t tile, bool is_paired) {
            return 1.0 *
                   integer_least_multiple(integer_divide_ceil(length, tile), is_paired ? 2 : 1);
        };
        const double down = kernel.has_uneven_rows ? max(1.0 * job.m / plan.rows + 0.5, 1.0)
                                                   : tiles(job.m, plan.rows, shares_b);
        const double blocks =
            1.0 * job.batch * plan.splits * down * tiles(job.n, plan.columns, shares_a);
        const double busy = min(blocks / units, 1.0);
        const index_t rows = min(plan.rows, job.m), columns = min(plan.columns, job.n);
        tiles_ = std::ceil(blocks / units);

        const double waits = kernel.wait_time * (plan.product > 128 ? 2 : 1);
        products_ = kernel.product_time * (times.product + times.product_when_busy * busy) *
                    (plan.product + times.product_start) / 256 *
                    (rows <= 64 ? times.half_rows : 1) *
                    (plan.product > 256 ? times.in_two_parts : 1);
        least_step_ = (rows_ == 64 ? times.least_small_step : times.least_step) + waits;

        // Such a line's 128 bytes of a step lie in two of the cache's lines.
        const bool a_straddles = job.a.stride * sizeof(T) % 128 != 0,
                   b_straddles = job.b.stride * sizeof(T) % 128 != 0;
        const bool reads_a_once = job.n <= plan.columns, reads_b_once = job.m <= plan.rows;
        const auto lines = [](index_t count, bool straddles, bool is_shared, bool is_read_once) {
            return count * (is_shared ? times.shared_line : 1) *
                   (straddles ? times.straddling_line : 1) *
                   (is_read_once ? times.line_from_memory : 1);
        };
        // Every block reads the other operand's lines, at about the same time.
        const index_t contended = job.batch > 1                              ? 0
                                  : reads_b_once && !shares_a && a_straddles ? rows
                                  : reads_a_once && !shares_b && b_straddles ? columns
                                                                             : 0;
        loads_ = (lines(rows, a_straddles, shares_a, reads_a_once) +
                  lines(columns, b_straddles, shares_b, reads_b_once)) *
                     (times.line + times.line_when_busy * busy) +
                 contended * busy * times.contended_line;
        latency_ = times.latency * (shares_a || shares_b ? times.latency_of_pair : 1);

        const double factor = plan.splits > 1   ? times.of_split
                              : plan.is_swapped ? times.of_swapped
                                                : 1;
        epilogue_ = times.epilogue +
                    (plan.columns % 64 != 0 && !plan.is_swapped ? times.partial_box : 0) +
                    factor * (times.box * integer_divide_ceil(columns, 64) +
                              times.element * busy * rows * columns);

        const double elements = 1.0 * job.batch * job.m * job.n;
        const double read = job.batch * (1.0 * job.m + job.n) * job.k * sizeof(T);
        memory_ = (read + 2 * elements) / times.bytes_per_time;
        launches_ = times.launch + (shares_a || shares_b ? times.pair : 0);
        if (plan.splits > 1) {
            launches_ +=
                times.sum_launch + plan.splits * (times.split + times.partial_sum * elements);
        }
    }

    /// In microseconds, if so many blocks share each multiprocessor and its LDS.
    CK_TILE_HOST double with_blocks(index_t blocks) const {
        const index_t of_boxes = tiles_ <= blocks && !has_groups_ ? 0 : rows_ / 4;
        const index_t room = (228 / blocks - 2 - of_boxes) << 10;
        const index_t stages = min(room / stage_bytes_, 16);
        const double waves = std::ceil(tiles_ / blocks), together = tiles_ / waves;
        const double step = soft_max(together * products_, together * loads_, least_step_,
                                     latency_ / (stages - times.busy_stages));
        const double tile = steps_ * step + epilogue_ * (1 + (together - 1) * times.overlapped);
        return launches_ + (blocks == 1 ? times.large_block : 0) + soft_max(waves * tile, memory_);
    }

    CK_TILE_HOST double tiles_of_unit() const { return tiles_; }

    // Two lower bounds, by which the rule passes over most candidates.

    /// For this tile in any pair, which gains only by loading less.
    CK_TILE_HOST double with_loads_hidden() const {
        const double step = soft_max(products_, loads_ * times.shared_line);
        return launches_ + times.pair +
               soft_max(tiles_ * (steps_ * step + epilogue_ * times.overlapped), memory_);
    }
    /// For any tile of which a multiprocessor takes so many steps.
    CK_TILE_HOST static double at_least(long_index_t steps, index_t rows, index_t product,
                                        index_t splits) {
        const double step = times.product * product / 256 * (rows <= 64 ? times.half_rows : 1);
        return times.launch + static_cast<double>(steps) * step +
               (splits > 1 ? times.sum_launch + splits * times.split : 0);
    }

  private:
    static constexpr tuning::bulk_times times{};

    /// Times that overlap, but not perfectly where they are alike.
    template <typename... Times>
    CK_TILE_HOST static double soft_max(Times... each) {
        return std::sqrt(std::sqrt((... + (each * each * each * each))));
    }

    index_t steps_, rows_, stage_bytes_; ///< The rows are the pipeline's.
    bool has_groups_;
    double tiles_;                                   ///< Of the busiest multiprocessor.
    double products_, loads_, least_step_, latency_; ///< Of a step.
    double epilogue_, memory_, launches_;
};

} // namespace ck_tile::gemm_impl
