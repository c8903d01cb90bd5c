// How decode's work is cut up, and what that takes of the workspace.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/attention/decode_job.hpp"
#include "ck_tile/ops/attention/decode_tuning.hpp"
#include "ck_tile/ops/attention/kernel/decode_shares.hpp"

namespace ck_tile::attention_impl {

/// What the plan needs to know of a kernel.
struct decode_tile {
    index_t rows, keys;
    index_t resident; ///< The blocks that run on a multiprocessor at once.

    template <typename Shape>
    CK_TILE_HOST static decode_tile of() {
        return {Shape::kRows, Shape::kKeys, Shape::kResident};
    }
};

class decode_plan {
  public:
    decode_shares shares;

    /// The job has queries.
    template <typename Job>
    CK_TILE_HOST decode_plan(const Job& job, decode_tile tile, bool may_split)
        : shares{may_split ? job.splits : 1, 0,
                 fast_divisor(integer_divide_ceil(job.rows(), tile.rows)), 2 * tile.keys,
                 6 * tile.keys},
          batch_(job.rules.batch), kv_heads_(job.kv_heads()),
          tile_rows_(min(job.rows(), tile.rows)), columns_(job.o.columns) {
        const long_index_t tiles = long_index_t{batch_} * shares.tiles;
        const long_index_t length = job.rules.keys.longest + shares.tile_cost;
        long_index_t teams = tile.resident * multiprocessor_count() / kv_heads_;
        if (shares.splits == 0 && (teams < 2 || length < 2 * shares.least_share)) {
            shares.splits = 1;
        }
        teams = shares.splits > 0 ? tiles * shares.splits
                                  : min(teams, min(tiles, teams) * length / shares.least_share);
        job.check.require(1.0 * max(teams, tiles) * kv_heads_ <= most_blocks,
                          "the tiles of all KV heads, times cache.splits, are limited to 2^24 - 1");
        shares.teams = static_cast<index_t>(teams);
    }

    CK_TILE_HOST index_t blocks() const { return shares.teams * kv_heads_; }
    CK_TILE_HOST bool is_split() const { return shares.splits != 1; }
    CK_TILE_HOST index_t records() const {
        return shares.has_record_per_team(batch_) ? shares.teams : batch_ * shares.tiles;
    }
    /// The parts of a tile, if all sequences are equally long.
    CK_TILE_HOST index_t usual_parts() const {
        return integer_divide_ceil(shares.teams, records());
    }

    CK_TILE_HOST std::size_t workspace_bytes() const {
        return is_split() ? records() * sizeof(split_tile) + rows() * (columns_ + 1) * sizeof(float)
                          : 0;
    }
    /// `workspace` starts at a multiple of 16 bytes.
    CK_TILE_HOST partial_results partials(void* workspace) const {
        if (!is_split()) {
            return {nullptr, nullptr, nullptr, kv_heads_, tile_rows_};
        }
        auto* const values = static_cast<float*>(workspace);
        auto* const tiles = reinterpret_cast<split_tile*>(values + rows() * columns_);
        return {reinterpret_cast<index_t*>(tiles), reinterpret_cast<float*>(tiles + records()),
                values, kv_heads_, tile_rows_};
    }

  private:
    /// A ring's grid has fewer than 2^32 threads.
    static constexpr index_t most_blocks = (1 << 24) - 1;

    /// The rows of all slots.
    CK_TILE_HOST std::size_t rows() const {
        return std::size_t{shares.splits == 0 ? 2U : 1U} * blocks() * tile_rows_;
    }

    index_t batch_, kv_heads_, tile_rows_, columns_;
};

} // namespace ck_tile::attention_impl
