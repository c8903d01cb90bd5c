// The rule that chooses the bulk pipeline's tile, its splits and its pairs, by estimating the time
// of a few dozen candidates.
#pragma once

#include "ck_tile/ops/gemm/bulk_estimate.hpp"

#include <array>
#include <utility>

namespace ck_tile::gemm_impl {

template <typename T>
class bulk_rule {
  public:
    /// `asked` is the user's split_k, and `units` are the device's multiprocessors.
    CK_TILE_HOST bulk_rule(const gemm_job<T>& job, index_t asked, index_t units,
                           const bulk_kernel& kernel, const workspace_carver& workspace)
        : job_(job), asked_(allowed_splits(job, asked, workspace)), units_(units), kernel_(kernel),
          workspace_(workspace) {}

    CK_TILE_HOST tiling best() const {
        tiling found;
        // The likely winner comes first, so that more of the others can be passed over.
        const bool is_small = tiles_down(128) * integer_divide_ceil(job_.n, 64) < units_;
        if (kernel_.least_columns == 64 && is_small) {
            try_pipeline<64>(found);
        }
        try_pipeline<128>(found);
        try_pipeline<256>(found);
        if (kernel_.most_columns == 320 && job_.is_along_k() && asked_ <= 1) {
            try_pipeline<320>(found);
        }
        if (kernel_.least_columns == 64 && !is_small) {
            try_pipeline<64>(found);
        }
        return found;
    }

    /// Returns best(). That takes longer than a launch, and a model repeats a few shapes, so each
    /// host thread remembers its latest answers.
    CK_TILE_HOST tiling remembered_best() const {
        struct answer {
            std::pair<std::array<long_index_t, 11>, bulk_kernel> question;
            tiling plan;
        };
        thread_local std::array<answer, 64> answers{};
        const decltype(answer::question) question{
            {job_.m, job_.n, job_.k, job_.batch, job_.a.stride, job_.b.stride, job_.a.transposed,
             job_.b.transposed, asked_, units_, static_cast<long_index_t>(workspace_.left())},
            kernel_};
        const std::uint32_t mixed = ((job_.m * 31U + job_.n) * 31U + job_.k) * 0x9E3779B1U;
        answer& kept = answers[mixed >> 26];
        if (kept.plan.rows == 0 || kept.question != question) {
            kept = {question, best()};
        }
        return kept.plan;
    }

    /// The best for GemmPipelineBulk<T, N>.
    template <index_t N>
    CK_TILE_HOST tiling best_of() const {
        tiling found;
        try_pipeline<N>(found);
        return found;
    }

    /// The same with the tile given.
    template <index_t N>
    CK_TILE_HOST tiling with_tile(index_t rows, index_t columns, bool is_swapped) const {
        if (is_swapped) {
            return swapped().template with_tile<N>(rows, columns, false);
        }
        index_t product = N;
        for_each_product<N>([&](index_t x) { product = x >= columns ? min(product, x) : product; });
        tiling found;
        try_pairings(
            found, {.rows = rows, .columns = columns, .splits = max(asked_, 1), .product = product},
            N);
        return found;
    }

  private:
    CK_TILE_HOST static void keep_faster(tiling& found, const tiling& other) {
        found = found.rows == 0 || other.time < found.time ? other : found;
    }

    /// The rule for C's transpose, which is never split.
    CK_TILE_HOST bulk_rule swapped() const {
        bulk_rule other(job_.swapped(), 1, units_, kernel_, workspace_);
        other.is_swapped_ = true;
        return other;
    }

    /// Calls f with the columns of each wgmma that the pipeline has for these layouts.
    template <index_t N, typename F>
    CK_TILE_HOST void for_each_product(F f) const {
        const auto each = [&]<index_t... Columns>(sequence<Columns...>) { (f(Columns), ...); };
        if (kernel_.column_unit > 0) {
            job_.is_along_k() ? each(tuning::narrower_products<N, true>{})
                              : each(tuning::narrower_products<N, false>{});
        }
        f(N);
    }
    template <index_t N>
    CK_TILE_HOST void try_pipeline(tiling& found) const {
        try_products<N>(found);
        if (kernel_.may_swap && asked_ <= 1 && (job_.m > 32 || job_.batch > 1)) {
            swapped().template try_products<N>(found);
        }
    }
    template <index_t N>
    CK_TILE_HOST void try_products(tiling& found) const {
        index_t narrower = N == 64 ? 0 : N == 128 ? 32 : N == 256 ? 128 : 256;
        for_each_product<N>([&](index_t product) {
            if (std::exchange(narrower, product) >= job_.n && found.rows > 0) {
                return;
            }
            try_product(found, N, min(N, 128), product);
            // One warpgroup may idle, for the sake of more tiles in a single wave.
            if (64 < product && product <= 192 && kernel_.column_unit > 0 && job_.m > 64 &&
                tiles_down(64) * integer_divide_ceil(job_.n, product) <= units_) {
                try_product(found, N, 64, product);
            }
        });
    }

