// Where a sequence's keys and values lie in the cache.
#pragma once

#include "ck_tile/ops/attention/decode/arguments.hpp"
#include "ck_tile/ops/attention/decode/kernel/rows.hpp"

namespace ck_tile::attention_impl {

/// Where a key and its value are, or -1 for both.
struct kv_offsets {
    long_index_t k, v;
};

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
        return load_element(table, sequence.batch * table_stride + page_size.divide(key));
    }

    /// A key whose page does not exist is nowhere.
    CK_TILE_DEVICE kv_offsets offsets_of(const decode_sequence& sequence, index_t kv_head,
                                         index_t page, index_t key) const {
        const index_t row = sequence.keys.first + key - page_size.divide(key) * page_size;
        const auto offset = [&](const head_tensor<const KV>& x) {
            // Unsigned factors take fewer instructions, and a row's stride has 32 bits.
            using std::uint32_t, std::uint64_t;
            return static_cast<long_index_t>(kv_head * x.heads.stride +
                                             uint32_t(page) * uint64_t(x.batch.stride) +
                                             uint64_t{uint32_t(row)} * uint32_t(x.rows.stride));
        };
        const bool exists =
            static_cast<std::uint32_t>(page) < static_cast<std::uint32_t>(k.batch.length);
        const kv_offsets at{offset(k), offset(v)};
        return exists ? at : kv_offsets{-1, -1};
    }

    CK_TILE_DEVICE static float factor(const attention_descale& descale, index_t batch,
                                       index_t kv_head) {
        return sizeof(KV) > 1 || descale.data == nullptr
                   ? 1
                   : load_element(descale.data,
                                  batch * descale.batch_stride + kv_head * descale.head_stride);
    }
};

} // namespace ck_tile::attention_impl
