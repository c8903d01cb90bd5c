#pragma once

#include "ck_tile/host/kernel_launch.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {
namespace detail {

template <typename Kernel>
struct numbered_tiles {
    template <typename... Args>
    CK_TILE_DEVICE void operator()(index_t first, const Args&... args) const {
        Kernel{}(first + get_block_id(), args...);
    }
};

/// AMD grids hold fewer than 2^32 threads.
template <typename Kernel, long_index_t MaxThreads = UINT32_MAX, typename... Args>
CK_TILE_HOST void launch_in_slices(hipStream_t stream, long_index_t tiles, Args... args) {
    if (tiles < 0 || tiles > INT32_MAX) {
        throw std::length_error("a launch is limited to 2147483647 tiles, but this one has " +
                                std::to_string(tiles));
    }
    constexpr long_index_t slice = MaxThreads / Kernel::kBlockSize;
    for (long_index_t first = 0; first < tiles; first += slice) {
        const auto blocks = static_cast<std::uint32_t>(min(slice, tiles - first));
        launch_kernel(stream_config{stream},
                      make_kernel<Kernel::kBlockSize, 1>(numbered_tiles<Kernel>{}, blocks,
                                                         Kernel::kBlockSize, 0,
                                                         static_cast<index_t>(first), args...));
    }
}

} // namespace detail

/// Runs `Kernel{}(tile, args...)` with one block of Kernel::kBlockSize threads for each tile number
/// below `tiles`, whatever the device's grid limits. It does not wait.
template <typename Kernel, typename... Args>
CK_TILE_HOST void launch_tiles(hipStream_t stream, long_index_t tiles, Args... args) {
    detail::launch_in_slices<Kernel>(stream, tiles, args...);
}

} // namespace ck_tile
