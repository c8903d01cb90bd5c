// The functions of core/arch/nvidia/tma.hpp on a CPU.
#pragma once

#include "ck_tile/emulator/nvidia/mbarrier.hpp"

#include <deque>
#include <map>

namespace ck_tile::detail::emulator {

/// The mbarriers of a block.
class mbarrier_table final : engine_check {
  public:
    mbarrier_table() {
        if (active_checker != nullptr) {
            active_checker->add_engine(*this);
        }
    }
    static mbarrier_table& of_block() { return block_runner::current().state<mbarrier_table>(); }

    void init(std::uint64_t* place, index_t count, call_site site) {
        const stamp now = start_operation(site, "mbarrier init");
        require_alignment(place, 8, "an mbarrier", site);
        if (count < 1 || count > most_counted) {
            fault(site, "an mbarrier counts 1 to 2^20 - 1 arrivals");
        }
        if (active_checker != nullptr) {
            active_checker->check_bytes(access_kind::store, address_space_enum::lds, place, 8);
        }
        barriers_[place].init(count, site, now);
        *place = mark;
    }

    /// Only a thread that has initialised an mbarrier passes on what it has done.
    void arrive_after_inits() {
        ++past_inits_;
        const auto is_own = [](const auto& each) {
            return each.second.initialised().thread == block_runner::current().thread();
        };
        if (active_checker != nullptr && std::any_of(barriers_.begin(), barriers_.end(), is_own)) {
            active_checker->release(inits_);
        }
    }
    void wait_for_inits(call_site site) {
        block_runner& block = block_runner::current();
        block.wait_until([&] { return past_inits_ >= block.thread_count(); }, site,
                         [] { return "waits for all threads to be past their mbarrier inits"; });
        if (active_checker != nullptr) {
            active_checker->acquire(inits_);
        }
    }

    void arrive(std::uint64_t* place, index_t bytes, call_site site) {
        const stamp now = start_operation(site, "mbarrier arrival");
        if (bytes < 0 || bytes > most_counted) {
            fault(site, "an mbarrier expects 0 to 2^20 - 1 bytes");
        }
        mbarrier& barrier = find(place, site, now);
        if (barrier.is_overrun(true)) {
            fail_overrun(barrier, now,
                         "too many arrivals: no wait for an mbarrier's phase comes "
                         "between its last arrival and this one");
        }
        barrier.arrive(bytes, now);
    }

    void load(std::uint64_t* place, const tma_box& box, call_site site) {
        const stamp now = start_operation(site, "TMA load");
        mbarrier& barrier = find(place, site, now);
        if (barrier.is_overrun(false)) {
            fail_overrun(barrier, now,
                         "wrong byte count: a TMA load may count in a phase of its "
                         "mbarrier that does not expect it");
        }
        barrier.load(box, now);
    }

    void wait(std::uint64_t* place, index_t parity, call_site site) {
        const stamp now = start_operation(site, "mbarrier wait");
        find(place, site, now).wait(parity, site, now);
    }

    void finish() const {
        for (const auto& [place, barrier] : barriers_) {
            barrier.require_no_loads("the block ends");
        }
    }

  private:
    static constexpr index_t most_counted = (1 << 20) - 1;
    /// What the 8 bytes of an initialised mbarrier hold.
    static constexpr std::uint64_t mark = 0xFFB6'FFB7'FFB8'FFB9;

    mbarrier& find(const std::uint64_t* place, call_site site, const stamp& now) {
        const auto found = barriers_.find(place);
        if (found == barriers_.end() || *place != mark) {
            const std::string finding =
                found == barriers_.end()
                    ? "uninitialised mbarrier: no init is ordered before this use"
                    : "uninitialised mbarrier: something has overwritten it since its init";
            report(finding, {now});
            fault(site, finding);
        }
        const stamp& initialised = found->second.initialised();
        if (active_checker != nullptr && active_checker->order().races(initialised)) {
            report("uninitialised mbarrier: no barrier lies between its init and this use",
                   {now, initialised});
        }
        return found->second;
    }

