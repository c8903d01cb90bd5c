// The tiles of attention's forward pass, for head sizes up to D and Dv.
#pragma once

#include "ck_tile/block.hpp"

namespace ck_tile::attention_impl::tuning {

/// A warpgroup takes 64 queries. With more stages of queries, a tile's arrive during the tiles
/// before.
template <index_t D, index_t Dv, index_t Queries, index_t Keys>
struct hopper_tile {
    static constexpr index_t kD = D, kDv = Dv;
    static constexpr index_t kStoredD = integer_least_multiple(D, 64);
    static constexpr index_t kStoredDv = integer_least_multiple(Dv, 64);
    static constexpr index_t kQueries = Queries, kKeys = Keys, kThreads = 2 * Queries;
    static constexpr index_t kQueryStages = D == 64 ? 3 : D <= 192 ? 2 : 1;
    static constexpr const char* kName = Queries > 128 ? "hopper, 192 queries"
                                         : Keys > 128  ? "hopper, 208 keys"
                                                       : "hopper";
};
/// With the nanoseconds that a step, and the rest of a tile, took on an H100.
template <index_t D, index_t Queries, index_t Keys, index_t StepTime, index_t TileTime>
struct timed_hopper_tile : hopper_tile<D, D, Queries, Keys> {
    static constexpr double kStepTime = StepTime, kTileTime = TileTime;
};

/// Returns the tiles that the plan chooses among. Large heads keep the tensor cores busy with one.
/// Small ones wait for their own softmax, which a third warpgroup hides, and heads of 72 to 96
/// straddle cache lines, which more queries share. But such a tile wastes more of a short sequence.
/// The widest step that the registers hold takes many of those whole.
template <index_t D, index_t Dv>
constexpr auto hopper_forward() {
    if constexpr (D == 64) {
        return tuple<timed_hopper_tile<D, 128, 128, 1040, 1900>,
                     timed_hopper_tile<D, 192, 128, 1450, 2400>,
                     timed_hopper_tile<D, 128, 208, 1720, 1700>>{};
    } else if constexpr (D == 96) {
        return tuple<timed_hopper_tile<D, 128, 128, 1450, 2200>,
                     timed_hopper_tile<D, 192, 96, 1400, 4400>>{};
    } else {
        return tuple<hopper_tile<D, Dv, 128, D == 128 ? 128 : 64>>{};
    }
}

/// A stage takes at most 32 KiB, so that two blocks fit AMD's LDS. Up to a head size of 128 their
/// registers fit too, which gives two waves per SIMD. Keys in rows of whole 128-byte panels are
/// stored without bank conflicts. WMMA's operands leave room for fewer keys.
template <index_t D, index_t Dv>
struct portable_forward {
    static constexpr index_t kD = D, kDv = Dv;
    static constexpr index_t kStoredD = integer_least_multiple(D, 64), kStoredDv = Dv;
    static constexpr index_t kWarpRows = DefaultWarpGemm<fp16_t>::kM;
    static constexpr bool kIsMfma = kWarpRows == 32;
    static constexpr index_t kQueries = 128, kThreads = kQueries / kWarpRows * get_warp_size();
    static constexpr index_t kKeys = D <= (kIsMfma || target::has_mma ? 128 : 64) ? 64 : 32;
    static constexpr index_t kMinBlocks = D <= 128 && kIsMfma ? 2 : 1;
};

} // namespace ck_tile::attention_impl::tuning
