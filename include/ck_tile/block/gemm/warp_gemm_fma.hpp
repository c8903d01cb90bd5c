// A warp GEMM for targets with no matrix instruction.
#pragma once

#include "ck_tile/block/gemm/warp_gemm.hpp"

namespace ck_tile {
namespace detail {

template <typename T>
struct fma_atom {
    static constexpr index_t columns = 8, depth = 4;
    using ADataType = T;
    using BDataType = T;
    using AWarpDstrEncoding =
        tile_encoding<tile_dim<by::lane<get_warp_size()>>, tile_dim<by::step<depth>>>;
    using BWarpDstrEncoding = tile_encoding<tile_replicas<by::lane<get_warp_size()>>,
                                            tile_dim<by::step<columns>>, tile_dim<by::step<depth>>>;
    using CWarpDstrEncoding =
        tile_encoding<tile_dim<by::lane<get_warp_size()>>, tile_dim<by::step<columns>>>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(sum_of<T>* c, const T* a, const T* b,
                                                             call_site) {
        const auto row = converted<sum_of<T>, depth>(a);
        CK_TILE_UNROLL
        for (index_t n = 0; n < columns; ++n) {
            add_products(c[n], row, converted<sum_of<T>, depth>(b + n * depth));
        }
    }
};

} // namespace detail

/// (warp size) x 8 x 4, for any element type. A lane holds a row of A and of C, and all of B.
template <typename T>
using WarpGemmFma = WarpGemm<detail::fma_atom<T>>;

} // namespace ck_tile
