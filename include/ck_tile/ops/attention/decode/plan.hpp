// How decode's work is cut up, and what that takes of the workspace.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/attention/decode/job.hpp"
#include "ck_tile/ops/attention/decode/kernel/shares.hpp"
#include "ck_tile/ops/attention/decode/tuning.hpp"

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
                 fast_divisor(integer_divide_ceil(job.rows(), tile.rows)),
                 tuning::tile_cost_steps * tile.keys, tuning::least_share_steps * tile.keys},
          batch_(job.rules.batch), kv_heads_(job.kv_heads()),
          tile_rows_(min(job.rows(), tile.rows)), columns_(job.o.columns) {
        const long_index_t slots = long_index_t{batch_} * shares.tiles;
        job.check.require(1.0 * slots * max(shares.splits, 1) * kv_heads_ <= most_blocks,
                          "the tiles of all KV heads, times cache.splits, are limited to 2^30");
        if (shares.splits == 0) {
            const sequence_rows& queries = job.rules.queries;
            const long_index_t packed =
                long_index_t{queries.rows} * job.rules.group / tile.rows + batch_;
            share_evenly(
                static_cast<index_t>(queries.starts != nullptr ? min(slots, packed) : slots),
                job.rules.keys.longest + shares.tile_cost, tile.keys,
                tile.resident * multiprocessor_count() / kv_heads_);
        }
        if (shares.splits > 0) {
            shares.teams = static_cast<index_t>(slots) * shares.splits;
        }
        shares.has_record_per_team = shares.splits == 0 && slots > shares.teams;
    }

    CK_TILE_HOST index_t blocks() const { return shares.teams * kv_heads_; }
    CK_TILE_HOST bool is_split() const { return shares.splits != 1; }
    CK_TILE_HOST index_t records() const {
        return shares.has_record_per_team ? shares.teams : batch_ * shares.tiles;
    }
    /// The parts of a tile, if all sequences are equally long.
    CK_TILE_HOST index_t usual_parts() const {
        return integer_divide_ceil(shares.teams, records());
    }

    CK_TILE_HOST std::size_t workspace_bytes() const {
        return is_split() ? floats() * sizeof(float) + records() * sizeof(split_tile) : 0;
    }
    /// `workspace` starts at a multiple of 16 bytes.
    CK_TILE_HOST partial_results partials(void* workspace) const {
        auto* const values = static_cast<float*>(workspace);
        return {is_split() ? reinterpret_cast<index_t*>(values + floats()) : nullptr, values,
                fast_divisor(kv_heads_), tile_rows_, columns_};
    }

  private:
    static constexpr index_t most_blocks = 1 << 30;

    /// Shares out at most `tiles` tiles of at most `length` keys, in steps of `step`, among teams
    /// of which `resident` fit the device. It leaves them whole where that gains nothing, or their
    /// line might pass 32 bits.
    CK_TILE_HOST void share_evenly(index_t tiles, index_t length, index_t step, index_t resident) {
        const double line = 1.0 * tiles * (length + resident);
        const bool are_short =
            length < 2 * shares.least_share || (length <= tuning::short_tile_steps * step &&
                                                tiles >= tuning::short_tile_waves * resident);
        if (resident < 2 || are_short || line >= decode_shares::kLongestLine) {
            shares.splits = 1;
            return;
        }
        shares.teams = min(resident, tiles * length / shares.least_share);
        shares.slices = fast_divisor(shares.teams);

        // A team that has parts of two tiles starts twice. For tiles of equal lengths, a few teams
        // fewer may avoid that.
        const index_t parts = max(shares.teams / tiles, 1);
        const index_t in_share = integer_divide_ceil(tiles, shares.teams);
        const index_t aligned = integer_divide_ceil(tiles * parts, in_share);
        if (aligned >= tuning::least_blocks_in_use * shares.teams) {
            shares.teams = aligned;
            shares.slices = fast_divisor(tiles * parts);
            shares.grain = fast_divisor(parts);
            shares.slices_in_share = in_share;
        }
    }

    /// The floats of all slots.
    CK_TILE_HOST std::size_t floats() const {
        return std::size_t{shares.splits == 0 ? 2U : 1U} * blocks() * tile_rows_ *
               (columns_ + partial_results::kLseCopies);
    }

    index_t batch_, kv_heads_, tile_rows_, columns_;
};

} // namespace ck_tile::attention_impl
