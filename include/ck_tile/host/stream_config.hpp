#pragma once

#include "ck_tile/core/arch/runtime.hpp"

namespace ck_tile {

/// Where and how launch_kernel runs its kernels.
struct stream_config {
    hipStream_t stream_id_ = nullptr;
    bool time_kernel_ = false;
    int log_level_ = 0;
    int cold_niters_ = 3; ///< Untimed runs before the timed ones.
    int nrepeat_ = 10;
    bool is_gpu_timer_ = true;
    bool flush_cache_ = false; ///< Evicts the data caches before each timed run.
    int rotating_count_ = 1; ///< For a driver that rotates its buffers in launch_kernel_time_mask.
};

} // namespace ck_tile
