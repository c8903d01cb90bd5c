// A copy from a tile source to an LDS tile in two halves, through the threads' registers.
#pragma once

#include "ck_tile/block/ring/tile_source.hpp"
#include "ck_tile/block/transpose_words.hpp"

namespace ck_tile {
namespace detail {

/// What a thread holds of a tile: one vector from each of up to four neighbouring lines.
struct copy_unit {
    dwords<4> lines[4];
};

/// Deals a tile out to the threads in units. A unit has the same shape whichever way the matrix
/// lies, so the loads have no branch, and the stores can turn it on its side.
template <typename Source, index_t Threads>
class copy_units {
    using Tile = typename Source::LdsTile;
    using T = typename Tile::DataType;
    static constexpr bool may_turn =
        Source::kEitherOrder || Tile::kOrder == matrix_order::column_major;
    static constexpr index_t vector = 16 / sizeof(T);
    static constexpr index_t vectors = Tile::kRows * Tile::kColumns / vector;
    /// A small tile has thinner units, so that each thread gets one. Turning needs four lines, or
    /// two of 16-bit elements.
    static constexpr index_t fewest_lines =
        !may_turn                                                             ? 1
        : sizeof(T) == 2 && !Source::kEitherOrder && !Tile::kStoredTransposed ? 2
                                                                              : 4;
    static constexpr index_t lines = max(vectors > 2 * Threads ? 4
                                         : vectors > Threads   ? 2
                                                               : 1,
                                         fewest_lines);
    static constexpr index_t units = vectors / lines;
    static_assert(!may_turn || Tile::kRows % vector == 0,
                  "a tile that is copied from a column-major matrix has a multiple of 16 bytes in "
                  "each column");

