// The functions of core/arch/nvidia/instructions.hpp on a CPU, as the PTX ISA describes them.
#pragma once

#include "ck_tile/core/utility/ptx_operands.hpp"
#include "ck_tile/emulator/instructions.hpp"
#include "ck_tile/emulator/nvidia/faults.hpp"

namespace ck_tile::detail::emulator {

/// Replaces the value at `address` by f of it.
template <typename V, typename F>
inline void replace_atomically(V* address, F f) {
    using bits = std::conditional_t<sizeof(V) == 8, std::uint64_t, std::uint32_t>;
    const auto memory = atomic_at(reinterpret_cast<bits*>(address));
    bits old = memory.load();
    while (!memory.compare_exchange_weak(old, bit_cast<bits>(V(f(bit_cast<V>(old)))))) {
    }
}

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::ptx {

inline float ex2_approx(float x) { return emulator::flushed(__builtin_exp2f(x)); }
inline float rcp_approx(float x) { return emulator::flushed(1 / emulator::flushed(x)); }
inline float rsqrt_approx(float x) { return 1 / __builtin_sqrtf(emulator::flushed(x)); }
inline float tanh_approx(float x) { return __builtin_tanhf(x); }

inline std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, std::uint32_t shift) {
    return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> shift % 32);
}

inline std::uint32_t laneid() { return emulator::block_runner::current().lane(); }
/// The instruction that takes this mask finds out which lanes are with it.
inline std::uint32_t activemask() { return ~0U; }
/// What a lane gives that does not take part is undefined. Here it is all ones, which is a NaN.
inline std::uint32_t shfl_sync(std::uint32_t lanes, std::uint32_t value, std::uint32_t lane,
                               call_site site) {
    const emulator::meeting& met =
        emulator::block_runner::current().meet(value, site, emulator::lane_bit(lane % 32));
    return ((met.lanes & lanes) >> lane % 32 & 1) != 0 ? met.values[lane % 32] : ~0U;
}
inline std::uint32_t shfl_bfly(std::uint32_t lanes, std::uint32_t value, std::uint32_t bits,
                               call_site site) {
    return shfl_sync(lanes, value, amd::mbcnt() ^ bits, site);
}
inline std::uint32_t shfl_from_first(std::uint32_t value, call_site site) {
    return amd::readfirstlane(value, site);
}
inline bool vote_any(bool holds, call_site site) { return amd::ballot(holds, site) != 0; }
inline void bar_warp_sync(std::uint32_t, call_site site) {
    emulator::block_runner::current().keep_order(site);
}
inline void bar_warp_sync_all(call_site site) {
    emulator::block_runner& block = emulator::block_runner::current();
    if (site.line() == 0) {
        block.keep_order(site);
    } else if (const emulator::lane_mask absent = ~block.meet(0, site).lanes;
               (absent & block.live_lanes()) != 0) {
        throw std::logic_error(emulator::name_of(site) +
                               ": on NVIDIA this waits for all lanes of the warp, and lane " +
                               std::to_string(std::countr_zero(absent & block.live_lanes())) +
                               " does not come. Take it out of the divergent branch");
    }
}

inline void barrier_sync(call_site site) { emulator::block_runner::current().barrier(site); }
inline void barrier_sync(std::uint32_t name, std::uint32_t threads, call_site site) {
    emulator::block_runner::current().barrier(site, name, threads);
}
inline void barrier_arrive(std::uint32_t name, std::uint32_t threads, call_site site) {
    emulator::block_runner::current().barrier(site, name, threads, false);
}
inline void compiler_fence() {}

inline std::uint32_t cluster_ctarank() { return 0; }
inline std::uint32_t cluster_nctarank() { return 1; }
template <bool Orders>
inline void barrier_cluster(call_site site) {
    emulator::block_runner::current().cluster_barrier(site, Orders);
}
template <typename T>
inline const T* mapa(const T* own, index_t rank) {
    emulator::require_own_rank(rank);
    return own;
}

inline void* dynamic_lds() { return emulator::block_runner::current().dynamic_lds(); }
inline std::uint32_t lds_address(const void* pointer) { return amd::lds_address(pointer); }
inline std::size_t global_address(const void* pointer) {
    return reinterpret_cast<std::size_t>(pointer);
}
template <typename T>
inline T* opaque_global(T* address) {
    return address;
}
inline void prefetch_l2(const void*) {}
inline void prefetch_l2_bulk(const void*, std::uint32_t) {}

template <typename Word, cache_policy>
inline Word ld(const void* address) {
    emulator::require_alignment(address, sizeof(Word), "a load");
    Word data;
    emulator::copy_unwatched(&data, address, sizeof data);
    return data;
}
template <address_space_enum, cache_policy, typename Word>
inline void st(Word data, void* address) {
    emulator::require_alignment(address, sizeof(Word), "a store");
    emulator::copy_unwatched(address, &data, sizeof data);
}

// A lane's pending loads are counted in groups, and the open group counts as one more.
template <int Bytes, bool EvictsFirst = false>
inline void cp_async(void* to, std::size_t from, std::uint32_t bytes) {
    const auto* const source = reinterpret_cast<const void*>(from);
    emulator::require_alignment(to, Bytes, "the destination of a cp.async");
    emulator::require_alignment(source, Bytes, "the source of a cp.async");
    std::uint32_t data[Bytes / 4] = {};
    if (bytes > 0) {
        emulator::copy_unwatched(data, source, bytes);
    }
    for (int i = 0; i < Bytes / 4; ++i) {
        emulator::block_runner::current().loads().defer(static_cast<char*>(to) + 4 * i, data[i]);
    }
}
inline void cp_async_commit_group() { emulator::block_runner::current().loads().count(); }
template <index_t Pending>
inline void cp_async_wait_group() {
    emulator::block_runner::current().loads().wait(Pending + 1);
}
inline void cp_async_wait_all() {
    cp_async_commit_group();
    cp_async_wait_group<0>();
}

/// Only a float in global memory has its subnormals flushed.
template <address_space_enum Space, typename V>
inline void atom_add(V value, V* address) {
    emulator::replace_atomically(address, [=](V old) {
        using emulator::flushed;
        if constexpr (std::is_same_v<V, float> && Space == address_space_enum::global) {
            return flushed(flushed(old) + flushed(value));
        } else if constexpr (std::is_integral_v<V>) {
            return static_cast<unsigned>(old) + static_cast<unsigned>(value);
        } else if constexpr (std::is_arithmetic_v<V>) {
            return old + value;
        } else {
            old[0] = old[0] + value[0];
            old[1] = old[1] + value[1];
            return old;
        }
    });
}
template <typename V>
inline void atom_max(V value, V* address) {
    emulator::replace_atomically(address, [=](V old) { return old < value ? value : old; });
}
template <typename Bits>
inline Bits atom_cas(Bits* address, Bits expected, Bits desired) {
    emulator::atomic_at(address).compare_exchange_strong(expected, desired);
    return expected;
}

} // namespace ck_tile::detail::ptx
