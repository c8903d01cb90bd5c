// The HIP runtime of the emulator: one device whose memory is the host's, and whose work is done by
// the time a call returns.
#pragma once

#include "ck_tile/core/config.hpp"
#include "ck_tile/core/instrumentation/kernel_code.hpp"
#include "ck_tile/emulator/allocations.hpp"

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <unistd.h>
#include <utility>

struct dim3 {
    std::uint32_t x, y, z;
    constexpr dim3(std::uint32_t x_size = 1, std::uint32_t y_size = 1, std::uint32_t z_size = 1)
        : x(x_size), y(y_size), z(z_size) {}
};

enum hipError_t {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorOutOfMemory = 2,
    hipErrorInvalidConfiguration = 9,
    hipErrorNoDevice = 100,
    hipErrorInvalidDevice = 101,
    hipErrorNotReady = 600,
};

enum hipMemcpyKind {
    hipMemcpyHostToHost,
    hipMemcpyHostToDevice,
    hipMemcpyDeviceToHost,
    hipMemcpyDeviceToDevice,
    hipMemcpyDefault,
};

namespace ck_tile::detail::emulator {

struct stream {};
using event = std::chrono::steady_clock::time_point;

inline constexpr const char* chip_name = CK_TILE_DETAIL_EMULATED_SM == 90 ? "sm_90a"
                                         : CK_TILE_EMULATED_GFX == 942    ? "gfx942"
                                         : CK_TILE_EMULATED_GFX == 90     ? "gfx90a"
                                         : CK_TILE_EMULATED_GFX == 950    ? "gfx950"
                                         : CK_TILE_EMULATED_GFX == 1100   ? "gfx1100"
                                                                          : "gfx1201";
inline constexpr int max_block_threads = 1024;
/// The LDS that a block can have in all, and the part of it that a kernel can declare statically.
inline constexpr std::size_t lds_bytes = CK_TILE_DETAIL_EMULATED_SM == 90 ? 232448
                                         : CK_TILE_EMULATED_GFX == 950    ? 163840
                                                                          : 65536;
inline constexpr std::size_t static_lds_bytes =
    CK_TILE_DETAIL_EMULATED_SM == 90 ? 49152 : lds_bytes;

inline std::size_t physical_memory() {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// As in CUDA and ROCm 7, a host thread's last error stays until hipGetLastError takes it.
CK_TILE_DETAIL_PER_WORKER(hipError_t, last_error) = hipSuccess;
inline hipError_t fail_with(hipError_t error) { return last_error = error; }

} // namespace ck_tile::detail::emulator

using hipDevice_t = int;
using hipStream_t = ck_tile::detail::emulator::stream*;
using hipEvent_t = ck_tile::detail::emulator::event*;

// No flag changes what the emulator does.
inline constexpr unsigned hipHostMallocDefault = 0;
inline constexpr unsigned hipHostMallocPortable = 1;
inline constexpr unsigned hipHostMallocMapped = 2;
inline constexpr unsigned hipMemAttachGlobal = 1;
inline constexpr unsigned hipStreamDefault = 0;
inline constexpr unsigned hipStreamNonBlocking = 1;
inline constexpr unsigned hipEventDefault = 0;
inline constexpr unsigned hipEventBlockingSync = 1;
inline constexpr unsigned hipEventDisableTiming = 2;

struct hipDeviceProp_t {
    char name[256];
    char gcnArchName[256];
    std::size_t totalGlobalMem;
    std::size_t sharedMemPerBlock;
    int warpSize;
    int maxThreadsPerBlock;
    int multiProcessorCount;
    int major, minor;
    int maxThreadsDim[3];
    int maxGridSize[3];
};

inline const char* hipGetErrorString(hipError_t error) {
    switch (error) {
    case hipSuccess:
        return "no error";
    case hipErrorInvalidValue:
        return "invalid argument";
    case hipErrorOutOfMemory:
        return "out of memory";
    case hipErrorInvalidConfiguration:
        return "invalid launch configuration";
    case hipErrorNoDevice:
        return "no device";
    case hipErrorInvalidDevice:
        return "invalid device ordinal";
    case hipErrorNotReady:
        return "device not ready";
    }
    return "unknown error";
}
inline const char* hipGetErrorName(hipError_t error) {
    switch (error) {
    case hipSuccess:
        return "hipSuccess";
    case hipErrorInvalidValue:
        return "hipErrorInvalidValue";
    case hipErrorOutOfMemory:
        return "hipErrorOutOfMemory";
    case hipErrorInvalidConfiguration:
        return "hipErrorInvalidConfiguration";
    case hipErrorNoDevice:
        return "hipErrorNoDevice";
    case hipErrorInvalidDevice:
        return "hipErrorInvalidDevice";
    case hipErrorNotReady:
        return "hipErrorNotReady";
    }
    return "hipErrorUnknown";
}

inline hipError_t hipGetLastError() {
    return std::exchange(ck_tile::detail::emulator::last_error, hipSuccess);
}
inline hipError_t hipPeekAtLastError() { return ck_tile::detail::emulator::last_error; }

inline hipError_t hipGetDeviceCount(int* count) {
    *count = 1;
    return hipSuccess;
}
inline hipError_t hipGetDevice(int* device) {
    *device = 0;
    return hipSuccess;
}
inline hipError_t hipSetDevice(int device) {
    return device == 0 ? hipSuccess : ck_tile::detail::emulator::fail_with(hipErrorInvalidDevice);
}
inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    namespace emulator = ck_tile::detail::emulator;
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name, "%s emulated on the CPU",
                  emulator::chip_name);
    std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",
                  emulator::chip_name);
    properties->totalGlobalMem = emulator::physical_memory();
    properties->sharedMemPerBlock = emulator::static_lds_bytes;
    properties->warpSize = CK_TILE_WARP_SIZE;
    properties->maxThreadsPerBlock = emulator::max_block_threads;
    properties->multiProcessorCount = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    properties->major = CK_TILE_EMULATED_GFX >= 1100 ? CK_TILE_EMULATED_GFX / 100 : 9;
    properties->minor = CK_TILE_EMULATED_GFX == 90 ? 0 : CK_TILE_EMULATED_GFX / 10 % 10;
    for (int i = 0; i < 3; ++i) {
        const bool is_nvidia = CK_TILE_DETAIL_NVIDIA_LAYER;
        properties->maxThreadsDim[i] = is_nvidia && i == 2 ? 64 : emulator::max_block_threads;
        properties->maxGridSize[i] = i == 0 ? INT32_MAX : 65535;
    }
    return hipSetDevice(device);
}
inline hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
    *device = ordinal;
    return hipSetDevice(ordinal);
}

