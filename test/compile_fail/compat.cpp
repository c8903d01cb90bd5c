// Misuses of the names that exist for CK Tile's operators.
#include "ck_tile/block/gemm/block_gemm_names.hpp"

using namespace ck_tile;

template <index_t Warps, typename C = float>
using Problem = BlockGemmProblem<
    fp16_t, fp16_t, C, Warps * get_warp_size(),
    TileGemmShape<sequence<64, 64, 32>, sequence<Warps, 1, 1>, sequence<32, 32, 8>>>;

__global__ void kernel() {
#if CASE == 0
    reverse_slice_sequence(sequence<4, 6>{}, number<8>{});
    BlockGemmARegBSmemCRegOneWarpV1<Problem<1>>::MakeCBlockTile();
#elif CASE == 1 // CASE 1: cannot be cut into slices | <10, 5, | ...
    reverse_slice_sequence(sequence<4, 6>{}, number<10>{});
#elif CASE == 2 // CASE 2: must divide its factor of the span
    sweep_tile_uspan(tile_distributed_span<3>{}, [](auto...) {}, sequence<2>{});
#elif CASE == 3 // CASE 3: must choose 1 x 1 warps
    BlockGemmARegBSmemCRegOneWarpV1<Problem<2>>::MakeCBlockTile();
#elif CASE == 4 // CASE 4: the type in which its warp GEMM sums
    BlockGemmARegBSmemCRegV1<Problem<2, fp16_t>>::MakeCBlockTile();
#elif CASE == 5 // CASE 5: the swizzle must be 1, 2 or 4
    WarpGemmMfmaFp8Fp8F32M32N32K16SwizzleBTransposedCDistribution<3>{};
#elif CASE == 6 // CASE 6: MFMA takes fp16 or bf16, over a multiple of 4
    WarpGemmDispatcher<fp16_t, fp16_t, float, 4, 64, 6, false>{};
#elif CASE == 7 // CASE 7: converts a tile of float to fp16_t
    impl::cast_tile_pk_fp16_fp32<bf16_t>(WarpGemmFma<float>::CWarpTensor{});
#elif CASE == 8 // CASE 8: index out of range | <2, 2> | ...
    to_array<int, 3>(sequence<4, 6>{});
#endif
}
