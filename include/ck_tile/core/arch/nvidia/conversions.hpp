// Converting four neighbouring 8-bit floats at a time, which NVIDIA does in pairs from sm_89 on.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/core/numeric/vector_type.hpp"

namespace ck_tile::detail::arch {

template <typename To, typename From>
concept widens_in_pairs = narrow_float<To> && sizeof(To) == 2 &&
                          requires { &hardware_codec<format_of_t<From>>::as_halves; };
template <typename To, typename From>
concept narrows_in_pairs =
    std::is_same_v<From, float> && requires { &hardware_codec<format_of_t<To>>::as_pair; };

/// Whether convert_four takes these types.
template <typename To, typename From>
concept converts_in_fours = widens_in_pairs<To, From> || narrows_in_pairs<To, From>;

/// Returns type_convert<To> of the four elements in a word. Only the bits of a NaN may differ.
template <typename To, typename From>
    requires widens_in_pairs<To, From>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE dwords<2> widen_word(std::uint32_t word) {
    dwords<2> pairs;
    CK_TILE_UNROLL
    for (int i = 0; i < 2; ++i) {
        std::uint32_t pair = hardware_codec<format_of_t<From>>::as_halves(
            static_cast<std::uint16_t>(word >> 16 * i));
        if constexpr (std::is_same_v<To, bf16_t>) {
            const auto halves = bit_cast<array<fp16_t, 2>>(pair);
            pair = bit_cast<std::uint32_t>(
                array<To, 2>{type_convert<To>(halves[0]), type_convert<To>(halves[1])});
        }
        pairs.at[i] = pair;
    }
    return pairs;
}

/// Converts four elements of an array.
template <typename To, typename From>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void convert_four(To* to, const From* from) {
    std::uint32_t word;
    if constexpr (narrows_in_pairs<To, From>) {
        using Codec = hardware_codec<format_of_t<To>>;
        word = Codec::as_pair(from[0], from[1]) | std::uint32_t{Codec::as_pair(from[2], from[3])}
                                                      << 16;
        __builtin_memcpy(static_cast<void*>(to), &word, sizeof word);
    } else {
        __builtin_memcpy(&word, from, sizeof word);
        const dwords<2> pairs = widen_word<To, From>(word);
        __builtin_memcpy(static_cast<void*>(to), &pairs, sizeof pairs);
    }
}

} // namespace ck_tile::detail::arch
