// A staged copy whose rows lie anywhere, such as those of a paged cache.
#pragma once

#include "ck_tile/block/gathered_rows.hpp"
#include "ck_tile/block/ring/staged_copy.hpp"

namespace ck_tile {
namespace detail {

template <std::size_t TileElementBytes, std::size_t SourceElementBytes>
struct check_gathered_copy : rule {
    static_assert(TileElementBytes >= 2 && (SourceElementBytes == TileElementBytes ||
                                            2 * SourceElementBytes == TileElementBytes),
                  "a gathered_copy needs TileElementBytes of at least 2, and SourceElementBytes of "
                  "as many or half as many");
};

} // namespace detail

/// Copies located_rows of Element into an lds_tile, as staged_copy does a matrix: by the first
/// Threads threads of the block, through their registers, and with no barrier. The rows of the
/// source become those of a row_major tile, or the columns of a column_major one.
///
/// Element may be half as wide as the tile's type, to which it is then converted. Absent rows, and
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
    static constexpr index_t width = 16 / sizeof(T), count = Units::passes * Units::kLines;

  public:
    /// For async_wait.
    struct async_plan {
        static constexpr index_t num_pieces = count, piece_bytes = 16;
    };

    /// Starts the loads of the source's first rows. Several threads call `offset_of` for each. The
    /// vector at `source.data` must exist, because some targets load it in place of an absent one.
    template <typename OffsetOf>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    start(const located_rows<const Element, OffsetOf>& source,
          detail::call_site site = detail::here()) {
        for_each_vector(source,
                        [&](index_t k, const Element* from, bool is_present) CK_TILE_FORCE_INLINE {
                            if constexpr (can_skip_loads) {
                                held_[k] = is_present ? load(from, site) : vector{};
                            } else {
                                held_[k] = load(is_present ? from : source.data, site);
                                is_present_[k] = is_present;
                            }
                        });
    }

    /// Has the effect of `start` and `finish`, but is an async load: call async_commit and
    /// async_wait, which takes this class as a source, before the tile is used. Only NVIDIA
    /// bypasses the registers. The tile is row_major, and of the source's type. If no other block
    /// will want the rows, IsReadOnce lets the L2 cache give them up first.
    template <bool IsReadOnce = false, typename OffsetOf>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    start_async(Tile& tile, const located_rows<const Element, OffsetOf>& source,
                detail::call_site site = detail::here()) {
        static_assert(std::is_same_v<Element, T> && Tile::kOrder == matrix_order::row_major,
                      "an async gathered_copy can neither convert nor turn its rows: use start and "
                      "finish, or a row_major tile of the source's type");
        for_each_vector(source, [&](index_t k, const T* from,
                                    bool is_present) CK_TILE_FORCE_INLINE {
            const multi_index<2> at = place_of(k);
            CK_TILE_DETAIL_OBSERVE(
                observe_async_vector(site,
                                     with_bounds_check<bounds_check::trusted>(
                                         ck_tile::detail::view_of_run<width>(from, width)),
                                     is_present, tile.window().get_bottom_tensor_view(), at));
            T* const to = tile.data + Tile::Operand::offset(at[0], at[1]);
            using Word = detail::dwords<4>;
            constexpr auto cached = amd_buffer_coherence_enum::coherence_default;
            if constexpr (can_skip_loads) {
                detail::arch::async_copy<Word, IsReadOnce ? detail::read_once : cached>(
                    to, is_present ? from : source.data, 0, 0, is_present, site);
            } else {
                const Word word =
                    is_present ? detail::arch::load<Word, address_space_enum::global, cached>(from)
                               : Word{};
                detail::arch::store<address_space_enum::lds, cached>(word, to);
            }
        });
    }

    /// Stores what the latest `start` loaded.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void finish(Tile& tile,
                                                    detail::call_site site = detail::here()) const {
        CK_TILE_UNROLL
        for (index_t pass = 0; pass < Units::passes; ++pass) {
            detail::copy_unit unit;
            CK_TILE_UNROLL
            for (index_t i = 0; i < Units::kLines; ++i) {
                const index_t k = pass * Units::kLines + i;
                auto words = bit_cast<detail::dwords<sizeof(vector) / 4>>(held_[k]);
                CK_TILE_UNROLL
                for (std::uint32_t& word : words.at) {
                    word &= can_skip_loads || is_present_[k] ? ~0U : 0;
                }
                if constexpr (std::is_same_v<Element, T>) {
                    unit.lines[i] = words;
                } else {
                    unit.lines[i] = detail::widened_vector<T, Element>(words);
                }
            }
            Units::store(tile, Tile::kOrder == matrix_order::column_major, unit,
                         Units::number(own_thread(), pass), site);
        }
    }

  private:
    using vector = packed_vector<Element, 16 / max(sizeof(T), sizeof(Element))>;
    /// NVIDIA predicates a load. AMD's compiler branches round it, and waits where the branch ends.
    static constexpr bool can_skip_loads = !target::has_buffer_loads;

    /// Beside the sums of so wide a tile, gfx11's operands leave no registers in which to keep its
    /// addresses from one call to the next.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static std::uint32_t own_thread() {
        std::uint32_t thread = threadIdx.x;
        if constexpr (detail::arch::wmma_per_lane == 16 && max(Tile::kRows, Tile::kColumns) > 128) {
            pin_word(thread);
        }
        return thread;
    }
    /// The row and the column of the thread's vector k.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static multi_index<2> place_of(index_t k) {
        const multi_index<2> corner =
            Units::corner_of(Units::number(own_thread(), k / Units::kLines));
        return {corner[0] + k % Units::kLines, corner[1]};
    }
    /// Calls f(k, address, is_present) for each of the thread's vectors.
    template <typename Source, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void for_each_vector(const Source& source,
                                                                    const F& f) {
        const Element* columns[Units::passes];
        long_index_t offsets[count];
        index_t signs = 0;
        CK_TILE_UNROLL
        for (index_t k = 0; k < count; ++k) {
            if (k % Units::kLines == 0) {
                columns[k / Units::kLines] = pin_address(source.data + place_of(k)[1]);
                signs |= source.columns - 1 - place_of(k)[1];
            }
            offsets[k] = source.offset_of(place_of(k)[0]);
            signs |= static_cast<index_t>(offsets[k] >> 32);
        }
        // A test for each vector would double NVIDIA's instructions in the usual case.
        if (can_skip_loads && signs >= 0) {
            CK_TILE_UNROLL
            for (index_t k = 0; k < count; ++k) {
                f(k, columns[k / Units::kLines] + offsets[k], true);
            }
        } else {
            CK_TILE_UNROLL
            for (index_t k = 0; k < count; ++k) {
                f(k, columns[k / Units::kLines] + offsets[k],
                  offsets[k] >= 0 && place_of(k)[1] < source.columns);
            }
        }
    }
    CK_TILE_DEVICE static vector load(const Element* from, detail::call_site site) {
        const ragged_run<const Element> run(from, width);
        if constexpr (sizeof(Element) == sizeof(T)) {
            return run.load_once(0, site);
        } else {
            return run.template load_aligned<width>(0, site);
        }
    }

    vector held_[count];
    bool is_present_[count] = {};
};

} // namespace ck_tile
