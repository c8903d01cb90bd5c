// The tiles of attention's forward pass, for head sizes up to D and Dv.
#pragma once

#include "ck_tile/block.hpp"

namespace ck_tile::attention_impl::tuning {

/// Each was the fastest of the tiles that were timed on an H100. Heads of 72 to 96 straddle cache
/// lines, so the L2 cache limits them unless three warpgroups share each key.
template <index_t D, index_t Dv>
struct hopper_forward {
    static constexpr index_t kD = D, kDv = Dv;
    static constexpr index_t kStoredD = integer_least_multiple(D, 64);
    static constexpr index_t kStoredDv = integer_least_multiple(Dv, 64);
    static constexpr index_t kQueries = D == 96 ? 192 : 128, kThreads = 2 * kQueries;
    static constexpr index_t kKeys = D == 256 ? 64 : D % 96 == 0 ? 96 : 128;
    /// With two, a tile's queries arrive during the tile before.
    static constexpr index_t kQueryStages = D <= 128 ? 2 : 1;
};

/// A stage takes at most 32 KiB, so that two blocks fit AMD's LDS. Up to a head size of 128 their
/// registers fit too, which gives two waves per SIMD.
template <index_t D, index_t Dv>
struct portable_forward {
    static constexpr index_t kD = D, kDv = Dv, kStoredD = D, kStoredDv = Dv;
    static constexpr index_t kQueries = 128, kKeys = D <= 128 ? 64 : 32, kThreads = 256;
    static constexpr index_t kMinBlocks = D <= 128 && get_warp_size() == 64 ? 2 : 1;
};

} // namespace ck_tile::attention_impl::tuning
