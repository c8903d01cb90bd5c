// Races, early reads and unwritten memory in the LDS of one block after another.
#pragma once

#include "ck_tile/emulator/check/history.hpp"
#include "ck_tile/emulator/check/memory_map.hpp"
#include "ck_tile/emulator/check/shadow.hpp"

namespace ck_tile::detail::emulator {

class lds_check {
  public:
    /// Records an access to the array `home`, and calls report(finding, address, the other access
    /// or null) if it is a mistake. Only a read of unwritten memory has no other access.
    template <typename Report>
    void record(const access& made, const region& home, const stamp& now, Report report) {
        cursor_.visit(made.begin, made.end, [&](history& cell, const shadow_span& span) {
            if (!is_written(cell, now)) {
                cell = {{}, cell.reader};
            }
            const auto expect_none = [&](const stamp* other, const char* finding) {
                if (other != nullptr) {
                    report(finding, span.address, other);
                }
            };
            const bool wrote = cell.last.same_warp_and_phase(now);
            if (made.kind != access_kind::store && made.kind != access_kind::async_store) {
                if ((cell.loading & bit_of(now)) != 0 || (cell.loading != 0 && !wrote)) {
                    expect_none(&cell.last, "read before its wait: no wait covers the async load");
                }
                if (home.is_array && is_untouched(cell, span, home, now)) {
                    report("read of LDS that nothing wrote", span.address, nullptr);
                }
            }
            if (made.is_load()) {
                expect_none(cell.racing(now), write_read);
                if (!cell.reader.same_phase(now) && (!wrote || cell.atomic)) {
                    cell.reader = now;
                }
                return;
            }
            if (cell.reader.same_phase(now) && cell.reader.races(now)) {
                // A read that found nothing was meant to come after the write.
                expect_none(&cell.reader, is_written(cell, now) ? read_write : write_read);
            }
            const bool is_async = made.kind == access_kind::async_store;
            if (cell.loading != 0 && !(is_async && span.holds_values_of(made))) {
                expect_none(&cell.last, "write before its wait: no wait covers the async load");
            }
            expect_none(
                cell.write(now, made, span),
                "LDS write-write race: no barrier lies between two warps' different values");
            cell.loading |= is_async ? bit_of(now) : 0;
        });
    }

    /// An async load counts as a write of the phase in which its wait stands.
    void arrive(std::uintptr_t begin, std::uintptr_t end, const stamp& issued, const stamp& now) {
        cursor_.visit(begin, end, [&](history& cell, const shadow_span&) {
            cell.loading &= ~bit_of(now);
            cell.last = issued;
            cell.last.phase = now.phase;
        });
    }

  private:
    struct history : write_history {
        /// The phase's first read. Warps run one after another, so no later one adds a conflict.
        stamp reader;
        std::uint32_t loading = 0; ///< A bit for each warp whose async load no wait has covered.
    };

    static constexpr const char* write_read =
        "LDS write-read race: no barrier lies between the two warps' accesses";
    static constexpr const char* read_write =
        "LDS read-write race: no barrier lies between the two warps' accesses";

    static std::uint32_t bit_of(const stamp& now) { return 1U << now.warp(); }
    static bool is_written(const history& cell, const stamp& now) {
        return cell.last.phase != 0 && cell.last.block == now.block;
    }

    /// Whether no plain pointer has written it either. A byte could look unwritten by chance, so
    /// this asks the same of the rest of its dword.
    static bool is_untouched(const history& cell, const shadow_span& span, const region& home,
                             const stamp& now) {
        if (is_written(cell, now)) {
            return false;
        }
        const std::uintptr_t first = span.address / 4 * 4;
        const history* const cells = &cell - span.address % 4 / span.bytes;
        for (std::uintptr_t dword = first; dword < span.address + span.bytes; dword += 4) {
            bool untouched = true;
            for (std::uintptr_t at = dword; untouched && at < dword + 4; ++at) {
                untouched = !home.holds(at) || is_written(cells[(at - first) / span.bytes], now) ||
                            *reinterpret_cast<unsigned char*>(at) == memory_map::unwritten(at);
            }
            if (untouched) {
                return true;
            }
        }
        return false;
    }

    shadow_memory<history> shadow_;
    shadow_memory<history>::cursor<false> cursor_{shadow_};
};

} // namespace ck_tile::detail::emulator
