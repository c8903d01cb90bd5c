// Dynamic quantisation of rows to 8 bits.
#pragma once

#include "ck_tile/ops/rows/kernel/store_quantized.hpp"

namespace ck_tile {
namespace rows_impl {

struct QuantizeKernel {
    static constexpr bool kAnyWidth = true, kPrefetches = true;
    quantizer how;

    template <typename Row, typename T, typename Q>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* x,
                                                        Q* codes) const {
        store_quantized(row, how, codes, row.load(x), nothing_else{});
    }
};

} // namespace rows_impl

/// Quantises each row of x, or each group of its elements, with a scale of its own. Codes round to
/// nearest even. A row of zeros gets zeros and a positive scale, and one with a NaN a scale of NaN.
template <typename T, typename Q>
CK_TILE_HOST void quantize(row_matrix<const T> x, const quantized_rows<Q>& y, row_shape shape,
                           hipStream_t stream = nullptr) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value, "quantize takes fp16, bf16 or fp32");
    constexpr argument_checker check("quantize");
    const rows_impl::checked_codes<Q> out(check, shape, y);
    check.tensors({reads("x", shape.tensor(x)), out.smoothing(), out.codes(), out.scales()});
    launch_rows(stream, out.launch(true), rows_impl::QuantizeKernel{out.for_kernel()}, x, y.codes);
}

} // namespace ck_tile