    /// A warp's wait that most likely passed too soon: one that repeats the phase of the wait
    /// before, or one for the phase before the first of `loading`. Null if there is none.
    const stamp* stale_wait(std::uint32_t warp, const mbarrier* loading) const {
        for (const auto& [place, barrier] : barriers_) {
            const mbarrier::wait_record& wait = barrier.latest_wait(warp);
            if (wait.is_repeat || (wait.phase == -1 && &barrier == loading)) {
                return &wait.made;
            }
        }
        return nullptr;
    }
    static constexpr const char* stale_finding =
        "wait on the wrong phase: it passes at once, since its parity names a phase that had "
        "already ended";

    [[gnu::cold]] void fail_overrun(const mbarrier& barrier, const stamp& now,
                                    const char* finding) const {
        if (const stamp* wait = stale_wait(now.warp(), nullptr)) {
            report(stale_finding, {*wait, now});
        }
        report(finding, {now, barrier.initialised()});
    }

    /// Names a race between a TMA load and a read of its destination.
    void explain(const conflict& found, const stamp& now, std::string& finding,
                 std::string& notes) override {
        const bool loads_now = found.kind == conflict::with_read;
        const stamp &load = loads_now ? now : found.earlier,
                    &read = loads_now ? found.earlier : now;
        const auto entry = std::find_if(barriers_.begin(), barriers_.end(), [&](const auto& each) {
            return each.second.agent() == load.agent;
        });
        if (entry == barriers_.end()) {
            return;
        }
        const stamp* wait = stale_wait(read.warp(), &entry->second);
        wait = wait == nullptr && loads_now ? stale_wait(load.warp(), nullptr) : wait;
        if (wait != nullptr) {
            finding = stale_finding;
            notes += active_checker->describe(*wait);
        } else if (loads_now && found.is_rewrite) {
            finding = "stage released too early: a TMA load overwrites LDS, and nothing orders it "
                      "after the end of a read";
        } else {
            finding = "missing mbarrier wait: no wait for its phase comes between a TMA load and a "
                      "use of its destination";
        }
    }

    std::map<const std::uint64_t*, mbarrier> barriers_;
    std::uint32_t past_inits_ = 0; ///< Threads.
    knowledge inits_;
};

/// The TMA stores of a block. Each reads its box only when a wait of its thread covers it.
class store_queues {
  public:
    static store_queues& of_block() { return block_runner::current().state<store_queues>(); }

    void start(const tma_box& box, call_site site) {
        queue& own = queues_[block_runner::current().thread()];
        own.stores.push_back({box, start_operation(site, "TMA store")});
        ++own.started;
        if (active_checker != nullptr) {
            block_order& order = active_checker->order();
            if (own.agent == 0) {
                own.agent = order.new_agent("a TMA store's box is reused before its wait");
                own.writer = order.new_agent(
                    "a TMA store may be writing it until a ring's sync() or the kernel's end");
            }
            box.check({own.agent, own.started}, {own.writer, own.started});
        }
    }

    /// Unless it `covers_writes`, it waits only until the boxes have been read out of LDS.
    void wait(std::size_t pending, bool covers_writes) {
        const auto found = queues_.find(block_runner::current().thread());
        if (found == queues_.end()) {
            return;
        }
        queue& own = found->second;
        for (; own.stores.size() > pending; own.stores.pop_front()) {
            own.stores.front().box.copy();
        }
        if (active_checker != nullptr) {
            active_checker->order().learn(own.agent, own.started - own.stores.size());
            if (covers_writes) {
                active_checker->order().learn(own.writer, own.started - own.stores.size());
            }
        }
    }

    void finish() const {
        for (const auto& [thread, each] : queues_) {
            if (!each.stores.empty()) {
                report(
                    "missing TMA store wait: the block ends, and gives up its LDS, before a wait "
                    "has covered a TMA store",
                    {each.stores.front().issued});
            }
        }
    }

