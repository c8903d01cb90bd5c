// The NVIDIA instructions that the core uses, one wrapper each. emulator/nvidia/instructions.hpp
// has the same functions, so everything built on these runs on a CPU too.
#pragma once

#include "ck_tile/core/arch/nvidia/ptx.hpp"
#include "ck_tile/core/numeric/bit_cast.hpp"
#include "ck_tile/core/numeric/vector_type.hpp"
#include "ck_tile/core/utility/call_site.hpp"
#include "ck_tile/core/utility/memory_kinds.hpp"

namespace ck_tile::detail::ptx {

#define CK_TILE_DETAIL_APPROX(NAME)                                                                \
    CK_TILE_DEVICE float NAME##_approx(float x) {                                                  \
        asm(#NAME ".approx.ftz.f32 %0, %0;" : "+f"(x));                                            \
        return x;                                                                                  \
    }
CK_TILE_DETAIL_APPROX(ex2)
CK_TILE_DETAIL_APPROX(rcp)
CK_TILE_DETAIL_APPROX(rsqrt)
#undef CK_TILE_DETAIL_APPROX
CK_TILE_DEVICE float tanh_approx(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

/// The low word of (high, low) >> shift % 32.
CK_TILE_DEVICE std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high,
                                          std::uint32_t shift) {
    return __funnelshift_r(low, high, shift);
}

CK_TILE_DEVICE std::uint32_t laneid() {
    std::uint32_t lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}
CK_TILE_DEVICE std::uint32_t activemask() { return __activemask(); }
CK_TILE_DEVICE std::uint32_t shfl_sync(std::uint32_t lanes, std::uint32_t value, std::uint32_t lane,
                                       call_site) {
    return __shfl_sync(lanes, value, static_cast<int>(lane));
}
CK_TILE_DEVICE std::uint32_t shfl_bfly(std::uint32_t lanes, std::uint32_t value, std::uint32_t bits,
                                       call_site) {
    return __shfl_xor_sync(lanes, value, static_cast<int>(bits));
}
CK_TILE_DEVICE std::uint32_t shfl_from_first(std::uint32_t value, call_site) {
    const unsigned active = __activemask();
    return __shfl_sync(active, value, __ffs(static_cast<int>(active)) - 1);
}
CK_TILE_DEVICE bool vote_any(bool holds, call_site) { return __any_sync(~0U, holds ? 1 : 0) != 0; }
CK_TILE_DEVICE void bar_warp_sync(std::uint32_t lanes, call_site) { __syncwarp(lanes); }
CK_TILE_DEVICE void bar_warp_sync_all(call_site) { __syncwarp(); }

/// Unlike __syncthreads, this form may stand in a branch that other warps leave by exiting.
CK_TILE_DEVICE void barrier_sync(call_site) { asm volatile("barrier.sync 0;" ::: "memory"); }
CK_TILE_DEVICE void barrier_sync(std::uint32_t name, std::uint32_t threads, call_site) {
    asm volatile("barrier.sync %0, %1;" : : "r"(name), "r"(threads) : "memory");
}
CK_TILE_DEVICE void barrier_arrive(std::uint32_t name, std::uint32_t threads, call_site) {
    asm volatile("barrier.arrive %0, %1;" : : "r"(name), "r"(threads) : "memory");
}
/// Emits nothing: it only keeps the compiler from moving memory accesses across it.
CK_TILE_DEVICE void compiler_fence() { asm volatile("" ::: "memory"); }

CK_TILE_DEVICE std::uint32_t cluster_ctarank() {
    std::uint32_t rank;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}
CK_TILE_DEVICE std::uint32_t cluster_nctarank() {
    std::uint32_t blocks;
    asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
    return blocks;
}
/// Arrives and waits. Unless it Orders, the arrival publishes no writes.
template <bool Orders>
CK_TILE_DEVICE void barrier_cluster(call_site) {
    if constexpr (Orders) {
        asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    } else {
        asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
    }
}
/// The same place in the LDS of the cluster's block `rank`.
template <typename T>
CK_TILE_DEVICE const T* mapa(const T* own, index_t rank) {
    const T* theirs;
    asm volatile("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(own), "r"(rank) : "memory");
    return theirs;
}

CK_TILE_DEVICE void* dynamic_lds() {
    extern __shared__ dwords<4> ck_tile_dynamic_lds[];
    return ck_tile_dynamic_lds;
}
CK_TILE_DEVICE std::uint32_t lds_address(const void* pointer) {
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}
CK_TILE_DEVICE std::size_t global_address(const void* pointer) {
    return __cvta_generic_to_global(pointer);
}
/// Emits nothing: it hides from the compiler how a global address was made.
template <typename T>
CK_TILE_DEVICE T* opaque_global(T* address) {
    // nvcc 13.0 crashes if the operand points to a struct of one byte.
    const void* untyped = address;
    asm volatile("" : "+l"(untyped));
    __builtin_assume(__isGlobal(untyped));
    return static_cast<T*>(const_cast<void*>(untyped));
}
CK_TILE_DEVICE void prefetch_l2_bulk([[maybe_unused]] const void* address,
                                     [[maybe_unused]] std::uint32_t bytes) {
    CK_TILE_DETAIL_PTX90("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(address), "r"(bytes));
}
CK_TILE_DEVICE void prefetch_l2(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

template <typename Word>
using native = std::conditional_t<sizeof(Word) == 16, uint4,
                                  std::conditional_t<sizeof(Word) == 8, uint2, Word>>;

/// Asks the L2 cache to give up an access's line before others.
CK_TILE_DEVICE std::uint64_t evict_first_policy() {
    std::uint64_t policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    return policy;
}

// Loads and stores fault unless the address is a multiple of the Word's size.
template <typename Word, cache_policy Policy>
CK_TILE_DEVICE Word ld(const void* address) {
    const auto* from = static_cast<const native<Word>*>(address);
    if constexpr (Policy == cache_policy::no_allocate) {
        Word data;
        asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(data.at[0]), "=r"(data.at[1]), "=r"(data.at[2]), "=r"(data.at[3])
                     : "l"(from)
                     : "memory");
        return data;
    } else if constexpr (Policy == cache_policy::streaming) {
        return bit_cast<Word>(__ldcs(from));
    } else if constexpr (Policy == cache_policy::skip_l1) {
        return bit_cast<Word>(__ldcg(from));
    } else {
        const native<Word> data = *from;
        return bit_cast<Word>(data);
    }
}
template <address_space_enum Space, cache_policy Policy, typename Word>
CK_TILE_DEVICE void st(Word data, void* address) {
    auto* to = static_cast<native<Word>*>(address);
    if constexpr (Policy == cache_policy::streaming) {
        __stcs(to, bit_cast<native<Word>>(data));
    } else if constexpr (Policy == cache_policy::skip_l1) {
        __stcg(to, bit_cast<native<Word>>(data));
    } else if constexpr (Space == address_space_enum::global && sizeof(Word) == 16) {
        // Beside a slow path, nvcc splits a plain assignment into four stores.
        asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"(to), "r"(data.at[0]), "r"(data.at[1]), "r"(data.at[2]), "r"(data.at[3])
                     : "memory");
    } else if constexpr (Space == address_space_enum::global && sizeof(Word) == 8) {
        asm volatile("st.global.v2.u32 [%0], {%1, %2};"
                     :
                     : "l"(to), "r"(data.at[0]), "r"(data.at[1])
                     : "memory");
    } else {
        *to = bit_cast<native<Word>>(data);
    }
}

/// Starts to write Bytes to LDS: the first `bytes` from a global address, and then zeros.
template <int Bytes, bool EvictsFirst = false>
CK_TILE_DEVICE void cp_async(void* to, std::size_t from, std::uint32_t bytes) {
    if constexpr (Bytes == 16 && EvictsFirst) {
        asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2, %3;"
                     :
                     : "r"(lds_address(to)), "l"(from), "r"(bytes), "l"(evict_first_policy())
                     : "memory");
    } else if constexpr (Bytes == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :
                     : "r"(lds_address(to)), "l"(from), "r"(bytes)
                     : "memory");
    } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;"
                     :
                     : "r"(lds_address(to)), "l"(from), "r"(bytes), "n"(Bytes)
                     : "memory");
    }
}
CK_TILE_DEVICE void cp_async_commit_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <index_t Pending>
CK_TILE_DEVICE void cp_async_wait_group() {
    asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
}
CK_TILE_DEVICE void cp_async_wait_all() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Atomics are relaxed and at device scope.
template <address_space_enum, typename V>
CK_TILE_DEVICE void atom_add(V value, V* address) {
    if constexpr (std::is_same_v<V, fp16x2_t>) {
        asm volatile("red.add.noftz.f16x2 [%0], %1;"
                     :
                     : "l"(address), "r"(bit_cast<std::uint32_t>(value))
                     : "memory");
    } else if constexpr (std::is_same_v<V, bf16x2_t>) {
        asm volatile("red.add.noftz.bf16x2 [%0], %1;"
                     :
                     : "l"(address), "r"(bit_cast<std::uint32_t>(value))
                     : "memory");
    } else {
        atomicAdd(address, value);
    }
}
template <typename V>
CK_TILE_DEVICE void atom_max(V value, V* address) {
    atomicMax(address, value);
}
template <typename Bits>
CK_TILE_DEVICE Bits atom_cas(Bits* address, Bits expected, Bits desired) {
    using cuda_bits = std::conditional_t<sizeof(Bits) == 8, unsigned long long, Bits>;
    return atomicCAS(reinterpret_cast<cuda_bits*>(address), cuda_bits{expected},
                     cuda_bits{desired});
}

} // namespace ck_tile::detail::ptx
