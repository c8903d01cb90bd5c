// Keeps a path that is seldom taken from costing the usual path instructions or registers. These
// only steer AMD's compiler, so they do nothing on the emulator.
#pragma once

#include "ck_tile/core/arch/amd/primitives.hpp"

namespace ck_tile::detail::arch {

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
CK_TILE_DEVICE std::uint32_t unshared(std::uint32_t value) {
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

} // namespace ck_tile::detail::arch
