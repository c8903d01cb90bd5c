// A word that one instruction cannot move, taken apart into its elements.
#pragma once

#include "ck_tile/core/numeric/bit_cast.hpp"
#include "ck_tile/core/utility/memory_kinds.hpp"

namespace ck_tile::detail {

template <typename Word>
using word_integer = std::conditional_t<sizeof(Word) == 16, __uint128_t,
                                        std::conditional_t<sizeof(Word) == 8, std::uint64_t, Word>>;

// The slow path of a vector, one element at a time. The elements shift through an integer, so that
// the loop need not be unrolled and the vector still stays in registers.
template <typename Word, typename Element, typename Read>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE Word gather_word(Read read) {
    word_integer<Word> bits = 0;
    CK_TILE_NO_UNROLL
    for (index_t i = sizeof(Word) / sizeof(Element) - 1; i >= 0; --i) {
        bits = bits << (8 * sizeof(Element)) | bit_cast<word_integer<Element>>(read(i));
    }
    return bit_cast<Word>(bits);
}
/// Unrolled, it is several times faster and as many times larger.
template <typename Element, bool Unrolled, typename Word, typename Write>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void scatter_word(Word data, Write write) {
    constexpr index_t count = sizeof(Word) / sizeof(Element);
    if constexpr (Unrolled) {
        Element elements[count];
        __builtin_memcpy(elements, &data, sizeof data);
        CK_TILE_UNROLL
        for (index_t i = 0; i < count; ++i) {
            write(i, elements[i]);
        }
    } else {
        auto bits = bit_cast<word_integer<Word>>(data);
        CK_TILE_NO_UNROLL
        for (index_t i = 0; i < count; ++i) {
            write(i, bit_cast<Element>(static_cast<word_integer<Element>>(bits)));
            bits >>= 8 * sizeof(Element);
        }
    }
}

} // namespace ck_tile::detail
