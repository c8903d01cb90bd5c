// The one kernel entry point, and the one call that starts a kernel.
#pragma once

#include "ck_tile/core/arch/synchronize.hpp"

#include <type_traits>

#if CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/grid.hpp"
#include "ck_tile/emulator/hip/launch.hpp"
#endif

// An argument that a reference reaches where the launch put it, with no copy for each thread.
#if CK_TILE_BACKEND_NVIDIA
#define CK_TILE_DETAIL_IN_PLACE(TYPE) const __grid_constant__ TYPE
#elif CK_TILE_BACKEND_AMD
#define CK_TILE_DETAIL_IN_PLACE(TYPE) const TYPE
#else
#define CK_TILE_DETAIL_IN_PLACE(TYPE) const TYPE&
#endif

namespace ck_tile::detail::arch {

inline constexpr bool is_emulated = CK_TILE_BACKEND_EMULATOR;
inline constexpr const char* backend_name = CK_TILE_BACKEND_AMD      ? "hip"
                                            : CK_TILE_BACKEND_NVIDIA ? "cuda"
                                                                     : "cpu";

// ptxas warns about more resident blocks than a multiprocessor has threads for.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ % 100 == 0 && __CUDA_ARCH__ <= 1000
inline constexpr int resident_threads = 2048;
#elif CK_TILE_BACKEND_NVIDIA
inline constexpr int resident_threads = 1536;
#else
inline constexpr int resident_threads = 1 << 20;
#endif

/// Left at one block, ptxas spends registers freely, and a second block no longer fits. AMD's
/// compiler aims for occupancy by itself, and warns about a bound that the kernel's LDS rules out.
inline constexpr int default_min_blocks = CK_TILE_BACKEND_NVIDIA ? CK_TILE_MIN_BLOCK_PER_CU : 1;

/// The launch bounds. A kernel that its target cannot run gets a bound of one thread, by which the
/// host knows it.
template <typename Call>
inline constexpr int max_threads = Call::is_supported ? Call::threads : 1;
template <typename Call>
inline constexpr int min_blocks =
    Call::blocks * Call::threads > resident_threads ? resident_threads / Call::threads
                                                    : Call::blocks;

/// Runs Call::run(args...). The Call also gives `threads`, `blocks`, `is_supported` and `overlap`.
/// Being members, they stay out of the mangled name, so nvcc's passes may disagree about them.
template <typename Call, typename... Args>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void enter_kernel([[maybe_unused]] Args&... args) {
    if constexpr (Call::is_supported) {
        if constexpr (Call::overlap == dependent_launch::wait_at_start) {
            wait_for_earlier_kernels();
        }
        Call::run(args...);
    } else {
        stop("the kernel's kIsSupported is false on this target");
    }
}

// The entry point has two declarations, because nvcc reads an argument that stays in place again
// after every barrier and store: a tenth more instructions in the aligned transpose.
template <typename Call, typename... Args>
__global__ void __launch_bounds__(max_threads<Call>, min_blocks<Call>) kernel_entry(Args... args) {
    enter_kernel<Call>(args...);
}
template <typename Call, typename... Args>
__global__ void __launch_bounds__(max_threads<Call>, min_blocks<Call>)
    in_place_kernel_entry(CK_TILE_DETAIL_IN_PLACE(Args)... args) {
    enter_kernel<Call>(args...);
}

/// The arguments stay in place if one may hold a tensor map, which TMA reads by its address.
template <typename Call, typename... Args>
auto entry_of() {
    if constexpr (((alignof(Args) < alignof(ptx::tensor_map)) && ...)) {
        return kernel_entry<Call, Args...>;
    } else {
#if CK_TILE_BACKEND_NVIDIA
        // g++ 12 keeps a parameter pack's const in the function's type, which only a cast gets
        // past.
        return reinterpret_cast<void (*)(Args...)>(in_place_kernel_entry<Call, Args...>);
#else
        return in_place_kernel_entry<Call, Args...>;
#endif
    }
}

/// What the program's code for the current device says of a kernel.
struct compiled_kernel {
    hipError_t status = hipSuccess;
    int threads = 0; ///< The first launch bound.
    bool is_sm90_or_newer = false;
};

/// Only NVIDIA's runtime is asked, and each host thread remembers its last answer. The function is
/// static, or shared libraries that were compiled for different chips would have one answer.
template <typename Call, typename... Args>
static compiled_kernel describe_kernel() {
#if CK_TILE_BACKEND_NVIDIA
    thread_local int known_device = -1;
    thread_local compiled_kernel known;
    int device = 0;
    if (const cudaError_t status = cudaGetDevice(&device); status != cudaSuccess) {
        return {status};
    }
    if (device != known_device) {
        cudaFuncAttributes found{};
        if (const cudaError_t status = cudaFuncGetAttributes(&found, entry_of<Call, Args...>());
            status != cudaSuccess) {
            return {status};
        }
        known = {cudaSuccess, found.maxThreadsPerBlock, found.ptxVersion >= 90};
        known_device = device;
    }
    return known;
#else
    return {hipSuccess, max_threads<Call>};
#endif
}

/// Lets the kernel's blocks take `wanted` bytes of dynamic LDS on the current device, and returns
/// how many of them they can have. Only NVIDIA has a limit to raise.
template <typename... Params>
std::size_t grant_dynamic_lds([[maybe_unused]] void (*entry)(Params...), std::size_t wanted) {
#if CK_TILE_BACKEND_NVIDIA
    cudaFuncAttributes granted{};
    if (cudaFuncGetAttributes(&granted, entry) == cudaSuccess &&
        wanted > static_cast<std::size_t>(granted.maxDynamicSharedSizeBytes)) {
        // Always ask for the most, so the limit never falls while another host thread launches.
        int device = 0, most = 0;
        cudaGetDevice(&device);
        cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
        const std::size_t room = most - granted.sharedSizeBytes;
        cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(room));
        return wanted < room ? wanted : room;
    }
#endif
    return wanted;
}