  private:
    struct store {
        tma_box box;
        stamp issued;
    };
    struct queue {
        std::deque<store> stores;
        std::uint32_t started = 0;
        /// What reads the boxes, and what writes them. 0 until the checker has given them one.
        agent_id agent = 0, writer = 0;
    };

    std::map<std::uint32_t, queue> queues_; ///< By thread.
};

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::ptx {

inline bool encode_tensor_map(tensor_map& map, const void* data, std::uint32_t element_bytes,
                              const std::uint64_t (&lengths)[3],
                              const std::uint64_t (&byte_strides)[2], std::uint32_t box_lines,
                              std::uint32_t box_bytes, bool /*reads_ahead*/ = false) {
    emulator::tensor_description tensor{static_cast<char*>(const_cast<void*>(data)),
                                        {},
                                        {},
                                        static_cast<index_t>(element_bytes),
                                        static_cast<index_t>(box_lines),
                                        static_cast<index_t>(box_bytes)};
    std::copy_n(lengths, 3, tensor.lengths);
    std::copy_n(byte_strides, 2, tensor.byte_strides);
    std::memcpy(&map, &tensor, sizeof tensor);
    return tensor.is_valid();
}
inline bool device_has_tma() { return true; }
inline void prefetch_tensormap(const tensor_map&) {}

inline void mbarrier_init(std::uint64_t* barrier, index_t arrivals, call_site site) {
    const emulator::emulator_code guard;
    emulator::mbarrier_table::of_block().init(barrier, arrivals, site);
}
inline void cluster_arrive_after_inits(call_site) {
    const emulator::emulator_code guard;
    emulator::mbarrier_table::of_block().arrive_after_inits();
}
inline void cluster_wait_for_inits(call_site site) {
    const emulator::emulator_code guard;
    emulator::mbarrier_table::of_block().wait_for_inits(site);
}
inline void mbarrier_arrive_expect_tx(std::uint64_t* barrier, index_t bytes, call_site site) {
    const emulator::emulator_code guard;
    emulator::mbarrier_table::of_block().arrive(barrier, bytes, site);
}
inline void mbarrier_arrive(std::uint64_t* barrier, call_site site) {
    mbarrier_arrive_expect_tx(barrier, 0, site);
}
inline void mbarrier_arrive_cluster(std::uint64_t* barrier, index_t rank, call_site site) {
    emulator::require_own_rank(rank, site);
    mbarrier_arrive_expect_tx(barrier, 0, site);
}
inline void mbarrier_wait_parity(std::uint64_t* barrier, index_t parity, call_site site) {
    const emulator::emulator_code guard;
    emulator::mbarrier_table::of_block().wait(barrier, parity, site);
}

inline void tma_load(void* to, const tensor_map& from, box_origin at, std::uint64_t* barrier,
                     bool to_pair, call_site site) {
    const emulator::emulator_code guard;
    emulator::require_map_in_place(&from, site);
    emulator::require_own_rank(to_pair ? 1 : 0, site);
    emulator::mbarrier_table::of_block().load(
        barrier, {from, at, to, emulator::access_kind::load, site}, site);
}
inline void tma_store_and_commit(const tensor_map& to, box_origin at, const void* from,
                                 call_site site) {
    const emulator::emulator_code guard;
    emulator::require_map_in_place(&to, site);
    emulator::store_queues::of_block().start({to, at, from, emulator::access_kind::store, site},
                                             site);
}
inline void tma_add_and_commit(const tensor_map& to, box_origin at, const void* from,
                               call_site site) {
    const emulator::emulator_code guard;
    emulator::require_map_in_place(&to, site);
    emulator::store_queues::of_block().start({to, at, from, emulator::access_kind::atomic, site},
                                             site);
}
template <index_t Pending>
void bulk_wait_group_read() {
    const emulator::emulator_code guard;
    emulator::store_queues::of_block().wait(Pending, false);
}
inline void bulk_wait_all_and_fence() {
    const emulator::emulator_code guard;
    emulator::store_queues::of_block().wait(0, true);
}

} // namespace ck_tile::detail::ptx
