// The functions of core/arch/amd/instructions.hpp on a CPU, as AMD's ISA guides describe them.
#pragma once

#include "ck_tile/core/numeric/bit_cast.hpp"
#include "ck_tile/core/numeric/vector_type.hpp"
#include "ck_tile/core/utility/memory_kinds.hpp"
#include "ck_tile/emulator/flags.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace ck_tile::detail::emulator {

/// The memory that a raw buffer access reaches.
struct buffer_span {
    char* address;
    std::size_t bytes;
};

/// Wide accesses are checked a dword at a time, and a dword counts only if all of it is inside.
inline buffer_span check_range(dwords<4> resource, std::uint32_t offset, std::size_t bytes) {
    constexpr std::uint32_t raw_format = CK_TILE_EMULATED_GFX >= 1100 ? 0x31004000 : 0x00020000;
    if (resource.at[3] != raw_format || resource.at[1] >> 16 != 0) [[unlikely]] {
        throw std::logic_error("the buffer descriptor is not a raw one for the emulated chip");
    }
    block_runner::count_memory_instruction();
    const std::size_t left = offset < resource.at[2] ? resource.at[2] - offset : 0;
    const std::size_t unit = bytes < 4 ? bytes : 4;
    const std::uintptr_t base = std::uintptr_t{resource.at[1]} << 32 | resource.at[0];
    return {reinterpret_cast<char*>(base + offset), left >= bytes ? bytes : left / unit * unit};
}

/// vmcnt counts what goes to global memory.
template <address_space_enum Space>
inline void count_access() {
    if constexpr (Space == address_space_enum::global) {
        block_runner::count_memory_instruction();
    }
}

/// Replaces a dword by f of it, unless any of it is out of range.
template <typename V, typename F>
inline void buffer_atomic(dwords<4> resource, std::uint32_t offset, F f) {
    if (const buffer_span inside = check_range(resource, offset, 4); inside.bytes == 4) {
        const auto memory = atomic_at(reinterpret_cast<std::uint32_t*>(inside.address));
        std::uint32_t old = memory.load();
        while (!memory.compare_exchange_weak(old, bit_cast<std::uint32_t>(f(bit_cast<V>(old))))) {
        }
    }
}

inline float flushed(float x) { return __builtin_fabsf(x) < 0x1p-126F ? x * 0 : x; }

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::amd {

template <typename Word, address_space_enum Space, bool Streaming>
inline Word pointer_load(const void* address) {
    emulator::count_access<Space>();
    Word data;
    emulator::copy_unwatched(&data, address, sizeof data);
    return data;
}
template <address_space_enum Space, bool Streaming, typename Word>
inline void pointer_store(Word data, void* address) {
    emulator::count_access<Space>();
    emulator::copy_unwatched(address, &data, sizeof data);
}

template <typename Word, int Aux>
inline Word buffer_load(dwords<4> resource, std::uint32_t offset) {
    const emulator::buffer_span inside = emulator::check_range(resource, offset, sizeof(Word));
    Word data{};
    if (inside.bytes == sizeof(Word)) [[likely]] {
        emulator::copy_unwatched(&data, inside.address, sizeof data);
    } else if (sizeof(Word) > 4 && inside.bytes > 0) {
        emulator::copy_unwatched(&data, inside.address, inside.bytes % sizeof(Word));
    }
    return data;
}
template <int Aux, typename Word>
inline void buffer_store(Word data, dwords<4> resource, std::uint32_t offset) {
    const emulator::buffer_span inside = emulator::check_range(resource, offset, sizeof(Word));
    if (inside.bytes == sizeof(Word)) [[likely]] {
        emulator::copy_unwatched(inside.address, &data, sizeof data);
    } else if (sizeof(Word) > 4 && inside.bytes > 0) {
        emulator::copy_unwatched(inside.address, &data, inside.bytes % sizeof(Word));
    }
}

inline std::uint32_t lds_address(const void* pointer) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer));
}

inline void buffer_atomic_add(std::int32_t value, dwords<4> resource, std::uint32_t offset) {
    emulator::buffer_atomic<std::uint32_t>(resource, offset,
                                           [=](std::uint32_t old) { return old + value; });
}
/// Only gfx90a flushes subnormals.
inline void buffer_atomic_add(float value, dwords<4> resource, std::uint32_t offset) {
    emulator::buffer_atomic<float>(resource, offset, [=](float old) {
        return CK_TILE_EMULATED_GFX == 90 ? emulator::flushed(old) + emulator::flushed(value)
                                          : old + value;
    });
}
inline void buffer_atomic_add(fp16x2_t value, dwords<4> resource, std::uint32_t offset) {
    emulator::buffer_atomic<fp16x2_t>(resource, offset, [=](fp16x2_t old) {
        return fp16x2_t{{old[0] + value[0], old[1] + value[1]}};
    });
}
inline void buffer_atomic_add(bf16x2_t value, dwords<4> resource, std::uint32_t offset) {
    emulator::buffer_atomic<bf16x2_t>(resource, offset, [=](bf16x2_t old) {
        return bf16x2_t{{old[0] + value[0], old[1] + value[1]}};
    });
}
inline void buffer_atomic_max(std::int32_t value, dwords<4> resource, std::uint32_t offset) {
    emulator::buffer_atomic<std::int32_t>(
        resource, offset, [=](std::int32_t old) { return old < value ? value : old; });
}
inline std::uint32_t buffer_atomic_cmpswap(std::uint32_t expected, std::uint32_t desired,
                                           dwords<4> resource, std::uint32_t offset) {
    std::uint32_t seen = 0;
    emulator::buffer_atomic<std::uint32_t>(resource, offset, [&](std::uint32_t old) {
        seen = old;
        return old == expected ? desired : old;
    });
    return seen;
}

