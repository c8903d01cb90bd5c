// Where a sequence's keys and values lie in the cache.
#pragma once

#include "ck_tile/ops/attention/decode_arguments.hpp"
#include "ck_tile/ops/attention/kernel/decode_rows.hpp"

namespace ck_tile::attention_impl {

/// A contiguous cache is read as one whose pages are its sequences. A packed one is a single page.
template <typename KV>
struct cache_reader {
    head_tensor<const KV> k, v;
    const index_t* table;
    long_index_t table_stride;
    fast_divisor page_size;
    attention_descale k_descale, v_descale;

    /// Reads the table for a key that the sequence has.
    CK_TILE_DEVICE index_t page_of(const decode_sequence& sequence, index_t key) const {
        if (table == nullptr) {
            return k.batch.length > 1 ? sequence.batch : 0;
        }
        return element_of(table, sequence.batch * table_stride + page_size.divide(key));
    }

    /// Returns where a key is in K or V, or -1 if there is no such page.
    CK_TILE_DEVICE long_index_t offset_in(const head_tensor<const KV>& x,
                                          const decode_sequence& sequence, index_t kv_head,
                                          index_t page, index_t key) const {
        const index_t row = sequence.keys.first + key - page_size.divide(key) * page_size;
        return page >= 0 && page < k.batch.length ? x.offset(page, kv_head, row) : -1;
    }

    CK_TILE_DEVICE static float factor(const attention_descale& descale, index_t batch,
                                       index_t kv_head) {
        return sizeof(KV) > 1 || descale.data == nullptr
                   ? 1
                   : element_of(descale.data,
                                batch * descale.batch_stride + kv_head * descale.head_stride);
    }
};

} // namespace ck_tile::attention_impl
