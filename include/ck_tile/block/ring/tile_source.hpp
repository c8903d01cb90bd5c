// A global matrix from which LDS tiles are copied. The host describes it, and the device chooses
// each tile's origin.
#pragma once

#include "ck_tile/block/lds_tile.hpp"
#include "ck_tile/block/ring/line_loader.hpp"
#include "ck_tile/block/ring/tensor_map.hpp"

namespace ck_tile {

namespace detail {

template <typename Element, typename InTile, tile_access Access>
struct check_conversion : rule {
    static_assert(std::is_same_v<Element, InTile> ||
                      (std::is_same_v<Element, fp16_t> && std::is_same_v<InTile, bf16_t>) ||
                      (narrow_float<Element> && sizeof(Element) == 1 && narrow_float<InTile> &&
                       sizeof(InTile) == 2 && Access == tile_access::aligned),
                  "a tile source converts only from an 8-bit float to fp16 or bf16, with "
                  "tile_access::aligned, or from fp16 to bf16");
};

} // namespace detail

/// What an LDS tile holds in the rows past the matrix's last.
enum class rows_beyond {
    zeros,
    /// Anything, which is faster on Hopper. For a GEMM that will not store those rows' sums.
    unspecified,
};

/// What a kernel can say of its copies, to make them faster with TMA.
struct source_use {
    /// It needs only so many of each tile's first rows, a multiple of 8. The others may then hold
    /// anything. The default is all.
    index_t rows = 0;
    /// Each part of the matrix is copied once, and so comes from memory, and the copies move along
    /// its lines. The L2 cache then fetches 256 bytes at a time.
    bool is_read_once = false;
};

/// Copies of Tile, an lds_tile, read zeros outside the matrix. The matrix lies in the tile's order,
/// or with EitherOrder in the one that it has at run time. Keep a source in the kernel object, and
/// use it by reference: TMA reads its tensor map where the launch put it. The matrix's elements
/// T may be 8-bit floats for a 16-bit tile, or fp16 for a tile of bf16. A copy through
/// registers then converts them.
template <typename Tile, tile_access Access = tile_access::aligned, bool EitherOrder = false,
          typename T = typename Tile::DataType>
class tile_source {
    static_assert(detail::check_conversion<T, typename Tile::DataType, Access>::checked);
    static constexpr bool converts = !std::is_same_v<T, typename Tile::DataType>;
    static constexpr bool widens = converts && sizeof(T) == 1;
    static constexpr bool is_column_major = Tile::kOrder == matrix_order::column_major;
    static_assert(!EitherOrder || !is_column_major,
                  "a tile source of either order fills a row_major lds_tile");

  public:
    using LdsTile = Tile;
    static constexpr tile_access kAccess = Access;
    static constexpr bool kEitherOrder = EitherOrder;
    /// TMA cannot turn a matrix, and wgmma reads only 16-bit elements the other way round.
    static constexpr bool kSuitsTma = !converts && Access != tile_access::any && sizeof(T) <= 4 &&
                                      (sizeof(T) == 2 || !is_column_major);

    /// Throws std::invalid_argument for a matrix that does not suit Access or the tile's order.
    CK_TILE_HOST tile_source(const global_matrix<const T>& matrix,
                             rows_beyond beyond = rows_beyond::zeros, source_use use = {})
        : matrix_(checked(matrix)), transposed_(matrix.transposed) {
        if (use.rows < 0 || use.rows > Tile::kRows || use.rows % 8 != 0) {
            throw std::invalid_argument("tile_source: source_use::rows must be a multiple of 8, "
                                        "up to the rows of the tile");
        }
        if constexpr (has_map) {
            const bool skips_rows = beyond == rows_beyond::unspecified;
            const index_t used = has_run_time_boxes && use.rows > 0 ? use.rows : Tile::kRows;
            const index_t lines = transposed_          ? box<true>::lines
                                  : has_run_time_boxes ? lines_of_boxes(used)
                                                       : box<false>::lines;
            const index_t bytes = transposed_ ? box<true>::width : box<false>::width;
            const index_t fetched =
                skips_rows && !transposed_ ? clamp(matrix.lines, 1, lines) : lines;
            map_ = detail::map_of(matrix, fetched, bytes, use.is_read_once);
            tma_ = {skips_rows ? matrix.rows() : INT32_MAX, used, lines, fetched * bytes,
                    matrix.batch_stride != 0 ? -1 : 0};
            if constexpr (has_edge_map) {
                if (skips_rows && !transposed_ && matrix.lines > lines &&
                    matrix.lines % lines != 0) {
                    tma_.edge_lines = matrix.lines % lines;
                    edge_map_ = detail::map_of(matrix, tma_.edge_lines, bytes, use.is_read_once);
                }
            }
        }
    }

