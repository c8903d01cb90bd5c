// Clusters: blocks that run together and can read each other's LDS, from sm_90 on.
#pragma once

#include "ck_tile/core/arch/nvidia/async_copy.hpp"

namespace ck_tile::detail::arch {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
inline constexpr bool has_clusters = true;
#else
inline constexpr bool has_clusters = false;
#endif

/// With Orders, it also makes each block's earlier writes visible to the others.
template <bool Orders>
CK_TILE_DEVICE void cluster_barrier() {
    if constexpr (Orders) {
        asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    } else {
        asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
    }
}

/// Reads what lies at `own` in the LDS of the cluster's block `rank`.
template <typename T>
CK_TILE_DEVICE T cluster_read(const T* own, index_t rank) {
    const T* theirs;
    asm volatile("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(own), "r"(rank) : "memory");
    return *theirs;
}

} // namespace ck_tile::detail::arch
