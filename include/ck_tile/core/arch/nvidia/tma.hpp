// Hopper's TMA and mbarrier instructions, one wrapper each. emulator/nvidia/tma.hpp has the same
// functions.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/arch/nvidia/ptx.hpp"

#if CK_TILE_BACKEND_NVIDIA
#include <cuda.h>
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

namespace ck_tile::detail::ptx {

/// Makes a map whose boxes have `box_lines` rows of `box_bytes`, with that swizzle. Returns
/// whether the driver could.
CK_TILE_HOST bool encode_tensor_map(tensor_map& map, const void* data, std::uint32_t element_bytes,
                                    const std::uint64_t (&lengths)[3],
                                    const std::uint64_t (&byte_strides)[2], std::uint32_t box_lines,
                                    std::uint32_t box_bytes, bool reads_ahead = false) {
#if CK_TILE_BACKEND_NVIDIA
    // Asking the runtime for the function spares programs from linking the driver's library.
    static const auto encode = [] {
        void* function = nullptr;
#if CUDART_VERSION >= 12050
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, 0);
#else
        cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, 0);
#endif
        return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
    }();
    const std::uint32_t box[] = {box_bytes / element_bytes, box_lines, 1}, steps[] = {1, 1, 1};
    // Only an addition looks at the type. A copy moves the bits as they are.
    const auto type = element_bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                      : element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                           : CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    const auto swizzle = box_bytes == 32   ? CU_TENSOR_MAP_SWIZZLE_32B
                         : box_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                           : CU_TENSOR_MAP_SWIZZLE_128B;
    const auto promotion =
        reads_ahead ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
    CUtensorMap made;
    const auto make = [&] {
        return encode(&made, type, 3, const_cast<void*>(data), lengths, byte_strides, box, steps,
                      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, promotion,
                      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    };
    CUresult result = encode != nullptr ? make() : CUDA_ERROR_NOT_SUPPORTED;
    // A host thread has no context until it makes a call that needs one.
    if (int device = 0; result == CUDA_ERROR_INVALID_CONTEXT &&
                        cudaGetDevice(&device) == cudaSuccess &&
                        cudaSetDevice(device) == cudaSuccess) {
        result = make();
    }
    if (result == CUDA_SUCCESS) {
        map = bit_cast<tensor_map>(made);
        return true;
    }
#endif
    return false;
}

CK_TILE_HOST bool device_has_tma() {
    int major = 0;
#if CK_TILE_BACKEND_NVIDIA
    int device = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
#endif
    return major >= 9;
}

CK_TILE_DEVICE void prefetch_tensormap(const tensor_map& map) {
    CK_TILE_DETAIL_PTX90("prefetch.tensormap [%0];" : : "l"(&map) : "memory");
}

CK_TILE_DEVICE void mbarrier_init(std::uint64_t* barrier, index_t arrivals, call_site) {
    CK_TILE_DETAIL_PTX90("mbarrier.init.shared::cta.b64 [%0], %1;"
                         "fence.mbarrier_init.release.cluster;" : : "r"(lds_address(barrier)),
                         "r"(arrivals) : "memory");
}
/// The halves of a cluster barrier. With the fence in mbarrier_init, they order the inits alone.
CK_TILE_DEVICE void cluster_arrive_after_inits(call_site) {
    CK_TILE_DETAIL_PTX90("barrier.cluster.arrive.relaxed;" :: : "memory");
}
CK_TILE_DEVICE void cluster_wait_for_inits(call_site) {
    CK_TILE_DETAIL_PTX90("barrier.cluster.wait;" :: : "memory");
}
CK_TILE_DEVICE void mbarrier_arrive_expect_tx(std::uint64_t* barrier, index_t bytes, call_site) {
    CK_TILE_DETAIL_PTX90(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" : : "r"(lds_address(barrier)),
        "r"(bytes) : "memory");
}
CK_TILE_DEVICE void mbarrier_arrive(std::uint64_t* barrier, call_site) {
    CK_TILE_DETAIL_PTX90(
        "mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(lds_address(barrier)) : "memory");
}
CK_TILE_DEVICE void mbarrier_arrive_cluster(std::uint64_t* barrier, index_t rank, call_site) {
    CK_TILE_DETAIL_PTX90(
        "{.reg .b32 theirs; mapa.shared::cluster.u32 theirs, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [theirs];}" : : "r"(lds_address(barrier)),
        "r"(rank) : "memory");
}
CK_TILE_DEVICE void mbarrier_wait_parity(std::uint64_t* barrier, index_t parity, call_site) {
    CK_TILE_DETAIL_PTX90("{.reg .pred done; AGAIN: "
                         "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
                         "@!done bra AGAIN;}" : : "r"(lds_address(barrier)),
                         "r"(parity) : "memory");
}

/// With `to_pair`, it multicasts the box to the first two blocks of the cluster.
CK_TILE_DEVICE void tma_load(void* to, const tensor_map& from, box_origin at,
                             std::uint64_t* barrier, bool to_pair, call_site) {
#define CK_TILE_DETAIL_TMA_LOAD(MULTICAST, MASK)                                                   \
    CK_TILE_DETAIL_PTX90("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::"  \
                         "bytes" MULTICAST " [%0], [%1, {%2, %3, %4}], [%5]" MASK                  \
                         ";" : : "r"(lds_address(to)),                                             \
                         "l"(&from), "r"(at.column), "r"(at.line), "r"(at.batch),                  \
                         "r"(lds_address(barrier)), "h"(std::uint16_t{3}) : "memory")
    if (to_pair) {
        CK_TILE_DETAIL_TMA_LOAD(".multicast::cluster", ", %6");
        return;
    }
    CK_TILE_DETAIL_TMA_LOAD("", "");
#undef CK_TILE_DETAIL_TMA_LOAD
}

/// The store is a bulk group of its own.
CK_TILE_DEVICE void tma_store_and_commit(const tensor_map& to, box_origin at, const void* from,
                                         call_site) {
    CK_TILE_DETAIL_PTX90(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
        "cp.async.bulk.commit_group;" : : "l"(&to),
        "r"(at.column), "r"(at.line), "r"(at.batch), "r"(lds_address(from)) : "memory");
}
/// The same, but it adds a box of floats, each of them atomically.
CK_TILE_DEVICE void tma_add_and_commit(const tensor_map& to, box_origin at, const void* from,
                                       call_site) {
    CK_TILE_DETAIL_PTX90(
        "cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group [%0, {%1, %2, %3}], [%4];"
        "cp.async.bulk.commit_group;" : : "l"(&to),
        "r"(at.column), "r"(at.line), "r"(at.batch), "r"(lds_address(from)) : "memory");
}
template <index_t Pending>
CK_TILE_DEVICE void bulk_wait_group_read() {
    CK_TILE_DETAIL_PTX90("cp.async.bulk.wait_group.read %0;" : : "n"(Pending) : "memory");
}
CK_TILE_DEVICE void bulk_wait_all_and_fence() {
    CK_TILE_DETAIL_PTX90("cp.async.bulk.wait_group 0; fence.proxy.async.global;" :: : "memory");
}

} // namespace ck_tile::detail::ptx

#pragma GCC diagnostic pop
