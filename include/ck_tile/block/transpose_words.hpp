// Transposes a small square of 8-bit or 16-bit elements within a thread's registers.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/core/arch/matrix.hpp"

namespace ck_tile::detail {

/// Transposes the 2 x 2 units of Bytes whose rows are x and y. The choices swap the rows before,
/// and the results after, at no cost.
template <index_t Bytes>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void interleave_words(std::uint32_t& x, std::uint32_t& y,
                                                          bool swaps_rows, bool swaps_results) {
    constexpr std::uint32_t first_units = Bytes == 1 ? 0x06020400 : 0x05040100;
    constexpr std::uint32_t other_word = 0x04040404, other_unit = Bytes * 0x01010101;
    const std::uint32_t picks =
        first_units ^ (swaps_rows ? other_word : 0) ^ (swaps_results ? other_unit : 0);
    const std::uint32_t first = arch::pick_bytes(x, y, picks);
    y = arch::pick_bytes(x, y, picks ^ other_unit);
    x = first;
}

/// Transposes the 4 / Bytes words, each of which is a row of elements of Bytes. Word j comes as row
/// (j xor row_key), and leaves as column (j xor column_key).
template <index_t Bytes>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void transpose_words(std::uint32_t* words, index_t row_key = 0,
                                                         index_t column_key = 0) {
    interleave_words<Bytes>(words[0], words[1], (row_key & 1) != 0, (column_key & 1) != 0);
    if constexpr (Bytes == 1) {
        interleave_words<1>(words[2], words[3], (row_key & 1) != 0, (column_key & 1) != 0);
        interleave_words<2>(words[0], words[2], (row_key & 2) != 0, (column_key & 2) != 0);
        interleave_words<2>(words[1], words[3], (row_key & 2) != 0, (column_key & 2) != 0);
    }
}

} // namespace ck_tile::detail
