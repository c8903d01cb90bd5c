// The rule that chooses the bulk pipeline's tile, its splits and its pairs, by estimating the time
// of a few dozen candidates.
#pragma once

#include "ck_tile/ops/gemm/plan.hpp"

#include <cmath>

namespace ck_tile::gemm_impl {

/// What the kernel of one form of GEMM can do, and how long its products take.
struct bulk_kernel {
    index_t least_columns = 64; ///< The narrowest pipeline.
    /// A tile's columns may be any multiple of this. With 0, they are those of its pipeline.
    index_t column_unit = 8;
    bool has_pairs = true;
    double product_time = 1; ///< Of a step, relative to one of 16-bit elements.
    double wait_time = 0;    ///< For each product that is added to the sums.
};

/// Whether a step's 128 bytes of a line lie in two of the cache's lines.
template <typename T>
CK_TILE_HOST bool straddles(const global_matrix<const T>& x) {
    return x.stride * sizeof(T) % 128 != 0;
}

template <typename T>
class bulk_rule {
  public:
    /// `asked` is the user's split_k, and `units` are the device's multiprocessors.
    CK_TILE_HOST bulk_rule(const gemm_job<T>& job, index_t asked, index_t units,
                           const bulk_kernel& kernel, const workspace_carver& workspace)
        : job_(job), asked_(allowed_splits(job, asked, workspace)), units_(units), kernel_(kernel),
          workspace_(workspace) {}

    CK_TILE_HOST tiling best() const {
        tiling found = best_of<128>();
        keep_faster(found, best_of<256>());
        if (kernel_.least_columns == 64) {
            keep_faster(found, best_of<64>());
        }
        return found;
    }

    /// The best for GemmPipelineBulk<T, N>.
    template <index_t N>
    CK_TILE_HOST tiling best_of() const {
        tiling found;
        for_each_product<N>([&](index_t product) { try_product(found, N, product); });
        return found;
    }

    /// The same with the columns given.
    template <index_t N>
    CK_TILE_HOST tiling with_columns(index_t columns) const {
        index_t product = N;
        for_each_product<N>([&](index_t x) { product = x >= columns ? min(product, x) : product; });
        tiling found;
        try_pairings(found, {min(N, 128), columns, max(asked_, 1)}, product);
        return found;
    }

  private:
    static constexpr tuning::bulk_times times{};

    CK_TILE_HOST static void keep_faster(tiling& found, const tiling& other) {
        found = found.rows == 0 || other.time < found.time ? other : found;
    }

    /// Calls f with the columns of each wgmma that the pipeline has for these layouts.
    template <index_t N, typename F>
    CK_TILE_HOST void for_each_product(F f) const {
        const auto each = [&]<index_t... Columns>(sequence<Columns...>) { (f(Columns), ...); };
        if (kernel_.column_unit > 0) {
            job_.a.transposed || job_.b.transposed ? each(tuning::narrower_products<N, false>{})
                                                   : each(tuning::narrower_products<N, true>{});
        }
        f(N);
    }

    /// Tries no split, and those that fill the device's pairs of multiprocessors, its
    /// multiprocessors, or the room that each has for two of the smallest blocks.
    CK_TILE_HOST void try_product(tiling& found, index_t pipeline, index_t product) const {
        const index_t rows = min(pipeline, 128);
        const long_index_t tiles = tiles_down(rows) * integer_divide_ceil(job_.n, product);
        index_t splits = max(asked_, 1);
        try_splits(found, pipeline, product, splits);
        for (const index_t blocks : {units_ / 2, units_, 2 * units_}) {
            const index_t more = min(static_cast<index_t>(blocks / tiles), job_.steps() / 2);
            if (asked_ == 0 && more > splits && has_room_for_splits(job_, more, workspace_)) {
                try_splits(found, pipeline, product, splits = more);
            }
        }
    }

    /// Tries the product's own columns, and the fewest that take no more waves of blocks.
    CK_TILE_HOST void try_splits(tiling& found, index_t pipeline, index_t product,
                                 index_t splits) const {
        const index_t rows = min(pipeline, 128);
        try_pairings(found, {rows, product, splits}, product);
        if (kernel_.column_unit > 0) {
            const long_index_t down = tiles_down(rows) * splits;
            const long_index_t blocks = down * integer_divide_ceil(job_.n, product);
            const long_index_t across = integer_least_multiple(blocks, units_) / down;
            const index_t fewest = integer_least_multiple(
                static_cast<index_t>(integer_divide_ceil(job_.n, across)), kernel_.column_unit);
            if (fewest < product && (pipeline < 256 || fewest > 128)) {
                try_pairings(found, {rows, fewest, splits}, product);
            }
        }
    }