enum hipDeviceAttribute_t {
    hipDeviceAttributeWarpSize,
    hipDeviceAttributeMaxThreadsPerBlock,
    hipDeviceAttributeMultiprocessorCount,
    hipDeviceAttributeMaxSharedMemoryPerBlock,
    hipDeviceAttributeComputeCapabilityMajor,
    hipDeviceAttributeComputeCapabilityMinor,
    hipDeviceAttributeMaxBlockDimX,
    hipDeviceAttributeMaxBlockDimY,
    hipDeviceAttributeMaxBlockDimZ,
    hipDeviceAttributeMaxGridDimX,
    hipDeviceAttributeMaxGridDimY,
    hipDeviceAttributeMaxGridDimZ,
};
inline hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    hipDeviceProp_t all;
    const hipError_t status = hipGetDeviceProperties(&all, device);
    const int in_order_of_enum[] = {all.warpSize,
                                    all.maxThreadsPerBlock,
                                    all.multiProcessorCount,
                                    static_cast<int>(all.sharedMemPerBlock),
                                    all.major,
                                    all.minor,
                                    all.maxThreadsDim[0],
                                    all.maxThreadsDim[1],
                                    all.maxThreadsDim[2],
                                    all.maxGridSize[0],
                                    all.maxGridSize[1],
                                    all.maxGridSize[2]};
    *value = in_order_of_enum[attribute];
    return status;
}

inline hipError_t hipDeviceSynchronize() { return hipSuccess; }

/// The host can reclaim its caches, so all of its memory counts as free.
inline hipError_t hipMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
    *free_bytes = *total_bytes = ck_tile::detail::emulator::physical_memory();
    return hipSuccess;
}

template <typename T>
hipError_t hipMalloc(T** pointer, std::size_t bytes) {
    namespace emulator = ck_tile::detail::emulator;
    const bool may_fit = bytes != 0 && bytes <= emulator::physical_memory();
    *pointer = may_fit ? static_cast<T*>(emulator::allocations::live().allocate(bytes)) : nullptr;
    return bytes != 0 && *pointer == nullptr ? emulator::fail_with(hipErrorOutOfMemory)
                                             : hipSuccess;
}
inline hipError_t hipFree(void* pointer) {
    if (pointer != nullptr && !ck_tile::detail::emulator::allocations::live().release(pointer)) {
        return ck_tile::detail::emulator::fail_with(hipErrorInvalidValue);
    }
    return hipSuccess;
}
template <typename T>
hipError_t hipHostMalloc(T** pointer, std::size_t bytes, unsigned /*flags*/ = 0) {
    return hipMalloc(pointer, bytes);
}
inline hipError_t hipHostFree(void* pointer) { return hipFree(pointer); }
template <typename T>
hipError_t hipHostGetDevicePointer(T** on_device, void* on_host, unsigned /*flags*/) {
    *on_device = static_cast<T*>(on_host);
    return hipSuccess;
}
template <typename T>
hipError_t hipMallocManaged(T** pointer, std::size_t bytes,
                            unsigned /*flags*/ = hipMemAttachGlobal) {
    return hipMalloc(pointer, bytes);
}
template <typename T>
hipError_t hipMallocAsync(T** pointer, std::size_t bytes, hipStream_t) {
    return hipMalloc(pointer, bytes);
}
inline hipError_t hipFreeAsync(void* pointer, hipStream_t) { return hipFree(pointer); }

