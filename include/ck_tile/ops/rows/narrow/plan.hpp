// How the narrow kernel deals rows out to threads and blocks.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/ops/rows/narrow/tuning.hpp"

namespace ck_tile::rows_impl {

/// How a block of NarrowRowKernel deals its rows out.
struct narrow_plan {
    index_t threads = 1; ///< To a row.
    index_t rows;        ///< To a block.
    index_t spread = 1;  ///< Neighbouring groups of threads take rows this far apart.
    bool in_fours;       ///< Whether each four columns are aligned, in LDS, gamma and beta.

    /// The elements of this many bytes that the block's LDS holds.
    CK_TILE_HOST_DEVICE static constexpr index_t capacity(index_t bytes) {
        return tuning::narrow_steps * tuning::narrow_threads * 16 / bytes;
    }
    /// The longest row that the kernel takes.
    CK_TILE_HOST static constexpr index_t most_columns(index_t bytes, bool is_aligned) {
        return is_aligned ? tuning::narrow_aligned_vectors * 16 / bytes
                          : capacity(bytes) / tuning::narrow_fewest_rows;
    }

    CK_TILE_HOST narrow_plan(index_t n, index_t bytes, bool is_aligned)
        : in_fours(is_aligned && n % 4 == 0) {
        const index_t room = capacity(bytes) - 16 / bytes;
        while (tuning::narrow_threads / threads * n > room) {
            threads *= 2;
        }
        // A last pass that leaves many threads idle is not worth its time.
        const index_t at_once = tuning::narrow_threads / threads;
        rows = min(room / n, (room / n + at_once / 4) & -at_once);
        for (index_t odd = 3, fewest = conflicts(n, bytes, 1);
             fewest > tuning::narrow_conflicts && odd < tuning::narrow_spread_limit; odd += 2) {
            if (const index_t found = conflicts(n, bytes, odd); found < fewest) {
                fewest = found;
                spread = odd;
            }
        }
    }

  private:
    /// The most lanes, of as many as there are banks, that start in one bank of LDS.
    CK_TILE_HOST index_t conflicts(index_t n, index_t bytes, index_t apart) const {
        constexpr index_t banks = tuning::lds_banks;
        array<index_t, banks> in_bank;
        index_t most = 0;
        for (index_t lane = 0; lane < banks; ++lane) {
            const index_t row = lane / threads * apart % (tuning::narrow_threads / threads);
            most = max(most, ++in_bank[(row * n + lane % threads * 4) * bytes / 4 % banks]);
        }
        return most;
    }
};

} // namespace ck_tile::rows_impl