    CK_TILE_HOST void try_pairings(tiling& found, tiling plan, index_t product) const {
        const auto consider = [&](tile_pairing pairing) {
            plan.pairing = pairing;
            plan.time = estimate(plan, product);
            keep_faster(found, plan);
        };
        consider(tile_pairing::none);
        if (kernel_.has_pairs && job_.n > plan.columns) {
            consider(tile_pairing::shares_a);
        }
        if (kernel_.has_pairs && job_.m > plan.rows) {
            consider(tile_pairing::shares_b);
        }
    }

    CK_TILE_HOST long_index_t tiles_down(index_t rows) const {
        return job_.batch * integer_divide_ceil(long_index_t{job_.m}, rows);
    }

    /// In microseconds.
    CK_TILE_HOST double estimate(const tiling& plan, index_t product) const {
        const auto tiles = [&](long_index_t length, index_t tile, tile_pairing along) {
            return integer_least_multiple(integer_divide_ceil(length, tile),
                                          plan.pairing == along ? 2 : 1);
        };
        const double blocks = 1.0 * job_.batch * plan.splits *
                              tiles(job_.m, plan.rows, tile_pairing::shares_b) *
                              tiles(job_.n, plan.columns, tile_pairing::shares_a);
        const double waves = std::ceil(blocks / units_);
        const double elements = 1.0 * job_.batch * job_.m * job_.n;
        const double bytes =
            job_.batch * (1.0 * job_.m + job_.n) * job_.k * sizeof(T) + 2 * elements;
        return times.launch + (plan.pairing != tile_pairing::none ? times.pair : 0) +
               (plan.rows > 64 ? times.large_block : 0) +
               soft_max(waves * time_of_tile(plan, product, blocks), bytes / times.bytes_per_time) +
               (plan.splits > 1
                    ? times.sum_launch + plan.splits * (times.split + times.partial_sum * elements)
                    : 0);
    }

    CK_TILE_HOST double time_of_tile(const tiling& plan, index_t product, double blocks) const {
        const double busy = min(blocks / units_, 1.0);
        const bool overlaps = plan.rows == 64 && blocks > units_;
        const bool shares_a = plan.pairing == tile_pairing::shares_a;
        const index_t rows = min(plan.rows, job_.m);

        const double products = kernel_.product_time *
                                    (times.product + times.product_when_busy * busy) * product /
                                    256 * (rows <= 64 ? times.half_rows : 1) +
                                kernel_.wait_time * (product > 128 ? 2 : 1);
        const auto lines = [](index_t count, const global_matrix<const T>& x, bool is_shared) {
            return count * (is_shared ? times.shared_line : 1) *
                   (straddles(x) ? times.straddling_line : 1);
        };
        const double of_b =
            lines(min(plan.columns, job_.n), job_.b, plan.pairing == tile_pairing::shares_b);
        const bool contends = job_.m <= plan.rows && !shares_a && straddles(job_.a);
        const double loads =
            (lines(rows, job_.a, shares_a) + of_b) * (times.line + times.line_when_busy * busy) +
            (contends ? rows * busy * times.contended_line : 0);
        const double step = soft_max(products, loads, overlaps ? 0 : times.least_step);

        const double epilogue =
            times.epilogue + (plan.columns % 64 != 0 ? times.partial_box : 0) +
            times.element * rows * plan.columns * (plan.splits > 1 ? times.of_split : 1);
        return integer_divide_ceil(job_.steps(), plan.splits) * step +
               epilogue * (overlaps ? times.overlapped : 1);
    }

    /// Times that overlap, but not perfectly where they are alike.
    CK_TILE_HOST static double soft_max(double x, double y, double z = 0) {
        return std::sqrt(std::sqrt(x * x * x * x + y * y * y * y + z * z * z * z));
    }

    gemm_job<T> job_;
    index_t asked_, units_;
    bulk_kernel kernel_;
    workspace_carver workspace_;
};

} // namespace ck_tile::gemm_impl
