// The AMD instructions that the library uses, one wrapper each. emulator/instructions.hpp has the
// same functions, so everything built on these runs on a CPU too.
#pragma once

#include "ck_tile/core/arch/amd/cache_bits.hpp"
#include "ck_tile/core/numeric/bit_cast.hpp"
#include "ck_tile/core/numeric/vector_type.hpp"
#include "ck_tile/core/utility/call_site.hpp"
#include "ck_tile/core/utility/memory_kinds.hpp"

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
        return llvm_load_##SUFFIX(resource, offset, 0, cache_bits<Aux>);                           \
    }
CK_TILE_DETAIL_BIND(std::uint8_t, i8)
CK_TILE_DETAIL_BIND(std::uint16_t, i16)
CK_TILE_DETAIL_BIND(std::uint32_t, i32)
CK_TILE_DETAIL_BIND(u32x2, v2i32)
CK_TILE_DETAIL_BIND(u32x4, v4i32)
#undef CK_TILE_DETAIL_BIND

template <typename Word>
using native = std::conditional_t<sizeof(Word) == 16, u32x4,
                                  std::conditional_t<sizeof(Word) == 8, u32x2, word<sizeof(Word)>>>;

template <typename Word, int Aux>
CK_TILE_DEVICE Word buffer_load(dwords<4> resource, std::uint32_t offset) {
    return bit_cast<Word>(llvm_load<Aux>(native<Word>{}, bit_cast<u32x4>(resource), offset));
}
template <int Aux, typename Word>
CK_TILE_DEVICE void buffer_store(Word data, dwords<4> resource, std::uint32_t offset) {
    llvm_store(bit_cast<native<Word>>(data), bit_cast<u32x4>(resource), offset, 0, cache_bits<Aux>);
}

using lds_pointer = __attribute__((address_space(3))) std::uint32_t*;
CK_TILE_DEVICE std::uint32_t lds_address(const void* pointer) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>((lds_pointer)pointer));
}

/// Lane l writes Bytes at l * Bytes from the first lane's `run`, through the first lane's
/// `resource`. gfx9 only, and only gfx950 takes 16 bytes.
///
/// This is assembly so that the compiler adds no waits of its own. It cannot follow a count of
/// loads across a branch, and so would wait for all of them before the next LDS read. It sets M0
/// itself, since clang 19 would do so with a vector instruction, and M0 is for the scalar unit to
/// write. That move and the s_nop are the five wait states that must pass after a vector
/// instruction writes the descriptor, and the s_nop is also the one that M0 needs.
template <int Bytes, int Aux>
CK_TILE_DEVICE void buffer_load_lds(void* run, dwords<4> resource, std::uint32_t offset,
                                    call_site) {
    const std::uint32_t address = lds_address(run);
    [[maybe_unused]] std::uint32_t m0; // An output, because a reserved register is no clobber.
    // A scalar operand must not pass through a variable, or without optimisation it is no scalar.
#define CK_TILE_DETAIL_SCALAR(VALUE)                                                               \
    static_cast<std::uint32_t>(__builtin_amdgcn_readfirstlane(VALUE))
#define CK_TILE_DETAIL_LOAD(BYTES, OPCODE, BITS, POLICY)                                           \
    if constexpr (Bytes == (BYTES) && cache_bits<Aux> == (BITS)) {                                 \
        asm volatile("s_mov_b32 m0, %3\n\ts_nop 3\n\t" OPCODE " %1, %2, 0 offen" POLICY " lds"     \
                     : "={m0}"(m0)                                                                 \
                     : "v"(offset),                                                                \
                       "s"(u32x4{CK_TILE_DETAIL_SCALAR(resource.at[0]),                            \
                                 CK_TILE_DETAIL_SCALAR(resource.at[1]),                            \
                                 CK_TILE_DETAIL_SCALAR(resource.at[2]),                            \
                                 CK_TILE_DETAIL_SCALAR(resource.at[3])}),                          \
                       "s"(CK_TILE_DETAIL_SCALAR(address))                                         \
                     : "memory");                                                                  \
    } else
#define CK_TILE_DETAIL_POLICY(BITS, POLICY)                                                        \
    CK_TILE_DETAIL_LOAD(4, "buffer_load_dword", BITS, POLICY)                                      \
    CK_TILE_DETAIL_LOAD(16, "buffer_load_dwordx4", BITS, POLICY)
    CK_TILE_DETAIL_CACHE_POLICIES(CK_TILE_DETAIL_POLICY) {
        static_assert(Bytes < 0, "no direct-to-LDS load has this size and these cache bits");
    }
#undef CK_TILE_DETAIL_POLICY
#undef CK_TILE_DETAIL_LOAD
#undef CK_TILE_DETAIL_SCALAR
}

#define CK_TILE_DETAIL_BIND(NAME, TYPE, SUFFIX)                                                    \
    __device__ TYPE llvm_##NAME(TYPE, u32x4, std::uint32_t, std::uint32_t,                         \
                                int) __asm("llvm.amdgcn.raw.buffer.atomic." SUFFIX);               \
    CK_TILE_DEVICE void buffer_atomic_##NAME(TYPE value, dwords<4> resource,                       \
                                             std::uint32_t offset) {                               \
        llvm_##NAME(value, bit_cast<u32x4>(resource), offset, 0, 0);                               \
    }
