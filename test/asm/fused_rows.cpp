// The fused row operators, their gradients, RoPE and the routing, at one type each, for
// script/check-asm.
#include "ck_tile/ops/act_and_mul.hpp"
#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/moe.hpp"
#include "ck_tile/ops/quantize.hpp"
#include "ck_tile/ops/rope.hpp"
#include "ck_tile/ops/rows_backward.hpp"

using namespace ck_tile;
using T = bf16_t;

void launch_rows_of(row_matrix<const T> x, row_matrix<T> y, const quantized_rows<fp8_t>& codes,
                    row_shape shape) {
    quantize(x, codes, shape);
    act_and_mul(gated_activation::silu, x, y, shape);
    act_and_mul(gated_activation::silu, x, codes, shape);
    softmax_backward(x, x, y, shape);
}

void launch_norms(const norm_args<T>& plain, const norm_args<T, float>& wide,
                  const quantized_rows<std::int8_t>& codes, const norm_backward_args<T>& backward) {
    rmsnorm(plain, codes);
    layernorm(wide);
    layernorm_backward(backward);
}

void launch_others(const rope_args<T>& turned, const rope_cache<fp8_t>& cache,
                   const topk_args<T>& chosen, const moe_sort_args& sorted,
                   const moe_combine_args<T>& combined) {
    rope(turned, cache);
    topk_softmax(chosen);
    moe_sort(sorted);
    moe_combine(combined);
}
