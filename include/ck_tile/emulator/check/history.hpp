// The rules by which a write conflicts with other accesses to its place, in LDS and global memory.
#pragma once

#include "ck_tile/emulator/check/order.hpp"
#include "ck_tile/emulator/check/shadow.hpp"

namespace ck_tile::detail::emulator {

/// An earlier access that the current one conflicts with.
struct conflict {
    enum kind_of_conflict { none, with_write, with_read, with_async_load, with_proxy, unwritten };

    kind_of_conflict kind = none;
    stamp earlier = {};
    std::uintptr_t address = 0;
    /// The write came from the same line as the one that it replaced, as it does in a loop.
    bool is_rewrite = false;

    /// Keeps the first that is found, except that a race explains a read of unwritten memory.
    void note(kind_of_conflict found, const stamp& other, std::uintptr_t at, bool rewrite = false) {
        if (kind == none || (kind == unwritten && found != unwritten)) {
            *this = {found, other, at, rewrite};
        }
    }
};

/// Unordered writes are legal if all of them are atomic, or if all store the same value.
struct write_history {
    stamp last;
    /// A write that agreed with `last` and was not ordered before it, or else the latest write of
    /// another value.
    stamp other;
    bool other_agrees = false;
    bool atomic = false, observed = false, rewritten = false;
    bool has_values = false;     ///< Whether the shadow holds what `last` left in memory.
    bool spares_readers = false; ///< No write here is taken to race with a read.

    /// Whether `made` would store what is there. An update that is not atomic agrees with nothing.
    bool agrees_with(const access& made, const shadow_span& span) const {
        return last.time != 0 &&
               (made.kind == access_kind::atomic
                    ? atomic
                    : made.kind != access_kind::add && has_values && span.holds_values_of(made));
    }

    void write(const block_order& order, const stamp& now, const access& made, bool agrees,
               const shadow_span& span, conflict& found) {
        span.take_values_of(made);
        if (last.time != 0) {
            if (!agrees && order.races(last)) {
                found.note(conflict::with_write, last, span.address);
            } else if (!(agrees && other_agrees) && !has_seen_all(now) && order.races(other)) {
                found.note(conflict::with_write, other, span.address);
            }
            if (!agrees) {
                other = last;
                other_agrees = false;
            } else if (is_better_witness(now) && (last.block != now.block || order.races(last))) {
                other = last;
                other_agrees = true;
            }
            rewritten =
                last.operation == now.operation && last.same_agent(now) && !order.races(last);
        }
        atomic = made.kind == access_kind::atomic;
        has_values = made.values != nullptr && made.kind != access_kind::add && !atomic;
        observed = made.observes;
        last = now;
    }

    /// A thread may read a value that it, or a thread before it, has stored, whatever replicas do.
    void read(const block_order& order, const stamp& now, std::uintptr_t address,
              conflict& found) const {
        if (order.races(last)) {
            // Of several blocks' copies only two are kept, and the reader's may not be one.
            const bool has_own_copy =
                other_agrees && !atomic &&
                ((last.block != now.block && other.block != last.block) || !order.races(other));
            if (!has_own_copy && !spares_readers) {
                found.note(conflict::with_write, last, address, rewritten);
            }
        } else if (atomic && other_agrees && !has_seen_all(now) && order.races(other)) {
            found.note(conflict::with_write, other, address);
        }
    }

  private:
    /// The last atomic on a counter tells its block that all the others have happened.
    bool has_seen_all(const stamp& now) const { return observed && last.block == now.block; }

    /// Whether `last` races with more of what may follow than `other` does.
    bool is_better_witness(const stamp& now) const {
        if (!other_agrees || last.block != now.block) {
            return true;
        }
        return other.block == now.block && (last.agent != now.agent || other.agent == now.agent);
    }
};

} // namespace ck_tile::detail::emulator
