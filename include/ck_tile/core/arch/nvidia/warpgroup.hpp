// Hopper's warpgroups: four neighbouring warps that multiply together, and share out registers.
#pragma once

#include "ck_tile/core/arch/synchronize.hpp"

#if CK_TILE_DETAIL_EMULATED_SM != 0
#include "ck_tile/emulator/nvidia/wgmma.hpp"
#else
#include "ck_tile/core/arch/nvidia/wgmma.hpp"
#endif

namespace ck_tile::detail::arch {

using ptx::pin;
using ptx::wgmma;

template <typename T>
inline constexpr bool is_wgmma_type =
    sizeof(T) == 2 || std::is_same_v<T, fp8_ocp_t> || std::is_same_v<T, bf8_ocp_t> ||
    std::is_same_v<T, std::int8_t>;

// wgmma and TMA take their operands from uniform registers. Without these two, ptxas moves each
// operand there at each use, and for TMA in a loop over the lanes. The whole warp must call them.

/// The warp's number, which ptxas then knows to be the same in all lanes.
CK_TILE_DEVICE index_t uniform_warp_id() {
    return static_cast<index_t>(ptx::assume_uniform(threadIdx.x / 32) % 32);
}
/// True in one lane, which is always the same.
CK_TILE_DEVICE bool is_elected_lane() { return ptx::elect(); }

/// Describes an operand in panels whose swizzled rows have RowBytes: 32, 64 or 128.
template <index_t RowBytes = 128, typename T>
CK_TILE_DEVICE std::uint64_t wgmma_descriptor(const T* first, std::uint64_t panel_bytes) {
    constexpr std::uint64_t eight_rows = std::uint64_t{8} * RowBytes;
    constexpr std::uint64_t swizzle = RowBytes == 128 ? 1 : RowBytes == 64 ? 2 : 3;
    return (ptx::descriptor_address(first) & 0x3FFFF) >> 4 | panel_bytes >> 4 << 16 |
           eight_rows >> 4 << 32 | swizzle << 62;
}

/// Moves a descriptor by 16 n bytes. No carry leaves the address, so one 32-bit addition does it.
CK_TILE_DEVICE std::uint64_t moved_descriptor(std::uint64_t descriptor, std::uint32_t n) {
    return descriptor >> 32 << 32 | (static_cast<std::uint32_t>(descriptor) + n);
}

/// The wgmma fence, which stands between other uses of the registers and a wgmma.
CK_TILE_DEVICE void wgmma_begin(call_site site = here()) { ptx::wgmma_fence(site); }
/// Makes a group of the wgmmas since the last commit.
CK_TILE_DEVICE void wgmma_commit(call_site site = here()) { ptx::wgmma_commit_group(site); }
/// Waits for all groups but the newest Pending.
template <index_t Pending>
CK_TILE_DEVICE void wgmma_wait(call_site site = here()) {
    ptx::wgmma_wait_group<Pending>(site);
}

/// The proxy fence, which stands between ordinary stores to LDS and their reading by wgmma or TMA.
CK_TILE_DEVICE void show_lds_to_engines() { ptx::fence_proxy_async(); }

} // namespace ck_tile::detail::arch
