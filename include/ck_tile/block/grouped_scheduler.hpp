// Finding tiles on the device, for groups of rows whose sizes only the device knows.
#pragma once

#include "ck_tile/block/run/ragged_run.hpp"
#include "ck_tile/block/tile_scheduler.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {

/// A tile within one group. `row` counts from the start of the whole matrix, and `batch` and
/// `split` are 0. The rows from `end_row` on belong to other groups, and must not be written.
struct grouped_tile : gemm_tile {
    index_t group, end_row;
};

/// Deals the tiles of an m x n matrix to persistent blocks, when its rows are divided into groups
/// that no tile may straddle, as they are among the experts of a mixture. Group g has the rows from
/// offsets[g] up to offsets[g + 1], and may be empty. Make it on the host and pass it to the
/// kernel:
///
///     scheduler.for_each_tile(block, blocks, [&](const grouped_tile& tile) { ... });
class GroupedTileScheduler {
  public:
    /// `offsets` points to groups + 1 numbers in device memory, which the host never reads. They
    /// must not decrease, and must lie in [0, m]: a kernel that meets one that does not is stopped.
    /// Each tile sums all `steps` along k. Throws std::invalid_argument for a bad size.
    CK_TILE_HOST GroupedTileScheduler(const index_t* offsets, index_t groups, index_t m, index_t n,
                                      index_t tile_m, index_t tile_n, index_t steps)
        : offsets_(offsets), groups_(groups), m_(m), tile_n_(tile_n), steps_(steps) {
        require(min(groups, m, n, steps) >= 0, "groups, m, n and steps must be at least 0");
        require(min(tile_m, tile_n) >= 1, "tile_m and tile_n must be at least 1");
        require(offsets != nullptr || groups == 0, "offsets is null");
        const long_index_t across = integer_divide_ceil(long_index_t{n}, tile_n);
        const long_index_t most = (long_index_t{m} / tile_m + min(groups, m)) * across;
        require(most <= GemmTileScheduler::kMaxTiles, "the groups are limited to 2^30 tiles");
        tile_m_ = fast_divisor(tile_m);
        across_ = static_cast<index_t>(across);
        most_tiles_ = static_cast<index_t>(most);
    }

    /// Returns a bound on the number of tiles for any offsets. More blocks than this would idle.
    CK_TILE_HOST_DEVICE index_t most_tiles() const { return most_tiles_; }

    /// Calls f(tile) for the tiles numbered `first`, `first + stride` and so on, in that order. So
    /// `stride` blocks, each with its own `first` below that, visit every tile once. Any of a
    /// block's threads may make the call, and each reads every offset at most once.
    template <typename F>
    CK_TILE_DEVICE void for_each_tile(index_t first, index_t stride, const F& f) const {
        if (first < 0 || stride < 1 || stride > GemmTileScheduler::kMaxTiles) {
            stop_kernel("for_each_tile needs a first of at least 0 and a stride from 1 to 2^30");
        }
        const ragged_run<const index_t> offsets(offsets_, long_index_t{groups_} + 1);
        index_t end = groups_ > 0 ? offsets.get(0) : 0;
        index_t number = first; // Counted from the group's first tile.
        CK_TILE_NO_UNROLL
        for (index_t group = 0; group < groups_; ++group) {
            const index_t begin = end;
            end = offsets.get(group + 1);
            if (begin < 0 || end < begin || end > m_) {
                stop_kernel("the offsets of a GroupedTileScheduler must not decrease, and must lie "
                            "from 0 to m");
            }
            const index_t down = end > begin ? tile_m_.divide(end - begin - 1) + 1 : 0;
            CK_TILE_NO_UNROLL
            for (; number < down * across_; number += stride) {
                f(tile_in_group(number, down, group, begin, end));
            }
            number -= down * across_;
        }
    }

  private:
    /// GemmTileScheduler's order, for a height that only the device knows.
    CK_TILE_DEVICE grouped_tile tile_in_group(index_t number, index_t down, index_t group,
                                              index_t begin, index_t end) const {
        constexpr index_t band = GemmTileScheduler::kBand;
        const index_t top = number / across_ / band * band, rest = number - top * across_;
        const index_t height = min(down - top, band), across = rest / height;
        gemm_tile tile{};
        tile.row = begin + (top + rest - across * height) * tile_m_;
        tile.column = across * tile_n_;
        tile.steps = steps_;
        return {tile, group, end};
    }

    CK_TILE_HOST static void require(bool holds, const char* rule) {
        if (!holds) {
            throw std::invalid_argument(std::string("GroupedTileScheduler: ") + rule);
        }
    }

    const index_t* offsets_;
    index_t groups_, m_, tile_n_, steps_, across_ = 0, most_tiles_ = 0;
    fast_divisor tile_m_;
};

} // namespace ck_tile
