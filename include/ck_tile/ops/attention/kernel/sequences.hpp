// Where each sequence lies, and which of its keys each of its queries sees.
#pragma once

#include "ck_tile/block.hpp"

namespace ck_tile::attention_impl {

/// The longest sequence. Sums of positions and window sizes then fit an index_t.
inline constexpr index_t max_length = 1 << 29;

struct row_range {
    index_t first, count;
};

/// The rows of the queries, or of the keys. No number from the device leads outside the tensor.
struct sequence_rows {
    const index_t *starts, *counts; ///< Each may be null.
    index_t longest, rows;

    CK_TILE_DEVICE index_t start_of(index_t batch) const {
        return clamp(load_element(starts, batch), 0, rows);
    }
    CK_TILE_DEVICE row_range of(index_t batch) const {
        row_range own{0, longest};
        if (starts != nullptr) {
            own.first = start_of(batch);
            own.count = clamp(start_of(batch + 1) - own.first, 0, longest);
        }
        if (counts != nullptr) {
            own.count = clamp(load_element(counts, batch), 0, own.count);
        }
        return own;
    }
};

/// The mask of one sequence. Query i stands at key i + shift.
struct key_window {
    index_t shift, left, right;

    CK_TILE_HOST_DEVICE index_t first_key(index_t query) const {
        return max(query + shift - left, 0);
    }
    /// May lie on either side of the keys that exist.
    CK_TILE_HOST_DEVICE index_t end_key(index_t query) const { return query + shift + right + 1; }

    struct key_steps {
        index_t first_key, count;
    };
    /// The steps of Keys that cover what the Queries from `row` on see, among `keys` keys. They end
    /// with the last key that is seen, and there is at least one.
    template <index_t Queries, index_t Keys>
    CK_TILE_HOST_DEVICE key_steps steps_of(index_t row, index_t keys) const {
        const index_t end = clamp(end_key(row + Queries - 1), 0, keys);
        const index_t count = (max(end - first_key(max(row, 0)), 1) + Keys - 1) / Keys;
        return {end - count * Keys, count};
    }
};

struct mask_rule {
    index_t left, right; ///< 2 * max_length where unbounded.
    bool is_top_left;

    CK_TILE_HOST_DEVICE key_window of(index_t queries, index_t keys) const {
        return {is_top_left ? 0 : keys - queries, left, right};
    }
};

} // namespace ck_tile::attention_impl
