// Finding a GEMM's tiles on the device, for groups whose sizes only the device knows.
#pragma once

#include "ck_tile/block/global_matrix.hpp"
#include "ck_tile/block/run/ragged_run.hpp"
#include "ck_tile/block/tile_scheduler.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {

/// The length of an m x n x k GEMM that is cut into groups.
enum class group_cut { m, n, k };

/// A tile of one group, whose number is `batch`. `row`, `column` and `first_k` count from the start
/// of the whole matrices. The tile may reach into other groups on either side.
struct grouped_tile : gemm_tile {
    tile_bounds bounds; ///< The group's part of C.
    /// Where the first step starts. Other groups have the k below k_begin, and from k_end on.
    index_t first_k, k_begin, k_end;
};

/// Deals out the tiles of a GEMM that is cut into groups, as the rows are among the experts of a
/// mixture. Group g runs from ends[g - 1], or 0, up to ends[g], and may be empty. One that is empty
/// along k still has its tiles, of one step. It suits launch_main_loop.
class GroupedTileScheduler {
  public:
    /// `ends` points to a number for each of the groups in device memory, which the host never
    /// reads. They must not decrease or pass the length that is cut: a kernel that meets one that
    /// does is stopped. `sizes` and `tile` are (m, n, k). A group's first tile starts at a multiple
    /// of `alignment`, a power of two. With shares_a or shares_b, pairs of blocks take neighbouring
    /// tiles of a group, of which the second may lie outside it. Throws std::invalid_argument for a
    /// bad size.
    CK_TILE_HOST GroupedTileScheduler(const index_t* ends, index_t groups, group_cut cut,
                                      multi_index<3> sizes, multi_index<3> tile,
                                      index_t alignment = 1,
                                      tile_pairing pairing = tile_pairing::none)
        : ends_(ends), groups_(groups), cut_(cut), sizes_(sizes), alignment_(alignment),
          pair_(pairing, tile[0], tile[1]) {
        require(min(groups, sizes[0], sizes[1], sizes[2]) >= 0 &&
                    max(sizes[0], sizes[1], sizes[2]) <= 2'000'000'000,
                "groups must be at least 0, and the sizes from 0 to 2000000000");
        require(min(tile[0], tile[1], tile[2]) >= 1, "the tile's lengths must be at least 1");
        require(alignment >= 1 && alignment <= 1024 && (alignment & (alignment - 1)) == 0,
                "alignment must be a power of two up to 1024");
        require(ends != nullptr || groups == 0, "ends is null");
        require((1.0 * sizes[0] / tile[0] + 1) * (1.0 * sizes[1] / tile[1] + 1) <=
                    GemmTileScheduler::kMaxTiles,
                "a group is limited to 2^30 tiles");
        tile[0] += pair_.to_second_row;
        tile[1] += pair_.to_second_column;
        for (index_t i = 0; i < 3; ++i) {
            tile_[i] = fast_divisor(tile[i]);
            if (i < 2 && i != static_cast<index_t>(cut)) {
                uncut_tiles_ *=
                    static_cast<index_t>(integer_divide_ceil(long_index_t{sizes[i]}, tile[i]));
            }
        }
    }

    /// The blocks of a cluster: 1 or 2. The grid may be any multiple of it.
    CK_TILE_HOST_DEVICE index_t cluster() const { return pair_.blocks(); }

