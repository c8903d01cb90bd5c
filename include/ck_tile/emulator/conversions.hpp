// The functions of core/numeric/amd_conversions.hpp on a CPU, as section 7.2 of the CDNA3 ISA guide
// describes them, with FP16_OVFL off.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile::detail::emulator {

/// Applies f to the low halves of the words, and to their high halves.
template <typename F, typename... Words>
inline std::uint32_t on_halves(F f, Words... words) {
    return static_cast<std::uint16_t>(f(static_cast<std::uint16_t>(words)...)) |
           std::uint32_t{static_cast<std::uint16_t>(f(static_cast<std::uint16_t>(words >> 16)...))}
               << 16;
}

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::amd {

using fp8_format =
    std::conditional_t<CK_TILE_EMULATED_GFX == 942, e4m3_fnuz_format, e4m3_ocp_format>;
using bf8_format =
    std::conditional_t<CK_TILE_EMULATED_GFX == 942, e5m2_fnuz_format, e5m2_ocp_format>;

template <typename Format>
inline constexpr bool has_packed_cvt =
    std::is_same_v<Format, bf16_format>
        ? CK_TILE_EMULATED_GFX == 950
        : (CK_TILE_EMULATED_GFX == 942 || CK_TILE_EMULATED_GFX == 950 ||
           CK_TILE_EMULATED_GFX == 1201) &&
              (std::is_same_v<Format, fp8_format> || std::is_same_v<Format, bf8_format>);

template <typename Format, bool High>
inline std::uint32_t v_cvt_pk_f8_f32(float x, float y, std::uint32_t word) {
    static_assert(has_packed_cvt<Format>);
    const auto code = [](float value) -> std::uint32_t {
        const std::uint32_t nearest = encode_narrow<Format>(value);
        if (!(__builtin_fabsf(value) > largest_value<Format>)) {
            return nearest;
        }
        return Format::has_infinity ? nearest + 1 : Format::quiet_nan;
    };
    const std::uint32_t pair = code(x) | code(y) << 8;
    return High ? (word & 0xFFFF) | pair << 16 : (word & 0xFFFF0000) | pair;
}

struct float_pair {
    float low, high;
};

template <typename Format, bool High>
inline float_pair v_cvt_pk_f32_f8(std::uint32_t word) {
    static_assert(has_packed_cvt<Format>);
    const std::uint32_t pair = High ? word >> 16 : word;
    return {decode_narrow<Format>(pair & 0xFF), decode_narrow<Format>(pair >> 8 & 0xFF)};
}

inline std::uint32_t v_cvt_pk_bf16_f32(float x, float y) {
    constexpr auto to_even = bf16_rounding_mode::standard;
    return encode_bf16<to_even>(x) | std::uint32_t{encode_bf16<to_even>(y)} << 16;
}

inline std::uint32_t v_pk_ashr_1(std::uint32_t x) {
    return emulator::on_halves([](std::uint16_t a) { return static_cast<std::int16_t>(a) >> 1; },
                               x);
}
inline std::uint32_t v_pk_sub_u16_clamp(std::uint32_t x, std::uint32_t y) {
    return emulator::on_halves([](std::uint16_t a, std::uint16_t b) { return a > b ? a - b : 0; },
                               x, y);
}
inline std::uint32_t v_pk_fma_f16(std::uint32_t x, float factor, std::uint32_t y) {
    const auto fma = [=](std::uint16_t a, std::uint16_t b) {
        return encode_number<fp16_format>(double{decode<fp16_format>(a)} * factor +
                                          decode<fp16_format>(b));
    };
    return emulator::on_halves(fma, x, y);
}

inline std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t picks) {
    const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
    std::uint32_t picked = 0;
    for (int bit = 0; bit < 32; bit += 8) {
        picked |= static_cast<std::uint32_t>(bytes >> (picks >> bit & 7) * 8 & 0xFF) << bit;
    }
    return picked;
}

} // namespace ck_tile::detail::amd
