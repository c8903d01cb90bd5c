// Atomic updates, relaxed and at device scope.
#pragma once

#include "ck_tile/core/arch/amd/cold_paths.hpp"
#include "ck_tile/core/numeric/vector_type.hpp"

namespace ck_tile::detail::arch {

// Whether a float add may be a buffer instruction. gfx908, gfx90a and gfx11 have one, but it does
// nothing on pinned or managed memory, so as in HIP it takes -munsafe-fp-atomics. The emulator
// chooses as its chip does.
#if defined(__gfx94__) || defined(__gfx12__) || CK_TILE_EMULATED_GFX == 942 ||                     \
    CK_TILE_EMULATED_GFX == 950 || CK_TILE_EMULATED_GFX == 1201 ||                                 \
    (defined(__AMDGCN_UNSAFE_FP_ATOMICS__) && (defined(__gfx9__) || defined(__gfx11__)))
inline constexpr bool adds_floats_in_buffers = true;
#else
inline constexpr bool adds_floats_in_buffers = false;
#endif

/// Whether checked_atomic takes a V.
template <memory_operation_enum Op, typename V>
inline constexpr bool has_checked_atomic =
    std::is_same_v<V, std::int32_t> ||
    (Op == memory_operation_enum::atomic_add && adds_floats_in_buffers &&
     (std::is_same_v<V, float> || (is_gfx9 && std::is_same_v<V, fp16x2_t>) ||
      (is_gfx950 && std::is_same_v<V, bf16x2_t>)));

/// Updates the place at `start + step`, of which `step` is often a constant, if it is valid and
/// within `bytes`.
template <memory_operation_enum Op, typename V>
CK_TILE_DEVICE void checked_atomic(V value, void* base, std::uint32_t bytes, std::uint32_t start,
                                   std::uint32_t step, bool valid) {
    const std::uint32_t offset = unshared(masked(start, valid)) + step;
    if constexpr (Op == memory_operation_enum::atomic_add) {
        amd::buffer_atomic_add(value, buffer_resource(base, bytes), offset);
    } else {
        amd::buffer_atomic_max(value, buffer_resource(base, bytes), offset);
    }
}

/// Replaces element `index` after `base`, which has 2 bytes, by f of it, if it is `valid`. The
/// caller checks the range, since the dword that holds the element may reach outside the buffer.
///
/// All lanes stay in the loop until the last is done: see in_any_lane.
template <typename T, typename F>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void update_half_dword(T* base, std::uint32_t index, bool valid,
                                                           F f) {
    constexpr std::uint32_t nowhere = 0xC0000000; // Past any buffer, even when it is rounded up.
    dwords<4> resource = buffer_resource(base, nowhere);
    const std::uint32_t skew = resource.at[0] % 4;
    resource.at[0] -= skew;
    const std::uint32_t byte = index * 2 + skew, shift = byte * 8 % 32, mask = 0xFFFFU << shift;
    std::uint32_t offset = valid ? byte / 4 * 4 : nowhere;
    std::uint32_t expected = 0; // If this guess is wrong, the first try serves as the load.
    do {
        const T value = f(bit_cast<T>(static_cast<std::uint16_t>(expected >> shift)));
        const std::uint32_t bits = std::uint32_t{bit_cast<std::uint16_t>(value)} << shift;
        const std::uint32_t seen =
            amd::buffer_atomic_cmpswap(expected, (expected & ~mask) | bits, resource, offset);
        offset = seen == expected ? nowhere : offset;
        expected = seen;
    } while (in_any_lane(offset != nowhere));
}

/// Whether `atomic` takes a V.
template <memory_operation_enum Op, typename V>
inline constexpr bool has_atomic =
    Op == memory_operation_enum::atomic_add && std::is_arithmetic_v<V> && sizeof(V) >= 4;

template <memory_operation_enum, address_space_enum Space, typename V>
CK_TILE_DEVICE void atomic(V value, V* address) {
    amd::pointer_atomic_add<Space>(value, address);
}

/// Returns what the memory held.
template <address_space_enum Space, typename Bits>
CK_TILE_DEVICE Bits compare_exchange(Bits* address, Bits expected, Bits desired) {
    return amd::pointer_compare_exchange<Space>(address, expected, desired);
}

} // namespace ck_tile::detail::arch
