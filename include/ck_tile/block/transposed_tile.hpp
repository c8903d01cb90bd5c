// The transpose of a tile in registers.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {
namespace detail {

/// The majors with the two dimensions exchanged. Major 0 is the replicas'.
template <typename Majors>
struct exchanged;
template <index_t... Majors>
struct exchanged<sequence<Majors...>> {
    using type = sequence<(Majors == 0 ? 0 : 3 - Majors)...>;
};
template <typename... Lists>
struct exchanged<tuple<Lists...>> {
    using type = tuple<typename exchanged<Lists>::type...>;
};

template <typename Encoding, typename Factors = typename Encoding::HsLengthss>
struct transposed_encoding {
    static_assert(Encoding::NDimX == 2, "only a tile of 2 dimensions has a transpose");
};
template <typename Encoding, typename Rows, typename Columns>
struct transposed_encoding<Encoding, tuple<Rows, Columns>> {
    using type = tile_distribution_encoding<
        typename Encoding::RsLengths, tuple<Columns, Rows>,
        typename exchanged<typename Encoding::Ps2RHssMajor>::type, typename Encoding::Ps2RHssMinor,
        typename exchanged<typename Encoding::Ys2RHsMajor>::type, typename Encoding::Ys2RHsMinor>;
};

} // namespace detail

/// Returns the transpose of a 2-D tile. Each element stays in its register, so it costs nothing. A
/// GEMM with its operands exchanged gets its C the right way round by this.
template <detail::tile Tile>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto transposed_tile(const Tile& tile) {
    using Encoding = typename detail::transposed_encoding<detail::encoding_of<Tile>>::type;
    CK_TILE_DETAIL_CHECK(use_tiles(tile));
    return make_static_distributed_tensor<typename Tile::DataType>(tile_distribution<Encoding>{},
                                                                   tile.get_thread_buffer());
}

} // namespace ck_tile