/// The most blocks that a cluster of this kernel, compiled for sm_90 or newer, can have on the
/// current device. That is 8 on a whole H100, and may be fewer on a slice of one.
template <typename... Params>
int max_cluster_size([[maybe_unused]] void (*entry)(Params...), [[maybe_unused]] unsigned threads,
                     [[maybe_unused]] std::size_t lds_bytes) {
    int blocks = 1;
#if CK_TILE_BACKEND_NVIDIA
    grant_dynamic_lds(entry, lds_bytes);
    const cudaLaunchConfig_t config{
        dim3(target::cluster_limit), dim3(threads), lds_bytes, nullptr, nullptr, 0};
    cudaOccupancyMaxPotentialClusterSize(&blocks, entry, &config);
#endif
    return blocks < 1 ? 1 : blocks > target::cluster_limit ? target::cluster_limit : blocks;
}

/// The multiprocessors of the current device, or 1 if there is none.
inline index_t multiprocessors() {
    if constexpr (is_emulated) {
        return 8; // Not the host's cores, or results would differ between machines.
    } else {
        int device = 0, count = 1;
        static_cast<void>(hipGetDevice(&device));
        static_cast<void>(
            hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, device));
        return count;
    }
}

struct launch_shape {
    dim3 grid, block;
    std::size_t lds_bytes = 0;
    // These two need a kernel that was compiled for sm_90 or newer.
    unsigned cluster = 1;
    bool overlaps_earlier_kernel = false;
};

/// Starts `entry(args...)` and returns the status of this launch alone: an error that an earlier
/// call left for hipGetLastError plays no part. The emulator throws instead of returning an error.
template <typename... Params>
[[nodiscard]] hipError_t start_kernel(void (*entry)(Params...), const launch_shape& shape,
                                      [[maybe_unused]] hipStream_t stream,
                                      const std::remove_cvref_t<Params>&... args) {
#if CK_TILE_BACKEND_EMULATOR
    emulator::run_grid(shape.grid, shape.block, shape.lds_bytes, [&] { entry(args...); });
    return hipSuccess;
#elif CK_TILE_BACKEND_AMD
    void* addresses[] = {const_cast<Params*>(__builtin_addressof(args))..., nullptr};
    return hipLaunchKernel(reinterpret_cast<const void*>(entry), shape.grid, shape.block, addresses,
                           shape.lds_bytes, stream);
#else
    if (shape.lds_bytes > 0) {
        grant_dynamic_lds(entry, shape.lds_bytes);
    }
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config{shape.grid, shape.block, shape.lds_bytes, stream, attributes, 0};
    if (shape.cluster > 1) {
        attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
        attributes[config.numAttrs++].val.clusterDim = {shape.cluster, 1, 1};
    }
    if (shape.overlaps_earlier_kernel) {
        attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
    return cudaLaunchKernelEx(&config, entry, args...);
#endif
}

} // namespace ck_tile::detail::arch

#undef CK_TILE_DETAIL_IN_PLACE
