// Checks the accesses and barriers of the blocks that run on one host thread.
#pragma once

#include "ck_tile/emulator/check/lds_check.hpp"
#include "ck_tile/emulator/check/load_queue.hpp"
#include "ck_tile/emulator/check/report.hpp"

namespace ck_tile::detail::emulator {

/// What the checkers of a launch share.
struct checked_launch {
    explicit checked_launch(dim3 grid) : reports(grid) {}

    reporter reports;
    shadow_memory<write_history> global;
};

class checker {
  public:
    checker(checked_launch& launch, std::size_t threads, region dynamic_lds)
        : reports_(launch.reports), global_(launch.global), memory_(dynamic_lds), lanes_(threads) {}

    [[gnu::cold, gnu::noinline]] void start_block(std::uint32_t block) {
        now_ = {block, 1};
        memory_.wipe_used_lds();
        for (lane& each : lanes_) {
            each.loads.clear();
            each.operations = 0;
        }
    }
    void switch_to(std::uint32_t thread) { now_.thread = static_cast<std::uint16_t>(thread); }
    load_queue& loads() { return lanes_[now_.thread].loads; }

    /// Names the operation to which the accesses that follow belong.
    [[gnu::noinline]] void start_operation(call_site site, const char* name) {
        const reporter::operation wanted{site, name};
        auto& [cached, number] = recent_[site.line % std::size(recent_)];
        if (cached != wanted) {
            cached = wanted;
            number = reports_.number_of(wanted);
        }
        now_.site = number;
        ++lanes_[now_.thread].operations;
    }

    [[noreturn]] void fail(const std::string& finding, const access& made, std::uintptr_t address,
                           const stamp* other = nullptr) {
        reporter::fail(describe(finding, made, address, other));
    }

    void check(const access& made) {
        const region home = memory_.home_of(made);
        const bool is_global = made.space == address_space_enum::global;
        if (home.end == 0 ? is_global && !memory_map::is_static(made.begin)
                          : made.begin < home.begin || made.end > home.end) {
            fail_bounds(made, home);
        }
        if (home.name != nullptr || made.space == address_space_enum::lds) {
            check_lds(made, home);
        } else if (!made.is_load() && (home.end != 0 || is_global)) {
            global_.visit(made.begin, made.end, [&](write_history& cell, const shadow_span& span) {
                if (const stamp* other = cell.write(now_, made, span)) {
                    fail(other->block != now_.block
                             ? "global write-write race: two blocks write different values"
                             : "global write-write race: no barrier lies between two warps' "
                               "different values",
                         made, span.address, other);
                }
            });
        }
    }

    /// A raw load is about to give an element of a tile this value.
    [[gnu::noinline]] void await(const void* element, const void* value, std::size_t bytes) {
        const auto address = reinterpret_cast<std::uintptr_t>(element);
        load_queue::load started{now_, address, address + bytes, false};
        std::memcpy(started.value, value, bytes);
        loads().add(started);
    }
    /// At least one of `count` elements of a tile is used, by the current operation or elsewhere.
    void use_registers(const void* first, std::size_t count, std::size_t bytes,
                       bool by_operation = false) {
        if (loads().has_raw_loads()) {
            fail_if_awaited(static_cast<const char*>(first), count, bytes, by_operation);
        }
    }

    /// All elements of these tiles are used.
    template <typename... Tiles>
    void use_tiles(const Tiles&... tiles) {
        const auto use = [&](const auto& elements) {
            for (const auto& element : elements) {
                use_registers(&element, 1, sizeof element);
            }
        };
        (use(tiles.thread_buf_), ...);
    }

    [[gnu::noinline]] void wait_for_accesses(index_t pending) {
        loads().wait_for_accesses(pending, [&](const auto& load) {
            lds_.arrive(load.begin, load.end, load.issued, now_);
        });
    }
    [[gnu::noinline]] void wait_for_stages(index_t pending, index_t stage_bytes) {
        loads().wait_for_stages(pending, stage_bytes, [&](const auto& load) {
            lds_.arrive(load.begin, load.end, load.issued, now_);
        });
    }

    void reach_barrier(call_site site) {
        start_operation(site, "barrier");
        lanes_[now_.thread].barrier = now_;
    }

