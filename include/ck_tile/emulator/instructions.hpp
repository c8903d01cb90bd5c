// The functions of core/arch/amd/instructions.hpp on a CPU, as AMD's ISA guides describe them.
#pragma once

#include "ck_tile/core/arch/memory_kinds.hpp"
#include "ck_tile/core/utility/bit_cast.hpp"
#include "ck_tile/emulator/block.hpp"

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
    constexpr std::uint32_t raw_format = CK_TILE_EMULATED_GFX == 1100 ? 0x31004000 : 0x00020000;
    if (resource.at[3] != raw_format || resource.at[1] >> 16 != 0) [[unlikely]] {
        throw std::logic_error("the buffer descriptor is not a raw one for the emulated chip");
    }
    const std::size_t left = offset < resource.at[2] ? resource.at[2] - offset : 0;
    const std::size_t unit = bytes < 4 ? bytes : 4;
    const std::uintptr_t base = std::uintptr_t{resource.at[1]} << 32 | resource.at[0];
    return {reinterpret_cast<char*>(base + offset), left >= bytes ? bytes : left / unit * unit};
}

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::amd {

template <typename Word, bool Streaming>
inline Word pointer_load(const void* address) {
    Word data;
    std::memcpy(&data, address, sizeof data);
    return data;
}
template <bool Streaming, typename Word>
inline void pointer_store(Word data, void* address) {
    std::memcpy(address, &data, sizeof data);
}

template <typename Word, int Aux>
inline Word buffer_load(dwords<4> resource, std::uint32_t offset) {
    const emulator::buffer_span inside = emulator::check_range(resource, offset, sizeof(Word));
    if (inside.bytes == sizeof(Word)) [[likely]] {
        return pointer_load<Word, false>(inside.address);
    }
    Word data{};
    if (sizeof(Word) > 4 && inside.bytes > 0) {
        std::memcpy(&data, inside.address, inside.bytes % sizeof(Word));
    }
    return data;
}
template <int Aux, typename Word>
inline void buffer_store(Word data, dwords<4> resource, std::uint32_t offset) {
    const emulator::buffer_span inside = emulator::check_range(resource, offset, sizeof(Word));
    if (inside.bytes == sizeof(Word)) [[likely]] {
        pointer_store<false>(data, inside.address);
    } else if (sizeof(Word) > 4 && inside.bytes > 0) {
        std::memcpy(inside.address, &data, inside.bytes % sizeof(Word));
    }
}

// Every access has finished by the time that its call returns.
template <int Immediate>
inline void s_waitcnt() {}
inline void wave_fence() {}
inline void block_fence() {}

inline void s_barrier() { emulator::block_runner::current().barrier(); }
inline void wave_barrier(call_site site) { emulator::block_runner::current().meet(0, site); }

inline std::uint32_t mbcnt() { return emulator::block_runner::current().lane(); }

inline std::uint32_t readfirstlane(std::uint32_t value, call_site site) {
    const emulator::meeting& met = emulator::block_runner::current().meet(value, site);
    return met.values[std::countr_zero(met.lanes)];
}
inline std::uint32_t assume_uniform(std::uint32_t value) { return value; }

/// An inactive lane gives 0.
inline std::uint32_t ds_bpermute(std::uint32_t address, std::uint32_t value, call_site site) {
    const emulator::meeting& met = emulator::block_runner::current().meet(value, site);
    const std::uint32_t lane = address / 4 % CK_TILE_WARP_SIZE;
    return (met.lanes >> lane & 1) != 0 ? met.values[lane] : 0;
}

inline void* dynamic_lds() { return emulator::block_runner::current().dynamic_lds(); }

} // namespace ck_tile::detail::amd
