// A tile of narrow elements, kept as whole registers.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {

/// Holds a Tile from one pass of a loop to the next. A compiler would carry each narrow element in
/// a register of its own, and pack them again where they are used. It starts as zeros.
template <detail::tile Tile>
class packed_tile {
    static_assert(sizeof(Tile) % 4 == 0,
                  "a packed_tile holds a multiple of 4 bytes in each thread");

  public:
    packed_tile() = default;
    CK_TILE_DEVICE packed_tile(const Tile& tile) : words_(bit_cast<words>(tile)) {
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
    }

    /// Returns a copy of the tile.
    CK_TILE_DEVICE Tile tile() const { return bit_cast<Tile>(words_); }

  private:
    using words = array<std::uint32_t, sizeof(Tile) / 4>;
    words words_{};
};

} // namespace ck_tile
