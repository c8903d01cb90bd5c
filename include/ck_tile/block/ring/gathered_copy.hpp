// A staged copy whose rows lie anywhere, such as those of a paged cache.
#pragma once

#include "ck_tile/block/gathered_rows.hpp"
#include "ck_tile/block/ring/staged_copy.hpp"

namespace ck_tile {
namespace detail {

template <std::size_t TileElementBytes, std::size_t SourceElementBytes>
struct check_gathered_copy : rule {
    static_assert(SourceElementBytes <= TileElementBytes && TileElementBytes >= 2,
                  "a gathered_copy needs TileElementBytes of at least 2, and of at least "
                  "SourceElementBytes: it widens elements, but does not narrow them");
};

} // namespace detail

/// Copies located_rows of Element into an lds_tile, as staged_copy does a matrix: by the first
/// Threads threads of the block, through their registers, and with no barrier. The rows of the
/// source become those of a row_major tile, or the columns of a column_major one.
///
/// Element may be narrower than the tile's type, to which it is then converted. Absent rows, and
/// columns that the source lacks, are not read and become zeros.
///
///     gathered_copy<lds_tile<bf16_t, 64, 128>, 128, fp8_t> copy;
///     copy.start(locate_rows(cache, head_size, [&](index_t row) { return offsets.get(row); }));
///     ...
///     copy.finish(lds);
template <typename Tile, index_t Threads, typename Element = typename Tile::DataType>
class gathered_copy {
    using T = typename Tile::DataType;
    static_assert(detail::check_gathered_copy<sizeof(T), sizeof(Element)>::checked);
    struct in_order {
        using LdsTile = Tile;
        static constexpr bool kEitherOrder = false;
        CK_TILE_DEVICE static detail::dwords<4> as_in_tile(detail::dwords<4> line) { return line; }
    };
    using Units = detail::copy_units<in_order, Threads>;
    static constexpr index_t width = 16 / sizeof(T);

  public:
    /// Starts the loads of the source's first rows. Several threads call `offset_of` for each.
    template <typename OffsetOf>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    start(const located_rows<const Element, OffsetOf>& source,
          detail::call_site site = detail::here()) {
        const Element* columns[Units::passes];
        long_index_t offsets[Units::passes][Units::kLines];
        index_t signs = 0;
        CK_TILE_UNROLL
        for (index_t pass = 0; pass < Units::passes; ++pass) {
            const multi_index<2> corner = Units::corner_of(Units::number(threadIdx.x, pass));
            signs |= source.columns - 1 - corner[1];
            columns[pass] = pin_address(source.data + corner[1]);
            CK_TILE_UNROLL
            for (index_t i = 0; i < Units::kLines; ++i) {
                offsets[pass][i] = source.offset_of(corner[0] + i);
                signs |= static_cast<index_t>(offsets[pass][i] >> 32);
            }
        }
        const auto each = [&](const auto& is_present) CK_TILE_FORCE_INLINE {
            CK_TILE_UNROLL
            for (index_t k = 0; k < Units::passes * Units::kLines; ++k) {
                const index_t pass = k / Units::kLines, i = k % Units::kLines;
                held_[pass][i] = {};
                if (is_present(pass, i)) {
                    held_[pass][i] = load(columns[pass] + offsets[pass][i], site);
                }
            }
        };
        // A test for each vector would double the instructions of the usual case.
        if (signs >= 0) {
            each([](index_t, index_t) { return true; });
        } else {
            each([&](index_t pass, index_t i) {
                return offsets[pass][i] >= 0 &&
                       Units::corner_of(Units::number(threadIdx.x, pass))[1] < source.columns;
            });
        }
    }

    /// Stores what the latest `start` loaded.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void finish(Tile& tile,
                                                    detail::call_site site = detail::here()) const {
        CK_TILE_UNROLL
        for (index_t pass = 0; pass < Units::passes; ++pass) {
            detail::copy_unit unit;
            CK_TILE_UNROLL
            for (index_t i = 0; i < Units::kLines; ++i) {
                if constexpr (std::is_same_v<Element, T>) {
                    unit.lines[i] = bit_cast<detail::dwords<4>>(held_[pass][i]);
                } else {
                    unit.lines[i] = bit_cast<detail::dwords<4>>(
                        detail::converted<T>(held_[pass][i].elements()));
                }
            }
            Units::store(tile, Tile::kOrder == matrix_order::column_major, unit,
                         Units::number(threadIdx.x, pass), site);
        }
    }

  private:
    CK_TILE_DEVICE static packed_vector<Element, width> load(const Element* from,
                                                             detail::call_site site) {
        const ragged_run<const Element> run(from, width);
        if constexpr (sizeof(Element) == sizeof(T)) {
            return run.load_once(0, site);
        } else {
            return run.template load_aligned<width>(0, site);
        }
    }

    packed_vector<Element, width> held_[Units::passes][Units::kLines];
};

} // namespace ck_tile
