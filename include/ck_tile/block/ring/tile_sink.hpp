// A global matrix to which tiles are stored. The host describes it, and the device chooses each
// tile's origin.
#pragma once

#include "ck_tile/block/gemm/block_gemm.hpp"
#include "ck_tile/block/ring/sink_box.hpp"
#include "ck_tile/block/ring/tensor_map.hpp"
#include "ck_tile/block/transposed_tile.hpp"

namespace ck_tile {

/// A row-major matrix of T. Nothing is written outside it. Keep a sink in the kernel object, and
/// use it by reference: TMA reads its tensor map where the launch put it.
template <typename T, tile_access Access = tile_access::aligned>
class tile_sink {
    static_assert(Access != tile_access::tma_only, "a tile sink is aligned, or takes any matrix");
    static constexpr bool is_aligned = detail::needs_whole_vectors<Access>;

  public:
    /// Throws std::invalid_argument for a matrix that does not suit Access.
    CK_TILE_HOST tile_sink(const global_matrix<T>& matrix) : matrix_(matrix) {
        if ((matrix.lines > 1 && matrix.stride < matrix.width) ||
            (matrix.batches > 1 && matrix.batch_stride == 0 && !matrix.is_empty())) {
            detail::refuse_matrix("tile_sink", matrix, "its rows and batches must not overlap");
        }
        detail::require_access<Access>("tile_sink", matrix);
        if (matrix.transposed) {
            detail::refuse_matrix("tile_sink", matrix, "the matrix must be row-major");
        }
        has_whole_vectors_ = matrix.has_whole_vectors() && !matrix.is_empty();
        if constexpr (has_map) {
            map_ = has_whole_vectors_ ? detail::map_of(matrix, 16, 128) : map_;
        }
    }

    /// Rounds a tile to T and stores it from the registers that hold it. The origin's column is a
    /// multiple of 16 bytes, unless Access is `any`.
    template <detail::tile Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const Tile& tile, tile_origin origin,
                                                   detail::call_site site = detail::here()) const {
        // Where TMA takes the aligned cases, a path for whole vectors is not worth compiling.
        constexpr bool by_elements = !is_aligned && detail::arch::has_warpgroups;
        constexpr auto bounds =
            is_aligned || by_elements ? bounds_check::trusted : bounds_check::per_element;
        const auto view =
            matrix_.template view<bounds, long_index_t, by_elements ? 1 : 16 / sizeof(T)>(
                origin.batch);
        store_tile(make_tile_window(view, Tile::get_lengths(), {origin.row, origin.column}),
                   cast_tile<T>(tile), {}, {}, site);
    }

