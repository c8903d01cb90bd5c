// The GEMM's other inputs and its options, for script/check-asm.
#include "ck_tile/ops/gemm.hpp"

using namespace ck_tile;

void launch_each(
    const gemm_args<float>& floats,
    const gemm_args<std::int8_t, bf16_t, KeepSum, gemm_scales>& integers,
    const gemm_args<fp8_t, bf16_t, KeepSum, gemm_block_scales>& blocks,
    const gemm_args<bf16_t, bf16_t, KeepSum, gemm_groups, gemm_alpha_beta<bf16_t>>& grouped,
    const gemm_args<fp16_t, fp16_t, KeepSum, gemm_gate, gemm_gather>& gated,
    const gemm_args<fp16_t, fp16_t, KeepSum, int4_weights>& halves,
    const gemm_args<bf16_t, bf16_t, KeepSum, int4_weights>& brains) {
    gemm(floats);
    gemm(integers);
    gemm(blocks);
    gemm(grouped);
    gemm(gated);
    gemm(halves);
    gemm(brains);
}
