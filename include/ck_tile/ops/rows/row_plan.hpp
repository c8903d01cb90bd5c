// How rows are dealt out to threads and blocks.
#pragma once

#include "ck_tile/ops/rows/row_job.hpp"

namespace ck_tile::detail {

/// How the blocks of one row join their results.
enum class row_link { cluster, to_workspace, from_workspace };

struct row_limits {
    index_t steps;      ///< Vectors per thread to aim for...
    index_t threads;    ///< ...with up to so many threads in a block...
    index_t most_steps; ///< ...and to allow before more blocks join in...
    index_t blocks = 1; ///< ...up to so many.
};

/// Thread t of part p takes the row's vectors (p * steps + s) * threads + t, for s below steps.
struct row_plan {
    static constexpr index_t most_threads = 512;

    fast_divisor threads; ///< Per row and block.
    index_t rows = 1;     ///< Per block.
    fast_divisor parts;   ///< Blocks per row.
    index_t steps = 0;
    index_t lead_mask = 0; ///< A row slides back by its address, in elements, and this.
    bool keeps = false;    ///< In LDS. Otherwise the row is read twice.
    row_link link = row_link::cluster;
    index_t partials = 0; ///< Per row, in the workspace.
    void* workspace = nullptr;

    CK_TILE_HOST row_plan(long_index_t m, long_index_t vectors, bool rereads, row_limits limits,
                          void* scratch) {
        // A row just past a round size takes one more step, not many more threads.
        const long_index_t most = vectors - vectors / 32;
        index_t blocks = static_cast<index_t>(
            min(integer_divide_ceil(most, limits.threads * limits.most_steps), limits.blocks));
        const auto wanted = static_cast<index_t>(
            min(integer_divide_ceil(most, blocks * limits.steps), limits.threads));
        // Four lanes at least, for whole sectors and few cache lines per instruction.
        constexpr index_t lanes = get_warp_size();
        threads = fast_divisor(
            wanted > lanes ? integer_least_multiple(wanted, lanes)
                           : next_power_of_two(max(wanted, static_cast<index_t>(min(vectors, 4)))));
        const auto per_thread = [&](long_index_t parts_of_row) {
            return integer_divide_ceil(vectors, threads * parts_of_row);
        };
        steps = static_cast<index_t>(per_thread(blocks));
        rows = blocks > 1 ? 1 : max(256 / threads, 1);
        while (rows > 1 && rows * threads > lanes && !fits_lds()) {
            rows /= 2;
        }
        keeps = rereads && fits_lds();

        if (!keeps && scratch != nullptr && steps > 2 * limits.steps &&
            m * blocks < split_blocks / 2) {
            steps = static_cast<index_t>(
                max(per_thread(integer_divide_ceil(split_blocks, m)), limits.steps));
            blocks = partials = static_cast<index_t>(per_thread(steps));
            link = row_link::to_workspace;
            workspace = scratch;
        }
        if (long_index_t{steps} * threads > 1 << 27) {
            throw std::invalid_argument(
                "without a workspace, a block's share of a row is limited to 2 GiB");
        }
        parts = fast_divisor(blocks);
    }

    CK_TILE_HOST std::size_t row_bytes() const { return std::size_t{16} * steps * threads * rows; }
    CK_TILE_HOST bool fits_lds() const { return row_bytes() <= arch::dynamic_lds_budget; }
};

} // namespace ck_tile::detail
