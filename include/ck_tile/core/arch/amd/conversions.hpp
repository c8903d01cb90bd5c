// Converting four neighbouring elements at a time, which AMD does far faster than one at a time.
#pragma once

#include "ck_tile/core/container/thread_buffer.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

#if CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/conversions.hpp"
#endif

namespace ck_tile::detail::arch {

template <typename T>
concept byte_float = narrow_float<T> && sizeof(T) == 1;
template <typename T>
concept fits_in_float = any_float<T> && sizeof(T) <= sizeof(float);
/// Whether the chip has an instruction that rounds two floats to T as type_convert does.
template <typename T>
concept rounds_in_pairs = narrow_float<T> && amd::has_packed_cvt<format_of_t<T>> &&
                          (sizeof(T) == 1 || bf16_rounds_to_even);

/// Whether convert_four takes these types.
template <typename To, typename From>
concept converts_in_fours = !std::is_same_v<To, From> && fits_in_float<To> && fits_in_float<From> &&
                            (byte_float<From> || rounds_in_pairs<To>);

/// Returns the two bytes in the low or the High half of `word` as two fp16, which holds every 8-bit
/// float exactly. It is for chips that have no instruction for the format.
template <typename Format, bool High>
CK_TILE_DEVICE std::uint32_t bytes_as_halves(std::uint32_t word) {
    constexpr std::uint32_t both = 0x00010001;
    // Each byte becomes the upper one of its half. That is already the fp16 of an OCP bf8.
    const std::uint32_t upper = amd::pick_bytes(word, 0, High ? 0x03040204 : 0x01040004);
    // FNUZ's NaN becomes -0 below. One less than its bits is a NaN, and one less than the bits of
    // any other number is finite.
    if constexpr (std::is_same_v<Format, e5m2_ocp_format>) {
        return upper;
    } else if constexpr (std::is_same_v<Format, e5m2_fnuz_format>) {
        // It is twice too large. Lower the exponent by one, or halve the bits where that is less.
        const std::uint32_t halved = upper >> 1 & 0x3F80 * both;
        const std::uint32_t value = upper - halved + amd::v_pk_sub_u16_clamp(halved, 0x0400 * both);
        return amd::v_pk_fma_f16(amd::v_pk_sub_u16_clamp(value, both), 0, value);
    } else {
        // With a fifth bit of exponent it is 2^(15 - bias) times too small, subnormal or not.
        const std::uint32_t small = amd::v_pk_ashr_1(upper) & 0xBF80 * both;
        if constexpr (std::is_same_v<Format, e4m3_fnuz_format>) {
            // The sum differs from 128 times the number by so little that it rounds to it.
            return amd::v_pk_fma_f16(small, 127, amd::v_pk_sub_u16_clamp(small, both));
        } else {
            // Only the code of NaN overflows here, and infinity times 0 is NaN.
            constexpr std::uint32_t no_addend = 0x8000 * both;
            const std::uint32_t huge = amd::v_pk_fma_f16(small, 36864, no_addend);
            return amd::v_pk_fma_f16(huge, 0, amd::v_pk_fma_f16(small, 256, no_addend));
        }
    }
}

/// Writes type_convert<To> of four elements. Only the bits of a NaN may differ from that.
template <typename To, typename From>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void convert_four(To* to, const From* from) {
    using source = format_of_t<From>;
    using target = format_of_t<To>;
    const auto write = [to](auto... words) {
        const std::uint32_t all[] = {words...};
        __builtin_memcpy(static_cast<void*>(to), all, sizeof all);
    };

    float x[4];
    if constexpr (byte_float<From>) {
        std::uint32_t word;
        __builtin_memcpy(&word, from, sizeof word);
        if constexpr (amd::has_packed_cvt<source>) {
            const amd::float_pair pairs[] = {amd::v_cvt_pk_f32_f8<source, false>(word),
                                             amd::v_cvt_pk_f32_f8<source, true>(word)};
            __builtin_memcpy(x, pairs, sizeof x);
        } else {
            const std::uint32_t pairs[] = {bytes_as_halves<source, false>(word),
                                           bytes_as_halves<source, true>(word)};
            if constexpr (std::is_same_v<To, fp16_t>) {
                return write(pairs[0], pairs[1]);
            }
            CK_TILE_UNROLL
            for (index_t i = 0; i < 4; ++i) {
                x[i] = decode<fp16_format>(static_cast<std::uint16_t>(pairs[i / 2] >> i % 2 * 16));
            }
        }
    } else {
        CK_TILE_UNROLL
        for (index_t i = 0; i < 4; ++i) {
            x[i] = type_convert<float>(from[i]);
        }
    }

    if constexpr (byte_float<From> && std::is_same_v<To, bf16_t>) {
        // There is nothing to round.
        const auto pair = [](float low, float high) {
            return amd::pick_bytes(bit_cast<std::uint32_t>(low), bit_cast<std::uint32_t>(high),
                                   0x07060302);
        };
        write(pair(x[0], x[1]), pair(x[2], x[3]));
    } else if constexpr (!rounds_in_pairs<To>) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < 4; ++i) {
            to[i] = type_convert<To>(x[i]);
        }
    } else if constexpr (byte_float<To>) {
        const std::uint32_t low = amd::v_cvt_pk_f8_f32<target, false>(saturated<target>(x[0]),
                                                                      saturated<target>(x[1]), 0);
        write(amd::v_cvt_pk_f8_f32<target, true>(saturated<target>(x[2]), saturated<target>(x[3]),
                                                 low));
    } else {
        write(amd::v_cvt_pk_bf16_f32(x[0], x[1]), amd::v_cvt_pk_bf16_f32(x[2], x[3]));
    }
}

} // namespace ck_tile::detail::arch