    /// Calls f(tile) for each of the calling block's tiles. Each thread that makes the call reads
    /// all of `ends` once.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(F f) const {
        const ragged_run<const index_t> ends(ends_, groups_);
        const index_t length = cut_ == group_cut::m   ? sizes_[0]
                               : cut_ == group_cut::n ? sizes_[1]
                                                      : sizes_[2];
        index_t number = by_chiplet(pair_.own(), pair_.count()); // From the group's first tile.
        const fast_divisor along = cut_ == group_cut::m ? tile_[0] : tile_[1];
        const auto is_valid = [&](index_t begin, index_t end) {
            return begin <= end && end <= length;
        };
        const auto count_of = [&](index_t begin, index_t end) {
            return uncut_tiles_ * (cut_ == group_cut::k ? 1 : tiles_between(begin, end, along));
        };
        index_t begin = 0;
        CK_TILE_NO_UNROLL
        for (index_t group = 0; group < groups_;) {
            // Most groups have no tile for this block. One at a time, each would take it as long as
            // a step does, so it passes several without a branch.
            index_t ahead[look_ahead];
            CK_TILE_UNROLL
            for (index_t i = 0; i < look_ahead; ++i) {
                ahead[i] = ends.get(group + min(i, groups_ - 1 - group));
            }
            index_t end = ahead[0], before = begin;
            bool passes = true;
            CK_TILE_UNROLL
            for (index_t i = 0; i + 1 < look_ahead; before = ahead[i++]) {
                const bool is_right = is_valid(before, ahead[i]);
                const index_t count = count_of(is_right ? before : 0, is_right ? ahead[i] : 0);
                passes &= is_right && number >= count && group + 1 < groups_;
                number -= passes ? count : 0;
                group += passes ? 1 : 0;
                begin = passes ? ahead[i] : begin;
                end = passes ? ahead[i + 1] : end;
            }
            if (!is_valid(begin, end)) {
                stop_kernel("the ends of a GEMM's groups must not decrease, and must lie from 0 to "
                            "the length that they cut");
            }
            const index_t count = count_of(begin, end);
            CK_TILE_NO_UNROLL
            for (; number < count; number += pair_.count()) {
                f(pair_.own_tile(tile_of(number, group, range_of<group_cut::m>(begin, end),
                                         range_of<group_cut::n>(begin, end),
                                         range_of<group_cut::k>(begin, end))));
            }
            number -= count;
            begin = end;
            ++group;
        }
    }

  private:
    /// The largest tiles of other targets have no registers to spare.
    static constexpr index_t look_ahead = target::has_warpgroups ? 8 : 1;

    /// A group along one dimension. Its tiles start at `first`.
    struct range {
        index_t begin, end, first, tiles;
    };

    template <group_cut Dimension>
    CK_TILE_DEVICE range range_of(index_t begin, index_t end) const {
        constexpr auto i = static_cast<index_t>(Dimension);
        begin = cut_ == Dimension ? begin : 0;
        end = cut_ == Dimension ? end : sizes_[i];
        return {begin, end, begin & -alignment_, tiles_between(begin, end, tile_[i])};
    }
    CK_TILE_DEVICE index_t tiles_between(index_t begin, index_t end,
                                         const fast_divisor& tile) const {
        return end > begin ? tile.divide(end - (begin & -alignment_) - 1) + 1 : 0;
    }

    /// GemmTileScheduler's order, for sizes that only the device knows.
    CK_TILE_DEVICE grouped_tile tile_of(index_t number, index_t group, const range& rows,
                                        const range& columns, const range& depth) const {
        constexpr index_t band = GemmTileScheduler::kBand;
        const index_t top = number / columns.tiles / band * band;
        const index_t rest = number - top * columns.tiles;
        const index_t height = min(rows.tiles - top, band), across = rest / height;
        return {{group, rows.first + (top + rest - across * height) * tile_[0],
                 columns.first + across * tile_[1], 0, 0, max(depth.tiles, 1)},
                {rows.begin, rows.end, columns.begin, columns.end},
                depth.first,
                depth.begin,
                cut_ == group_cut::k ? depth.end : INT32_MAX};
    }

    CK_TILE_HOST static void require(bool holds, const char* rule) {
        if (!holds) {
            throw std::invalid_argument(std::string("GroupedTileScheduler: ") + rule);
        }
    }

    const index_t* ends_;
    index_t groups_;
    group_cut cut_;
    multi_index<3> sizes_;
    index_t alignment_;
    detail::tile_pair pair_;
    index_t uncut_tiles_ = 1; ///< The product of the tiles along m and n, but for one that is cut.
    fast_divisor tile_[3];
};

} // namespace ck_tile
