// Brings the keys and values of a piece into LDS, a step at a time.
#pragma once

#include "ck_tile/ops/attention/decode/kernel/cache.hpp"

namespace ck_tile::attention_impl {

/// With several Shape::kStages, the copies are async loads that run all but one stage ahead. With
/// one, the next step waits in registers, where it can also be widened from KV to Key and Value.
///
/// Either way, thread i looks up key i of a step, and leaves its offsets in LDS for the threads
/// that copy it. It reads the page table a step before that.
template <typename Key, typename Value, typename KV, typename Shape>
class key_steps {
    static constexpr index_t keys = Shape::kKeys, stages = Shape::kStages;
    static constexpr bool is_async = stages > 1;
    static constexpr index_t ahead = is_async ? stages - 1 : 1;
    static_assert(keys <= Shape::kThreads, "each key of a step needs a thread to look it up");

    using KeyTile = lds_tile<Key, keys, Shape::kD>;
    using ValueTile =
        std::conditional_t<is_async, lds_tile<Value, keys, Shape::kD>,
                           lds_tile<Value, Shape::kD, keys, matrix_order::column_major>>;
    using KeyCopy = gathered_copy<KeyTile, Shape::kThreads, KV>;
    using ValueCopy = gathered_copy<ValueTile, Shape::kThreads, KV>;

  public:
    struct Lds {
        KeyTile k[stages];
        ValueTile v[stages];
        long_index_t key_offsets[ahead + 1][keys], value_offsets[ahead + 1][keys];
    };

    /// Starts the first copies. No key outside `range` is read. The block may still be using `lds`.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE key_steps(Lds& lds, const cache_reader<KV>& cache,
                                                  const decode_sequence& sequence, index_t kv_head,
                                                  row_range range)
        : lds_(lds), cache_(cache), sequence_(sequence), kv_head_(kv_head),
          key_(range.first + get_thread_id()),
          end_(get_thread_id() < keys ? range.first + range.count : 0) {
        index_t pages[ahead];
        CK_TILE_UNROLL
        for (index_t i = 0; i < ahead; ++i) {
            pages[i] = page_of(key_ + i * keys);
        }
        page_ = page_of(key_ + ahead * keys);
        block_sync_lds();
        CK_TILE_UNROLL
        for (index_t i = 0; i < ahead; ++i) {
            locate(i, pages[i]);
        }
        block_sync_lds();
        CK_TILE_NO_UNROLL
        for (slot_ = 0; slot_ < ahead; ++slot_) {
            fetch();
        }
        slot_ = ahead - 1;
    }

    /// Waits until the next step is in LDS. Unless it Fetches, call `fetch` before the next wait.
    template <bool Fetches>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void advance() {
        slot_ = after(slot_);
        locate(slot_, page_);
        page_ = page_of(key_);
        // Each copy's registers are refilled at once, unless the barrier would wait for the loads,
        // as RDNA's does.
        constexpr bool refills = Fetches && !is_async && (target::has_mma || get_warp_size() == 64);
        if constexpr (is_async) {
            async_wait<ahead - 1, KeyCopy, ValueCopy>();
        } else {
            block_sync_lds();
            key_copy_.finish(lds_.k[0]);
            if (Shape::kPairsHeads && get_cluster_size() > 1) {
                cluster_sync_relaxed();
            }
            if constexpr (refills) {
                fetch_keys();
            }
            value_copy_.finish(lds_.v[0]);
            if constexpr (refills) {
                fetch_values();
            }
        }
        block_sync_lds();
        if constexpr (Fetches && !refills) {
            fetch();
        }
    }
    /// Starts the copies of a later step.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fetch() {
        fetch_keys();
        fetch_values();
    }
    /// Waits for the copies past the last step, which write zeros.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void drain() const {
        if constexpr (is_async) {
            async_wait();
        }
    }

    /// The present step, as the B operands of the two GEMMs.
    CK_TILE_DEVICE const KeyTile& key_tile() const { return lds_.k[is_async ? after(slot_) : 0]; }
    CK_TILE_DEVICE auto value_tile() const {
        if constexpr (is_async) {
            return lds_.v[after(slot_)].transposed();
        } else {
            return lds_.v[0].template leading<Shape::kD, keys>();
        }
    }

  private:
    CK_TILE_DEVICE static index_t after(index_t slot) { return slot == ahead ? 0 : slot + 1; }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE index_t page_of(index_t key) const {
        return key < end_ ? cache_.page_of(sequence_, key) : -1;
    }
    /// Writes the offsets of the thread's key, and moves on to its next.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void locate(index_t slot, index_t page) {
        const kv_offsets at = cache_.offsets_of(sequence_, kv_head_, page, key_);
        if (const index_t thread = get_thread_id(); thread < keys) {
            lds_run<long_index_t>(lds_.key_offsets[slot], keys).set(thread, at.k);
            lds_run<long_index_t>(lds_.value_offsets[slot], keys).set(thread, at.v);
        }
        key_ += keys;
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto located(const head_tensor<const KV>& x,
                                                            const long_index_t* offsets) {
        return locate_rows(x.data, x.columns, [offsets](index_t key) {
            return lds_run<const long_index_t>(offsets, keys).get(key);
        });
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fetch_keys() {
        const auto rows = located(cache_.k, lds_.key_offsets[slot_]);
        if constexpr (is_async) {
            KeyCopy::template start_async<Shape::kReadsOnce>(lds_.k[slot_], rows);
        } else {
            key_copy_.start(rows);
        }
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fetch_values() {
        const auto rows = located(cache_.v, lds_.value_offsets[slot_]);
        if constexpr (is_async) {
            ValueCopy::template start_async<Shape::kReadsOnce>(lds_.v[slot_], rows);
            async_commit();
        } else {
            value_copy_.start(rows);
        }
    }

    Lds& lds_;
    const cache_reader<KV>& cache_;
    const decode_sequence& sequence_;
    index_t kv_head_;
    /// The next key that the thread locates, its page, and the end of those that it may look up.
    index_t key_, page_ = 0, end_;
    index_t slot_ = 0; ///< Of the step that is fetched last.
    KeyCopy key_copy_;
    ValueCopy value_copy_;
};

} // namespace ck_tile::attention_impl
