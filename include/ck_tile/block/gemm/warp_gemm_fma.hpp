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

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(float* c, const T* a, const T* b,
                                                             call_site) {
        const auto row = converted<float, depth>(a);
        CK_TILE_UNROLL
        for (index_t n = 0; n < columns; ++n) {
            const auto column = converted<float, depth>(b + n * depth);
            c[n] = c[n] + row[0] * column[0] + row[1] * column[1] + row[2] * column[2] +
                   row[3] * column[3];
        }
    }
};

} // namespace detail

/// (warp size) x 8 x 4, for any element type. A lane holds a row of A and of C, and all of B.
template <typename T>
using WarpGemmFma = WarpGemm<detail::fma_atom<T>>;

} // namespace ck_tile
