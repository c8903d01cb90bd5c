// Starting a kernel. Errors of a GPU launch are left for hipGetLastError.
#pragma once

#include "ck_tile/core/arch/runtime.hpp"
#include "ck_tile/core/numeric/integer.hpp"

#if CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/grid.hpp"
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
template <int MaxThreads, int MinBlocks>
inline constexpr int resident_blocks =
    MinBlocks * MaxThreads > resident_threads ? resident_threads / MaxThreads : MinBlocks;

template <int MaxThreads, int MinBlocks, typename Kernel, typename... Args>
__global__ void __launch_bounds__(MaxThreads, (resident_blocks<MaxThreads, MinBlocks>))
    kernel_entry(Args... args) {
    Kernel{}(args...);
}

template <typename... Params, typename... Args>
void launch(void (*entry)(Params...), dim3 grid, dim3 block, std::size_t lds_bytes,
            [[maybe_unused]] hipStream_t stream, const Args&... args) {
#if CK_TILE_BACKEND_EMULATOR
    emulator::run_grid(grid, block, lds_bytes, [&] { entry(args...); });
#else
#if CK_TILE_BACKEND_NVIDIA
    // NVIDIA grants large dynamic allocations only on request.
    if (lds_bytes > 0) {
        cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(lds_bytes));
    }
#endif
    entry<<<grid, block, lds_bytes, stream>>>(args...);
#endif
}

} // namespace ck_tile::detail::arch
