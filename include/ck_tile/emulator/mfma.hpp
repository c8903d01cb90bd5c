// MFMA on a CPU, from the lane layouts in AMD's ISA guides. It knows nothing of the warp GEMMs'
// encodings, so a wrong one gives a wrong product here as it would on the chip.
#pragma once

#include "ck_tile/core/numeric/numeric.hpp"
#include "ck_tile/emulator/instructions.hpp"

namespace ck_tile::detail::emulator {

/// The operands of the running warp's MFMA, by (k, row of A) and (k, column of B).
struct mfma_operands {
    float a[32][32], b[32][32];
};
/// A lane may bring the next instruction's operands while others still work on this one's.
inline constinit thread_local mfma_operands mfma_brought{}, mfma_complete{};

/// gfx90a takes subnormal inputs for zero.
template <typename T>
inline float mfma_input(T x) {
    constexpr float least_normal = std::is_same_v<T, fp16_t> ? 0x1p-14F : 0x1p-126F;
    const auto value = type_convert<float>(x);
    return CK_TILE_EMULATED_GFX == 90 && __builtin_fabsf(value) < least_normal ? value * 0 : value;
}

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::amd {

template <typename T>
inline constexpr bool has_mfma =
    sizeof(T) == 2 ? CK_TILE_EMULATED_GFX != 1100
                   : CK_TILE_EMULATED_GFX == 942 &&
                         (std::is_same_v<T, fp8_fnuz_t> || std::is_same_v<T, bf8_fnuz_t>);

template <index_t Size, typename A, typename B>
[[gnu::noinline]] void mfma(float* c, const A* a, const B* b, call_site site) {
    using namespace emulator;
    constexpr index_t per_lane = 8 / sizeof(A), depth = per_lane * 64 / Size;
    block_runner& block = block_runner::current();
    const index_t lane = block.lane(), position = lane % Size, group = lane / Size;
    for (index_t element = 0; element < per_lane; ++element) {
        mfma_brought.a[group * per_lane + element][position] = mfma_input(a[element]);
        mfma_brought.b[group * per_lane + element][position] = mfma_input(b[element]);
    }
    if (block.meet(0, site).lanes != ~std::uint64_t{0}) {
        throw std::logic_error(std::string(site.file) + ":" + std::to_string(site.line) +
                               ": all 64 lanes of a warp must reach an MFMA together");
    }
    if (lane == 0) {
        mfma_complete = mfma_brought;
    }
    for (index_t element = 0; element < Size * Size / 64; ++element) {
        const index_t row = element / 4 * 8 + group * 4 + element % 4;
        float sum = c[element];
        for (index_t k = 0; k < depth; ++k) {
            sum += mfma_complete.a[k][row] * mfma_complete.b[k][position];
        }
        c[element] = CK_TILE_EMULATED_GFX == 90 ? flushed(sum) : sum;
    }
}

} // namespace ck_tile::detail::amd
