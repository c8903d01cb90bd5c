// WMMA on a CPU, for waves of 32 lanes. The lane layouts are those of "Matrix Element Storage in
// VGPRs", section 7.12.2 of the RDNA4 ISA guide. For gfx11 they are RDNA3's, whose guide asks in
// section 7.9 for replicated operands. It knows nothing of the warp GEMMs' encodings, so a wrong
// one gives a wrong product here as it would on the chip.
#pragma once

#include "ck_tile/emulator/mfma.hpp"

namespace ck_tile::detail::emulator {

/// Where an element of a matrix lies: the lane, and its place among that lane's elements.
struct lane_place {
    index_t lane, element;
};

/// The place of A[line][k], and of B[k][line]. On gfx11 it is also in the lane 16 further on.
inline lane_place wmma_operand_place(index_t line, index_t k, std::size_t bytes) {
    if (CK_TILE_EMULATED_GFX == 1100) {
        return {line, k};
    }
    return bytes == 2 ? lane_place{k / 4 % 2 * 16 + line, k / 8 * 4 + k % 4}
                      : lane_place{k / 8 * 16 + line, k % 8};
}

/// The place of C[row][column], and of D's.
inline lane_place wmma_sum_place(index_t row, index_t column) {
    return CK_TILE_EMULATED_GFX == 1100 ? lane_place{row % 2 * 16 + column, row / 2}
                                        : lane_place{row / 8 * 16 + column, row % 8};
}

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::amd {

inline constexpr index_t wmma_per_lane = CK_TILE_EMULATED_GFX == 1100   ? 16
                                         : CK_TILE_EMULATED_GFX == 1201 ? 8
                                                                        : 0;

template <typename T>
inline constexpr bool has_wmma =
    sizeof(T) == 2 || std::is_same_v<T, std::int8_t>
        ? wmma_per_lane != 0
        : CK_TILE_EMULATED_GFX == 1201 &&
              (std::is_same_v<T, chip_fp8> || std::is_same_v<T, chip_bf8>);

template <typename Sum, typename A, typename B>
[[gnu::noinline]] void wmma(Sum* c, const A* a, const B* b, call_site site) {
    using namespace emulator;
    static_assert(has_wmma<A> && has_wmma<B>, "the emulated chip does not have this WMMA");
    using operands = matrix_operands<Sum, A, B>;
    operands own{c, a, b};
    block_runner::current().whole_warp(site, "a WMMA", &own, [&](operands* const* lanes) {
        for (index_t lane = 0; CK_TILE_EMULATED_GFX == 1100 && lane < 16; ++lane) {
            if (std::memcmp(lanes[lane]->a, lanes[lane + 16]->a, 16 * sizeof(A)) != 0 ||
                std::memcmp(lanes[lane]->b, lanes[lane + 16]->b, 16 * sizeof(B)) != 0) {
                throw std::logic_error(name_of(site) +
                                       ": a WMMA of gfx11 needs the same operands in lanes " +
                                       std::to_string(lane) + " and " + std::to_string(lane + 16));
            }
        }
        using Term = decltype(matrix_input(*a));
        Term by_row[16][16], by_column[16][16];
        for (index_t i = 0; i < 16 * 16; ++i) {
            const auto [lane, element] = wmma_operand_place(i / 16, i % 16, sizeof(A));
            by_row[i / 16][i % 16] = matrix_input(lanes[lane]->a[element]);
            by_column[i / 16][i % 16] = matrix_input(lanes[lane]->b[element]);
        }
        for (index_t i = 0; i < 16 * 16; ++i) {
            const auto [lane, element] = wmma_sum_place(i / 16, i % 16);
            auto sum = static_cast<Term>(lanes[lane]->c[element]);
            for (index_t k = 0; k < 16; ++k) {
                sum += by_row[i / 16][k] * by_column[i % 16][k];
            }
            lanes[lane]->c[element] = static_cast<Sum>(sum);
        }
    });
}

} // namespace ck_tile::detail::amd
