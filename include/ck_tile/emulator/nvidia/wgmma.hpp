// The functions of core/arch/nvidia/wgmma.hpp on a CPU.
#pragma once

#include "ck_tile/emulator/nvidia/instructions.hpp"
#include "ck_tile/emulator/nvidia/wgmma_queue.hpp"

#include <cwchar>

namespace ck_tile::detail::emulator {

/// The wgmmas of a block.
class tensor_cores final : engine_check {
  public:
    tensor_cores() {
        if (active_checker != nullptr) {
            active_checker->add_engine(*this);
            // It takes two passes over the device's memory, so only one block looks.
            looks_for_poison_ = !watches_pointers && active_checker->order().now().block == 0 &&
                                !is_poison_in_device_memory();
        }
    }

    /// For an instruction of the whole warp. Calls f(the warp's queue) once.
    template <typename F>
    static void with_queue(call_site site, const char* name, F f) {
        block_runner::current().whole_warp(site, name, &f,
                                           [&](auto) { f(of_block().own_queue()); });
    }

    [[gnu::noinline]] static void start(const wgmma_shape& shape, wgmma_operands own,
                                        call_site site) {
        block_runner::current().whole_warp(
            site, "a wgmma", &own, [&](wgmma_operands* const* lanes) {
                for (index_t lane = 1; lane < 32; ++lane) {
                    if (lanes[lane]->a != lanes[0]->a || lanes[lane]->b != lanes[0]->b) {
                        fault(site, "the lanes of a warp pass different descriptors to a wgmma");
                    }
                }
                tensor_cores& cores = of_block();
                cores.own_queue().start(shape, lanes, own_warp() % 4 * 16, site);
                cores.meet_warpgroup({site, own.a, own.b});
            });
    }

    void finish() const {
        for (const wgmma_queue& each : queues_) {
            each.finish();
        }
        if (looks_for_poison_ && is_poison_in_device_memory()) {
            report("accumulator used before its wait: device memory has received the NaN that "
                   "stands in an accumulator between a wgmma and its wait. With "
                   "CK_TILE_CHECK_POINTERS the report names the line of the read",
                   first_wgmmas_);
        }
    }

  private:
    struct instruction {
        call_site site;
        std::uint64_t a, b;
    };
    struct warpgroup {
        instruction current;
        std::uint32_t arrivals = 0; ///< Of its warps, at all wgmmas so far.
    };

    static tensor_cores& of_block() { return block_runner::current().state<tensor_cores>(); }
    static std::uint32_t own_warp() { return block_runner::current().thread() / 32; }
    wgmma_queue& own_queue() { return queues_[own_warp()]; }

    /// The four warps issue each wgmma together. That orders none of their memory accesses.
    void meet_warpgroup(const instruction& own) {
        warpgroup& group = warpgroups_[own_warp() / 4];
        const std::uint32_t number = group.arrivals++ / 4;
        if (group.arrivals % 4 == 1) {
            group.current = own;
            if (looks_for_poison_) {
                add_once(first_wgmmas_, active_checker->order().now());
            }
        } else if (!(own.site == group.current.site)) {
            fault(own.site, "all 4 warps of a warpgroup must reach a wgmma together, and another "
                            "is at " +
                                name_of(group.current.site));
        } else if (own.a != group.current.a || own.b != group.current.b) {
            fault(own.site, "the warps of a warpgroup pass different descriptors to a wgmma");
        }
        block_runner::current().wait_until([&] { return group.arrivals / 4 > number; }, own.site,
                                           [&] {
                                               return "is at a wgmma that only " +
                                                      std::to_string(group.arrivals % 4) +
                                                      " of its warpgroup's 4 warps reach";
                                           });
    }

    /// Arithmetic keeps a NaN's bits, so this finds where an unseen read of an accumulator went.
    [[gnu::cold]] static bool is_poison_in_device_memory() {
        static_assert(sizeof(wchar_t) == sizeof register_poison);
        static constexpr std::size_t most_bytes = std::size_t{64} << 20;
        return allocations::live().any_of([](const region& each) {
            return std::wmemchr(reinterpret_cast<const wchar_t*>(each.begin), register_poison,
                                std::min(each.end - each.begin, most_bytes) / 4) != nullptr;
        });
    }

