// Tiles of a matrix whose rows are looked up in a table, such as embeddings or a paged cache.
#pragma once

#include "ck_tile/block/run/ragged_run.hpp"

namespace ck_tile {

/// Describes a matrix of `rows` x `columns` whose rows lie anywhere in a larger, stored matrix.
/// Row r is stored row `table[r / page_rows] * page_rows + r % page_rows`. A row is absent if r is
/// outside [0, rows) or the stored row is outside [0, stored_rows), as it is for an entry of -1.
/// With pages of several rows, so is the page of an entry of 2^32 or more.
/// T is const for a matrix that is only read, and Entry is a signed integer of 32 or 64 bits.
template <typename T, typename Entry = index_t>
struct gathered_rows {
    static_assert(std::is_integral_v<Entry> && std::is_signed_v<Entry> && sizeof(Entry) >= 4,
                  "the table of gathered_rows holds signed integers of 32 or 64 bits");

    T* data;                  ///< The stored matrix, in global memory. It may pass 2 GiB.
    long_index_t stored_rows; ///< The rows that the stored matrix has.
    long_index_t row_stride;  ///< The elements from one stored row to the next.
    const Entry* table;       ///< One entry for each page, in global memory.
    index_t rows, columns;
    fast_divisor page_rows{1}; ///< The consecutive rows that one entry stands for.

    /// Returns the stored row that holds `row`, or -1 if it is absent.
    CK_TILE_DEVICE long_index_t stored_row(index_t row,
                                           detail::call_site site = detail::here()) const {
        if (index_t{page_rows} < 1) {
            stop_kernel("the page_rows of gathered_rows must be at least 1");
        }
        if (row < 0 || row >= rows) {
            return -1;
        }
        const index_t page = page_rows.divide(row);
        const long_index_t entry =
            ragged_run<const Entry>(table, page_rows.divide(rows - 1) + 1).get(page, site);
        // The product of a wild 64-bit entry could overflow and land in range.
        long_index_t first = entry;
        if constexpr (sizeof(Entry) > 4) {
            first = index_t{page_rows} > 1 && entry > UINT32_MAX ? -1 : max(entry, -1);
        }
        const long_index_t stored = first * index_t{page_rows} + (row - page * page_rows);
        return first >= 0 && stored < stored_rows ? stored : -1;
    }
};

/// Describes a matrix in global memory by a function of your own, for rows that no one table or
/// stride gives. Row r starts at `data + offset_of(r)`, and is absent if that offset is negative.
/// Each row starts at a multiple of 8 elements or 16 bytes, whichever is less, and `columns` is a
/// multiple of the same. A GPU takes your word for that, and the emulator checks it.
template <typename T, typename OffsetOf>
struct located_rows {
    T* data;
    index_t columns;
    OffsetOf offset_of;
};
/// Returns a located_rows.
template <typename T, typename OffsetOf>
CK_TILE_DEVICE located_rows<T, OffsetOf> locate_rows(T* data, index_t columns, OffsetOf offset_of) {
    return {data, columns, offset_of};
}

/// A window on gathered rows, from make_gathered_window. It keeps the 64-bit offset of each of the
/// thread's rows, so that loads and moves along the rows do not read the table again.
template <typename T, typename Distribution, bool IsAligned = false>
class gathered_window {
    using Encoding = typename Distribution::DstrEncode;
    static_assert(detail::check_dimensions<Encoding::NDimX, 2>::checked);

  public:
    using DataType = remove_cv_t<T>;
    using Tile = static_distributed_tensor<DataType, Distribution>;

    template <typename Matrix>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE
    gathered_window(const Matrix& matrix, const multi_index<2>& origin, detail::call_site site)
        : data_(matrix.data), columns_(matrix.columns) {
        CK_TILE_DETAIL_OBSERVE(observe_partition(detail::table_of<Encoding>, true));
        const multi_index<2> first = origin + Distribution{}.calculate_index();
        column_ = first[1];
        static_for<0, Plan::num_pieces, 1>{}([&](auto nth) CK_TILE_FORCE_INLINE {
            using At = piece<decltype(nth)::value>;
            if constexpr (At::first_in_row == decltype(nth)::value) {
                if constexpr (IsAligned) {
                    offsets_[At::first_in_row] = matrix.offset_of(first[0] + At::row);
                    is_present_[At::first_in_row] = offsets_[At::first_in_row] >= 0;
                } else {
                    const long_index_t row = matrix.stored_row(first[0] + At::row, site);
                    is_present_[At::first_in_row] = row >= 0;
                    offsets_[At::first_in_row] = row >= 0 ? row * matrix.row_stride : 0;
                }
            }
        });
    }

    /// Moves the window `step` columns along its rows. For other rows, make another window.
    CK_TILE_DEVICE void move_columns(index_t step) { column_ += step; }

