// Which back end the compiler selects, and the macros that differ between them.
#pragma once

#include "ck_tile/core/amd_chip.hpp"

#if defined(__HIP__)
#define CK_TILE_BACKEND_AMD 1
#define CK_TILE_BACKEND_NVIDIA 0
#define CK_TILE_BACKEND_EMULATOR 0
#include <hip/hip_runtime.h>
#elif defined(__CUDACC__)
#define CK_TILE_BACKEND_AMD 0
#define CK_TILE_BACKEND_NVIDIA 1
#define CK_TILE_BACKEND_EMULATOR 0
// Left as a warning, calling an unannotated constexpr function from a kernel drops the kernel's
// body.
#pragma nv_diag_error 20013
#else
#define CK_TILE_BACKEND_AMD 0
#define CK_TILE_BACKEND_NVIDIA 0
#define CK_TILE_BACKEND_EMULATOR 1
#endif

#if __cplusplus < 202002L
#error "ck_tile needs C++20: compile with -std=c++20"
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "ck_tile needs sm_80 or newer: compile with -arch=sm_80 or above"
#endif

// 1 while the compiler generates GPU code.
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define CK_TILE_DETAIL_DEVICE_PASS 1
#else
#define CK_TILE_DETAIL_DEVICE_PASS 0
#endif

#if CK_TILE_BACKEND_EMULATOR
#define CK_TILE_HOST inline
#define CK_TILE_DEVICE_EXTERN
#define CK_TILE_HOST_DEVICE_EXTERN
#else
#define CK_TILE_HOST inline __host__
#define CK_TILE_DEVICE_EXTERN __device__
#define CK_TILE_HOST_DEVICE_EXTERN __host__ __device__
#endif
#define CK_TILE_DEVICE inline CK_TILE_DEVICE_EXTERN
#define CK_TILE_HOST_DEVICE inline CK_TILE_HOST_DEVICE_EXTERN

// Declares a deduction guide for host and device. Clang needs it marked so before version 22, and
// warns about a written mark from then on.
#if CK_TILE_BACKEND_AMD
#define CK_TILE_DETAIL_DEDUCTION_GUIDE(...)                                                        \
    _Pragma("clang force_cuda_host_device begin") __VA_ARGS__;                                     \
    _Pragma("clang force_cuda_host_device end")
#else
#define CK_TILE_DETAIL_DEDUCTION_GUIDE(...) __VA_ARGS__;
#endif

// For functions whose constant arguments must fold, or a tile would leave its registers.
#if !CK_TILE_BACKEND_EMULATOR
#define CK_TILE_FORCE_INLINE __attribute__((always_inline))
#else
#define CK_TILE_FORCE_INLINE
#endif
// For the call of a kernel's body. Clang leaves a very large one as a call, whose arguments go
// through scratch memory, and optimises any other twice. nvcc needs no help.
#if CK_TILE_BACKEND_AMD
#define CK_TILE_DETAIL_INLINE_BODY CK_TILE_FORCE_INLINE
#else
#define CK_TILE_DETAIL_INLINE_BODY
#endif

// For a function that is little more than one call. Clang would otherwise optimise all that it
// calls once more inside it.
#if CK_TILE_BACKEND_AMD
#define CK_TILE_DETAIL_THIN CK_TILE_FORCE_INLINE
#else
#define CK_TILE_DETAIL_THIN
#endif

#if CK_TILE_BACKEND_EMULATOR
#define CK_TILE_UNROLL _Pragma("GCC unroll 16")
#define CK_TILE_NO_UNROLL
#elif CK_TILE_DETAIL_DEVICE_PASS
#define CK_TILE_UNROLL _Pragma("unroll")
#define CK_TILE_NO_UNROLL _Pragma("unroll 1")
#else
#define CK_TILE_UNROLL
#define CK_TILE_NO_UNROLL
#endif

// The compilers infer the address space, so LDS pointers need no qualifier.
#define CK_TILE_LDS_ADDR

// For kernels that apply __launch_bounds__ only under this condition. make_kernel always does.
#ifndef CK_TILE_USE_LAUNCH_BOUNDS
#define CK_TILE_USE_LAUNCH_BOUNDS 1
#endif
#ifndef CK_TILE_MAX_THREAD_PER_BLOCK
#define CK_TILE_MAX_THREAD_PER_BLOCK 256
#endif
#ifndef CK_TILE_MIN_BLOCK_PER_CU
#define CK_TILE_MIN_BLOCK_PER_CU 2
#endif

