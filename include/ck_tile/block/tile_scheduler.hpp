// Which block works on which tile of C, and when.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/core/arch/launch.hpp"

#include <stdexcept>

namespace ck_tile {

/// Renumbers `count` blocks so that those which share an L2 cache are neighbours. It depends on the
/// chip, which the host cannot see.
CK_TILE_DEVICE index_t by_chiplet(index_t block, index_t count) {
    constexpr index_t chiplets = target::chiplets;
    const index_t each = count / chiplets;
    return block < each * chiplets ? block % chiplets * each + block / chiplets : block;
}

/// A tile of C by its first element, and the steps along k that one block sums for it.
struct gemm_tile {
    index_t batch, row, column, split, first_step, steps;
    /// Whether the other block of a pair has the same rows of A, or the same columns of B.
    bool shares_a = false, shares_b = false;
};

/// Goes through C in bands of a few tiles' height, down first and then across. The tiles that run
/// together so form a square, whose rows of A and columns of B stay in the L2.
class GemmTileScheduler {
  public:
    static constexpr index_t kMaxTiles = 1 << 30;
    /// The height of a band, in tiles.
    static constexpr index_t kBand = 8;
    static constexpr bool kReadsNoMemory = true;

    /// The `steps` along k are dealt out evenly to `splits` blocks.
    CK_TILE_HOST GemmTileScheduler(index_t batch, index_t m, index_t n, index_t tile_m,
                                   index_t tile_n, index_t steps, index_t splits = 1)
        : tile_m_(tile_m), tile_n_(tile_n), splits_(splits) {
        if (min(batch, m, n, steps) < 0 || min(tile_m, tile_n, splits) < 1) {
            throw std::invalid_argument("GemmTileScheduler: batch, m, n and steps must be at least "
                                        "0, and tile_m, tile_n and splits must be at least 1");
        }
        share_ = steps / splits;
        longer_ = steps % splits;
        const long_index_t down = integer_divide_ceil(long_index_t{m}, tile_m);
        const long_index_t across = integer_divide_ceil(long_index_t{n}, tile_n);
        if (1.0 * down * across * splits * batch > kMaxTiles) {
            throw std::length_error("GemmTileScheduler: a GEMM is limited to 2^30 tiles, counting "
                                    "batches and splits");
        }
        count_ = static_cast<index_t>(down * across * splits * batch);
        per_matrix_ = fast_divisor(static_cast<index_t>(down * across));
        per_band_ = fast_divisor(static_cast<index_t>(min(down, index_t{kBand}) * across));
        whole_bands_ = static_cast<index_t>(down / kBand);
        last_height_ = fast_divisor(static_cast<index_t>(down % kBand));
    }

    CK_TILE_HOST_DEVICE index_t count() const { return count_; }

    /// For a number below count().
    CK_TILE_HOST_DEVICE gemm_tile operator[](index_t number) const {
        const index_t matrix = per_matrix_.divide(number), within = number - matrix * per_matrix_;
        const index_t batch = splits_.divide(matrix), split = matrix - batch * splits_;
        const index_t bands = per_band_.divide(within), rest = within - bands * per_band_;
        const bool is_whole = bands < whole_bands_;
        const index_t across = is_whole ? rest / kBand : last_height_.divide(rest);
        const index_t down = rest - across * (is_whole ? kBand : index_t{last_height_});
        return {batch, (bands * kBand + down) * tile_m_,     across * tile_n_,
                split, split * share_ + min(split, longer_), share_ + (split < longer_ ? 1 : 0)};
    }

    /// The number for a block, so that blocks which share an L2 get neighbouring tiles.
    CK_TILE_DEVICE index_t number_of(index_t block) const { return by_chiplet(block, count_); }

    /// Calls f(tile) for each of the calling block's tiles. The grid may have any size.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(F f) const {
        for (index_t i = get_block_id(); i < count_; i += get_grid_size()) {
            f((*this)[number_of(i)]);
        }
    }

  private:
    index_t tile_m_, tile_n_, share_, longer_, count_, whole_bands_;
    fast_divisor splits_, per_matrix_, per_band_, last_height_;
};

/// Which operand a pair of blocks shares. Starting and ending together costs a pair over half a
/// microsecond, so a short kernel may be faster with `none`.
enum class tile_pairing { automatic, none, shares_a, shares_b };

