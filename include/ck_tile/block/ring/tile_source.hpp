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
                             rows_beyond beyond = rows_beyond::zeros)
        : matrix_(checked(matrix)), batch_stride_(matrix.batch_stride),
          transposed_(matrix.transposed) {
        if constexpr (has_map) {
            const bool skips_rows = beyond == rows_beyond::unspecified;
            const index_t lines = transposed_ ? box<true>::lines : box<false>::lines;
            const index_t bytes = transposed_ ? box<true>::width : box<false>::width;
            const index_t fetched =
                skips_rows && !transposed_ ? clamp(matrix.lines, 1, lines) : lines;
            map_ = detail::map_of(matrix, fetched, bytes);
            tma_ = {skips_rows ? matrix.rows() : INT32_MAX, fetched * bytes};
        }
    }

    CK_TILE_HOST tile_source(const global_matrix<T>& matrix,
                             rows_beyond beyond = rows_beyond::zeros)
        : tile_source(static_cast<global_matrix<const T>>(matrix), beyond) {}

    /// Whether the matrix's columns are contiguous.
    CK_TILE_DEVICE bool is_transposed() const {
        return EitherOrder ? transposed_ : is_column_major;
    }

    /// Asks for the tensor map ahead of the first copy. It reads no global memory.
    CK_TILE_DEVICE void prefetch() const {
        if constexpr (has_map && detail::arch::has_warpgroups) {
            detail::arch::prefetch_map(map_);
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

        /// Where box `i` starts in the tile, as (row, column).
        CK_TILE_DEVICE static multi_index<2> corner(index_t i) {
            const index_t line = down == count ? i * lines : i % down * lines;
            const index_t along = down == count ? 0 : i / down * (width / index_t{sizeof(T)});
            return {Transposed ? along : line, Transposed ? line : along};
        }
    };
    static constexpr index_t kBoxes = box<is_column_major>::count;

    /// Starts TMA's copy of box `i` if `fetches`, and returns the bytes that will arrive.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE index_t load_box(Tile& tile, tile_origin at, index_t i,
                                                         bool fetches, detail::arch::mbarrier& done,
                                                         detail::call_site site) const {
        static_assert(!EitherOrder || sizeof(T) != 2 ||
                          (box<true>::count == kBoxes && box<true>::width == box<false>::width),
                      "a tile source of either order needs a tile of multiples of 64 x 64");
        const bool turned = sizeof(T) == 2 && is_transposed();
        const multi_index<2> corner = turned ? box<true>::corner(i) : box<false>::corner(i);
        const index_t row = at.row + corner[0], column = at.column + corner[1];
        if (row >= tma_.rows) {
            return 0;
        }
        if (fetches) {
            const index_t batch = batch_stride_ != 0 ? at.batch : 0;
            detail::arch::load_box(tile.data + i * (Tile::kRows * Tile::kColumns / kBoxes), map_,
                                   {turned ? row : column, turned ? column : row, batch}, done,
                                   at.is_shared, site);
        }
        return tma_.box_bytes;
    }

  private:
    static constexpr bool has_map = detail::may_have_tma && kSuitsTma;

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
        index_t rows; ///< Boxes from this row on are skipped.
        index_t box_bytes;
    };

    detail::kept_if<has_map, detail::arch::tensor_map> map_{};
    detail::kept_if<has_map, tma_part> tma_{};
    detail::kept_if<Access != tile_access::tma_only, global_matrix<const T>> matrix_;
    long_index_t batch_stride_;
    bool transposed_;
};

} // namespace ck_tile
