// Keeps a path that is seldom taken from costing the usual path instructions or registers. On the
// emulator, which has no compiler to steer, each function takes the plainest form.
#pragma once

#include "ck_tile/core/arch/amd/primitives.hpp"

namespace ck_tile::detail::arch {

using one_register = std::uint32_t __attribute__((vector_size(4)));
using two_registers = std::uint32_t __attribute__((vector_size(8)));
using four_registers = std::uint32_t __attribute__((vector_size(16)));

/// A word as one value to the compiler, which otherwise takes it apart where two paths join.
template <std::size_t Bytes>
using in_registers =
    std::conditional_t<Bytes == 16, four_registers,
                       std::conditional_t<Bytes == 8, two_registers, one_register>>;

/// The condition of a branch that one lane needs and the others can take too. A divergent branch
/// would make the compiler restructure the whole kernel around its traps.
CK_TILE_DEVICE bool in_any_lane(bool vote) {
#if CK_TILE_DETAIL_DEVICE_PASS
    return amd::ballot(vote, {}) != 0;
#else
    return vote;
#endif
}

/// Returns the value, at no cost. The compiler shares no sum of it with one of another call.
template <typename Integer>
CK_TILE_DEVICE Integer unshared(Integer value) {
#if CK_TILE_DETAIL_DEVICE_PASS
    return __builtin_annotation(value, "");
#else
    return value;
#endif
}

/// Returns a copy, with one instruction. What is computed from it cannot move out of the branch.
/// Unlike an empty assembly statement, it lets the compiler delete a branch that has no effect.
CK_TILE_DEVICE std::uint32_t fresh_copy(std::uint32_t value) {
#if CK_TILE_DETAIL_DEVICE_PASS
    constexpr int own_lane = 0xE4;
    return amd::v_mov_dpp<own_lane>(value, {});
#else
    return value;
#endif
}
CK_TILE_DEVICE std::uint64_t fresh_copy(std::uint64_t value) {
    return value >> 32 << 32 | fresh_copy(static_cast<std::uint32_t>(value));
}

/// Makes the compiler wait here for a word that is being loaded. If it waited in a branch that may
/// be skipped, it would wait again in the next, and so for every store in between.
template <typename Word>
CK_TILE_DEVICE void wait_for_value([[maybe_unused]] Word word) {
#if CK_TILE_DETAIL_DEVICE_PASS
    if constexpr (sizeof(Word) >= 4) {
        asm volatile("" : : "v"(bit_cast<amd::native<Word>>(word)));
    }
#endif
}

} // namespace ck_tile::detail::arch
