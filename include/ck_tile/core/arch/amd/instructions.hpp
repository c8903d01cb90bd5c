// The AMD instructions that the library uses, one wrapper each. emulator/instructions.hpp has the
// same functions, so everything built on these runs on a CPU too.
#pragma once

#include "ck_tile/core/arch/memory_kinds.hpp"
#include "ck_tile/core/utility/bit_cast.hpp"
#include "ck_tile/core/utility/call_site.hpp"

namespace ck_tile::detail::amd {

using u32x2 = std::uint32_t __attribute__((ext_vector_type(2)));
using u32x4 = std::uint32_t __attribute__((ext_vector_type(4)));

// Clang has no builtins for these before version 19, so they are bound by name.
#define CK_TILE_DETAIL_BIND(TYPE, SUFFIX)                                                          \
    __device__ TYPE llvm_load_##SUFFIX(u32x4, std::uint32_t, std::uint32_t,                        \
                                       int) __asm("llvm.amdgcn.raw.buffer.load." #SUFFIX);         \
    __device__ void llvm_store(TYPE, u32x4, std::uint32_t, std::uint32_t,                          \
                               int) __asm("llvm.amdgcn.raw.buffer.store." #SUFFIX);                \
    template <int Aux>                                                                             \
    CK_TILE_DEVICE TYPE llvm_load(TYPE, u32x4 resource, std::uint32_t offset) {                    \
        return llvm_load_##SUFFIX(resource, offset, 0, Aux);                                       \
    }
CK_TILE_DETAIL_BIND(std::uint8_t, i8)
CK_TILE_DETAIL_BIND(std::uint16_t, i16)
CK_TILE_DETAIL_BIND(std::uint32_t, i32)
CK_TILE_DETAIL_BIND(u32x2, v2i32)
CK_TILE_DETAIL_BIND(u32x4, v4i32)
#undef CK_TILE_DETAIL_BIND

template <typename Word>
using native = std::conditional_t<sizeof(Word) == 16, u32x4,
                                  std::conditional_t<sizeof(Word) == 8, u32x2, Word>>;

template <typename Word, int Aux>
CK_TILE_DEVICE Word buffer_load(dwords<4> resource, std::uint32_t offset) {
    return bit_cast<Word>(llvm_load<Aux>(native<Word>{}, bit_cast<u32x4>(resource), offset));
}
template <int Aux, typename Word>
CK_TILE_DEVICE void buffer_store(Word data, dwords<4> resource, std::uint32_t offset) {
    llvm_store(bit_cast<native<Word>>(data), bit_cast<u32x4>(resource), offset, 0, Aux);
}

// Global, flat and LDS accesses through a pointer. The hardware takes any alignment.
template <typename Word, bool Streaming>
CK_TILE_DEVICE Word pointer_load(const void* address) {
    using bits [[gnu::may_alias]] = native<Word>;
    const auto* from = static_cast<const bits*>(address);
    return bit_cast<Word>(Streaming ? __builtin_nontemporal_load(from) : *from);
}
template <bool Streaming, typename Word>
CK_TILE_DEVICE void pointer_store(Word data, void* address) {
    using bits [[gnu::may_alias]] = native<Word>;
    if constexpr (Streaming) {
        __builtin_nontemporal_store(bit_cast<bits>(data), static_cast<bits*>(address));
    } else {
        *static_cast<bits*>(address) = bit_cast<bits>(data);
    }
}

template <int Immediate>
CK_TILE_DEVICE void s_waitcnt() {
    __builtin_amdgcn_s_waitcnt(Immediate);
}
CK_TILE_DEVICE void s_barrier() { __builtin_amdgcn_s_barrier(); }

/// Emits nothing: it only keeps the compiler from moving memory accesses across it.
CK_TILE_DEVICE void wave_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "wavefront"); }
/// Waits for all of this wave's memory accesses.
CK_TILE_DEVICE void block_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
/// Emits nothing: the lanes of a wave run in lockstep.
CK_TILE_DEVICE void wave_barrier(call_site) { __builtin_amdgcn_wave_barrier(); }

CK_TILE_DEVICE std::uint32_t mbcnt() {
    return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}
CK_TILE_DEVICE std::uint32_t readfirstlane(std::uint32_t value, call_site) {
    return __builtin_amdgcn_readfirstlane(value);
}
/// Tells the compiler that every lane has this value, so that it can live in a scalar register.
CK_TILE_DEVICE std::uint32_t assume_uniform(std::uint32_t value) {
    return __builtin_amdgcn_readfirstlane(value);
}
CK_TILE_DEVICE std::uint32_t ds_bpermute(std::uint32_t address, std::uint32_t value, call_site) {
    return __builtin_amdgcn_ds_bpermute(address, value);
}

CK_TILE_DEVICE void* dynamic_lds() {
    extern __shared__ dwords<4> ck_tile_dynamic_lds[];
    return ck_tile_dynamic_lds;
}

} // namespace ck_tile::detail::amd
