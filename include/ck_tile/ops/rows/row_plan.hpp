// How rows are dealt out to threads and blocks.
#pragma once

#include "ck_tile/ops/rows/row_job.hpp"

namespace ck_tile::detail {

/// How the blocks of one row join their results.
enum class row_link { cluster, to_workspace, from_workspace };

/// Thread t of part p takes the row's vectors (p * steps + s) * threads + t, for s below steps.
struct row_plan {
    static constexpr index_t most_threads = 512;

    fast_divisor threads; ///< Per row and block.
    index_t rows = 1;     ///< Per block.
    fast_divisor parts;   ///< Blocks per row.
    index_t steps = 0;
    index_t lead_mask = 0; ///< A row slides back by its address, in elements, and this.
    index_t kept = 0;      ///< The steps that wait in LDS. The rest is read twice.
    row_link link = row_link::cluster;
    index_t partials = 0; ///< Per row, in the workspace.
    void* workspace = nullptr;

    /// `rereads` says that the row is needed again after its reduction.
    CK_TILE_HOST row_plan(long_index_t m, long_index_t vectors, bool rereads, index_t most_blocks,
                          void* scratch) {
        // A row just past a round size takes one more step, not many more threads.
        const long_index_t most = vectors - vectors / 32;
        const index_t aim = rereads ? 8 : 16;
        auto wanted =
            static_cast<index_t>(min(integer_divide_ceil(most, aim), rereads ? most_threads : 256));
        index_t blocks = 1;
        if (most > one_block(rereads) && most_blocks > 1) {
            // Clusters of other sizes, and blocks between these two, fill a chip badly.
            while (blocks < most_blocks && most > blocks * 256 * (rereads ? 9 : 64)) {
                blocks *= 2;
            }
            wanted = rereads && most > blocks * 256 * 13 ? most_threads : 256;
        }
        // Four lanes at least, for whole sectors and few cache lines per instruction.
        constexpr index_t lanes = get_warp_size();
        threads = fast_divisor(
            wanted > lanes ? integer_least_multiple(wanted, lanes)
                           : next_power_of_two(max(wanted, static_cast<index_t>(min(vectors, 4)))));
        const auto per_thread = [&](long_index_t count) {
            return integer_divide_ceil(vectors, threads * count);
        };
        steps = static_cast<index_t>(per_thread(blocks));
        rows = max(256 / threads, 1);
        while (rereads && rows > 1 && rows * threads > lanes && steps > room()) {
            rows /= 2;
        }
        kept = rereads ? min(steps, room()) : 0;

        if (scratch != nullptr && steps > 2 * aim &&
            m * blocks < split_blocks / (rereads ? 8 : 2)) {
            steps =
                static_cast<index_t>(max(per_thread(integer_divide_ceil(split_blocks, m)), aim));
            blocks = partials = static_cast<index_t>(per_thread(steps));
            kept = 0;
            link = row_link::to_workspace;
            workspace = scratch;
        }
        if (long_index_t{steps} * threads > 1 << 27) {
            throw std::invalid_argument(
                "without a workspace, a block's share of a row is limited to 2 GiB");
        }
        parts = fast_divisor(blocks);
    }

    /// The most vectors that one block takes if a cluster could share them.
    CK_TILE_HOST static constexpr index_t one_block(bool rereads) {
        return rereads ? most_threads * 8 : 256 * 64;
    }
    CK_TILE_HOST std::size_t step_bytes() const { return std::size_t{16} * threads * rows; }
    /// The steps that LDS can hold.
    CK_TILE_HOST index_t room() const {
        return static_cast<index_t>(arch::dynamic_lds_budget / step_bytes());
    }
};

} // namespace ck_tile::detail
