// Checks the accesses and barriers of the blocks that run on one host thread.
#pragma once

#include "ck_tile/emulator/check/engine_check.hpp"
#include "ck_tile/emulator/check/global_check.hpp"
#include "ck_tile/emulator/check/lds_check.hpp"
#include "ck_tile/emulator/check/race_text.hpp"
#include "ck_tile/emulator/check/register_check.hpp"

namespace ck_tile::detail::emulator {

/// What the checkers of a launch share.
struct checked_launch {
    shadow_budget budget;
    global_check::shadow global;
    flag_table flags;
};

/// When an asynchronous engine makes an access. It has finished for the warps that have learned
/// that time.
struct engine_time {
    agent_id agent;
    std::uint32_t time;
};

/// Call its members on a kernel's thread, under an emulator_code.
class checker {
  public:
    /// `let_others_run` returns when no other thread of the block can go on.
    checker(checked_launch& launch, reporter& reports, std::size_t threads, region dynamic_lds,
            void (*let_others_run)())
        : reports_(reports), order_(launch.flags, threads),
          global_(launch.global, launch.budget, order_), lds_(launch.budget, order_),
          memory_(dynamic_lds), barriers_(reports, threads),
          registers_(threads, register_check(reports)), let_others_run_(let_others_run) {}

    [[gnu::cold, gnu::noinline]] void start_block(std::uint32_t block) {
        order_.start_block(block);
        memory_.wipe_used_lds();
        for (register_check& each : registers_) {
            each.loads.clear();
        }
        barriers_.start_block();
        engines_.clear();
    }

    block_order& order() { return order_; }
    memory_map& memory() { return memory_; }
    register_check& registers() { return registers_[order_.now().thread]; }
    load_queue& loads() { return registers().loads; }

    /// It takes part until the block ends.
    void add_engine(engine_check& engine) { engines_.push_back(&engine); }
    /// A line of a report.
    std::string describe(const stamp& made) { return reports_.describe(made); }

    // Synchronisation by the running warp.
    void release(knowledge& to) { order_.release(order_.now().warp(), to); }
    void acquire(const knowledge& from) { order_.acquire(order_.now().warp(), from); }

    /// Names the operation to which the accesses that follow belong.
    [[gnu::noinline]] void start_operation(call_site site, const char* name,
                                           bool in_lockstep = false) {
        start({site, name}, site.line() * 31 + site.column(), in_lockstep);
        barriers_.reach_operation(order_.now());
        registers().fail_if_exposed();
    }
    /// The same for an access through a plain pointer, which the code at `code` makes.
    void start_operation(const void* code, const char* name) {
        start({{}, name, code}, reinterpret_cast<std::uintptr_t>(code), false);
    }

    /// Reports a mistake of the current operation.
    [[noreturn, gnu::cold]] void fail(const std::string& finding) {
        reporter::fail(finding + reports_.describe(order_.now()));
    }
    [[noreturn, gnu::cold]] void fail(const std::string& finding, const access& made,
                                      std::uintptr_t address, const stamp* other = nullptr,
                                      const std::string& notes = "") {
        reporter::fail(finding + "\n  at " + made.element_at(address, memory_.home_of(made).begin) +
                       reports_.describe(order_.now()) +
                       (other != nullptr ? reports_.describe(*other) : "") + notes);
    }

    /// Checks the bounds of an access, and its order against the others. Only the running thread
    /// can make an access `by` an engine, which is checked against what that thread knows.
    void check(const access& made, const engine_time* by = nullptr) {
        const region home = memory_.home_of(made);
        check_bounds(made, home);
        stamp now = order_.now();
        if (by != nullptr) {
            now.agent = by->agent;
            now.time = by->time;
        }
        conflict found;
        if (home.name != nullptr) {
            found = lds_.record(made, home, now);
        } else if (home.high != 0 || made.space == address_space_enum::global) {
            found = global_.record(made, now);
        }
        if (found.kind != conflict::none) [[unlikely]] {
            report(found, made, home, now);
        }
        if (made.kind == access_kind::async_store && home.name != nullptr) {
            loads().add({now, made.begin, made.end, true});
        }
    }

    /// The same for a run of bytes that belongs to no view. A store with no `values` agrees with
    /// no other.
    [[gnu::noinline]] void check_bytes(access_kind kind, address_space_enum space,
                                       const void* first, std::size_t bytes,
                                       const void* values = nullptr,
                                       const engine_time* by = nullptr) {
        check(access_to(kind, space, first, bytes, values), by);
    }
    static access access_to(access_kind kind, address_space_enum space, const void* first,
                            std::size_t bytes, const void* values = nullptr) {
        const auto begin = reinterpret_cast<std::uintptr_t>(first);
        return {kind, {}, space, begin, bytes, bytes, begin, begin + bytes, values};
    }

    void check_bounds(const access& made, const region& home) {
        if ((made.space == address_space_enum::lds && home.name == nullptr) ||
            (made.space == address_space_enum::global && home.name != nullptr) ||
            made.begin < home.begin || made.end > home.end) [[unlikely]] {
            check_stranger(made, home);
        }
    }