  public:
    static constexpr index_t passes = integer_divide_ceil(units, Threads);
    /// The number by which `load` and `store` know a thread's unit of one pass.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static std::uint32_t number(std::uint32_t thread,
                                                                    index_t pass) {
        return thread % Threads + pass * Threads;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    load(copy_unit& unit, const Source& source, tile_origin at, std::uint32_t own, call_site site) {
        const bool turned = source.is_transposed();
        source.template load_vectors<lines>(
            unit.lines, at.batch, {turned ? at.column : at.row, turned ? at.row : at.column},
            turned ? place<may_turn>(own) : place<false>(own), site);
    }

    /// For a source that finds its own lines, and lies in the tile's order: the lines of a unit,
    /// and the first of them with the unit's place in it.
    static constexpr index_t kLines = lines;
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static multi_index<2> corner_of(std::uint32_t own) {
        return place<may_turn>(own);
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    store(Tile& tile, bool turned, const copy_unit& loaded, std::uint32_t own, call_site site) {
        copy_unit unit;
        CK_TILE_UNROLL
        for (index_t i = 0; i < lines; ++i) {
            unit.lines[i] = Source::as_in_tile(loaded.lines[i]);
        }
        if constexpr (may_turn && !Tile::kStoredTransposed) {
            if (turned) {
                return store_turned(tile, unit, place<true>(own), site);
            }
        }
        const multi_index<2> first = place<Tile::kStoredTransposed>(own);
        std::uint32_t corner = bytes_to(first[0], first[1]);
        if constexpr (arch::wmma_per_lane == 16) {
            pin_word(corner); // gfx11's operands leave no register for each line's address.
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < lines; ++i) {
            store_word(tile, {first[0] + i, first[1]}, corner ^ bytes_to(i, 0), unit.lines[i],
                       site);
        }
    }

  private:
    /// The unit's line and its place in the line. The lanes that LDS serves together fill one row
    /// of the tile as it is stored. Threads past the last unit repeat an earlier one.
    template <bool Transposed>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static multi_index<2> place(std::uint32_t own) {
        const std::uint32_t unit = units % Threads == 0 ? own : own % units;
        if constexpr (Transposed && !Tile::kStoredTransposed) {
            constexpr std::uint32_t groups = Tile::kColumns / lines;
            return {unit % groups * lines, unit / groups * vector};
        } else {
            constexpr std::uint32_t across = (Transposed ? Tile::kRows : Tile::kColumns) / vector;
            return {unit / across * lines, unit % across * vector};
        }
    }

    /// Each element of a vector goes to a row of its own, beside those of the unit's other lines.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    store_turned(Tile& tile, const copy_unit& unit, multi_index<2> first, call_site site) {
        // An xor for each row in each step takes the place of 8 or 16 registers.
        // Rows of 64 bytes that lie 8 apart share their banks, so every second unit swaps its rows.
        const index_t swaps =
            sizeof(T) == 2 && Tile::kSwizzleBytes == 64 ? first[1] / vector & 1 : 0;
        std::uint32_t corner = bytes_to(first[1] + swaps, first[0]);
        pin_word(corner);
        const auto put = [&](index_t row, index_t line, auto word) CK_TILE_FORCE_INLINE {
            store_word(tile, {first[1] + (row ^ swaps), first[0] + line},
                       corner ^ bytes_to(row, line), word, site);
        };
        CK_TILE_UNROLL
        for (index_t i = 0; i < 4; ++i) {
            dwords<4> words{{unit.lines[0].at[i], unit.lines[1].at[i], unit.lines[2 % lines].at[i],
                             unit.lines[3 % lines].at[i]}};
            if constexpr (lines == 2) {
                transpose_words<2>(words.at, 0, swaps);
                put(2 * i, 0, words.at[0]);
                put(2 * i + 1, 0, words.at[1]);
            } else if constexpr (sizeof(T) == 1) {
                transpose_words<1>(words.at);
                CK_TILE_UNROLL
                for (index_t j = 0; j < 4; ++j) {
                    put(4 * i + j, 0, words.at[j]);
                }
            } else if constexpr (sizeof(T) == 2) {
                transpose_words<2>(words.at, 0, swaps);
                transpose_words<2>(words.at + 2, 0, swaps);
                put(2 * i, 0, dwords<2>{{words.at[0], words.at[2]}});
                put(2 * i + 1, 0, dwords<2>{{words.at[1], words.at[3]}});
            } else {
                // A row gets 16 bytes for each dword of an element.
                constexpr index_t of_element = sizeof(T) / 4;
                const index_t row = i / of_element, line = i % of_element * vector;
                CK_TILE_UNROLL
                for (index_t j = 0; j < 4; ++j) {
                    words.at[j] =
                        unit.lines[line + j / of_element].at[row * of_element + j % of_element];
                }
                put(row, line, words);
            }
        }
    }

    /// Rows and columns are those of the tile as it is stored. The swizzle is linear in their bits,
    /// so a place within a unit is an xor away from the unit's corner.
    CK_TILE_DEVICE static constexpr std::uint32_t bytes_to(index_t row, index_t column) {
        return Tile::Operand::panels::offset(row, column) * std::uint32_t{sizeof(T)};
    }
    template <typename Word>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    store_word(Tile& tile, [[maybe_unused]] multi_index<2> at, std::uint32_t bytes, Word word,
               [[maybe_unused]] call_site site) {
        CK_TILE_DETAIL_OBSERVE(observe_word(
            access_kind::store, site, tile.window().get_bottom_tensor_view(),
            Tile::kStoredTransposed ? multi_index<2>{at[1], at[0]} : at, 0, false, 0, word));
        arch::store<address_space_enum::lds, amd_buffer_coherence_enum::coherence_default>(
            word, reinterpret_cast<char*>(tile.data) + bytes);
    }
};

} // namespace detail

/// Copies tiles from a Source by the first Threads threads of the block, which all make each call.
/// Work between `start` and `finish` hides the loads' latency. It holds no barrier.
///
///     staged_copy<decltype(a), 256> copy;
///     copy.start(a, {row, column});
///     ...
///     copy.finish(lds);
template <typename Source, index_t Threads>
class staged_copy {
    using Units = detail::copy_units<remove_cvref_t<Source>, Threads>;
    using Tile = typename remove_cvref_t<Source>::LdsTile;

  public:
    /// Starts the loads of the tile at `origin`, whose place in a line is a multiple of 16 bytes
    /// unless the source is tile_access::any.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void start(const remove_cvref_t<Source>& source,
                                                   tile_origin origin,
                                                   detail::call_site site = detail::here()) {
        is_transposed_ = source.is_transposed();
        CK_TILE_UNROLL
        for (index_t pass = 0; pass < Units::passes; ++pass) {
            Units::load(held_[pass], source, origin, Units::number(threadIdx.x, pass), site);
        }
    }

    /// Stores what the latest `start` loaded.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void finish(Tile& tile,
                                                    detail::call_site site = detail::here()) const {
        CK_TILE_UNROLL
        for (index_t pass = 0; pass < Units::passes; ++pass) {
            Units::store(tile, is_transposed_, held_[pass], Units::number(threadIdx.x, pass), site);
        }
    }

  private:
    detail::copy_unit held_[Units::passes];
    bool is_transposed_;
};

} // namespace ck_tile
