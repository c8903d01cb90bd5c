// Gated activations: silu_and_mul, gelu_and_mul and gelu_tanh_and_mul.
#pragma once

#include "ck_tile/ops/epilogue/functors.hpp"
#include "ck_tile/ops/rows/arguments.hpp"
#include "ck_tile/ops/rows/kernel/store_quantized.hpp"

namespace ck_tile {

/// `gelu` is the exact form, with erf.
enum class gated_activation { silu, gelu, gelu_tanh };

namespace rows_impl {

template <typename T, typename Q>
struct ActAndMulKernel {
    static constexpr index_t kWidth = quantizes<Q> ? row_vector_size : width_of<T>;
    static constexpr index_t kSteps = 4 * width_of<T> / kWidth, kMinBlocks = quantizes<Q> ? 1 : 2;
    static constexpr bool kAnyWidth = true;
    gated_activation kind;
    quantizer how;

    template <typename Row, typename Code>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* gate, const T* up,
                                                        T* y, [[maybe_unused]] Code* codes) const {
        const auto gates = row.load(gate), ups = row.load(up);
        // The activation is rounded to T, as it is when the two are separate operators.
        const auto product = [&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements(multiplies<float>{},
                                typename Row::template vector<T>(activated(gates(at).floats())),
                                ups(at));
        };
        if constexpr (quantizes<Q>) {
            store_quantized(row, how, codes, product, nothing_else{});
        } else {
            row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE { at.store(y, product(at)); });
        }
    }

  private:
    template <typename Floats>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Floats activated(Floats values) const {
        if (kind == gated_activation::gelu) {
            // Minus infinity is made finite, so that it gives 0. A NaN survives in erf.
            return map_elements(
                [](float x) {
                    return max(x, numeric<float>::lowest()) / 2 * (1 + erff(x * 0.707106781F));
                },
                values);
        }
        const BiasActivation<float> as_in_gemm{nullptr, kind == gated_activation::silu
                                                            ? gemm_activation::silu
                                                            : gemm_activation::gelu};
        as_in_gemm.passes([&](const auto& pass) CK_TILE_FORCE_INLINE {
            values = map_elements([&](float x) { return pass(x, gemm_position{}); }, values);
        });
        return values;
    }
};

template <typename T, typename Q>
CK_TILE_HOST void launch_act_and_mul(gated_activation kind, row_matrix<const T> x, row_matrix<T> y,
                                     const quantized_rows<Q>& codes, row_shape shape,
                                     hipStream_t stream) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value,
                  "act_and_mul takes fp16, bf16 or fp32");
    constexpr argument_checker check("act_and_mul");
    shape.validate(check);
    const checked_codes<Q> out(check, shape, codes);
    const row_matrix<const T> gate = row_shape{shape.m, 2 * shape.n, shape.batch}.resolved(x);
    const row_matrix<const T> up{x.data == nullptr ? nullptr : x.data + shape.n, gate.stride,
                                 gate.batch_stride};
    tensor_argument result = writes("y", shape.tensor(y)).in_place();
    result.is_optional = quantizes<Q>;
    check.tensors({reads("x", shape.tensor(gate)).in_place(),
                   reads("x", shape.tensor(up)).in_place(), result, out.smoothing(), out.codes(),
                   out.scales()});
    launch_rows(stream, out.launch(true), ActAndMulKernel<T, Q>{kind, out.for_kernel()}, gate, up,
                y, out.matrix());
}

} // namespace rows_impl

/// y[j] = kind(x[j]) * x[n + j] for each row. So a row of x has 2 n elements. y may be either half
/// of x.
template <typename T>
CK_TILE_HOST void act_and_mul(gated_activation kind, row_matrix<const T> x, row_matrix<T> y,
                              row_shape shape, hipStream_t stream = nullptr) {
    rows_impl::launch_act_and_mul<T, rows_impl::unquantized>(kind, x, y, {}, shape, stream);
}

/// The same, with the product quantised as by `quantize`, and not rounded to T before.
template <typename T, typename Q>
CK_TILE_HOST void act_and_mul(gated_activation kind, row_matrix<const T> x,
                              const quantized_rows<Q>& y, row_shape shape,
                              hipStream_t stream = nullptr) {
    rows_impl::launch_act_and_mul<T, Q>(kind, x, {}, y, shape, stream);
}

} // namespace ck_tile