namespace detail {

/// How the two tiles of a pair of blocks lie. Where the target has no clusters, a block is alone.
struct tile_pair {
    index_t to_second_row = 0, to_second_column = 0;

    tile_pair() = default;
    CK_TILE_HOST tile_pair(tile_pairing pairing, index_t tile_m, index_t tile_n)
        : to_second_row(exists && pairing == tile_pairing::shares_b ? tile_m : 0),
          to_second_column(exists && pairing == tile_pairing::shares_a ? tile_n : 0) {}

    CK_TILE_HOST_DEVICE index_t blocks() const {
        return exists && (to_second_row | to_second_column) != 0 ? 2 : 1;
    }
    /// The number of the calling block's pair, and how many the grid has.
    CK_TILE_DEVICE index_t own() const { return get_block_id() >> (blocks() - 1); }
    CK_TILE_DEVICE index_t count() const { return get_grid_size() >> (blocks() - 1); }

    /// Returns the calling block's tile, given the pair's first.
    template <typename Tile>
    CK_TILE_DEVICE Tile own_tile(Tile tile) const {
        if constexpr (exists) {
            tile.row += (get_block_id() & 1) * to_second_row;
            tile.column += (get_block_id() & 1) * to_second_column;
            tile.shares_a = to_second_column != 0;
            tile.shares_b = to_second_row != 0;
        }
        return tile;
    }

  private:
    static constexpr bool exists = target::cluster_limit >= 2;
};

} // namespace detail

/// The same tiles for launch_main_loop. Where the target has clusters, it gives neighbouring tiles
/// to a pair of blocks, so that TMA can fetch the operand that they share once for both.
class GemmPairScheduler {
  public:
    static constexpr bool kReadsNoMemory = true;

    CK_TILE_HOST GemmPairScheduler(index_t batch, index_t m, index_t n, index_t tile_m,
                                   index_t tile_n, index_t steps, index_t splits = 1,
                                   tile_pairing pairing = tile_pairing::automatic)
        : cells_(batch, m, n, tile_m, tile_n, steps, splits) {
        if (target::cluster_limit < 2 || pairing == tile_pairing::none) {
            return;
        }
        if (pairing == tile_pairing::automatic) {
            pairing = choose(1.0 * batch * splits, integer_divide_ceil(m, tile_m),
                             integer_divide_ceil(n, tile_n), tile_n < tile_m);
        }
        pair_ = {pairing, tile_m, tile_n};
        cells_ = {batch, m,     n, tile_m + pair_.to_second_row, tile_n + pair_.to_second_column,
                  steps, splits};
    }

    /// The blocks of a cluster: 1 or 2. The grid must be a multiple of it.
    CK_TILE_HOST_DEVICE index_t cluster() const { return pair_.blocks(); }
    /// The tiles, of which the second of a pair may lie wholly outside C.
    CK_TILE_HOST long_index_t count() const { return long_index_t{cells_.count()} * cluster(); }

    /// Calls f(tile) for each of the calling block's tiles.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(F f) const {
        for (index_t i = pair_.own(); i < cells_.count(); i += pair_.count()) {
            f(pair_.own_tile(cells_[cells_.number_of(i)]));
        }
    }

  private:
    /// Sharing the larger operand saves most traffic. But a pair may reach past the edge of C,
    /// which must not add more than a tenth to the waves of blocks.
    CK_TILE_HOST static tile_pairing choose(double matrices, index_t down, index_t across,
                                            bool is_a_larger) {
        const index_t resident = detail::arch::multiprocessors();
        const auto waves = [&](index_t high, index_t wide) {
            return __builtin_ceil(matrices * integer_least_multiple(down, high) *
                                  integer_least_multiple(across, wide) / resident);
        };
        const bool may_share_a = across > 1 && waves(1, 2) <= 1.1 * waves(1, 1);
        const bool may_share_b = down > 1 && waves(2, 1) <= 1.1 * waves(1, 1);
        return may_share_b && !(may_share_a && is_a_larger) ? tile_pairing::shares_b
               : may_share_a                                ? tile_pairing::shares_a
                                                            : tile_pairing::none;
    }

    GemmTileScheduler cells_; ///< A cell is a tile, or a pair of them.
    detail::tile_pair pair_;
};

} // namespace ck_tile
