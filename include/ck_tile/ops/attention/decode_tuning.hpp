// The tiles of decode and chunked prefill, for head sizes up to D.
#pragma once

#include "ck_tile/block.hpp"

namespace ck_tile::attention_impl::tuning {

/// For the few rows of decode.
template <index_t D, index_t CacheBytes>
struct narrow_decode {
    static constexpr index_t kD = D, kWarps = D > 128 ? 2 : 1, kThreads = kWarps * get_warp_size();
    static constexpr index_t kRows = kWarps * (DefaultWarpGemm<fp16_t>::kM == 64 ? 64 : 16);
    static constexpr index_t kKeys = 32 / CacheBytes;
    static constexpr bool kHasQueriesInLds = target::has_mma && (D > 128 || CacheBytes == 1);
    static constexpr index_t kResident = D > 128 ? 4 : 8;
    static constexpr index_t kMinBlocks = target::has_mma ? kResident : 1;
};

/// For the many rows of chunked prefill.
template <index_t D>
struct wide_decode {
    static constexpr index_t kD = D, kThreads = 256;
    static constexpr index_t kRows = kThreads / get_warp_size() * DefaultWarpGemm<fp16_t>::kM;
    static constexpr index_t kKeys = D > 128 ? 32 : 64;
    static constexpr bool kHasQueriesInLds = target::has_mma;
    static constexpr index_t kResident = 1, kMinBlocks = 1;
};

} // namespace ck_tile::attention_impl::tuning