template <address_space_enum Space, typename T>
inline void pointer_atomic_add(T value, T* address) {
    emulator::count_access<Space>();
    emulator::atomic_at(address).fetch_add(value);
}
template <address_space_enum Space, typename Bits>
inline Bits pointer_compare_exchange(Bits* address, Bits expected, Bits desired) {
    emulator::count_access<Space>();
    emulator::atomic_at(address).compare_exchange_strong(expected, desired);
    return expected;
}

/// Only direct-to-LDS loads are ever pending. The highest vmcnt asks for no wait.
template <int Immediate>
inline void s_waitcnt() {
    constexpr int vmcnt = (Immediate & 15) | (Immediate >> 14 << 4);
    if constexpr (vmcnt < 63) {
        emulator::block_runner::current().loads().wait(vmcnt);
    }
}
inline void wave_fence() {}
inline void block_fence() {}

inline void s_barrier(call_site site) { emulator::block_runner::current().barrier(site); }
inline void wave_barrier(call_site site) { emulator::block_runner::current().keep_order(site); }

inline std::uint32_t mbcnt() { return emulator::block_runner::current().lane(); }

inline std::uint32_t readfirstlane(std::uint32_t value, call_site site) {
    emulator::block_runner& block = emulator::block_runner::current();
    const emulator::meeting& met = block.meet(value, site, emulator::lane_bit(block.lane()) - 1);
    return met.values[std::countr_zero(met.lanes)];
}
inline std::uint32_t assume_uniform(std::uint32_t value) { return value; }

/// An inactive lane gives 0.
inline std::uint32_t ds_bpermute(std::uint32_t address, std::uint32_t value, call_site site) {
    const std::uint32_t lane = address / 4 % CK_TILE_WARP_SIZE;
    const emulator::meeting& met =
        emulator::block_runner::current().meet(value, site, emulator::lane_bit(lane));
    return (met.lanes >> lane & 1) != 0 ? met.values[lane] : 0;
}

/// The controls are quad_perm (below 0x100), row_shl, row_shr and row_ror (0x100, 0x110 and 0x120,
/// plus the distance), row_mirror (0x140) and row_half_mirror (0x141).
template <int Control, int Banks = 15>
inline std::uint32_t v_mov_dpp(std::uint32_t value, call_site site, std::uint32_t old = 0) {
    static_assert(Control < 0x100 || (Control < 0x130 && Control % 16 != 0) || Control == 0x140 ||
                  Control == 0x141);
    const std::uint32_t own = mbcnt() % 16;
    const std::uint32_t source = Control < 0x100    ? own / 4 * 4 + (Control >> own % 4 * 2 & 3)
                                 : Control < 0x110  ? own + Control % 16
                                 : Control < 0x120  ? own - Control % 16
                                 : Control < 0x130  ? (own - Control % 16) % 16
                                 : Control == 0x140 ? 15 - own
                                                    : own / 8 * 8 + 7 - own % 8;
    const bool is_written = (Banks >> own / 4 & 1) != 0, reads = is_written && source < 16;
    const std::uint32_t moved =
        ds_bpermute((mbcnt() - own + (reads ? source : own)) * 4, value, site);
    return reads ? moved : is_written ? 0 : old;
}
inline std::uint32_t v_permlanex16(std::uint32_t value, call_site site) {
    return ds_bpermute((mbcnt() ^ 16) * 4, value, site);
}

/// Only the lanes `among` are counted.
inline std::uint64_t ballot(bool vote, call_site site, emulator::lane_mask among = ~0ULL) {
    const emulator::meeting& met =
        emulator::block_runner::current().meet(vote ? 1 : 0, site, among);
    std::uint64_t votes = 0;
    for (int lane = 0; lane < CK_TILE_WARP_SIZE; ++lane) {
        votes |= std::uint64_t{met.values[lane] != 0} << lane;
    }
    return votes & met.lanes & among;
}

/// The place in LDS is the first active lane's.
template <int Bytes, int Aux>
inline void buffer_load_lds(void* run, dwords<4> resource, std::uint32_t offset, call_site site) {
    static_assert(CK_TILE_EMULATED_GFX < 1100 || Aux < 0, "RDNA has no direct-to-LDS load");
    static_assert(Bytes == 4 || (Bytes == 16 && CK_TILE_EMULATED_GFX == 950),
                  "a direct-to-LDS load moves 4 bytes a lane, or 16 on gfx950");
    emulator::block_runner& block = emulator::block_runner::current();
    const auto data = buffer_load<dwords<Bytes / 4>, Aux>(resource, offset);
    const auto to_first =
        static_cast<int>(readfirstlane(lds_address(run), site) - lds_address(run));
    char* const own = static_cast<char*>(run) + to_first + std::size_t{Bytes} * block.lane();
    for (std::size_t i = 0; i < Bytes / 4; ++i) {
        block.loads().defer(own + 4 * i, data.at[i]);
    }
}

inline std::uint32_t v_alignbyte(std::uint32_t high, std::uint32_t low, std::uint32_t bytes) {
    return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> bytes % 4 * 8);
}

inline float v_exp(float x) { return emulator::flushed(__builtin_exp2f(x)); }
inline float v_rcp(float x) { return emulator::flushed(1 / emulator::flushed(x)); }
inline float v_rsq(float x) { return 1 / __builtin_sqrtf(emulator::flushed(x)); }

inline void* dynamic_lds() { return emulator::block_runner::current().dynamic_lds(); }

} // namespace ck_tile::detail::amd
