// CK Tile's conversion of a tile to fp16 in pairs.
#pragma once

#include "ck_tile/core/tensor/static_distributed_tensor.hpp"

namespace ck_tile {
namespace detail {

/// Returns the fp16 codes of two floats, each rounded toward zero, with the first in the low half.
template <typename Float>
CK_TILE_DEVICE std::uint32_t fp16_pair_toward_zero(Float first, Float second) {
#if CK_TILE_BACKEND_AMD
    return bit_cast<std::uint32_t>(__builtin_amdgcn_cvt_pkrtz(first, second));
#else
    const auto code = [](Float x) -> std::uint32_t {
        const auto nearest = type_convert<fp16_t>(x);
        return bit_cast<std::uint16_t>(nearest) - (ck_tile::abs(widen(nearest)) > ck_tile::abs(x));
    };
    return code(first) | code(second) << 16;
#endif
}

} // namespace detail

namespace impl {

/// Returns a tile of floats as fp16, rounded toward zero. On AMD a pair takes one instruction.
template <typename Out, detail::tile Tile>
CK_TILE_DEVICE constexpr auto cast_tile_pk_fp16_fp32(const Tile& tile) {
    static_assert(std::is_same_v<Out, fp16_t> && std::is_same_v<typename Tile::DataType, float>,
                  "cast_tile_pk_fp16_fp32 converts a tile of float to fp16_t: use cast_tile");
    CK_TILE_DETAIL_CHECK(use_tiles(tile));
    constexpr index_t size = Tile::get_thread_buffer_size();
    static_distributed_tensor<Out, typename Tile::StaticTileDistribution> result;
    CK_TILE_UNROLL
    for (index_t i = 0; i < size; i += 2) {
        const index_t next = i + 1 < size ? i + 1 : i;
        const auto pair =
            detail::fp16_pair_toward_zero(tile.thread_buf_.data[i], tile.thread_buf_.data[next]);
        result.thread_buf_.data[i] = bit_cast<Out>(static_cast<std::uint16_t>(pair));
        result.thread_buf_.data[next] = bit_cast<Out>(static_cast<std::uint16_t>(pair >> 16));
    }
    return result;
}

} // namespace impl
} // namespace ck_tile