    void use_registers(const void* first, std::size_t bytes, const stamp* operation) override {
        own_queue().use_registers(block_runner::current().lane(), first, bytes, operation);
    }
    void explain(const conflict& found, const stamp&, std::string&, std::string& notes) override {
        if (found.kind == conflict::with_read && found.earlier.is_by_engine()) {
            notes += queues_[found.earlier.warp()].missing_commit();
        }
    }

    wgmma_queue queues_[max_block_threads / 32];
    warpgroup warpgroups_[max_block_threads / 128];
    bool looks_for_poison_ = false;
    std::vector<stamp> first_wgmmas_; ///< The first from each line.
};

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::ptx {

template <typename T, index_t N>
struct wgmma {
    static_assert(0 < N && N <= 256 && N % 8 == 0, "wgmma's N is a multiple of 8 up to 256");
    static_assert(std::is_same_v<T, fp16_t> || std::is_same_v<T, bf16_t> ||
                      std::is_same_v<T, fp8_ocp_t> || std::is_same_v<T, bf8_ocp_t> ||
                      (std::is_same_v<T, std::int8_t> && (N <= 16 || N % 32 == 0)),
                  "wgmma takes fp16, bf16, an OCP 8-bit float, or int8 with an N of 8, 16 or a "
                  "multiple of 32");

    template <int ATransposed, int BTransposed>
    static void start(sum_of<T>* d, std::uint64_t a, std::uint64_t b, int adds,
                      call_site site = here()) {
        emulator::tensor_cores::start(shape<false, ATransposed, BTransposed>(),
                                      {reinterpret_cast<float*>(d), a, b, {}, adds != 0}, site);
    }
    template <int, int BTransposed>
    static void start(sum_of<T>* d, dwords<4> a, std::uint64_t b, int adds,
                      call_site site = here()) {
        emulator::tensor_cores::start(shape<true, 0, BTransposed>(),
                                      {reinterpret_cast<float*>(d), 0, b, a, adds != 0}, site);
    }

  private:
    template <bool AInRegisters, int ATransposed, int BTransposed>
    static emulator::wgmma_shape shape() {
        static_assert(sizeof(T) == 2 || !(ATransposed || BTransposed),
                      "wgmma transposes only 16-bit elements");
        return {emulator::element_type::of<T>(), N, AInRegisters, ATransposed != 0,
                BTransposed != 0};
    }
};

inline std::uint32_t assume_uniform(std::uint32_t value) { return value; }
inline bool elect() { return threadIdx.x % 32 == 0; }

inline std::uint32_t descriptor_address(const void* pointer) {
    const emulator::emulator_code guard;
    return emulator::block_runner::current().state<emulator::lds_addresses>().address_of(pointer);
}

inline void wgmma_fence(call_site site) {
    emulator::tensor_cores::with_queue(site, "a wgmma fence", [](auto& queue) { queue.fence(); });
}
inline void wgmma_commit_group(call_site site) {
    emulator::tensor_cores::with_queue(site, "a wgmma commit", [](auto& queue) { queue.commit(); });
}
template <index_t Pending>
void wgmma_wait_group(call_site site) {
    emulator::tensor_cores::with_queue(site, "a wgmma wait",
                                       [&](auto& queue) { queue.wait(Pending, site); });
}

inline void pin(float&) {}
inline void pin(std::uint32_t&) {}
inline void pin(std::int32_t&) {}

inline void fence_proxy_async() {
    if (emulator::active_checker != nullptr) {
        const emulator::emulator_code guard;
        emulator::active_checker->order().fence_proxy();
    }
}

template <index_t Registers>
void setmaxnreg_dec() {
    static_assert(24 <= Registers && Registers <= 256 && Registers % 8 == 0,
                  "setmaxnreg takes a multiple of 8 from 24 to 256");
}
template <index_t Registers>
void setmaxnreg_inc() {
    setmaxnreg_dec<Registers>();
}

} // namespace ck_tile::detail::ptx
