// The place in a row of one thread's vector, and its loads and stores.
#pragma once

#include "ck_tile/block/rows/row_vector.hpp"
#include "ck_tile/block/rows/team_place.hpp"

namespace ck_tile {

/// A thread's vector in one step, which may lie outside the row. IsHeld says that the step is a
/// constant, and so may name a register.
template <bool IsHeld, detail::piece_fit Fit, index_t Width>
struct row_piece {
    static constexpr bool kIsHeld = IsHeld;
    template <typename T>
    using vector = row_vector<T, Width>;

    index_t step;
    long_index_t origin; ///< The column from which the next three count.
    index_t offset;      ///< Of the piece's first element.
    index_t first, end;  ///< Of the team's work.

    /// The column of element 0, which is negative if the row starts within the piece.
    CK_TILE_DEVICE long_index_t column() const { return origin + offset; }
    /// Whether any element is part of the row.
    CK_TILE_DEVICE bool exists() const {
        return offset < end && (!is_masked || offset + Width > first);
    }
    /// Whether element i is.
    CK_TILE_DEVICE bool has(index_t i) const {
        const auto below = [&](index_t column) {
            return (1U << clamp(column - offset, 0, Width)) - 1;
        };
        return is_masked ? ((below(end) & ~below(first)) >> i & 1) != 0 : exists();
    }
    /// How many are, in a piece that exists.
    CK_TILE_DEVICE index_t size() const {
        return is_masked ? min(offset + Width, end) - max(offset, first) : Width;
    }

    /// Returns the piece of the row that starts at `row`, or `fill` if that is null or the piece
    /// does not exist. Otherwise, elements outside the row repeat the nearest that is inside.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<T>
    load(const T* row, float fill = 0, detail::call_site site = detail::here()) const {
        vector<T> values{thread_buffer<float, Width>(fill)};
        if (row != nullptr) {
            if (!is_inner(row)) {
                load_edge(values, row, site);
            } else if (Fit == detail::piece_fit::aligned || (is_masked && is_aligned(row))) {
                load_inner<true>(values, row, site);
            } else {
                load_inner<false>(values, row, site);
            }
        }
        return values;
    }

    /// Stores floats, rounded to T, or a row_vector of T. Nothing is written outside the row, or to
    /// a row that is null.
    template <typename T, typename Values>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(T* row, const Values& values,
                                                   detail::call_site site = detail::here()) const {
        if (row == nullptr || !exists()) {
            return;
        }
        const ragged_run<T> run(row + origin, end);
        vector<T>(values).for_each_part([&](const auto& part, index_t i) CK_TILE_FORCE_INLINE {
            const index_t at = offset + i;
            if (is_within(0) && is_aligned(row)) {
                run.store_aligned(at, part, site);
            } else {
                run.scatter(
                    part, [&](index_t k) { return long_index_t{at} + k; },
                    [&](index_t k) { return !is_masked || has(i + k); }, site);
            }
        });
    }

    /// Starts to bring the piece of that row into the L2 cache, or the one so many columns `ahead`.
    template <typename T>
    CK_TILE_DEVICE void prefetch(const T* row, index_t ahead = 0) const {
        if (row != nullptr && (!is_masked || offset + ahead >= first) && offset + ahead < end) {
            prefetch_global(row + origin + offset + ahead);
        }
    }

    /// Returns `sum` after sum = op(sum, element) for each of the vector's elements in the row.
    template <typename Sum, typename Vector, typename Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Sum fold(Sum sum, const Vector& values,
                                                 const Op& op) const {
        const auto elements = detail::unpacked(values);
        Sum all = sum;
        CK_TILE_UNROLL
        for (index_t i = 0; i < Width; ++i) {
            all = !is_masked || has(i) ? op(all, elements[i]) : all;
        }
        return is_masked || exists() ? all : sum;
    }

    /// For a piece that exists: returns the vector's floats, with `fill` for those outside the row.
    template <typename Vector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<float, Width> padded(const Vector& values,
                                                                           float fill) const {
        thread_buffer<float, Width> elements = detail::unpacked(values);
        if (!is_within(0)) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < Width; ++i) {
                elements[i] = has(i) ? elements[i] : fill;
            }
        }
        return elements;
    }

  private:
    template <detail::team_form>
    friend class row_team;

    static constexpr bool is_masked = Fit == detail::piece_fit::masked;

    /// For a piece that exists.
    CK_TILE_DEVICE bool is_within(index_t margin) const {
        return !is_masked || (offset >= first && offset + Width + margin <= end);
    }
    /// Whether the pieces of this row start at a multiple of their parts.
    template <typename T>
    CK_TILE_DEVICE bool is_aligned(const T* row) const {
        return Fit == detail::piece_fit::aligned ||
               misalignment<vector<T>::kAlignment>(row + origin) == 0;
    }
    /// Whether the piece is loaded in whole parts. NVIDIA reads the two aligned words that a
    /// misaligned part of 16 bytes overlaps, so that needs a margin before the end.
    template <typename T>
    CK_TILE_DEVICE bool is_inner(const T* row) const {
        constexpr index_t each = vector<T>::kAlignment;
        return exists() &&
               (is_aligned(row) ? is_within(0)
                                : each * sizeof(T) == 16 &&
                                      is_within(target::needs_aligned_vectors ? each : 0));
    }

    template <bool IsAligned, typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_inner(vector<T>& values, const T* row,
                                                        detail::call_site site) const {
        constexpr index_t each = vector<T>::kAlignment;
        const ragged_run<const T> run(row + origin, end);
        values.for_each_part([&](auto& part, index_t i) CK_TILE_FORCE_INLINE {
            if constexpr (each * sizeof(T) < 16 || IsAligned) {
                part = run.template load_aligned<each>(offset + i, site);
            } else {
                part = run.load_unaligned(offset + i, site);
            }
        });
    }
    /// For a piece that is not inner.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_edge(vector<T>& values, const T* row,
                                                       detail::call_site site) const {
        if (Fit != detail::piece_fit::aligned && exists()) {
            const ragged_run<const T> run(row + origin, end);
            values.for_each_part([&](auto& part, index_t i) CK_TILE_FORCE_INLINE {
                part = run.template gather<vector<T>::kAlignment>(
                    [&](index_t k) { return min(max(offset + i + k, first), end - 1); }, site);
            });
        }
    }
};

} // namespace ck_tile