    CK_TILE_HOST tile_source(const global_matrix<T>& matrix,
                             rows_beyond beyond = rows_beyond::zeros, source_use use = {})
        : tile_source(static_cast<global_matrix<const T>>(matrix), beyond, use) {}

    /// Whether the matrix's columns are contiguous.
    CK_TILE_DEVICE bool is_transposed() const {
        return EitherOrder ? transposed_ : is_column_major;
    }

    /// How many of a tile's first bytes a copy by TMA may write, given its source_use::rows.
    CK_TILE_HOST std::size_t written_bytes() const {
        if constexpr (has_map && sizeof(T) * Tile::kColumns == 128 && !is_column_major) {
            return sizeof(T) * Tile::kColumns *
                   min(integer_least_multiple(tma_.used_rows, tma_.box_lines), Tile::kRows);
        } else {
            return sizeof(Tile);
        }
    }

    /// Asks for the tensor map ahead of the first copy. It reads no global memory.
    CK_TILE_DEVICE void prefetch() const {
        if constexpr (has_map && detail::arch::has_warpgroups) {
            detail::arch::prefetch_map(map_);
            if constexpr (has_edge_map) {
                if (tma_.edge_lines > 0) {
                    detail::arch::prefetch_map(edge_map_);
                }
            }
        }
    }

    // For the rings.

    /// Loads a vector from each of Lines neighbouring lines: see line_loader.
    template <index_t Lines>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_vectors(detail::dwords<4>* vectors, index_t batch,
                                                          multi_index<2> corner, multi_index<2> own,
                                                          detail::call_site site) const {
        static_assert(Access != tile_access::tma_only,
                      "a tma_only tile source cannot be copied through registers");
        using Loader = detail::line_loader<T, Lines, detail::needs_whole_vectors<Access>,
                                           Access == tile_access::ragged, widens ? 8 : 16>;
        if constexpr (widens) {
            detail::dwords<2> bytes[Lines];
            Loader::load(bytes, matrix_, batch, corner, own, site);
            CK_TILE_UNROLL
            for (index_t i = 0; i < Lines; ++i) {
                vectors[i] = {{bytes[i].at[0], bytes[i].at[1]}};
            }
        } else {
            Loader::load(vectors, matrix_, batch, corner, own, site);
        }
    }
    /// Returns a vector that load_vectors has given, as the tile holds it.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static detail::dwords<4>
    as_in_tile(detail::dwords<4> loaded) {
        if constexpr (converts) {
            const auto elements = bit_cast<thread_buffer<T, 16 / sizeof(T)>>(loaded);
            return bit_cast<detail::dwords<4>>(
                detail::converted<typename Tile::DataType, 8>(elements.data));
        } else {
            return loaded;
        }
    }

    /// A tile arrives as boxes. Each is some lines of one panel of the tile as it is stored: 64,
    /// unless that would leave many small boxes.
    template <bool Transposed>
    struct box {
        static constexpr index_t all_lines = Transposed ? Tile::kColumns : Tile::kRows;
        static constexpr index_t line_bytes =
            (Transposed ? Tile::kRows : Tile::kColumns) * sizeof(T);
        static constexpr index_t lines =
            all_lines % 64 != 0 && all_lines <= 256 ? all_lines : gcd(all_lines, 64);
        static constexpr index_t width = gcd(line_bytes, 128);
        static constexpr index_t down = all_lines / lines, count = down * (line_bytes / width);
    };
    static constexpr index_t kBoxes = box<is_column_major>::count;

