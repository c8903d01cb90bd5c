// Hints to the compiler and to the caches. None of them changes what a kernel computes.
#pragma once

#include "ck_tile/core/arch/arch.hpp"

namespace ck_tile {

/// Keeps AMD's compiler from moving any instruction across this point. Other targets ignore it.
CK_TILE_DEVICE void scheduling_barrier() { __builtin_amdgcn_sched_barrier(0); }

/// The kinds of instruction that a scheduling_group can hold. Waits and barriers are scalar.
enum class instruction_kind {
    vector = 0x2,
    scalar = 0x4,
    matrix = 0x8,
    global_load = 0x20,
    lds_load = 0x100,
    lds_store = 0x200,
};

/// Asks AMD's compiler to issue Count instructions of this Kind after those of the call before. It
/// takes them from the code since the last branch or scheduling_barrier. Other targets ignore it.
template <instruction_kind Kind, index_t Count>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void scheduling_group() {
#if CK_TILE_BACKEND_AMD
#if __has_builtin(__builtin_amdgcn_sched_group_barrier)
    __builtin_amdgcn_sched_group_barrier(static_cast<int>(Kind), Count, 0);
#endif
#endif
}

/// Starts to bring the line of global memory at `address` into NVIDIA's L2 cache, without waiting.
/// Other targets ignore it.
CK_TILE_DEVICE void prefetch_global(const void* address) { detail::arch::prefetch(address); }

/// The same for the whole vectors among so many bytes, with one instruction. Only sm_90a has it.
CK_TILE_DEVICE void prefetch_global([[maybe_unused]] const void* address,
                                    [[maybe_unused]] index_t bytes) {
#if CK_TILE_DETAIL_NVIDIA_LAYER
    const index_t skipped = -reinterpret_cast<std::uintptr_t>(address) & 15;
    if (detail::arch::has_warpgroups && bytes >= skipped + 16) {
        detail::ptx::prefetch_l2_bulk(static_cast<const char*>(address) + skipped,
                                      (bytes - skipped) & -16);
    }
#endif
}

/// Returns the same pointer to global memory, computed here and kept in registers. nvcc may
/// otherwise add up a base and its offsets again at each use.
template <typename T>
CK_TILE_DEVICE T* pin_address(T* address) {
    return detail::arch::summed(address);
}

/// Makes AMD's compiler hold the word in a vector register here, and forget what it knew of it.
/// What is computed from it then stays in the loop that makes this call, and takes no register
/// outside. Other targets ignore the call.
CK_TILE_DEVICE void pin_word([[maybe_unused]] std::uint32_t& word) {
#if defined(__AMDGCN__)
    asm volatile("" : "+v"(word));
#endif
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
            pin_word(word);
        }
        __builtin_memcpy(&value, words, sizeof words);
    };
    (pin(values), ...);
#endif
}

} // namespace ck_tile