    /// A barrier is one instruction of a whole warp. Lanes may have exited, but not gone past it.
    [[gnu::cold, gnu::noinline]] void open_barrier() {
        for (std::size_t first = 0; first < lanes_.size(); first += CK_TILE_WARP_SIZE) {
            const std::size_t end = std::min<std::size_t>(first + CK_TILE_WARP_SIZE, lanes_.size());
            const lane* waiting = nullptr;
            std::uint64_t most = 0;
            for (std::size_t i = first; i < end; ++i) {
                if (lanes_[i].barrier.same_phase(now_)) {
                    waiting = waiting != nullptr ? waiting : &lanes_[i];
                    most = std::max(most, lanes_[i].operations);
                }
            }
            for (std::size_t i = first; waiting != nullptr && i < end; ++i) {
                const bool waits = lanes_[i].barrier.same_phase(now_);
                if (waits ? lanes_[i].barrier.site != waiting->barrier.site
                          : lanes_[i].operations >= most) {
                    reporter::fail("barrier that can never meet: lane " +
                                   std::to_string(i - first) +
                                   (waits ? " of its warp waits at another"
                                          : " of its warp went on without it") +
                                   reports_.describe(waiting->barrier) +
                                   (waits ? reports_.describe(lanes_[i].barrier) : ""));
                }
            }
        }
        if (!unwritten_read_.empty()) {
            reporter::fail(unwritten_read_);
        }
        for (lane& each : lanes_) {
            each.operations = 0;
        }
        ++now_.phase;
    }

  private:
    struct lane {
        load_queue loads;
        stamp barrier;
        std::uint64_t operations = 0; ///< In this phase.
    };

    [[gnu::cold]] std::string describe(const std::string& finding, const access& made,
                                       std::uintptr_t address, const stamp* other) {
        return finding + "\n  at " + made.element_at(address) + reports_.describe(now_) +
               (other != nullptr ? reports_.describe(*other) : "");
    }

    [[noreturn]] void fail_bounds(const access& made, const region& home) {
        const std::string size = " has " + std::to_string(home.end - home.begin) + " bytes";
        fail(home.name != nullptr
                 ? "LDS access out of bounds: '" + std::string(home.name) + "'" + size
             : home.end != 0
                 ? "global access out of bounds: the allocation" + size
                 : "global access out of bounds: no live device allocation holds the pointer",
             made, made.begin < home.begin ? made.begin : std::max(made.begin, home.end));
    }

    [[gnu::noinline]] void fail_if_awaited(const char* first, std::size_t count, std::size_t bytes,
                                           bool by_operation) {
        const load_queue::load* awaited = loads().awaited(first);
        for (std::size_t i = 1; awaited != nullptr && i < count; ++i) {
            awaited = loads().awaited(first + i * bytes);
        }
        if (awaited != nullptr) {
            reporter::fail(
                "read before its wait: a tile is used, but no fence covers its raw load" +
                (by_operation ? reports_.describe(now_) : "") + reports_.describe(awaited->issued));
        }
    }

    void check_lds(const access& made, const region& home) {
        if (made.is_unused) {
            return;
        }
        const auto report = [&](const char* finding, std::uintptr_t address, const stamp* other) {
            if (other == nullptr && !unwritten_read_.empty()) {
                return;
            }
            const std::string array =
                home.name != nullptr ? ", in '" + std::string(home.name) + "'" : "";
            if (other != nullptr) {
                fail(finding + array, made, address, other);
            }
            unwritten_read_ = describe(finding + array, made, address, nullptr);
        };
        lds_.record(made, home, now_, report);
        if (made.kind == access_kind::async_store) {
            loads().add({now_, made.begin, made.end, true});
        }
    }

    reporter& reports_;
    shadow_memory<write_history>::cursor<true> global_;
    lds_check lds_;
    memory_map memory_;
    std::vector<lane> lanes_;
    stamp now_;
    /// Kept until the phase ends, because a warp that runs later may show it to be a race.
    std::string unwritten_read_;
    std::pair<reporter::operation, std::uint16_t> recent_[61] = {};
};

} // namespace ck_tile::detail::emulator
