// CK Tile's ways to name a block GEMM. All but the one-warp GEMM are a BlockGemm, which takes
// operands of any kind.
#pragma once

#include "ck_tile/block/gemm/compat/attention_warp_gemms.hpp"
#include "ck_tile/block/gemm/compat/named_block_gemm.hpp"

namespace ck_tile {

/// Each parameter is a sequence of M, N and K.
template <typename BlockTile_, typename BlockWarps_, typename WarpTile_>
struct TileGemmShape {
    using BlockTile = remove_cvref_t<BlockTile_>;
    using BlockWarps = remove_cvref_t<BlockWarps_>;
    using WarpTile = remove_cvref_t<WarpTile_>;
    static constexpr index_t kM = BlockTile::at(0), kN = BlockTile::at(1), kK = BlockTile::at(2);
    static constexpr index_t NumWarps = detail::product(BlockWarps{});
};

template <typename A, typename B, typename C, index_t BlockSize, typename Shape>
struct BlockGemmProblem {
    using ADataType = remove_cvref_t<A>;
    using BDataType = remove_cvref_t<B>;
    using CDataType = remove_cvref_t<C>;
    using BlockGemmShape = remove_cvref_t<Shape>;
    static constexpr index_t kBlockSize = BlockSize;
};

template <typename A, typename B, typename C, typename BlockWarps_, typename WarpGemm_>
struct BlockGemmCustomPolicy {
    using BlockWarps = remove_cvref_t<BlockWarps_>;
    using WarpGemm = remove_cvref_t<WarpGemm_>;

    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto GetWarpGemmMWarpNWarp() {
        static_assert(detail::product(BlockWarps{}) == BlockWarps::at(0) * BlockWarps::at(1),
                      "a block GEMM does not divide K among its warps");
        return tuple<WarpGemm, number<BlockWarps::at(0)>, number<BlockWarps::at(1)>>{};
    }
};

/// The shape's warps, each with the MFMA of its warp tile and a transposed C. Warps of 32 lanes
/// take DefaultWarpGemm.
struct BlockGemmDefaultPolicy {
    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto GetWarpGemmMWarpNWarp() {
        using A = typename Problem::ADataType;
        using B = typename Problem::BDataType;
        using Warps = typename Problem::BlockGemmShape::BlockWarps;
        using Tile = typename Problem::BlockGemmShape::WarpTile;
        if constexpr (get_warp_size() == 64) {
            using Atom = WarpGemmDispatcher<A, B, detail::sum_of<A>, Tile::at(0), Tile::at(1),
                                            Tile::at(2), true>;
            return BlockGemmCustomPolicy<A, B, float, Warps,
                                         Atom>::template GetWarpGemmMWarpNWarp<Problem>();
        } else {
            return BlockGemmCustomPolicy<
                A, B, float, Warps, DefaultWarpGemm<A>>::template GetWarpGemmMWarpNWarp<Problem>();
        }
    }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define CK_TILE_DETAIL_BLOCK_GEMM(NAME)                                                            \
    using NAME##DefaultPolicy = BlockGemmDefaultPolicy;                                            \
    template <typename A, typename B, typename C, typename BlockWarps, typename Atom>              \
    using NAME##CustomPolicy = BlockGemmCustomPolicy<A, B, C, BlockWarps, Atom>;                   \
    template <typename Problem, typename Policy = BlockGemmDefaultPolicy>                          \
    using NAME = detail::named_block_gemm<remove_cvref_t<Problem>, remove_cvref_t<Policy>>;
CK_TILE_DETAIL_BLOCK_GEMM(BlockGemmASmemBSmemCRegV1)
CK_TILE_DETAIL_BLOCK_GEMM(BlockGemmARegBSmemCRegV1)
CK_TILE_DETAIL_BLOCK_GEMM(BlockGemmARegBSmemCRegV2)
CK_TILE_DETAIL_BLOCK_GEMM(BlockGemmASmemBRegCRegV1)
CK_TILE_DETAIL_BLOCK_GEMM(BlockGemmARegBRegCRegV1)
// NOLINTEND(bugprone-macro-parentheses)
#undef CK_TILE_DETAIL_BLOCK_GEMM

/// Each warp that calls it multiplies on its own. A is a tile, and B is a window.
template <typename Problem, typename Policy = BlockGemmDefaultPolicy>
using BlockGemmARegBSmemCRegOneWarpV1 =
    detail::one_warp_gemm<remove_cvref_t<Problem>, remove_cvref_t<Policy>>;

} // namespace ck_tile
