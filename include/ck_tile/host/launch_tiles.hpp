// Launching a kernel with one block for each tile.
//
// The kernel is an empty struct with `operator()(index_t tile, args...)` and these constants:
//
//   kBlockSize        The threads of a block.
//   kMinBlocks        Optional. The blocks that must fit on a multiprocessor, which limits each
//                     thread's registers. The default is 2 on NVIDIA up to 256 threads, or else 1.
//   kDependentLaunch  Optional. See dependent_launch.
//   kIsSupported      Optional. Where it is false, the kernel's body is not compiled.
//
// Under nvcc, all but kDependentLaunch may depend on the chip, which the host pass cannot see.
#pragma once

#include "ck_tile/host/kernel_launch.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {

/// One block for each tile number below `tiles`.
struct tile_launch {
    long_index_t tiles;
    index_t threads = 0; ///< At most the kernel's compiled_block_size, for which 0 stands.
    std::size_t lds_bytes = 0;
    index_t cluster = 1; ///< A divisor of `tiles`, and at most max_cluster_size.
};

namespace detail {

template <typename Kernel>
struct tile_call : kernel_traits<Kernel> {
    static constexpr int threads = Kernel::kBlockSize;
    static constexpr int blocks = min_blocks_of_kernel<Kernel>(
        threads <= CK_TILE_MAX_THREAD_PER_BLOCK ? arch::default_min_blocks : 1);

    template <typename... Args>
    CK_TILE_DEVICE CK_TILE_DETAIL_INLINE_BODY static void run(index_t first, const Args&... args) {
        Kernel{}(first + get_block_id(), args...);
    }
};

template <typename Kernel, typename... Args>
CK_TILE_HOST auto tiles_entry() {
    return arch::entry_of<tile_call<Kernel>, index_t, Args...>();
}
template <typename Kernel, typename... Args>
CK_TILE_HOST arch::compiled_kernel describe_tile_kernel() {
    return arch::describe_kernel<tile_call<Kernel>, index_t, Args...>();
}

[[noreturn, gnu::cold, gnu::noinline]] CK_TILE_HOST void
refuse_tile_launch(const tile_launch& shape, int block_size, int cluster_size) {
    using std::to_string;
    if (shape.tiles < 0 || shape.tiles > INT32_MAX) {
        throw std::length_error("a launch is limited to 2147483647 tiles, but this one has " +
                                to_string(shape.tiles));
    }
    std::string text = "launch_tiles: ";
    if (block_size == 0) {
        text += "the kernel's kIsSupported is false in the code for this device";
    } else if (shape.threads < 1 || shape.threads > block_size) {
        text += "the threads must be 1 to kBlockSize, which is " + to_string(block_size) +
                ", but are " + to_string(shape.threads);
    } else {
        text += "the cluster must be a divisor of the " + to_string(shape.tiles) +
                " tiles up to max_cluster_size, which is " + to_string(cluster_size) + ", but is " +
                to_string(shape.cluster);
    }
    throw std::invalid_argument(text);
}

/// AMD grids hold fewer than 2^32 threads, so a large launch becomes several.
template <typename Kernel, long_index_t MaxThreads = UINT32_MAX, typename... Args>
CK_TILE_HOST void launch_in_slices(hipStream_t stream, tile_launch shape, const Args&... args) {
    using Call = tile_call<Kernel>;
    if (shape.tiles == 0) {
        return;
    }
    const auto entry = tiles_entry<Kernel, Args...>();
    const arch::compiled_kernel compiled = describe_tile_kernel<Kernel, Args...>();
    check_launch(compiled.status);
    const int block_size = Call::block_size(compiled);
    shape.threads = shape.threads == 0 ? block_size : shape.threads;
    const auto most_in_cluster = [&] {
        return compiled.is_sm90_or_newer
                   ? arch::max_cluster_size(entry, shape.threads, shape.lds_bytes)
                   : 1;
    };
    // Every device that has clusters has room for a pair, which spares the slow query.
    const bool cluster_fits =
        shape.cluster <= (compiled.is_sm90_or_newer ? 2 : 1) || shape.cluster <= most_in_cluster();
    if (shape.tiles < 0 || shape.tiles > INT32_MAX || shape.threads < 1 ||
        shape.threads > block_size || shape.cluster < 1 || shape.tiles % shape.cluster != 0 ||
        !cluster_fits) {
        refuse_tile_launch(shape, block_size, most_in_cluster());
    }
    const long_index_t slice = MaxThreads / shape.threads / shape.cluster * shape.cluster;
    for (long_index_t first = 0; first < shape.tiles; first += slice) {
        const arch::launch_shape part{dim3(static_cast<unsigned>(min(slice, shape.tiles - first))),
                                      dim3(static_cast<unsigned>(shape.threads)), shape.lds_bytes,
                                      static_cast<unsigned>(shape.cluster),
                                      Call::overlap != dependent_launch::off &&
                                          compiled.is_sm90_or_newer};
        check_launch(arch::start_kernel(entry, part, stream, static_cast<index_t>(first), args...));
    }
}

} // namespace detail

/// Runs `Kernel{}(tile, args...)` in one block for each tile, whatever the device's grid limits,
/// and does not wait. An argument that holds a TMA tensor map stays where the launch put it, and
/// the kernel must take it by const reference. Throws if the shape or the device does not suit.
template <typename Kernel, typename... Args>
CK_TILE_HOST void launch_tiles(hipStream_t stream, tile_launch shape, Args&&... args) {
    detail::launch_in_slices<Kernel, UINT32_MAX, std::decay_t<Args>...>(stream, shape, args...);
}
/// The same with whole blocks, no dynamic LDS and no clusters.
template <typename Kernel, typename... Args>
CK_TILE_HOST void launch_tiles(hipStream_t stream, long_index_t tiles, Args&&... args) {
    detail::launch_in_slices<Kernel, UINT32_MAX, std::decay_t<Args>...>(stream, tile_launch{tiles},
                                                                        args...);
}

// The queries below take the types of the arguments that launch_tiles will get.

/// Returns Kernel::kBlockSize as it is in the program's code for the current device. Returns 0 if
/// Kernel::kIsSupported is false there, or if there is no such code or no device.
template <typename Kernel, typename... Args>
CK_TILE_HOST index_t compiled_block_size() {
    return detail::tile_call<Kernel>::block_size(detail::describe_tile_kernel<Kernel, Args...>());
}

/// Returns how many of the `wanted` bytes of dynamic LDS a block of this kernel can have on the
/// current device. Only NVIDIA's runtime is asked: the other back ends return `wanted`.
template <typename Kernel, typename... Args>
CK_TILE_HOST std::size_t available_dynamic_lds(std::size_t wanted) {
    return detail::arch::grant_dynamic_lds(detail::tiles_entry<Kernel, Args...>(), wanted);
}

/// Returns the most blocks, up to 8, that the current device runs as one cluster of this kernel, if
/// each is whole and has this much dynamic LDS. It is 1 unless compiled for sm_90 or newer.
template <typename Kernel, typename... Args>
CK_TILE_HOST index_t max_cluster_size(std::size_t lds_bytes = 0) {
    const detail::arch::compiled_kernel compiled = detail::describe_tile_kernel<Kernel, Args...>();
    return compiled.is_sm90_or_newer
               ? detail::arch::max_cluster_size(detail::tiles_entry<Kernel, Args...>(),
                                                compiled.threads, lds_bytes)
               : 1;
}

} // namespace ck_tile
