// Checks the accesses and barriers of the blocks that run on one host thread.
#pragma once

#include "ck_tile/emulator/check/barrier_check.hpp"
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
        : reports_(launch.reports), global_(launch.global), memory_(dynamic_lds),
          barriers_(launch.reports, threads), lanes_(threads) {}

    [[gnu::cold, gnu::noinline]] void start_block(std::uint32_t block) {
        now_ = {block, 1};
        memory_.wipe_used_lds();
        for (lane& each : lanes_) {
            each.loads.clear();
        }
        barriers_.start_block();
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
        barriers_.count(now_);
        fail_if_exposed(lanes_[now_.thread]);
    }

    [[noreturn]] void fail(const std::string& finding, const access& made, std::uintptr_t address,
                           const stamp* other = nullptr) {
        reporter::fail(describe(finding, made, address, other));
    }

    void check(const access& made) {
        const region home = memory_.home_of(made);
        const bool is_global = made.space == address_space_enum::global;
        check_bounds(made, home);
        if (home.name != nullptr) {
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
        if (const stamp* issued = loads().awaited(first, count, bytes)) {
            fail_early_use(*issued, by_operation ? reports_.describe(now_) : "");
        }
    }

    /// A tile's buffer is handed out. That counts as a use, unless it goes to a fence.
    void expose_registers(const void* buffer, std::size_t count, std::size_t bytes) {
        if (const stamp* issued = loads().awaited(buffer, count, bytes)) {
            lanes_[now_.thread].exposed.emplace_back(buffer, *issued);
        }
    }
    template <typename Operand>
    void pass_to_fence(const Operand& operand) {
        if constexpr (!requires { operand.thread_buf_; }) {
            std::erase_if(lanes_[now_.thread].exposed,
                          [&](const auto& each) { return each.first == &operand; });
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
        fail_if_exposed(lanes_[now_.thread]);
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
        barriers_.reach(now_);
    }

    [[gnu::cold, gnu::noinline]] void open_barrier() {
        barriers_.open(now_);
        for (const lane& each : lanes_) {
            fail_if_exposed(each);
        }
        if (!unwritten_read_.empty()) {
            reporter::fail(unwritten_read_);
        }
        ++now_.phase;
    }

  private:
    struct lane {
        load_queue loads;
        /// Buffers that were handed out while a raw load filled them, and those loads.
        std::vector<std::pair<const void*, stamp>> exposed;
    };

    [[gnu::cold]] std::string describe(const std::string& finding, const access& made,
                                       std::uintptr_t address, const stamp* other) {
        return finding + "\n  at " + made.element_at(address) + reports_.describe(now_) +
               (other != nullptr ? reports_.describe(*other) : "");
    }

    void check_bounds(const access& made, const region& home) {
        const bool is_global = made.space == address_space_enum::global;
        if (made.space == address_space_enum::lds && home.name == nullptr) {
            fail("LDS access out of bounds: no __shared__ array holds the pointer", made,
                 made.begin);
        }
        if (is_global && home.name != nullptr) {
            fail("global access out of bounds: the view is global, but its pointer is to LDS", made,
                 made.begin);
        }
        if (home.end == 0 && (is_global || !memory_map::is_local(made.begin)) &&
            !memory_map::is_static(made.begin)) {
            fail("global access out of bounds: no live device allocation holds the pointer", made,
                 made.begin);
        }
        if (home.end != 0 && (made.begin < home.begin || made.end > home.end)) {
            fail((home.name != nullptr
                      ? "LDS access out of bounds: '" + std::string(home.name) + "'"
                      : "global access out of bounds: the allocation") +
                     " has " + std::to_string(home.end - home.begin) + " bytes",
                 made, made.begin < home.begin ? made.begin : std::max(made.begin, home.end));
        }
    }

    [[noreturn]] void fail_early_use(const stamp& issued, const std::string& use = "") {
        reporter::fail("read before its wait: a tile is used, but no fence covers its raw load" +
                       use + reports_.describe(issued));
    }
    void fail_if_exposed(const lane& of) {
        if (!of.exposed.empty()) {
            fail_early_use(of.exposed.front().second);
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
            const std::string array = ", in '" + std::string(home.name) + "'";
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
    barrier_check barriers_;
    std::vector<lane> lanes_;
    stamp now_;
    /// Kept until the phase ends, because a warp that runs later may show it to be a race.
    std::string unwritten_read_;
    std::pair<reporter::operation, std::uint16_t> recent_[61] = {};
};

} // namespace ck_tile::detail::emulator
