// Hopper's tensor memory accelerator (TMA), and the mbarriers in LDS on which its copies complete.
#pragma once

#include "ck_tile/core/arch/arch.hpp"

#if CK_TILE_DETAIL_EMULATED_SM != 0
#include "ck_tile/emulator/nvidia/tma.hpp"
#else
#include "ck_tile/core/arch/nvidia/tma.hpp"
#endif

namespace ck_tile::detail::arch {

using ptx::box_origin;
using ptx::tensor_map;

/// The address and both strides are multiples of 16 bytes. Lengths are (width, lines, batches). A
/// box has lines of 32, 64 or 128 bytes, and the swizzle of that width. On a device without TMA the
/// map stays empty, since no kernel reads it there. If it `reads_ahead`, a miss brings 256 bytes
/// into the L2 cache, and otherwise 128.
CK_TILE_HOST tensor_map make_tensor_map(const void* data, std::uint32_t element_bytes,
                                        const std::uint64_t (&lengths)[3],
                                        const std::uint64_t (&byte_strides)[2],
                                        std::uint32_t box_lines, std::uint32_t box_bytes = 128,
                                        bool reads_ahead = false) {
    tensor_map map{};
    if (!ptx::encode_tensor_map(map, data, element_bytes, lengths, byte_strides, box_lines,
                                box_bytes, reads_ahead) &&
        ptx::device_has_tma()) {
        throw std::runtime_error("the driver cannot make a TMA tensor map of this matrix");
    }
    return map;
}

#if CK_TILE_BACKEND_NVIDIA
template <typename T>
__device__ const uint4 zero_vector{};
#endif
/// A zero in the current device's memory, at a multiple of 16 bytes.
template <typename T>
CK_TILE_HOST const void* device_zero() {
#if CK_TILE_BACKEND_NVIDIA
    void* address = nullptr;
    cudaGetSymbolAddress(&address, zero_vector<T>);
    return address;
#else
    alignas(16) static constexpr std::uint8_t zero_vector[16] = {};
    return zero_vector;
#endif
}

CK_TILE_DEVICE void prefetch_map(const tensor_map& map) { ptx::prefetch_tensormap(map); }

/// A phase ends when all arrivals and all expected bytes have come.
struct mbarrier {
    /// cluster_sync must follow, or arrive_after_inits and wait_for_inits.
    CK_TILE_DEVICE void init(index_t arrivals, call_site site = here()) {
        ptx::mbarrier_init(&state, arrivals, site);
    }
    CK_TILE_DEVICE void arrive(call_site site = here()) { ptx::mbarrier_arrive(&state, site); }
    CK_TILE_DEVICE void arrive_expecting(index_t bytes, call_site site = here()) {
        ptx::mbarrier_arrive_expect_tx(&state, bytes, site);
    }
    /// Arrives at the barrier that lies in the same place in the cluster's block `rank`.
    CK_TILE_DEVICE void arrive_at(index_t rank, call_site site = here()) {
        ptx::mbarrier_arrive_cluster(&state, rank, site);
    }
    /// Waits for the end of the phase whose number has this parity. The phase before the first has
    /// ended.
    CK_TILE_DEVICE void wait(index_t parity, call_site site = here()) {
        ptx::mbarrier_wait_parity(&state, parity, site);
    }

    std::uint64_t state; ///< Only the instructions may touch it.
};

/// Every thread of the cluster calls this once, after any mbarrier inits of its own.
CK_TILE_DEVICE void arrive_after_inits(call_site site = here()) {
    ptx::cluster_arrive_after_inits(site);
}
/// Waits until they all have. A thread calls it once, before it uses an mbarrier or another barrier
/// of the cluster, and need not if it exits first.
CK_TILE_DEVICE void wait_for_inits(call_site site = here()) { ptx::cluster_wait_for_inits(site); }

/// With `to_pair`, the box goes to both blocks of a cluster of two, and counts at both barriers.
CK_TILE_DEVICE void load_box(void* to, const tensor_map& from, box_origin at, mbarrier& done,
                             bool to_pair, call_site site = here()) {
    ptx::tma_load(to, from, at, &done.state, to_pair, site);
}

CK_TILE_DEVICE void store_box(const tensor_map& to, box_origin at, const void* from,
                              call_site site = here()) {
    ptx::tma_store_and_commit(to, at, from, site);
}

/// Adds a box of floats. The two waits below count it as a stored one.
CK_TILE_DEVICE void add_box(const tensor_map& to, box_origin at, const void* from,
                            call_site site = here()) {
    ptx::tma_add_and_commit(to, at, from, site);
}

/// Waits until the engine has read all but this thread's latest Pending boxes out of LDS.
template <index_t Pending>
CK_TILE_DEVICE void wait_for_stored_boxes() {
    ptx::bulk_wait_group_read<Pending>();
}

/// Waits until all of this thread's boxes are in global memory, where ordinary loads see them.
CK_TILE_DEVICE void wait_for_written_boxes() { ptx::bulk_wait_all_and_fence(); }

} // namespace ck_tile::detail::arch
