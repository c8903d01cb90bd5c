// Which block takes which keys of which tile. The blocks come in teams, with one for each KV head,
// so that neighbouring heads of the cache are read at about the same time.
#pragma once

#include "ck_tile/ops/attention/decode/kernel/rows.hpp"

namespace ck_tile::attention_impl {

/// Some of the keys that a tile of rows sees.
struct decode_piece {
    decode_sequence sequence;
    index_t row;
    row_range keys;
};

/// Which of a tile's parts a piece is. With one part, the result goes straight to O.
struct piece_number {
    index_t first_slot, part, parts;
};

/// With a number of `splits`, a team takes one of that many equal parts of one tile.
///
/// With none, the tiles of all sequences are laid end to end, each as long as it has keys, and each
/// team takes an equal share of that line. Only the tiles that straddle two shares are split, so
/// there are fewer than two slots of partial results for each team, however large the batch is.
struct decode_shares {
    static constexpr index_t kLongestLine = 1 << 30;

    index_t splits, teams;
    fast_divisor tiles; ///< The most that a sequence has.
    /// In keys: what it costs to start and finish a tile, and the least that is worth a team.
    index_t tile_cost, least_share;
    /// The line is cut into `slices`, of which a team takes `slices_in_share`. A tile's length is
    /// rounded up to a multiple of `grain`. Tiles of equal lengths can so end where shares do.
    fast_divisor slices{1}, grain{1};
    index_t slices_in_share = 1;

    /// Each tile has a record of its parts, unless the teams are fewer. Each of those then has one,
    /// for the tile that starts in its share and ends in another.
    bool has_record_per_team = false;
};

/// Gives a team its pieces, in tiles of Rows rows. All threads of the block make each call. Until
/// the first piece is found, the whole device waits for this code, so it keeps to 32 bits.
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

    /// Returns the number of the latest piece.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE piece_number number() const {
        if (shares_.splits > 0) {
            return {tile_start_, team_ - tile_start_, shares_.splits};
        }
        const index_t first_team = quotient(tile_start_, share_);
        return {2 * first_team, team_ - first_team,
                quotient(tile_end_ - 1, share_) - first_team + 1};
    }

  private:
    CK_TILE_DEVICE static index_t quotient(std::uint32_t a, std::uint32_t b) {
        return static_cast<index_t>(a / b);
    }
    CK_TILE_DEVICE static index_t tiles_of(const decode_sequence& sequence) {
        return quotient(sequence.rows + Rows - 1, Rows);
    }
    /// All tiles of a sequence count as long as its middle one.
    CK_TILE_DEVICE index_t tile_length(const decode_sequence& sequence) const {
        const index_t keys = sequence.keys_seen(max(sequence.rows - Rows, 0) / 2, Rows).count;
        return shares_.grain.divide(keys + shares_.tile_cost + shares_.grain - 1) * shares_.grain;
    }

    /// Each lane adds up a run of sequences, and the walk starts at the run in which its share
    /// does.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void find_share() {
        constexpr index_t lanes = get_warp_size();
        const index_t per_lane = quotient(rules_.batch + lanes - 1, lanes), lane = get_lane_id();
        std::uint32_t length = 0;
        float roughly = 0;
        CK_TILE_NO_UNROLL
        for (index_t i = 0; i < per_lane; ++i) {
            const index_t batch = lane * per_lane + i;
            const auto sequence = decode_sequence::of(rules_, min(batch, rules_.batch - 1));
            const std::uint32_t tiles = batch < rules_.batch ? tiles_of(sequence) : 0;
            length += tiles * tile_length(sequence);
            roughly += static_cast<float>(tiles) * static_cast<float>(tile_length(sequence));
        }
        const lane_group warp(lanes);
        // The host has bounded the line by a packing's rows, which sequences that overlap can pass.
        if (rules_.queries.starts != nullptr &&
            warp.sum(roughly) > 1.1F * decode_shares::kLongestLine) {
            stop_kernel("attention_decode: the sequences of query_packing.starts overlap");
        }
        const auto own = static_cast<index_t>(length);
        const index_t end = warp.running_sum(own), total = warp.sum(own);
        const index_t slice = shares_.slices.divide(total + shares_.slices - 1);
        share_ =
            amd_wave_read_first_lane(max(slice * shares_.slices_in_share, shares_.least_share));
        at_ = team_ * share_;
        const array<index_t, 2> before =
            warp.fold(end <= at_ ? array<index_t, 2>{per_lane, own} : array<index_t, 2>{},
                      [](auto a, auto b) { return array<index_t, 2>{a[0] + b[0], a[1] + b[1]}; });
        batch_ = amd_wave_read_first_lane(before[0]);
        sequence_start_ = amd_wave_read_first_lane(before[1]);
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next_in_share(decode_piece& piece) {
        const index_t share_end = (team_ + 1) * share_;
        index_t length = 0, tiles = 0;
        CK_TILE_NO_UNROLL
        for (;; ++batch_) {
            if (at_ == share_end || batch_ >= rules_.batch) {
                return false;
            }
            piece.sequence = decode_sequence::of(rules_, batch_);
            length = tile_length(piece.sequence);
            tiles = tiles_of(piece.sequence);
            if (at_ < sequence_start_ + tiles * length) {
                break;
            }
            sequence_start_ += tiles * length;
        }
        const index_t nth = tiles > 1 ? quotient(at_ - sequence_start_, length) : 0;
        tile_start_ = sequence_start_ + nth * length;
        tile_end_ = tile_start_ + length;
        // Under a causal mask, a short tile and then a long one add up to two middle ones.
        piece.row = Rows * (nth % 2 == 0 ? nth / 2 : tiles - 1 - nth / 2);
        const index_t end = min(tile_end_, share_end);
        take_keys(piece, at_ - tile_start_, end - tile_start_, length);
        at_ = end;
        return true;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next_split(decode_piece& piece) {
        if (at_++ > 0) {
            return false;
        }
        const index_t tile = quotient(team_, shares_.splits), batch = shares_.tiles.divide(tile);
        piece.sequence = decode_sequence::of(rules_, batch);
        // Under a causal mask the last tiles take the longest, so they go first.
        piece.row = Rows * ((batch + 1) * shares_.tiles - 1 - tile);
        if (piece.row >= piece.sequence.rows) {
            return false;
        }
        tile_start_ = tile * shares_.splits;
        take_keys(piece, team_ - tile_start_, team_ - tile_start_ + 1, shares_.splits);
        return true;
    }

    /// Gives the piece its tile's keys from about the fraction begin / whole of them up to end /
    /// whole. Two pieces that meet compute their border alike.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void take_keys(decode_piece& piece, index_t begin,
                                                              index_t end, index_t whole) {
        const row_range seen = piece.sequence.keys_seen(piece.row, Rows);
        const float ratio = static_cast<float>(seen.count) * fast_rcp(static_cast<float>(whole));
        const auto border = [&](index_t at) {
            const float keys = __builtin_fmaf(static_cast<float>(at), ratio, 0.5F);
            return at == whole ? seen.count : min(static_cast<index_t>(keys), seen.count);
        };
        piece.keys = {seen.first + border(begin), border(end) - border(begin)};
    }

    const decode_shares& shares_;
    const Rules& rules_;
    index_t team_, batch_ = 0;
    /// A length and places on the line. With `splits`, a tile starts at its first team.
    index_t share_ = 0, at_ = 0, sequence_start_ = 0, tile_start_ = 0, tile_end_ = 0;
};

} // namespace ck_tile::attention_impl
