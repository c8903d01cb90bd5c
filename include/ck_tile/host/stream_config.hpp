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
    // For drivers that prepare each repetition themselves; launch_kernel does not read them.
    bool flush_cache_ = false;
    int rotating_count_ = 1;
};

} // namespace ck_tile