inline hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind) {
    if (bytes == 0) {
        return hipSuccess;
    }
    if (to == nullptr || from == nullptr) {
        return ck_tile::detail::emulator::fail_with(hipErrorInvalidValue);
    }
    std::memmove(to, from, bytes);
    return hipSuccess;
}
inline hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                                 hipStream_t = nullptr) {
    return hipMemcpy(to, from, bytes, kind);
}
inline hipError_t hipMemcpy2D(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                              hipMemcpyKind kind) {
    if (row_bytes > to_pitch || row_bytes > from_pitch) {
        return ck_tile::detail::emulator::fail_with(hipErrorInvalidValue);
    }
    hipError_t status = hipSuccess;
    for (std::size_t row = 0; row < rows && status == hipSuccess; ++row) {
        status = hipMemcpy(static_cast<char*>(to) + row * to_pitch,
                           static_cast<const char*>(from) + row * from_pitch, row_bytes, kind);
    }
    return status;
}

// A symbol is a __device__ or __constant__ variable, which is an ordinary one here.
#define HIP_SYMBOL(NAME) NAME
template <typename T>
hipError_t hipGetSymbolAddress(void** address, T& symbol) {
    *address = const_cast<std::remove_cv_t<T>*>(&symbol);
    return hipSuccess;
}
template <typename T>
hipError_t hipMemcpyToSymbol(T& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
    return offset > sizeof(T) || bytes > sizeof(T) - offset
               ? ck_tile::detail::emulator::fail_with(hipErrorInvalidValue)
               : hipMemcpy(
                     reinterpret_cast<char*>(const_cast<std::remove_volatile_t<T>*>(&symbol)) +
                         offset,
                     from, bytes, kind);
}
template <typename T>
hipError_t hipMemcpyFromSymbol(void* to, T& symbol, std::size_t bytes, std::size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    return offset > sizeof(T) || bytes > sizeof(T) - offset
               ? ck_tile::detail::emulator::fail_with(hipErrorInvalidValue)
               : hipMemcpy(to,
                           reinterpret_cast<char*>(const_cast<std::remove_cv_t<T>*>(&symbol)) +
                               offset,
                           bytes, kind);
}
template <typename T>
hipError_t hipMemcpyToSymbolAsync(T& symbol, const void* from, std::size_t bytes,
                                  std::size_t offset, hipMemcpyKind kind, hipStream_t = nullptr) {
    return hipMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
template <typename T>
hipError_t hipMemcpyFromSymbolAsync(void* to, T& symbol, std::size_t bytes, std::size_t offset,
                                    hipMemcpyKind kind, hipStream_t = nullptr) {
    return hipMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}

inline hipError_t hipMemset(void* to, int value, std::size_t bytes) {
    if (bytes == 0) {
        return hipSuccess;
    }
    if (to == nullptr) {
        return ck_tile::detail::emulator::fail_with(hipErrorInvalidValue);
    }
    std::memset(to, value, bytes);
    return hipSuccess;
}
inline hipError_t hipMemsetAsync(void* to, int value, std::size_t bytes, hipStream_t = nullptr) {
    return hipMemset(to, value, bytes);
}

inline hipError_t hipStreamCreate(hipStream_t* stream) {
    *stream = new ck_tile::detail::emulator::stream;
    return hipSuccess;
}
inline hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
    return hipStreamCreate(stream);
}
inline hipError_t hipStreamQuery(hipStream_t) { return hipSuccess; }
inline hipError_t hipStreamDestroy(hipStream_t stream) {
    delete stream;
    return hipSuccess;
}
inline hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
inline hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned /*flags*/ = 0) {
    return hipSuccess;
}

inline hipError_t hipEventCreate(hipEvent_t* event) {
    *event = new ck_tile::detail::emulator::event;
    return hipSuccess;
}
inline hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
    return hipEventCreate(event);
}
inline hipError_t hipEventQuery(hipEvent_t) { return hipSuccess; }
inline hipError_t hipEventDestroy(hipEvent_t event) {
    delete event;
    return hipSuccess;
}
inline hipError_t hipEventRecord(hipEvent_t event, hipStream_t = nullptr) {
    *event = std::chrono::steady_clock::now();
    return hipSuccess;
}
inline hipError_t hipEventSynchronize(hipEvent_t) { return hipSuccess; }
inline hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
    *milliseconds = std::chrono::duration<float, std::milli>(*stop - *start).count();
    return hipSuccess;
}
