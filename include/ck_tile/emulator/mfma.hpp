// MFMA on a CPU, from the lane layouts in section 7.1.4 of the CDNA3 and CDNA4 ISA guides. It knows
// nothing of the warp GEMMs' encodings, so a wrong one gives a wrong product here as it would on
// the chip.
#pragma once

#include "ck_tile/core/numeric/numeric.hpp"
#include "ck_tile/emulator/conversions.hpp"
#include "ck_tile/emulator/instructions.hpp"

namespace ck_tile::detail::emulator {

/// gfx90a takes the subnormals of 16-bit floats for zero. Integers are summed modulo 2^32.
inline std::uint32_t matrix_input(std::int8_t x) { return static_cast<std::uint32_t>(int{x}); }
inline float matrix_input(float x) { return x; }
template <typename T>
inline float matrix_input(T x) {
    constexpr float least_normal = std::is_same_v<T, fp16_t> ? 0x1p-14F : 0x1p-126F;
    const auto value = type_convert<float>(x);
    return CK_TILE_EMULATED_GFX == 90 && __builtin_fabsf(value) < least_normal ? value * 0 : value;
}

/// What one lane brings to a matrix instruction.
template <typename Sum, typename A, typename B>
struct matrix_operands {
    Sum* c;
    const A* a;
    const B* b;
};

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::amd {

using chip_fp8 = small_float<fp8_format>;
using chip_bf8 = small_float<bf8_format>;

template <typename T, index_t Bytes = 8>
inline constexpr bool has_mfma = [] {
    constexpr bool is_90a = CK_TILE_EMULATED_GFX == 90, is_950 = CK_TILE_EMULATED_GFX == 950;
    constexpr bool is_94 = CK_TILE_EMULATED_GFX == 942 || is_950;
    if (std::is_same_v<T, chip_fp8> || std::is_same_v<T, chip_bf8>) {
        return (is_94 && Bytes == 8) || (is_950 && Bytes == 32);
    }
    if (std::is_same_v<T, std::int8_t>) {
        return (is_90a && Bytes == 4) || (is_94 && Bytes == 8) || (is_950 && Bytes == 16);
    }
    if (std::is_same_v<T, float>) {
        return (is_90a || is_94) && Bytes == 4;
    }
    return sizeof(T) == 2 && (((is_90a || is_94) && Bytes == 8) || (is_950 && Bytes == 16));
}();

/// Each lane brings PerLane elements of a and of b. With a Size of 4, each four lanes have a
/// product of their own.
template <index_t Size, index_t PerLane, typename Sum, typename A, typename B>
[[gnu::noinline]] void mfma(Sum* c, const A* a, const B* b, call_site site) {
    using namespace emulator;
    using operands = matrix_operands<Sum, A, B>;
    operands own{c, a, b};
    block_runner::current().whole_warp(site, "an MFMA", &own, [&](operands* const* lanes) {
        constexpr index_t depth = PerLane * 64 / Size, terms = Size == 4 ? PerLane : depth;
        using Term = decltype(matrix_input(*a));
        Term by_row[depth][Size], by_column[depth][Size];
        for (index_t lane = 0; lane < 64; ++lane) {
            for (index_t element = 0; element < PerLane; ++element) {
                const index_t k = lane / Size * PerLane + element;
                by_row[k][lane % Size] = matrix_input(lanes[lane]->a[element]);
                by_column[k][lane % Size] = matrix_input(lanes[lane]->b[element]);
            }
        }
        for (index_t lane = 0; lane < 64; ++lane) {
            const index_t first = Size == 4 ? lane / 4 * PerLane : 0;
            for (index_t element = 0; element < (Size == 32 ? 16 : 4); ++element) {
                const index_t row = (element / 4 * 8 + lane / Size * 4 + element % 4) % Size;
                auto sum = static_cast<Term>(lanes[lane]->c[element]);
                for (index_t k = first; k < first + terms; ++k) {
                    sum += by_row[k][row] * by_column[k][lane % Size];
                }
                if constexpr (CK_TILE_EMULATED_GFX == 90 && sizeof(A) == 2) {
                    sum = flushed(sum);
                }
                lanes[lane]->c[element] = static_cast<Sum>(sum);
            }
        }
    });
}

} // namespace ck_tile::detail::amd
