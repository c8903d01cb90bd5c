// Which block takes which tile of a head's rows, and when.
#pragma once

#include "ck_tile/ops/attention/kernel/sequences.hpp"

namespace ck_tile::attention_impl {

/// `row` counts from the start of the sequence, which has the rows `sequence` of its tensor. Tiles
/// are cut from its end, so the first may start at a negative row.
struct head_tile {
    index_t batch, head, row;
    row_range sequence;
};

/// Gives a grid of blocks equal shares, with no counter in memory, although under a causal mask a
/// tile's work grows with its number.
///
/// Most tiles go in pairs of equal work: tile i of one head, and tile i from the end of the next.
/// The blocks then work on few heads at a time, whose keys stay in the L2 cache. The last heads'
/// tiles are dealt back and forth, from the most work to the least, which evens out the end. The
/// last round starts from the last block, since the late blocks may have had one tile for a pair.
///
/// Packed sequences have one list of slots for each head: sequence b's tiles have those from
/// start / Rows + b on, and at most one slot after them is empty.
template <index_t Rows>
class tile_order {
  public:
    static constexpr long_index_t kMaxTiles = 1 << 30;

    /// Returns a bound on the number of tiles, which must be at most kMaxTiles.
    CK_TILE_HOST static double count_of(index_t batch, index_t heads, const sequence_rows& rows) {
        return 1.0 * (rows.starts != nullptr ? 1 : batch) * heads * slots_of(batch, rows);
    }

    /// There is at least one tile, and the grid has at most `blocks` blocks. With `all_in_pairs`
    /// the end is not evened out, but the blocks stay in step with each other.
    CK_TILE_HOST tile_order(index_t batch, index_t heads, const sequence_rows& rows, index_t blocks,
                            bool all_in_pairs = false)
        : batch_(batch), slots_(slots_of(batch, rows)), heads_(heads) {
        const auto count = static_cast<index_t>(count_of(batch, heads, rows));
        blocks_ = min(blocks, count);
        const index_t paired_heads =
            max(count - (all_in_pairs ? 0 : last_rounds * blocks_), 0) / slots_ / 2 * 2;
        pairs_ = paired_heads / 2 * slots_;
        paired_rounds_ = 2 * integer_divide_ceil(pairs_, blocks_);
        last_round_ = paired_rounds_ / 2 + (count - pairs_ - 1) / blocks_;
        first_single_head_ = paired_heads;
        single_heads_ = fast_divisor(count / slots_ - paired_heads);
        single_ranks_ = single_heads_ > 0 ? index_t{slots_} : 0;
    }

    /// The size that the grid must have.
    CK_TILE_HOST index_t blocks() const { return blocks_; }

    /// Finds the calling block's next tile, or returns false. `round` starts at 0.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next(index_t& round, const sequence_rows& rows,
                                                  head_tile& tile) const {
        const index_t block = by_chiplet(get_block_id(), blocks_);
        for (;;) {
            const index_t pair = round / 2 * blocks_ + block;
            const bool is_second = round % 2 != 0;
            index_t head = 0, slot = 0;
            if (pair < pairs_) {
                const index_t both = slots_.divide(pair), rank = pair - both * slots_;
                head = 2 * both + (is_second ? 1 : 0);
                slot = is_second ? rank : slots_ - 1 - rank;
            } else {
                // The blocks that the last pairs leave idle take a longest tile, which is as much.
                const bool fills_in = round < paired_rounds_;
                const index_t turn = (round ^ last_round_) % 2 == 0 ? blocks_ - 1 - block : block;
                const index_t single =
                    (fills_in ? pair : (round - paired_rounds_ / 2) * blocks_ + turn) - pairs_;
                const index_t rank = single_heads_.divide(single);
                if (rank >= single_ranks_) {
                    return false;
                }
                head = first_single_head_ + single - rank * single_heads_;
                slot = slots_ - 1 - rank;
                round += fills_in ? 1 : 0;
            }
            ++round;
            if (find(head, slot, rows, tile)) {
                return true;
            }
        }
    }

  private:
    /// The fewest rounds that are not in pairs.
    static constexpr index_t last_rounds = 3;

    CK_TILE_HOST static index_t slots_of(index_t batch, const sequence_rows& rows) {
        return rows.starts != nullptr ? rows.rows / Rows + batch
                                      : integer_divide_ceil(rows.longest, Rows);
    }

    /// `head` counts through the batches. Returns whether the slot holds a tile.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool
    find(index_t head, index_t slot, const sequence_rows& rows, head_tile& tile) const {
        tile.batch = heads_.divide(head);
        tile.head = head - tile.batch * heads_;
        if (rows.starts != nullptr) {
            const auto first_slot = [&](index_t b) { return rows.start_of(b) / Rows + b; };
            CK_TILE_NO_UNROLL
            for (index_t end = batch_; end - tile.batch > 1;) {
                const index_t middle = (tile.batch + end) / 2;
                const bool is_later = first_slot(middle) <= slot;
                tile.batch = is_later ? middle : tile.batch;
                end = is_later ? end : middle;
            }
            slot -= first_slot(tile.batch);
        }
        tile.sequence = rows.of(tile.batch);
        const index_t tiles = (tile.sequence.count + Rows - 1) / Rows;
        if (slot < 0 || slot >= tiles) {
            return false;
        }
        tile.row = tile.sequence.count - (tiles - slot) * Rows;
        return true;
    }

    index_t batch_, blocks_ = 0, pairs_ = 0, first_single_head_ = 0, single_ranks_ = 0;
    index_t paired_rounds_ = 0, last_round_ = 0;
    fast_divisor slots_, heads_, single_heads_;
};

} // namespace ck_tile::attention_impl
