// How rows are dealt out to threads and blocks.
#pragma once

#include "ck_tile/ops/rows/row_job.hpp"

namespace ck_tile::detail {

/// How the blocks of one row join their results.
enum class row_link { cluster, to_workspace, from_workspace };

struct row_limits {
    index_t blocks;         ///< In a cluster.
    index_t shared_rows;    ///< Rows to put in a block so that they share per-column vectors.
    bool keeps;             ///< Whether the row is needed again.
    index_t steps = 4;      ///< Vectors per thread to aim for...
    index_t most_steps = 8; ///< ...and to allow before more blocks join in.
    index_t threads = 256;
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

    CK_TILE_HOST row_plan(long_index_t m, long_index_t vectors, row_limits limits, void* scratch) {
        const auto per_thread = [&](long_index_t count) {
            return integer_divide_ceil(vectors, count);
        };
        constexpr index_t lanes = get_warp_size();
        const auto wanted = static_cast<index_t>(min(per_thread(limits.steps), limits.threads));
        // Four lanes at least, for whole sectors and few cache lines per instruction.
        threads = fast_divisor(
            wanted > lanes ? integer_least_multiple(wanted, lanes)
                           : next_power_of_two(max(wanted, static_cast<index_t>(min(vectors, 4)))));
        index_t blocks = 1;
        while (blocks < limits.blocks && per_thread(threads * blocks) > limits.most_steps) {
            blocks *= 2;
        }
        steps = static_cast<index_t>(per_thread(threads * blocks));
        rows = max(256 / threads, min(limits.shared_rows, most_threads / threads), 1);
        if (rows > 1 && threads >= lanes && (m == 1 || !fits_lds())) {
            rows = 1;
        }
        keeps = limits.keeps && fits_lds();

        if (!keeps && scratch != nullptr && steps > limits.most_steps &&
            m * blocks < split_blocks / 2) {
            steps = static_cast<index_t>(
                max(per_thread(threads * integer_divide_ceil(split_blocks, m)), limits.steps));
            blocks = partials = static_cast<index_t>(per_thread(long_index_t{threads} * steps));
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