    /// Tries no split, and those that fill the device's pairs of multiprocessors, its
    /// multiprocessors, or the room that each has for two of the smallest blocks.
    CK_TILE_HOST void try_product(tiling& found, index_t pipeline, index_t rows,
                                  index_t product) const {
        const long_index_t tiles = tiles_down(rows) * integer_divide_ceil(job_.n, product);
        index_t splits = max(asked_, 1);
        try_splits(found, pipeline, rows, product, splits);
        for (const index_t blocks : {units_ / 2, units_, 2 * units_}) {
            const index_t more = min(static_cast<index_t>(blocks / tiles), job_.steps() / 2);
            if (asked_ == 0 && more > splits && pipeline <= 256 &&
                has_room_for_splits(job_, more, workspace_)) {
                try_splits(found, pipeline, rows, product, splits = more);
            }
        }
    }

    /// Tries the product's own columns, and the fewest that take no more waves of blocks.
    CK_TILE_HOST void try_splits(tiling& found, index_t pipeline, index_t rows, index_t product,
                                 index_t splits) const {
        tiling plan{.rows = rows, .columns = product, .splits = splits, .product = product};
        const long_index_t down = tiles_down(rows) * splits;
        const long_index_t blocks = down * integer_divide_ceil(job_.n, product);
        const long_index_t steps =
            integer_divide_ceil(blocks, units_) * integer_divide_ceil(job_.steps(), splits);
        if (found.rows > 0 &&
            bulk_estimate::at_least(steps, min(rows, job_.m), product, splits) >= found.time) {
            return;
        }
        try_pairings(found, plan, pipeline);
        if (kernel_.column_unit > 0) {
            const long_index_t across = integer_least_multiple(blocks, units_) / down;
            plan.columns = integer_least_multiple(
                static_cast<index_t>(integer_divide_ceil(job_.n, across)), kernel_.column_unit);
            const index_t of_smaller_pipeline = pipeline == 64    ? 0
                                                : pipeline == 128 ? 128 - rows
                                                : pipeline == 256 ? 128
                                                                  : 256;
            if (of_smaller_pipeline < plan.columns && plan.columns < product) {
                try_pairings(found, plan, pipeline);
            }
        }
    }

    CK_TILE_HOST void try_pairings(tiling& found, tiling plan, index_t pipeline) const {
        plan.is_swapped = is_swapped_;
        const auto consider = [&](tile_pairing pairing) {
            plan.pairing = pairing;
            const bulk_estimate estimate(job_, kernel_, units_, plan);
            // Two blocks leave room for the next kernel, even where there is only one tile.
            const index_t most = pipeline > 64 ? 1 : estimate.tiles_of_unit() > 2 ? 3 : 2;
            for (plan.blocks = 1; plan.blocks <= most; ++plan.blocks) {
                plan.time = estimate.with_blocks(plan.blocks);
                keep_faster(found, plan);
            }
            return estimate.with_loads_hidden();
        };
        if (consider(tile_pairing::none) >= found.time) {
            return;
        }
        if (kernel_.may_share_a && job_.n > plan.columns) {
            consider(tile_pairing::shares_a);
        }
        if (kernel_.may_share_b && job_.m > plan.rows) {
            consider(tile_pairing::shares_b);
        }
    }

    CK_TILE_HOST long_index_t tiles_down(index_t rows) const {
        return job_.batch * integer_divide_ceil(long_index_t{job_.m}, rows);
    }

    gemm_job<T> job_;
    index_t asked_, units_;
    bulk_kernel kernel_;
    workspace_carver workspace_;
    bool is_swapped_ = false;
};

} // namespace ck_tile::gemm_impl
