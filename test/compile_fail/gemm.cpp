// Block GEMMs that would be wrong, and must not compile.
#include "ck_tile/block/gemm/block_gemm.hpp"
#include "ck_tile/block/ring/tile_sink.hpp"
#include "ck_tile/block/ring/tile_source.hpp"

using namespace ck_tile;

using Atom = DefaultWarpGemm<fp16_t>;
using Gemm = BlockGemm<Atom, 64, 64, 1, 2>;

__global__ void kernel() {
    __shared__ gemm_lds<fp16_t, 64, 64> lds;
    auto c = Gemm::MakeCBlockTile();
#if CASE == 0
    Gemm{}(c, lds, lds.transposed());
#elif CASE == 1  // CASE 1: An accumulator needs NWarp = 1 | <64, 64>
    Gemm{}(c, cast_tile<fp16_t>(c), lds);
#elif CASE == 2  // CASE 2: use cast_tile | <float,
    Gemm{}(c, c, lds);
#elif CASE == 3  // CASE 3: with the same K | <64, 64, 64, 64, 64, 128>
    __shared__ gemm_lds<fp16_t, 64, 128> deeper;
    Gemm::start(c, lds, deeper);
#elif CASE == 4  // CASE 4: M must be a multiple of AtomM x MWarp | <72, 64, | ...
    BlockGemm<Atom, 72, 64, 1, 2>::MakeCBlockTile();
#elif CASE == 5  // CASE 5: RowBytes a multiple of 32 | <64, 48>
    __shared__ gemm_lds<fp16_t, 64, 24> narrow;
#elif CASE == 6  // CASE 6: ColumnBytes a multiple of 32 | <48>
    __shared__ lds_tile<fp16_t, 24, 64, matrix_order::column_major> low;
#elif CASE == 7  // CASE 7: lies in TileWarps warps | <1, 2>
    using Other = BlockGemm<Atom, 64, 64, 1, 1>;
    Gemm{}(c, static_distributed_tensor<fp16_t, Other::ADistribution<64>>{}, lds);
#elif CASE == 8  // CASE 8: adds to its own CTile | <64, 64,
    auto other = BlockGemm<Atom, 64, 64, 1, 1>::MakeCBlockTile();
    Gemm{}(other, lds, lds);
#elif CASE == 9  // CASE 9: operand is an lds_tile, or a tile or window | <int>
    Gemm{}(c, lds, 1);
#elif CASE == 10 // CASE 10: K must be a multiple of AtomK | <2,
    const auto thin = make_tile_window(lds.window().get_bottom_tensor_view(),
                                       make_tuple(number<64>{}, number<2>{}), {0, 0});
    Gemm{}(c, thin, thin);
#elif CASE == 11 // CASE 11: Threads must be a multiple of WarpSize | <100, | ...
    DefaultBlockGemm<fp16_t, 192, 64, 100>::MakeCBlockTile();
#elif CASE == 12 // CASE 12: a Depth that divides K | <64, 48,
    Gemm::for_each_product<48>(lds, lds, [](const auto&, index_t) {});
#elif CASE == 13 // CASE 13: a WMMA takes fp16, bf16, int8
    WarpGemmWmma<float>::CWarpTensor sums;
#elif CASE == 14 // CASE 14: a WMMA needs a WarpSize of 32 | <64,
#if CK_TILE_WARP_SIZE == 64
    WarpGemmWmma<fp16_t>{}({}, {});
#else
    static_assert(detail::check_wmma_lanes<64, fp16_t>::checked);
#endif
#elif CASE == 15 // CASE 15: converts only from an 8-bit float | <float,
    static_assert(sizeof(tile_source<decltype(lds), tile_access::aligned, false, float>) > 0);
#elif CASE == 16 // CASE 16: only a tile of floats can be added
    reinterpret_cast<const tile_sink<fp16_t>*>(lds.data)->add(c, {0, 0});
#elif CASE == 17 // CASE 17: Given elements in place of Needed: use cast_tile
    Gemm::store_a(lds, c);
#endif
}
