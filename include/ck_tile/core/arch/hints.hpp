// Hints to the compiler and to the caches. None of them changes what a kernel computes.
#pragma once

#include "ck_tile/core/arch/arch.hpp"

namespace ck_tile {

/// Keeps AMD's compiler from moving any instruction across this point. Other targets ignore it.
CK_TILE_DEVICE void scheduling_barrier() { __builtin_amdgcn_sched_barrier(0); }

/// Starts to bring the line of global memory at `address` into NVIDIA's L2 cache, without waiting.
/// Other targets ignore it.
CK_TILE_DEVICE void prefetch_global(const void* address) { detail::arch::prefetch(address); }

/// Returns the same pointer to global memory, computed here and kept in registers. nvcc may
/// otherwise add up a base and its offsets again at each use.
template <typename T>
CK_TILE_DEVICE T* pin_address(T* address) {
    return detail::arch::summed(address);
}

/// Makes AMD's compiler start the loads of all the values before this point, and wait for them
/// here. It would otherwise move a load into the branch that uses it, and wait there for that load
/// alone. A value is anything of whole registers, such as an array of packed_vector. Other targets
/// ignore the call.
template <typename... Values>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void pin_loaded([[maybe_unused]] Values&... values) {
    static_assert(((sizeof(Values) % 4 == 0) && ...), "pin_loaded takes multiples of 4 bytes");
#if defined(__AMDGCN__)
    scheduling_barrier();
    const auto pin = [](auto& value) CK_TILE_FORCE_INLINE {
        std::uint32_t words[sizeof(value) / 4];
        __builtin_memcpy(words, &value, sizeof words);
        CK_TILE_UNROLL
        for (std::uint32_t& word : words) {
            asm volatile("" : "+v"(word));
        }
        __builtin_memcpy(&value, words, sizeof words);
    };
    (pin(values), ...);
#endif
}

} // namespace ck_tile
