// Decode's tiles. The query heads of one KV head share them: row r of a sequence is query
// r / group, in head r % group of the group.
#pragma once

#include "ck_tile/ops/attention/job.hpp"

namespace ck_tile::attention_impl {

struct decode_sequence {
    index_t batch;
    row_range queries, keys;
    key_window window;
    index_t rows; ///< For each KV head.
    fast_divisor group;

    template <typename Rules>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static decode_sequence of(const Rules& rules,
                                                                  index_t batch) {
        const row_range queries = rules.queries.of(batch), keys = rules.keys.of(batch);
        return {batch,
                queries,
                keys,
                rules.mask.of(queries.count, keys.count),
                queries.count * rules.group,
                rules.group};
    }

    /// A row past the sequence's last stands for that one.
    CK_TILE_DEVICE index_t query_of(index_t row) const { return group.divide(min(row, rows - 1)); }
    CK_TILE_DEVICE index_t head_of(index_t kv_head, index_t row) const {
        return (kv_head - query_of(row)) * group + min(row, rows - 1);
    }

    /// Returns the keys that some of `count` rows see, counted from the start of the sequence.
    CK_TILE_DEVICE row_range keys_seen(index_t first_row, index_t count) const {
        const index_t end = clamp(window.end_key(query_of(first_row + count - 1)), 0, keys.count);
        const index_t first = min(window.first_key(query_of(first_row)), end);
        return {first, end - first};
    }

    /// Returns where a row is in Q or O, or -1 if the sequence lacks it.
    template <typename U>
    CK_TILE_DEVICE long_index_t offset_in(const head_tensor<U>& x, index_t kv_head,
                                          index_t row) const {
        const index_t tensor = x.batch.length > 1 ? batch : 0;
        return row < rows ? x.offset(tensor, head_of(kv_head, row), queries.first + query_of(row))
                          : -1;
    }
    /// Returns where the LSE of a row goes.
    template <typename Rules>
    CK_TILE_DEVICE float* lse_of(const Rules& rules, index_t kv_head, index_t row) const {
        return rules.lse + rules.lse_offset(batch, head_of(kv_head, row)) + queries.first +
               query_of(row);
    }
};

/// The parts of one tile of rows, for every KV head. They lie in neighbouring slots.
struct split_tile {
    index_t batch, row, first_slot, parts;
};

/// The workspace. A slot holds one part of a tile for each KV head: its rows of O, in float, each
/// followed by its LSE.
struct partial_results {
    /// An LSE fills a sector of 32 bytes, which the L2 cache so need not complete from memory.
    static constexpr index_t kLseCopies = 8;

    index_t* records; ///< A split_tile each.
    float* values;
    fast_divisor kv_heads;
    index_t tile_rows, columns;

    CK_TILE_HOST_DEVICE index_t row_stride() const { return columns + kLseCopies; }
    CK_TILE_DEVICE void set_lse(long_index_t row, float lse) const {
        const ragged_run<float> sector(values + row * row_stride() + columns, kLseCopies);
        sector.store_aligned(0, thread_buffer<float, 4>(lse));
        sector.store_aligned(4, thread_buffer<float, 4>(lse));
    }
    CK_TILE_HOST_DEVICE long_index_t slot_rows() const {
        return long_index_t{kv_heads} * tile_rows;
    }
    CK_TILE_DEVICE long_index_t first_row(index_t slot, index_t kv_head) const {
        return slot * slot_rows() + long_index_t{kv_head} * tile_rows;
    }

    CK_TILE_DEVICE void write(index_t record, split_tile tile) const {
        run(record).store_aligned(0, bit_cast<packed_vector<index_t>>(tile));
    }
    CK_TILE_DEVICE split_tile read(index_t record) const {
        return bit_cast<split_tile>(run(record).load_aligned(0));
    }

  private:
    CK_TILE_DEVICE ragged_run<index_t> run(index_t record) const {
        return {records + long_index_t{4} * record, 4};
    }
};

} // namespace ck_tile::attention_impl
