#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/arch/launch.hpp"
#include "ck_tile/core/numeric/math.hpp"
#include "ck_tile/host/hip_check_error.hpp"
#include "ck_tile/host/stream_config.hpp"
#include "ck_tile/host/timer.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {
namespace detail {

template <int MaxThreads, int MinBlocks, typename Kernel, typename... Args>
CK_TILE_HOST auto bind_kernel(dim3 grid, dim3 block, std::size_t lds_bytes, Args... args) {
    return [=](const stream_config& config) {
        if (const double threads = 1.0 * block.x * block.y * block.z; threads > MaxThreads) {
            throw std::runtime_error("cannot launch the kernel: its blocks are limited to " +
                                     std::to_string(MaxThreads) + " threads");
        }
        arch::launch(arch::kernel_entry<MaxThreads, MinBlocks, Kernel, Args...>, grid, block,
                     lds_bytes, config.stream_id_, args...);
        hip_check_error(hipGetLastError(), "cannot launch the kernel");
    };
}

template <typename Timer, typename Group>
CK_TILE_HOST float time_group(const stream_config& config, const Group& group) {
    for (int i = 0; i < config.cold_niters_; ++i) {
        group();
    }
    Timer timer;
    timer.start(config.stream_id_);
    for (int i = 0; i < config.nrepeat_; ++i) {
        group();
    }
    timer.stop(config.stream_id_);
    return config.nrepeat_ > 0 ? timer.duration() / static_cast<float>(config.nrepeat_) : 0;
}

} // namespace detail

/// "hip", "cuda" or "cpu".
constexpr const char* backend_name() { return detail::arch::backend_name; }
constexpr bool is_emulated() { return detail::arch::is_emulated; }

/// A callable for launch_kernel, in which each thread runs `Kernel{}(args...)` on a fresh object.
/// MaxThreads and MinBlocks are the launch bounds.
template <int MaxThreads, int MinBlocks, typename Kernel, typename... Args>
CK_TILE_HOST auto make_kernel(Kernel, dim3 grid, dim3 block, std::size_t lds_bytes, Args... args) {
    return detail::bind_kernel<MaxThreads, MinBlocks, Kernel>(grid, block, lds_bytes, args...);
}

/// A lone integer may be either bound: below 32 it counts blocks, and otherwise threads. Without
/// Kernel::kBlockSize, any block size can be launched.
template <int Hint = CK_TILE_MIN_BLOCK_PER_CU, typename Attributes = void, typename Kernel,
          typename... Args>
CK_TILE_HOST auto make_kernel(Kernel, dim3 grid, dim3 block, std::size_t lds_bytes, Args... args) {
    constexpr int threads = [] {
        if constexpr (requires { typename number<Kernel::kBlockSize>; }) {
            return max(number<Kernel::kBlockSize>::value, Hint, CK_TILE_MAX_THREAD_PER_BLOCK);
        } else {
            return 1024;
        }
    }();
    constexpr int blocks = Hint < 32 && threads < 1024 ? Hint : 1;
    return detail::bind_kernel<threads, blocks, Kernel>(grid, block, lds_bytes, args...);
}

/// Runs the callables in order. Untimed, it runs them once, does not wait, and returns 0. Timed, it
/// returns the mean milliseconds of the group.
template <typename... Callables>
CK_TILE_HOST float launch_kernel(const stream_config& config, Callables&&... callables) {
    const auto group = [&] { (static_cast<void>(callables(config)), ...); };
    if (!config.time_kernel_) {
        group();
        return 0;
    }
    return config.is_gpu_timer_ ? detail::time_group<gpu_timer>(config, group)
                                : detail::time_group<cpu_timer>(config, group);
}

} // namespace ck_tile