// The most bytes that a global view with 32-bit offsets may span. Tests lower it.
#ifndef CK_TILE_MAX_VIEW_BYTES
#define CK_TILE_MAX_VIEW_BYTES 2147483648
#endif

// With CK_TILE_EMULATED_SM=90 the emulator is an sm_90a, and runs NVIDIA's architecture layer.
#if CK_TILE_BACKEND_EMULATOR && defined(CK_TILE_EMULATED_SM)
#if CK_TILE_EMULATED_SM + 0 != 90
#error "CK_TILE_EMULATED_SM must be 90 (for sm_90a)"
#elif defined(CK_TILE_EMULATED_GFX)
#error "the emulator is one chip: define CK_TILE_EMULATED_SM or CK_TILE_EMULATED_GFX, not both"
#elif defined(CK_TILE_WARP_SIZE) && CK_TILE_WARP_SIZE != 32
#error "the emulated sm_90a has warps of 32 lanes: leave CK_TILE_WARP_SIZE undefined"
#endif
#define CK_TILE_DETAIL_EMULATED_SM CK_TILE_EMULATED_SM
#define CK_TILE_EMULATED_GFX 0
#else
#define CK_TILE_DETAIL_EMULATED_SM 0
#endif
#define CK_TILE_DETAIL_NVIDIA_LAYER (CK_TILE_BACKEND_NVIDIA || CK_TILE_DETAIL_EMULATED_SM != 0)

// Any other emulated chip: 90 (for gfx90a), 942, 950, 1100 or 1201. The default is 942, or 1100
// with a warp size of 32.
#if CK_TILE_BACKEND_EMULATOR && !defined(CK_TILE_EMULATED_GFX)
#if defined(CK_TILE_WARP_SIZE) && CK_TILE_WARP_SIZE == 32
#define CK_TILE_EMULATED_GFX 1100
#else
#define CK_TILE_EMULATED_GFX 942
#endif
#endif

// The lanes of the chip being compiled for. HIP's host pass cannot see the chip.
#if CK_TILE_BACKEND_EMULATOR
#if CK_TILE_EMULATED_GFX == 1100 || CK_TILE_EMULATED_GFX == 1201 || CK_TILE_DETAIL_EMULATED_SM != 0
#define CK_TILE_DETAIL_NATIVE_LANES 32
#elif CK_TILE_EMULATED_GFX == 90 || CK_TILE_EMULATED_GFX == 942 || CK_TILE_EMULATED_GFX == 950
#define CK_TILE_DETAIL_NATIVE_LANES 64
#else
#error "CK_TILE_EMULATED_GFX must be 90 (for gfx90a), 942, 950, 1100 or 1201"
#endif
#elif CK_TILE_BACKEND_NVIDIA
#define CK_TILE_DETAIL_NATIVE_LANES 32
#elif CK_TILE_DETAIL_DEVICE_PASS
#ifdef __GFX9__
#define CK_TILE_DETAIL_NATIVE_LANES 64
#else
#define CK_TILE_DETAIL_NATIVE_LANES 32
#endif
#endif

#ifndef CK_TILE_WARP_SIZE
#if CK_TILE_BACKEND_AMD
#define CK_TILE_WARP_SIZE 64
#else
#define CK_TILE_WARP_SIZE CK_TILE_DETAIL_NATIVE_LANES
#endif
#endif

#if CK_TILE_WARP_SIZE != 32 && CK_TILE_WARP_SIZE != 64
#error "CK_TILE_WARP_SIZE must be 32 or 64"
#elif !CK_TILE_BACKEND_NVIDIA && defined(CK_TILE_DETAIL_NATIVE_LANES) &&                           \
    CK_TILE_WARP_SIZE != CK_TILE_DETAIL_NATIVE_LANES
#error                                                                                             \
    "CK_TILE_WARP_SIZE does not match the chip: pass -DCK_TILE_WARP_SIZE=32 for RDNA, 64 for gfx9"
#endif

#include "ck_tile/core/same_target.hpp"

#if CK_TILE_BACKEND_EMULATOR && defined(CK_TILE_CHECK_POINTERS)
#include "ck_tile/core/instrumentation/pointer_hooks.hpp"
#endif
