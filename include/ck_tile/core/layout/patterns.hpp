// Ready-made distributions of a 2-D tile, in which lanes run along the rows a vector at a time.
#pragma once

#include "ck_tile/core/layout/distribution.hpp"
#include "ck_tile/core/numeric/math.hpp"

namespace ck_tile {

/// Who holds neighbouring rows: one thread, one warp, or the whole block.
enum class tile_distribution_pattern { thread_raked, warp_raked, block_raked };

/// A tile of YPerTile rows and XPerTile columns. Rows split as (Y0, Y1, Y2). Columns split as
/// (X0, X1), or as (X0, X1, X2) if one vector per lane cannot cover a row.
template <index_t BlockSize, index_t YPerTile, index_t XPerTile, index_t VecSize,
          tile_distribution_pattern Pattern, index_t NumWaveGroups = 1>
struct tile_distribution_encoding_pattern_2d {
    static constexpr index_t warp_size = CK_TILE_WARP_SIZE;
    static_assert(BlockSize > 0 && BlockSize % (warp_size * NumWaveGroups) == 0,
                  "2-D pattern: each wave group needs a whole number of warps (CK_TILE_WARP_SIZE)");
    static_assert(NumWaveGroups == 1 || Pattern == tile_distribution_pattern::thread_raked,
                  "2-D pattern: only thread_raked has wave groups");
    static constexpr index_t num_warps = BlockSize / warp_size / NumWaveGroups;

    static constexpr index_t X1 =
        clamp(YPerTile * XPerTile / (num_warps * warp_size), index_t{1}, VecSize);
    static constexpr index_t X0 = clamp(XPerTile / X1, index_t{1}, warp_size);
    static constexpr index_t X2 = XPerTile / (X0 * X1);
    static_assert(X0 * X1 * X2 == XPerTile && warp_size % X0 == 0,
                  "2-D pattern: the vectors of a row must divide a warp, or fill it evenly");

  private:
    static constexpr index_t lane_rows = warp_size / X0;
    static constexpr index_t steps = YPerTile / (num_warps * lane_rows);
    static_assert(steps * num_warps * lane_rows == YPerTile,
                  "2-D pattern: the rows must divide evenly among the warps and lanes");

    // Where the warp, lane and step factors stand among the row factors.
    using is = tile_distribution_pattern;
    static constexpr bool grouped = NumWaveGroups > 1;
    static constexpr index_t warp_at = Pattern == is::block_raked ? 1 : 0;
    static constexpr index_t lane_at = Pattern == is::thread_raked ? 1 : 2;
    static constexpr index_t step_at = 3 - warp_at - lane_at;

  public:
    static constexpr index_t Y0 = warp_at == 0 ? num_warps : steps;
    static constexpr index_t Y1 = warp_at == 1 ? num_warps : lane_at == 1 ? lane_rows : steps;
    static constexpr index_t Y2 = lane_at == 2 ? lane_rows : steps;

  private:
    using rows = std::conditional_t<grouped, sequence<Y1, Y2>, sequence<Y0, Y1, Y2>>;
    using columns = std::conditional_t<X2 == 1, sequence<X0, X1>, sequence<X0, X1, X2>>;
    static constexpr index_t step_minor = step_at - grouped;

    // The Ys are (steps, X2, X1), without X2 where it is 1.
    template <index_t A, index_t B, index_t C>
    using ys = std::conditional_t<X2 == 1, sequence<A, C>, sequence<A, B, C>>;

    template <index_t Row, index_t Column, typename Hss, typename YsMajor, typename YsMinor>
    using distribution = tile_distribution<tile_distribution_encoding<
        sequence<(grouped ? num_warps : 1)>, Hss,
        tuple<sequence<(grouped ? 0 : Row)>, sequence<Row, Column>>,
        tuple<sequence<warp_at>, sequence<lane_at - grouped, 0>>, YsMajor, YsMinor>>;

  public:
    CK_TILE_HOST_DEVICE static constexpr auto make_2d_static_tile_distribution() {
        return distribution<1, 2, tuple<rows, columns>, ys<1, 2, 2>, ys<step_minor, 2, 1>>{};
    }
    /// The transposed tile, in which each thread holds the same elements.
    CK_TILE_HOST_DEVICE static constexpr auto make_shuffled_2d_static_tile_distribution() {
        return distribution<2, 1, tuple<columns, rows>, ys<1, 1, 2>, ys<1, 2, step_minor>>{};
    }

    CK_TILE_HOST_DEVICE static constexpr auto Make2DStaticTileDistribution() {
        return make_2d_static_tile_distribution();
    }
    CK_TILE_HOST_DEVICE static constexpr auto MakeShuffled2DStaticTileDistribution() {
        return make_shuffled_2d_static_tile_distribution();
    }
};

template <index_t BlockSize, index_t YPerTile, index_t XPerTile, index_t VecSize,
          tile_distribution_pattern Pattern, index_t NumWaveGroups = 1>
using TileDistributionEncodingPattern2D =
    tile_distribution_encoding_pattern_2d<BlockSize, YPerTile, XPerTile, VecSize, Pattern,
                                          NumWaveGroups>;

} // namespace ck_tile
