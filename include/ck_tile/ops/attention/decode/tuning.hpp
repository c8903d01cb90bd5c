// The tiles of decode and chunked prefill, for head sizes up to D and cache elements of CacheBytes.
// NVIDIA's were timed on an H100. AMD's follow from its LDS and registers: two waves on each SIMD
// keep CDNA's sums out of its AGPRs, and RDNA's operands are so large that more warps share a copy.
#pragma once

#include "ck_tile/ops/attention/chip_family.hpp"

namespace ck_tile::attention_impl::tuning {

/// For the few rows of decode. The blocks are small, so that few warps wait for each other, and
/// each warp has up to 8 KiB of the next step on its way. On an H100, deeper queues and prefetches
/// into the L2 cache both read memory more slowly.
template <index_t D, index_t CacheBytes>
struct narrow_decode {
    static constexpr index_t kD = D;
    /// Two warps halve the partial results. Rows of one cache line or less need every warp's
    /// instructions for keys of its own.
    static constexpr bool has_short_rows = D * CacheBytes <= 128;
    static constexpr index_t kWarps = target::has_mma ? (has_short_rows ? 1 : 2)
                                      : is_rdna       ? D / 64
                                                      : integer_divide_ceil(D, 128);
    static constexpr index_t kThreads = kWarps * get_warp_size();
    /// A target with no matrix instruction has a row for each lane.
    static constexpr index_t kRows = kWarps * (warp_rows == 64 ? 64 : 16);
    static constexpr index_t kKeys = target::has_mma && D <= 128 ? 32 : 16;
    static constexpr index_t kStages =
        target::has_mma && CacheBytes == 2 && !has_short_rows ? 2 : 1;
    static constexpr bool kHasQueriesInLds =
        D > 128 ? target::has_mma || is_rdna : target::has_mma&& CacheBytes == 1;
    /// The blocks that a multiprocessor runs at once: as many as its registers or its LDS hold.
    static constexpr index_t kResident = (target::has_mma ? 8 : 7) / kWarps;
    static constexpr index_t kMinBlocks = target::has_mma ? kResident : is_cdna && D <= 128 ? 2 : 1;
    /// Whether the blocks of two neighbouring heads keep in step, as a cluster. Their short rows
    /// then reach memory together, which gained 2%. Larger clusters lost a quarter.
    static constexpr bool kPairsHeads = target::has_mma && has_short_rows;
    /// One tile has all rows of a KV head. Its keys so need not push the page table out of the L2.
    static constexpr bool kReadsOnce = true;
};

/// For the many rows of chunked prefill. Two blocks on a multiprocessor hide each other's softmax.
template <index_t D, index_t CacheBytes>
struct wide_decode {
    static constexpr bool is_cramped = is_rdna && D > 128;
    static constexpr index_t kD = D, kThreads = target::has_mma || is_cramped ? 128 : 256;
    static constexpr index_t kRows = kThreads / get_warp_size() * warp_rows;
    static constexpr index_t kKeys = is_cramped ? 16 : D > (target::has_mma ? 128 : 64) ? 32 : 64;
    static constexpr index_t kStages = target::has_mma && CacheBytes == 2 ? 2 : 1;
    static constexpr bool kHasQueriesInLds = target::has_mma || is_cramped;
    static constexpr index_t kResident = target::has_mma || (is_cdna && D <= 128) ? 2 : 1;
    static constexpr index_t kMinBlocks = kResident;
    static constexpr bool kPairsHeads = false, kReadsOnce = false;
};

// In steps: what it costs to start and finish a tile, and the least work that is worth a block.
inline constexpr index_t tile_cost_steps = 2, least_share_steps = 4;
/// Tiles of up to so many steps, which fill the device so many times, are not split. The hardware
/// deals them out about as evenly, and no merge is launched.
inline constexpr index_t short_tile_steps = 40;
inline constexpr double short_tile_waves = 1.5;
/// With this fraction of its blocks, a device still reads memory at full speed.
inline constexpr double least_blocks_in_use = 0.9;

} // namespace ck_tile::attention_impl::tuning
