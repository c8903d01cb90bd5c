// Which block takes which keys of which tile. The blocks come in teams, with one for each KV head,
// so that neighbouring heads of the cache are read at about the same time.
#pragma once

#include "ck_tile/ops/attention/kernel/decode_rows.hpp"

namespace ck_tile::attention_impl {

/// Some of the keys that a tile of rows sees.
struct decode_piece {
    decode_sequence sequence;
    index_t row;
    row_range keys;
    index_t first_slot, part, parts; ///< With one part, the result goes straight to O.
};

/// With a number of `splits`, a team takes one of that many equal parts of one tile.
///
/// With none, the tiles of all sequences are laid end to end, each as long as it has keys, and each
/// team takes an equal share of that line. Only the tiles that straddle two shares are split, so
/// there are fewer than two slots of partial results for each team, however large the batch is.
struct decode_shares {
    index_t splits, teams;
    fast_divisor tiles; ///< The most that a sequence has.
    /// In keys: what it costs to start and finish a tile, and the least that is worth a team.
    index_t tile_cost, least_share;

    /// Each tile has a record of its parts, unless the teams are fewer. Each of those then has one,
    /// for the tile that starts in its share and ends in another.
    CK_TILE_HOST_DEVICE bool has_record_per_team(index_t batch) const {
        return splits == 0 && long_index_t{batch} * tiles > teams;
    }
};

/// Gives a team its pieces, in tiles of Rows rows. All threads of the block make each call.
template <index_t Rows, typename Rules>
class share_walk {
  public:
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE share_walk(const decode_shares& shares, const Rules& rules,
                                                   index_t team)
        : shares_(shares), rules_(rules), team_(team) {
        if (shares.splits == 0) {
            find_share();
        }
    }

    /// Finds the next piece, or returns false.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next(decode_piece& piece) {
        return shares_.splits == 0 ? next_in_share(piece) : next_split(piece);
    }

  private:
    CK_TILE_DEVICE static index_t tiles_of(const decode_sequence& sequence) {
        return (sequence.rows + Rows - 1) / Rows;
    }
    /// All tiles of a sequence count as long as its middle one.
    CK_TILE_DEVICE index_t tile_length(const decode_sequence& sequence) const {
        return sequence.keys_seen(max(sequence.rows - Rows, 0) / 2, Rows).count + shares_.tile_cost;
    }
    CK_TILE_DEVICE long_index_t length_of(const decode_sequence& sequence) const {
        return sequence.rows > 0 ? long_index_t{tiles_of(sequence)} * tile_length(sequence) : 0;
    }

    /// Each lane adds up a run of sequences, and the walk starts at the run in which its share
    /// does.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void find_share() {
        constexpr index_t lanes = get_warp_size();
        const index_t per_lane = (rules_.batch + lanes - 1) / lanes, lane = get_lane_id();
        long_index_t own = 0;
        CK_TILE_NO_UNROLL
        for (index_t b = lane * per_lane; b < min((lane + 1) * per_lane, rules_.batch); ++b) {
            own += length_of(decode_sequence::of(rules_, b));
        }
        sync_warp();
        long_index_t end = own;
        CK_TILE_UNROLL
        for (index_t distance = 1; distance < lanes; distance *= 2) {
            const long_index_t earlier = warp_shuffle_up(end, distance);
            end += lane >= distance ? earlier : 0;
        }
        const long_index_t total = warp_shuffle(end, lanes - 1);
        share_ = max((total + shares_.teams - 1) / shares_.teams, shares_.least_share);
        at_ = team_ * share_;
        const index_t runs_before = lane_group(lanes).sum(end <= at_ ? 1 : 0);
        batch_ = amd_wave_read_first_lane(runs_before * per_lane);
        sequence_start_ = amd_wave_read_first_lane(warp_shuffle(end - own, runs_before));
        share_ = amd_wave_read_first_lane(share_);
        at_ = team_ * share_;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next_in_share(decode_piece& piece) {
        const long_index_t share_end = (team_ + 1) * share_;
        CK_TILE_NO_UNROLL
        for (;; ++batch_) {
            if (at_ == share_end || batch_ >= rules_.batch) {
                return false;
            }
            piece.sequence = decode_sequence::of(rules_, batch_);
            const long_index_t sequence_end = sequence_start_ + length_of(piece.sequence);
            if (at_ < sequence_end) {
                break;
            }
            sequence_start_ = sequence_end;
        }
        const index_t length = tile_length(piece.sequence);
        const auto nth = static_cast<index_t>((at_ - sequence_start_) / length);
        const long_index_t start = sequence_start_ + long_index_t{nth} * length;
        const long_index_t end = min(start + length, share_end);
        // Under a causal mask, a short tile and then a long one add up to two middle ones.
        piece.row = Rows * (nth % 2 == 0 ? nth / 2 : tiles_of(piece.sequence) - 1 - nth / 2);
        take_keys(piece, at_ - start, end - start, length);
        const auto first_team = static_cast<index_t>(start / share_);
        piece.first_slot = 2 * first_team;
        piece.part = team_ - first_team;
        piece.parts = static_cast<index_t>((start + length - 1) / share_) - first_team + 1;
        at_ = end;
        return true;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next_split(decode_piece& piece) {
        if (at_++ > 0) {
            return false;
        }
        const index_t tile = team_ / shares_.splits, batch = shares_.tiles.divide(tile);
        piece.sequence = decode_sequence::of(rules_, batch);
        // Under a causal mask the last tiles take the longest, so they go first.
        piece.row = Rows * ((batch + 1) * shares_.tiles - 1 - tile);
        if (piece.row >= piece.sequence.rows) {
            return false;
        }
        piece.parts = shares_.splits;
        piece.first_slot = tile * piece.parts;
        piece.part = team_ - piece.first_slot;
        take_keys(piece, piece.part, piece.part + 1, piece.parts);
        return true;
    }

    /// Gives the piece its tile's keys from the fraction begin / whole of them up to end / whole.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    take_keys(decode_piece& piece, long_index_t begin, long_index_t end, index_t whole) {
        const row_range seen = piece.sequence.keys_seen(piece.row, Rows);
        const auto before = static_cast<index_t>(seen.count * begin / whole);
        piece.keys = {seen.first + before, static_cast<index_t>(seen.count * end / whole) - before};
    }

    const decode_shares& shares_;
    const Rules& rules_;
    index_t team_, batch_ = 0;
    /// Lengths and places on the line.
    long_index_t share_ = 0, at_ = 0, sequence_start_ = 0;
};

} // namespace ck_tile::attention_impl