    /// Does the same within bounds, at any origin.
    template <detail::tile Tile, typename Origin>
        requires std::is_same_v<Origin, bounded_origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const Tile& tile, const Origin& origin,
                                                   detail::call_site site = detail::here()) const {
        constexpr index_t vector = detail::arch::has_warpgroups ? 1 : 16 / sizeof(T);
        const tile_bounds& bounds = origin.bounds;
        const auto view =
            matrix_.part(bounds).template view<bounds_check::per_element, long_index_t, vector>(
                origin.batch);
        store_tile(
            make_tile_window(view, Tile::get_lengths(),
                             {origin.row - bounds.first_row, origin.column - bounds.first_column}),
            cast_tile<T>(tile), {}, {}, site);
    }

    /// Adds a tile of floats to the matrix, each element atomically. The order of several blocks'
    /// additions is not fixed, and subnormals may be flushed.
    template <detail::tile Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add(const Tile& tile, tile_origin origin,
                                                 detail::call_site site = detail::here()) const {
        static_assert(std::is_same_v<T, float> && std::is_same_v<typename Tile::DataType, float>,
                      "only a tile of floats can be added, and only to a tile_sink<float>");
        const auto view = matrix_.template view<bounds_check::trusted, long_index_t, 1,
                                                memory_operation_enum::atomic_add>(origin.batch);
        update_tile(make_tile_window(view, Tile::get_lengths(), {origin.row, origin.column}), tile,
                    {}, {}, site);
    }

    // For the rings.

    /// Whether a tile is laid out as wgmma's accumulators, in whole boxes, for a grid of Warps x
    /// Sides warps.
    template <typename Tile, index_t Warps, index_t Sides = 1>
    CK_TILE_HOST_DEVICE static constexpr bool suits_boxes() {
        if constexpr (Tile::get_num_of_dimension() == 2 && sizeof(T) >= 2 && sizeof(T) <= 4) {
            constexpr auto lengths = detail::table_of<detail::encoding_of<Tile>>.x_lengths;
            if constexpr (lengths.at[0] % (16 * Warps) == 0 &&
                          lengths.at[1] % (Sides * box_width) == 0) {
                return std::is_same_v<
                    typename Tile::StaticTileDistribution,
                    typename BlockGemm<WarpGemmMma<bf16_t>, lengths.at[0], lengths.at[1], Warps,
                                       Sides>::CDistribution>;
            }
        }
        return false;
    }

    /// Stores such a tile a box at a time. The warp's two boxes take turns.
    template <index_t Warps, typename Tile, typename Origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store_boxes(const Tile& tile, Origin origin,
                                                         index_t warp, detail::sink_boxes& lds,
                                                         detail::call_site site) const {
        constexpr auto lengths = detail::table_of<detail::encoding_of<Tile>>.x_lengths;
        constexpr index_t across = lengths.at[1] / box_width;
        constexpr index_t count = lengths.at[0] / (16 * Warps) * across;
        if constexpr (Access == tile_access::ragged) {
            // TMA stores no box that starts before the matrix.
            if (const index_t first = origin.row + warp * 16; first < 0) {
                if (first + number<lengths.at[0] - 16 * (Warps - 1)>::value > 0) {
                    store(tile, origin, site);
                }
                return;
            }
        }
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
        const bool lacks_map =
            !has_whole_vectors_ || (!is_aligned && origin.column * sizeof(T) % 16 != 0);
        const auto store_one = [&](index_t i, const auto& put) CK_TILE_FORCE_INLINE {
            // Every tile ends with box 1, so only one with an odd count starts where another ended.
            // Within bounds, a row of boxes may end with either.
            const Box box(lds, (i + count) % 2);
            const detail::arch::box_origin at{origin.column + i % across * box_width,
                                              origin.row + (i / across * Warps + warp) * 16,
                                              matrix_.batch_stride != 0 ? origin.batch : 0};
            if (is_bounded<Origin> && misses(origin, at)) {
                return;
            }
            const bool by_lanes = lacks_map || crosses(origin, at);
            if (by_lanes || (i == 0 && count % 2 == 1) || (is_bounded<Origin> && i % across == 0)) {
                detail::arch::wait_for_stored_boxes<0>();
            } else {
                detail::arch::wait_for_stored_boxes<1>();
            }
            sync_warp(site);
            put(box);
            detail::arch::show_lds_to_engines();
            sync_warp(site);
            if (!by_lanes) {
                if (detail::arch::is_elected_lane()) {
                    detail::arch::store_box(map_, at, box.data(), site);
                }
            } else if constexpr (!is_aligned || is_bounded<Origin>) {
                box.copy_out(matrix_, bounds_of(origin), at,
                             is_bounded<Origin> && has_whole_vectors_);
            }
        };
        if constexpr (is_bounded<Origin>) {
            // Its tests and its copy by lanes would be most of a kernel's code.
            CK_TILE_NO_UNROLL
            for (index_t i = 0; i < count; ++i) {
                store_one(i,
                          [&](const Box& box) CK_TILE_FORCE_INLINE { box.put_any(tile, i, site); });
            }
        } else {
            CK_TILE_UNROLL
            for (index_t i = 0; i < count; ++i) {
                store_one(i, [&](const Box& box)
                                 CK_TILE_FORCE_INLINE { box.template put<false>(tile, i, site); });
            }
        }
    }

    /// Whether a tile is the transposed_tile of one that suits boxes, and is rounded to 16 bits.
    template <typename Tile, index_t Warps>
    CK_TILE_HOST_DEVICE static constexpr bool suits_turned_boxes() {
        if constexpr (Tile::get_num_of_dimension() == 2 && sizeof(T) == 2) {
            using Encoding = typename detail::transposed_encoding<detail::encoding_of<Tile>>::type;
            return suits_boxes<static_distributed_tensor<T, tile_distribution<Encoding>>, Warps>();
        }
        return false;
    }

    /// Stores such a tile. Each box is turned on its way out of LDS, which TMA cannot do.
    template <index_t Warps, typename Tile, typename Origin>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store_turned_boxes(const Tile& tile, Origin origin, index_t warp, detail::sink_boxes& lds,
                       detail::call_site site) const {
        constexpr index_t down =
            detail::table_of<detail::encoding_of<Tile>>.x_lengths.at[0] / box_width;
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
        const Box box(lds, 1);
        detail::arch::wait_for_stored_boxes<0>();
        CK_TILE_NO_UNROLL
        for (index_t i = 0; i < Tile::get_thread_buffer_size() / (box_width / 2); ++i) {
            const detail::arch::box_origin at{origin.column + (i / down * Warps + warp) * 16,
                                              origin.row + i % down * box_width, origin.batch};
            if (!misses(origin, at)) {
                sync_warp(site);
                box.put_any(tile, i, site);
                sync_warp(site);
                box.copy_out_turned(matrix_, bounds_of(origin), at, has_whole_vectors_, site);
            }
        }
    }

    /// Whether TMA can add a tile.
    template <typename Tile, index_t Warps, index_t Sides>
    static constexpr bool adds_by_boxes =
        Access == tile_access::aligned && std::is_same_v<T, float> &&
        std::is_same_v<typename Tile::DataType, float> && suits_boxes<Tile, Warps, Sides>();

    /// Adds such a tile. Where its boxes come in pairs, those share their proxy fence.
    template <index_t Warps, index_t Sides, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add_boxes(const Tile& tile, tile_origin origin,
                                                       index_t warp, detail::sink_boxes& lds,
                                                       detail::call_site site) const {
        constexpr index_t across =
            detail::table_of<detail::encoding_of<Tile>>.x_lengths.at[1] / Sides / box_width;
        constexpr index_t count = Tile::get_thread_buffer_size() / (box_width / 2);
        constexpr index_t together = across % 2 == 0 ? 2 : 1;
        constexpr index_t first_box = 2 - together; // As a store does, it ends with box 1.
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
        CK_TILE_UNROLL
        for (index_t i = 0; i < count; i += together) {
            detail::arch::wait_for_stored_boxes<0>();
            sync_warp(site);
            CK_TILE_UNROLL
            for (index_t j = 0; j < together; ++j) {
                Box(lds, first_box + j).put_floats(tile, i + j, site);
            }
            detail::arch::show_lds_to_engines();
            sync_warp(site);
            const index_t column = origin.column + (warp / Warps * across + i % across) * box_width;
            const index_t row = origin.row + (i / across * Warps + warp % Warps) * 16;
            if (detail::arch::is_elected_lane() && has_whole_vectors_) {
                CK_TILE_UNROLL
                for (index_t j = 0; j < together; ++j) {
                    detail::arch::add_box(
                        map_,
                        {column + j * box_width, row, matrix_.batch_stride != 0 ? origin.batch : 0},
                        Box(lds, first_box + j).data(), site);
                }
            }
        }
    }

  private:
    static constexpr bool has_map = detail::may_have_tma && sizeof(T) >= 2 && sizeof(T) <= 4;
    static constexpr index_t box_width = 128 / sizeof(T);
    using Box = detail::sink_box<T>;

    template <typename Origin>
    static constexpr bool is_bounded = std::is_same_v<Origin, bounded_origin>;

    /// Whether a box starts past the origin's bounds or the matrix.
    template <typename Origin>
    CK_TILE_DEVICE bool misses(const Origin& origin, detail::arch::box_origin at) const {
        const tile_bounds bounds = bounds_of(origin);
        return at.line >= bounds.end_row || at.column >= bounds.end_column;
    }
    template <typename Origin>
    CK_TILE_DEVICE tile_bounds bounds_of([[maybe_unused]] const Origin& origin) const {
        if constexpr (is_bounded<Origin>) {
            return {origin.bounds.first_row, min(origin.bounds.end_row, matrix_.lines),
                    origin.bounds.first_column, min(origin.bounds.end_column, matrix_.width)};
        } else {
            return {0, matrix_.lines, 0, matrix_.width};
        }
    }

    /// Whether TMA would write a box outside the origin's bounds.
    template <typename Origin>
    CK_TILE_DEVICE bool crosses([[maybe_unused]] const Origin& origin,
                                [[maybe_unused]] detail::arch::box_origin at) const {
        if constexpr (is_bounded<Origin>) {
            const tile_bounds& bounds = origin.bounds;
            return at.line < bounds.first_row ||
                   min(at.line + 16, matrix_.lines) > bounds.end_row ||
                   at.column < bounds.first_column ||
                   min(at.column + box_width, matrix_.width) > bounds.end_column;
        } else {
            return false;
        }
    }

    detail::kept_if<has_map, detail::arch::tensor_map> map_{};
    global_matrix<T> matrix_;
    bool has_whole_vectors_;
};

} // namespace ck_tile
