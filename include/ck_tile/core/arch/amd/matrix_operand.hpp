// A lane's share of an operand of MFMA or WMMA, as the registers that the instruction takes.
#pragma once

#include "ck_tile/core/arch/amd/instructions.hpp"

namespace ck_tile::detail::amd {

template <index_t Bytes>
using operand_words = ext_vector_t<std::uint32_t, Bytes / 4>;

/// Returns the Count elements. Clang does not see through bytes that it has taken apart and joins
/// again, and does least of that if a few bytes go a dword at a time and anything else goes whole.
template <index_t Count, typename T>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto words_of(const T* elements) {
    constexpr index_t count = Count * sizeof(T) / 4;
    operand_words<4 * count> words;
    if constexpr (sizeof(T) > 1 || count > 2) {
        __builtin_memcpy(&words, elements, sizeof words);
    } else {
        std::uint32_t each[count];
        __builtin_memcpy(each, elements, sizeof each);
        CK_TILE_UNROLL
        for (index_t i = 0; i < count; ++i) {
            words[i] = each[i];
        }
    }
    return words;
}

} // namespace ck_tile::detail::amd
