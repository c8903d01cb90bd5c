// The vectors of a row that a thread keeps in the block's dynamic LDS.
#pragma once

#include "ck_tile/block/rows/row_vector.hpp"

namespace ck_tile::detail {

template <typename Vector>
class kept_vectors;

/// A thread reads back only what it wrote, so there is no barrier.
template <typename T, index_t Width>
class kept_vectors<row_vector<T, Width>> {
    using Vector = row_vector<T, Width>;
    static constexpr index_t each = Vector::kAlignment;

  public:
    /// LDS has so many `steps` of each row, and the rows before this one have `taken` bytes a
    /// column.
    CK_TILE_DEVICE kept_vectors(index_t taken, index_t steps, call_site site)
        : own_(reinterpret_cast<T*>(static_cast<std::byte*>(get_dynamic_lds()) +
                                    taken * steps * Width * get_block_size()) +
               get_thread_id() * each),
          site_(site) {}

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Vector get(index_t step) const {
        Vector values;
        values.for_each_part([&](auto& part, index_t i) CK_TILE_FORCE_INLINE {
            part = place_of(step, i).template load_aligned<each>(0, site_);
        });
        return values;
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void put(index_t step, Vector values) const {
        values.for_each_part([&](const auto& part, index_t i) CK_TILE_FORCE_INLINE {
            place_of(step, i).store_aligned(0, part, site_);
        });
    }

  private:
    CK_TILE_DEVICE lds_run<T> place_of(index_t step, index_t element) const {
        return {own_ + (step * Width + element) * get_block_size(), each};
    }

    T* own_;
    call_site site_;
};

} // namespace ck_tile::detail