    /// A raw load is about to give an element of a tile this value.
    [[gnu::noinline]] void await(const void* element, const void* value, std::size_t bytes) {
        const auto address = reinterpret_cast<std::uintptr_t>(element);
        load_queue::load started{order_.now(), address, address + bytes, false};
        std::memcpy(started.value, value, bytes);
        loads().add(started);
    }
    /// At least one of `count` elements of a tile is used, by the current operation or elsewhere.
    void use_registers(const void* first, std::size_t count, std::size_t bytes,
                       bool by_operation = false) {
        registers().use(first, count, bytes, by_operation ? &order_.now() : nullptr);
        use_beside_engines(first, count * bytes, by_operation);
    }
    /// The same, for registers that no raw load can be filling.
    void use_beside_engines(const void* first, std::size_t bytes, bool by_operation) {
        for (engine_check* engine : engines_) {
            engine->use_registers(first, bytes, by_operation ? &order_.now() : nullptr);
        }
    }
    /// All elements of these tiles are used.
    template <typename... Tiles>
    void use_tiles(const Tiles&... tiles) {
        const auto use = [&](const auto& elements) {
            for (const auto& element : elements) {
                use_registers(static_cast<const void*>(&element), 1, sizeof element);
            }
        };
        (use_beside_engines(&tiles.thread_buf_, sizeof tiles.thread_buf_, false), ...);
        if (loads().fills_registers()) {
            (use(tiles.thread_buf_), ...);
        }
    }
    void expose_registers(const void* buffer, std::size_t count, std::size_t bytes) {
        registers().expose(buffer, count, bytes);
    }
    template <typename Operand>
    void pass_to_fence(const Operand& operand) {
        if constexpr (!requires { operand.thread_buf_; }) {
            registers().pass_to_fence(&operand);
        }
    }

    [[gnu::noinline]] void wait_for_accesses(index_t pending) {
        registers().fail_if_exposed();
        loads().wait_for_accesses(pending, [&](const auto& load) { arrive(load); });
    }
    [[gnu::noinline]] void wait_for_stages(index_t pending, index_t stage_bytes) {
        loads().wait_for_stages(pending, stage_bytes, [&](const auto& load) { arrive(load); });
    }

    void reach_barrier(call_site site) {
        start_operation(site, "barrier");
        barriers_.reach_barrier(order_.now());
    }
    /// For the scheduler, when all lanes of a warp have come to a barrier.
    void enter_barrier(std::uint32_t warp, knowledge& barrier) {
        order_.release(warp, barrier);
        barriers_.enter_barrier(warp);
    }
    void leave_barrier(std::uint32_t warp, const knowledge& barrier) {
        order_.pass_barrier(warp, barrier);
        barriers_.leave_barrier(warp);
    }

  private:
    void start(const reporter::operation& wanted, std::size_t hash, bool in_lockstep) {
        auto& [cached, number] = recent_[hash % std::size(recent_)];
        if (cached != wanted) {
            cached = wanted;
            number = reports_.number_of(wanted);
        }
        order_.start_operation(number, in_lockstep);
        barriers_.count(order_.now());
    }

    void arrive(const load_queue::load& load) {
        lds_.arrive(load.begin, load.end, load.issued, order_.now());
    }

    /// An access that is not inside a region of its address space.
    [[gnu::cold, gnu::noinline]] void check_stranger(const access& made, const region& home) {
        const bool is_global = made.space == address_space_enum::global;
        if (made.space == address_space_enum::lds && home.name == nullptr) {
            fail("LDS access out of bounds: no __shared__ array holds the pointer", made,
                 made.begin);
        }
        if (is_global && home.name != nullptr) {
            fail("global access out of bounds: the view is global, but its pointer is to LDS", made,
                 made.begin);
        }
        if (home.high != 0) {
            fail((home.name != nullptr
                      ? "LDS access out of bounds: '" + std::string(home.name) + "'"
                      : "global access out of bounds: the allocation") +
                     " has " + std::to_string(home.end - home.begin) + " bytes",
                 made, made.begin < home.begin ? made.begin : std::max(made.begin, home.end));
        }
        if ((is_global || !memory_map::is_local(made.begin)) &&
            !memory_map::is_static(made.begin)) {
            fail("global access out of bounds: no live device allocation holds the pointer", made,
                 made.begin);
        }
    }

    [[noreturn, gnu::cold, gnu::noinline]] void report(const conflict& found, const access& made,
                                                       const region& home, const stamp& now) {
        std::string finding =
            describe_conflict(found, made, home.name != nullptr, now, order_, barriers_);
        std::string notes;
        for (engine_check* engine : engines_) {
            engine->explain(found, now, finding, notes);
        }
        if (home.name != nullptr) {
            finding += ", in '" + std::string(home.name) + "'";
        }
        if (found.kind == conflict::unwritten) {
            // A thread that runs later may show it to be a race, which says more.
            let_others_run_();
            order_.start_operation(now.operation, false);
            fail(finding, made, found.address);
        }
        fail(finding, made, found.address, &found.earlier, notes);
    }

    reporter& reports_;
    block_order order_;
    global_check global_;
    lds_check lds_;
    memory_map memory_;
    barrier_check barriers_;
    std::vector<register_check> registers_;
    std::vector<engine_check*> engines_;
    void (*let_others_run_)();
    std::pair<reporter::operation, std::uint32_t> recent_[509] = {};
};

} // namespace ck_tile::detail::emulator