    /// Returns the tile, with zeros for absent rows and for columns outside the matrix.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Tile load(detail::call_site site = detail::here()) const {
        packed_vector<DataType, width> loaded[Plan::num_pieces];
        static_for<0, Plan::num_pieces, 1>{}([&](auto nth) CK_TILE_FORCE_INLINE {
            using At = piece<decltype(nth)::value>;
            auto& vector = loaded[decltype(nth)::value];
            const index_t at = column_ + At::column;
            if constexpr (!IsAligned) {
                vector = run(At::first_in_row).template load<width>(at, site);
            } else if (has_vector(At::first_in_row, at)) {
                vector = run(At::first_in_row).template load_aligned<width>(at, site);
            } else {
                vector = {};
            }
        });
        Tile tile;
        static_for<0, Plan::num_pieces, 1>{}([&](auto nth) CK_TILE_FORCE_INLINE {
            const auto elements = loaded[decltype(nth)::value].elements();
            CK_TILE_UNROLL
            for (index_t k = 0; k < width; ++k) {
                tile.thread_buf_.data[piece<decltype(nth)::value>::slot + k * Plan::slot_step] =
                    elements.data[k];
            }
        });
        return tile;
    }

    /// Stores the tile, without absent rows and columns outside the matrix. Two rows that name one
    /// stored row race with each other.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const Tile& tile,
                                                   detail::call_site site = detail::here()) const {
        static_assert(!std::is_const_v<T>, "cannot store to gathered_rows of a const type");
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
        static_for<0, Plan::num_pieces, 1>{}([&](auto nth) CK_TILE_FORCE_INLINE {
            using At = piece<decltype(nth)::value>;
            thread_buffer<DataType, width> elements;
            CK_TILE_UNROLL
            for (index_t k = 0; k < width; ++k) {
                elements.data[k] = tile.thread_buf_.data[At::slot + k * Plan::slot_step];
            }
            const index_t at = column_ + At::column;
            if constexpr (!IsAligned) {
                run(At::first_in_row).store(at, elements, site);
            } else if (has_vector(At::first_in_row, at)) {
                run(At::first_in_row).store_aligned(at, elements, site);
            }
        });
    }

  private:
    /// The thread's instructions are those for a row-major matrix with vectors of 16 bytes.
    static constexpr index_t widest = IsAligned && sizeof(T) == 1 ? 8 : 16 / sizeof(T);
    using RowMajor = decltype(make_naive_tensor_descriptor_packed(make_tuple(index_t{}, index_t{}),
                                                                  number<widest>{}));
    using Plan = detail::access_plan<Encoding, RowMajor, sizeof(T)>;
    static constexpr index_t width = Plan::width;

    /// Where instruction K lies, counted from the thread's first element.
    template <index_t K>
    struct piece {
        static constexpr index_t slot = Plan::pieces.data[K].slot;
        static constexpr index_t row = detail::table_of<Encoding>.x_of_slot(slot, 0);
        static constexpr index_t column = detail::table_of<Encoding>.x_of_slot(slot, 1);
        static constexpr index_t first_in_row = [] {
            index_t k = 0;
            while (detail::table_of<Encoding>.x_of_slot(Plan::pieces.data[k].slot, 0) != row) {
                ++k;
            }
            return k;
        }();
    };

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE ragged_run<T> run(index_t k) const {
        return {data_ + offsets_[k], is_present_[k] ? columns_ : 0};
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool has_vector(index_t k, index_t at) const {
        return is_present_[k] && detail::is_below(at, columns_);
    }

    T* data_;
    index_t columns_, column_ = 0;
    // Only the entry of each row's first instruction is used, and the others take no registers.
    long_index_t offsets_[Plan::num_pieces] = {};
    bool is_present_[Plan::num_pieces] = {};
};

/// Returns a window with the 2-D distribution `layout` whose first element is at `origin` of the
/// gathered matrix, and reads the table for its rows. Any origin, width and alignment is allowed.
/// A lane moves up to 16 bytes at a time where they are aligned.
template <typename T, typename Entry, typename Encoding>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE gathered_window<T, tile_distribution<Encoding>>
make_gathered_window(const gathered_rows<T, Entry>& matrix, const multi_index<2>& origin,
                     tile_distribution<Encoding> /*layout*/,
                     detail::call_site site = detail::here()) {
    return {matrix, origin, site};
}

/// The same for located rows, at a column that is aligned as they are. It calls `offset_of` once
/// for each of the thread's rows. Its accesses need no path for a misaligned vector.
template <typename T, typename OffsetOf, typename Encoding>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE gathered_window<T, tile_distribution<Encoding>, true>
make_gathered_window(const located_rows<T, OffsetOf>& matrix, const multi_index<2>& origin,
                     tile_distribution<Encoding> /*layout*/,
                     detail::call_site site = detail::here()) {
    return {matrix, origin, site};
}

/// Returns window.load().
template <typename T, typename Distribution, bool IsAligned>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto
load_tile(const gathered_window<T, Distribution, IsAligned>& window,
          detail::call_site site = detail::here()) {
    return window.load(site);
}
/// Calls window.store(tile).
template <typename T, typename Distribution, bool IsAligned, typename U, typename Other>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
store_tile(const gathered_window<T, Distribution, IsAligned>& window,
           const static_distributed_tensor<U, Other>& tile,
           detail::call_site site = detail::here()) {
    if constexpr (detail::check_transfer<U, typename Other::DstrEncode, remove_cv_t<T>,
                                         typename Distribution::DstrEncode>::holds) {
        window.store(tile, site);
    }
}

} // namespace ck_tile
