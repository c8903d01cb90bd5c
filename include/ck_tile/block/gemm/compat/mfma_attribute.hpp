// A warp GEMM's WarpGemmAttribute, from which CK Tile's policies build their distributions.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::detail {

/// Describes an M x N MFMA to which each lane brings 8 bytes of A and of B.
template <index_t M, index_t N, index_t ElementBytes>
struct mfma_attribute {
    struct Impl {
        static constexpr index_t kM = M, kN = N;
        /// The rows of A and of B in one of the instruction's blocks, each in a lane of its own.
        static constexpr index_t kAMLane = M < N ? M : N, kBNLane = kAMLane;
        static constexpr index_t kAMBlock = M / kAMLane, kBNBlock = N / kBNLane;
        /// So many lanes share a row along k, and each holds kABKPerLane of it.
        static constexpr index_t kABKLane = 64 / (M < N ? N : M), kABKPerLane = 8 / ElementBytes;
        static constexpr index_t kK = kABKLane * kABKPerLane;
        /// A block's rows of C are (kCM0PerLane, kCMLane, kCM1PerLane), and its columns kCNLane.
        static constexpr index_t kCMLane = kABKLane, kCNLane = kBNLane, kCM1PerLane = 4;
        static constexpr index_t kCM0PerLane = kAMLane / (kCMLane * kCM1PerLane);
    };
};

} // namespace ck_tile::detail
