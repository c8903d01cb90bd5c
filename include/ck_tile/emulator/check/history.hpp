// The rules by which accesses to one place conflict. They depend on which accesses happened between
// which barriers, and not on the order in which the fibers ran.
#pragma once

#include "ck_tile/emulator/check/shadow.hpp"

namespace ck_tile::detail::emulator {

/// Who made an access, and when.
struct stamp {
    std::uint32_t block = 0;
    std::uint32_t phase = 0; ///< 1, plus the barriers that the block has passed. 0: no access.
    std::uint16_t thread = 0;
    std::uint16_t site = 0;

    std::uint32_t warp() const { return thread / CK_TILE_WARP_SIZE; }
    bool same_phase(const stamp& other) const {
        return block == other.block && phase == other.phase;
    }
    bool same_warp_and_phase(const stamp& other) const {
        return same_phase(other) && warp() == other.warp();
    }
    /// Whether nothing orders this earlier access before `later`.
    bool races(const stamp& later) const {
        return phase != 0 &&
               (block != later.block || (phase == later.phase && warp() != later.warp()));
    }
};

/// Unordered writes are legal if all of them are atomic, or if all store the same value.
struct write_history {
    stamp last;
    stamp earlier; ///< Agreed with `last` but was not ordered before it.
    bool atomic = false, changed = false, changed_in_phase = false;

    /// Records a write, and returns the one that it conflicts with, if any.
    const stamp* write(const stamp& now, const access& made, const shadow_span& span) {
        if (last.phase == 0) {
            span.take_values_of(made);
            atomic = made.kind == access_kind::atomic;
            last = now;
            return nullptr;
        }
        // An update that is not atomic agrees with nothing.
        const bool agrees =
            made.kind == access_kind::atomic
                ? atomic
                : made.kind != access_kind::add && !atomic && span.holds_values_of(made);
        span.take_values_of(made);
        if (last.races(now)) {
            if (!agrees || (last.block != now.block ? changed : changed_in_phase)) {
                return &last;
            }
            if (last.block != now.block || earlier.phase == 0 || earlier.block == now.block) {
                earlier = last;
            }
        } else if (!agrees && earlier.races(now)) {
            return &earlier;
        }
        changed |= !agrees;
        changed_in_phase = last.same_phase(now) && (changed_in_phase || !agrees);
        atomic = made.kind == access_kind::atomic;
        last = now;
        return nullptr;
    }

    /// The write that a read conflicts with, if any. A warp that has itself stored the value may
    /// read it whatever its replicas do.
    const stamp* racing(const stamp& read) const {
        return last.races(read) ? &last : atomic && earlier.races(read) ? &earlier : nullptr;
    }
};

} // namespace ck_tile::detail::emulator