    /// Starts TMA's copy of box `i` if `fetches`, and returns the bytes that will arrive.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE index_t load_box(Tile& tile, tile_origin at, index_t i,
                                                         bool fetches, detail::arch::mbarrier& done,
                                                         detail::call_site site) const {
        static_assert(!EitherOrder || sizeof(T) != 2 ||
                          (box<true>::count == kBoxes && box<true>::width == box<false>::width),
                      "a tile source of either order needs a tile of multiples of 64 x 64");
        // What does not depend on `at` comes first, so that it stays out of the producer's loop.
        const bool turned = sizeof(T) == 2 && is_transposed();
        const auto start_of = [&]<typename Box>(Box) CK_TILE_FORCE_INLINE {
            constexpr index_t width = Box::width / sizeof(T);
            const index_t line = (Box::down == Box::count ? i : i % Box::down) *
                                 (has_run_time_boxes ? tma_.box_lines : Box::lines);
            const index_t along = Box::down == Box::count ? 0 : i / Box::down * width;
            return multi_index<3>{line, along, along * Box::all_lines + line * width};
        };
        const multi_index<3> start = turned ? start_of(box<true>{}) : start_of(box<false>{});
        const index_t down = turned ? start[1] : start[0], across = turned ? start[0] : start[1];
        const index_t rows_left = tma_.rows - max(at.row, 0) - down;
        if (has_run_time_boxes ? down >= tma_.used_rows || rows_left <= 0
                               : at.row + down >= tma_.rows) {
            return 0;
        }
        const bool is_edge = has_edge_map && rows_left == tma_.edge_lines && at.row >= 0;
        if (fetches) {
            const index_t row = at.row + down, column = at.column + across;
            detail::arch::load_box(
                tile.data + start[2], map_for(is_edge),
                {turned ? row : column, turned ? column : row, at.batch & tma_.batch_mask}, done,
                at.is_shared, site);
        }
        return is_edge ? rows_left * box<false>::width : tma_.box_bytes;
    }

  private:
    static constexpr bool has_map = detail::may_have_tma && kSuitsTma;
    /// They cost the producers time, so a ragged source always copies whole tiles.
    static constexpr bool has_run_time_boxes = Access != tile_access::ragged;
    /// TMA takes longer over a line outside the matrix than over one inside. So the box that ends
    /// with the matrix may have a map of its own, with fewer lines.
    static constexpr bool has_edge_map = has_map && Access == tile_access::tma_only;

    CK_TILE_DEVICE const auto& map_for([[maybe_unused]] bool is_edge) const {
        if constexpr (has_edge_map) {
            return is_edge ? edge_map_ : map_;
        } else {
            return map_;
        }
    }

    /// Returns the lines of the boxes that make up so many rows exactly. Each box costs a producer
    /// time, and two let a pair of blocks fetch one each.
    CK_TILE_HOST static index_t lines_of_boxes(index_t rows) {
        const index_t count = box<false>::down > 1 && rows % 16 == 0 ? 2 : 1;
        return rows <= 256 * count ? rows / count : box<false>::lines;
    }

    CK_TILE_HOST static auto checked(const global_matrix<const T>& matrix) {
        constexpr const char* who = "tile_source";
        detail::require_access<Access>(who, matrix);
        if (EitherOrder ? matrix.transposed && sizeof(T) != 2 && Access == tile_access::tma_only
                        : matrix.transposed != is_column_major) {
            detail::refuse_matrix(who, matrix,
                                  is_column_major
                                      ? "a column_major lds_tile needs a column_major_matrix"
                                      : "a row_major lds_tile needs a row_major_matrix");
        }
        if constexpr (detail::needs_whole_vectors<Access>) {
            if (matrix.span() > long_index_t{CK_TILE_MAX_VIEW_BYTES / sizeof(T)}) {
                detail::refuse_matrix(who, matrix,
                                      "one matrix spans at most 2 GiB (or use tile_access::any)");
            }
            if (matrix.lines > 1 && matrix.stride < matrix.width) {
                detail::refuse_matrix(who, matrix,
                                      "its lines must not overlap (or use tile_access::any)");
            }
        }
        if constexpr (Access == tile_access::tma_only) {
            return detail::nothing{};
        } else {
            return matrix;
        }
    }

    struct tma_part {
        /// Boxes from this row of the matrix on are skipped, and from this row of the tile on.
        index_t rows, used_rows;
        index_t box_lines, box_bytes;
        index_t batch_mask;     ///< 0 if all batches share the matrix.
        index_t edge_lines = 0; ///< Of the edge map's box, if there is one.
    };

    detail::kept_if<has_map, detail::arch::tensor_map> map_{};
    detail::kept_if<has_edge_map, detail::arch::tensor_map> edge_map_{};
    detail::kept_if<has_map, tma_part> tma_{};
    detail::kept_if<Access != tile_access::tma_only, global_matrix<const T>> matrix_;
    bool transposed_;
};

} // namespace ck_tile
