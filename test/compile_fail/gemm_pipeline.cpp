// Pipelines and options of the GEMM operator that do not exist, and must not compile.
#include "ck_tile/ops/gemm/arguments.hpp"
#include "ck_tile/ops/gemm/tuning.hpp"

using namespace ck_tile;

#if CASE == 0
GemmPipelinePrefetch<fp16_t, true, 256> largest;
#elif CASE == 1 // CASE 1: Side is 64 or 128, or if it is Aligned also 256 | 96>
GemmPipelinePrefetch<fp16_t, true, 96> between;
#elif CASE == 2 // CASE 2: Side is 64 or 128, or if it is Aligned also 256 | false, 256>
GemmPipelinePrefetch<fp16_t, false, 256> unaligned;
#elif CASE == 3 // CASE 3: gemm_alpha_beta of C's type
auto wrong_residual = gemm_args<fp16_t>{}.with(gemm_alpha_beta<float>{});
#elif CASE == 4 // CASE 4: gemm_block_scales needs 8-bit inputs
gemm_impl::form_of<gemm_args<fp16_t, fp16_t, KeepSum, gemm_block_scales>> wide;
#elif CASE == 5 // CASE 5: int4_weights needs an A of fp16 or bf16
gemm_impl::form_of<gemm_args<fp8_t, fp16_t, KeepSum, int4_weights>> narrow;
#endif
