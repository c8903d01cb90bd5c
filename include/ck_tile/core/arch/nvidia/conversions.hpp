// Widening four neighbouring 8-bit floats at a time, which NVIDIA does in pairs from sm_89 on.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile::detail::arch {

/// Whether convert_four takes these types.
template <typename To, typename From>
concept converts_in_fours = narrow_float<To> && sizeof(To) == 2 &&
                            requires { &hardware_codec<format_of_t<From>>::as_halves; };

/// Writes type_convert<To> of four elements. Only the bits of a NaN may differ from that.
template <typename To, typename From>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void convert_four(To* to, const From* from) {
    std::uint16_t pairs[2];
    __builtin_memcpy(pairs, from, sizeof pairs);
    CK_TILE_UNROLL
    for (int i = 0; i < 2; ++i) {
        std::uint32_t word = hardware_codec<format_of_t<From>>::as_halves(pairs[i]);
        if constexpr (std::is_same_v<To, bf16_t>) {
            // There is nothing to round.
            const auto bits = [](std::uint32_t half) {
                return bit_cast<std::uint32_t>(
                    decode<fp16_format>(static_cast<std::uint16_t>(half)));
            };
            word = bits(word) >> 16 | (bits(word >> 16) & 0xFFFF0000);
        }
        __builtin_memcpy(static_cast<void*>(to + 2 * i), &word, sizeof word);
    }
}

} // namespace ck_tile::detail::arch