CK_TILE_DETAIL_BIND(add, std::int32_t, "add.i32")
CK_TILE_DETAIL_BIND(add, float, "fadd.f32")
CK_TILE_DETAIL_BIND(add, fp16x2_t, "fadd.v2f16")
CK_TILE_DETAIL_BIND(max, std::int32_t, "smax.i32")
#ifdef __gfx950__
using two_bfloats = __bf16 __attribute__((ext_vector_type(2)));
CK_TILE_DETAIL_BIND(add, two_bfloats, "fadd.v2bf16")
CK_TILE_DEVICE void buffer_atomic_add(bf16x2_t value, dwords<4> resource, std::uint32_t offset) {
    buffer_atomic_add(bit_cast<two_bfloats>(value), resource, offset);
}
#endif
#undef CK_TILE_DETAIL_BIND

__device__ std::uint32_t llvm_cmpswap(std::uint32_t, std::uint32_t, u32x4, std::uint32_t,
                                      std::uint32_t,
                                      int) __asm("llvm.amdgcn.raw.buffer.atomic.cmpswap.i32");
/// Returns what the memory held.
CK_TILE_DEVICE std::uint32_t buffer_atomic_cmpswap(std::uint32_t expected, std::uint32_t desired,
                                                   dwords<4> resource, std::uint32_t offset) {
    return llvm_cmpswap(desired, expected, bit_cast<u32x4>(resource), offset, 0, 0);
}

/// Works on pinned and managed memory too, unless -munsafe-fp-atomics promises that there is none.
template <address_space_enum, typename T>
CK_TILE_DEVICE void pointer_atomic_add(T value, T* address) {
    // A clang that has this attribute otherwise assumes that promise.
#if __has_extension(clang_atomic_attributes) && !defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
    [[clang::atomic(fine_grained_memory, remote_memory)]]
#endif
    {
        __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    }
}
template <address_space_enum, typename Bits>
CK_TILE_DEVICE Bits pointer_compare_exchange(Bits* address, Bits expected, Bits desired) {
    __hip_atomic_compare_exchange_strong(address, &expected, desired, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    return expected;
}

// Global, flat and LDS accesses through a pointer. The hardware takes any alignment, but the
// compiler must be told which: that of Word.
// It must be told the address space too. Where it loses track of a kernel's argument it would make
// a flat access, which every wait for LDS then waits for.
template <address_space_enum Space>
inline constexpr int llvm_space = Space == address_space_enum::global ? 1 : 0;
template <typename Word, address_space_enum Space, bool Streaming>
CK_TILE_DEVICE Word pointer_load(const void* address) {
    using bits [[gnu::may_alias, gnu::aligned(alignof(Word))]] = native<Word>;
    const auto* from = (const bits __attribute__((address_space(llvm_space<Space>)))*)address;
    const native<Word> data = Streaming ? __builtin_nontemporal_load(from) : *from;
    return bit_cast<Word>(data);
}
template <address_space_enum Space, bool Streaming, typename Word>
CK_TILE_DEVICE void pointer_store(Word data, void* address) {
    using bits [[gnu::may_alias, gnu::aligned(alignof(Word))]] = native<Word>;
    auto* to = (bits __attribute__((address_space(llvm_space<Space>)))*)address;
    if constexpr (Streaming) {
        __builtin_nontemporal_store(bit_cast<bits>(data), to);
    } else {
        *to = bit_cast<bits>(data);
    }
}

template <int Immediate>
CK_TILE_DEVICE void s_waitcnt() {
    __builtin_amdgcn_s_waitcnt(Immediate);
}
CK_TILE_DEVICE void s_barrier(call_site) { __builtin_amdgcn_s_barrier(); }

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
/// Moves values within each row of 16 lanes, as Control says. An inactive lane gives 0. Banks has a
/// bit for each quad of a row, and the quads that it leaves out get `old`.
template <int Control, int Banks = 15>
CK_TILE_DEVICE std::uint32_t v_mov_dpp(std::uint32_t value, call_site, std::uint32_t old = 0) {
    constexpr int all_rows = 15;
    return __builtin_amdgcn_update_dpp(static_cast<int>(old), static_cast<int>(value), Control,
                                       all_rows, Banks, true);
}
/// The value of the same lane of the other row. An inactive lane gives 0. RDNA only.
CK_TILE_DEVICE std::uint32_t v_permlanex16(std::uint32_t value, call_site) {
    return __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xFEDCBA98, false, true);
}
/// A bit for each active lane whose `vote` is true.
template <typename Bool>
CK_TILE_DEVICE std::uint64_t ballot(Bool vote, call_site) {
    constexpr int not_equal = 33;
    return __builtin_amdgcn_uicmp(vote, 0, not_equal);
}

/// The dword that starts `bytes` into the pair.
CK_TILE_DEVICE std::uint32_t v_alignbyte(std::uint32_t high, std::uint32_t low,
                                         std::uint32_t bytes) {
    return __builtin_amdgcn_alignbyte(high, low, bytes);
}

CK_TILE_DEVICE float v_exp(float x) {
#if __has_builtin(__builtin_amdgcn_exp2f)
    return __builtin_amdgcn_exp2f(x);
#else
    return __builtin_exp2f(x);
#endif
}
CK_TILE_DEVICE float v_rcp(float x) { return __builtin_amdgcn_rcpf(x); }
CK_TILE_DEVICE float v_rsq(float x) { return __builtin_amdgcn_rsqf(x); }

CK_TILE_DEVICE void* dynamic_lds() {
    extern __shared__ dwords<4> ck_tile_dynamic_lds[];
    return ck_tile_dynamic_lds;
}

} // namespace ck_tile::detail::amd
