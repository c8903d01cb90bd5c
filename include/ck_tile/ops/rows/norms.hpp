// Layer and RMS normalisation.
#pragma once

#include "ck_tile/ops/rows/kernel/norm.hpp"
#include "ck_tile/ops/rows/narrow/launch.hpp"
#include "ck_tile/ops/rows/narrow/norm_op.hpp"

namespace ck_tile {
namespace rows_impl {

template <bool Centred, typename T, typename W, typename Q = unquantized>
CK_TILE_HOST const char* launch_norm(const norm_args<T, W>& a, const norm_batches& batches,
                                     hipStream_t stream, device_workspace workspace,
                                     const quantized_rows<Q>& codes = {}) {
    static_assert(is_any_of<W, T, float>::value,
                  "a norm's gamma and beta have the type of x, or are float");
    const row_shape shape{a.m, a.n, batches.count};
    const row_checker<T> check(Centred ? "layernorm" : "rmsnorm", shape);
    const auto x = check.rows("x", row_matrix{a.x, a.x_stride, batches.x_stride});
    const auto y = check.rows("y", row_matrix{a.y, a.y_stride, batches.y_stride});
    const auto residual =
        check.rows("residual", row_matrix{a.residual, a.residual_stride, batches.residual_stride});
    const auto sum = check.rows("sum", row_matrix{a.sum, a.sum_stride, batches.sum_stride});
    check.require(a.epsilon >= 0, "epsilon must not be negative or NaN");
    check.require(a.sum == nullptr || a.residual != nullptr, "sum needs a residual");
    check.require(Centred || a.beta == nullptr, "beta must be null");
    check.require(Centred || a.mean == nullptr, "mean must be null");
    const checked_codes<Q> out(check, shape, codes);
    tensor_argument result = writes("y", shape.tensor(y)).in_place();
    result.is_optional = quantizes<Q>;
    check.tensors({reads("x", shape.tensor(x)).in_place(),
                   reads("residual", shape.tensor(residual)).optional().in_place(), result,
                   writes("sum", shape.tensor(sum)).optional().in_place(),
                   reads("gamma", dense_tensor(a.gamma, a.n)).optional(),
                   reads("beta", dense_tensor(a.beta, a.n)).optional(),
                   writes("inv_std", dense_tensor(a.inv_std, shape.rows())).optional(),
                   writes("mean", dense_tensor(a.mean, shape.rows())).optional(), out.smoothing(),
                   out.codes(), out.scales(), writes(workspace).optional()});
    row_launch launch = out.launch(false);
    launch.workspace = checked_row_workspace(check, shape, workspace);
    if (a.n == 0) {
        // The statistics of an empty row are 0 / 0, and all ones are a NaN.
        for (float* const statistics : array<float*, 2>{a.mean, a.inv_std}) {
            if (statistics != nullptr) {
                HIP_CHECK_ERROR(
                    hipMemsetAsync(statistics, 0xFF, shape.rows() * sizeof(float), stream));
            }
        }
        return "none";
    }

    const double per_column = 1 / static_cast<double>(a.n);
    const norm_statistics<Centred> statistics{a.mean, a.inv_std, a.epsilon,
                                              static_cast<float>(per_column), per_column};
    if constexpr (std::is_same_v<W, T> && !quantizes<Q>) {
        if (a.residual == nullptr &&
            launch_if_narrow(stream, shape, x, y,
                             norm_op<T, Centred>{statistics, a.gamma, a.beta})) {
            return "narrow";
        }
    }
    const auto run = [&]<bool IsPlain>(bool_constant<IsPlain>) {
        return launch_rows(
            stream, launch, NormKernel<Centred, T, W, Q, IsPlain>{statistics, out.for_kernel()}, x,
            residual, in_each_row(a.gamma), in_each_row(a.beta), y, sum, out.matrix());
    };
    // On NVIDIA, a residual's pointers would push a long or misaligned row out of the registers.
    if constexpr (target::has_mma && !quantizes<Q>) {
        if (a.residual == nullptr && a.gamma != nullptr && (!Centred || a.beta != nullptr)) {
            return run(bool_constant<true>{});
        }
    }
    return run(bool_constant<false>{});
}

} // namespace rows_impl

/// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta for each row, computed in float.
template <typename T, typename W = T>
CK_TILE_HOST const char* layernorm(const norm_args<T, W>& args, hipStream_t stream = nullptr,
                                   device_workspace workspace = {}) {
    return rows_impl::launch_norm<true>(args, {}, stream, workspace);
}

/// y = x / sqrt(mean of x^2 + epsilon) * gamma for each row, computed in float. It takes no beta
/// and gives no mean.
template <typename T, typename W = T>
CK_TILE_HOST const char* rmsnorm(const norm_args<T, W>& args, hipStream_t stream = nullptr,
                                 device_workspace workspace = {}) {
    return rows_impl::launch_norm<false>(args, {}, stream, workspace);
}

/// The same two, for rows with two strides, such as the heads of Q in a packed QKV.
template <typename T, typename W>
CK_TILE_HOST const char* layernorm(const norm_args<T, W>& args, const norm_batches& batches,
                                   hipStream_t stream = nullptr) {
    return rows_impl::launch_norm<true>(args, batches, stream, {});
}
template <typename T, typename W>
CK_TILE_HOST const char* rmsnorm(const norm_args<T, W>& args, const norm_batches& batches,
                                 hipStream_t stream = nullptr) {
    return rows_impl::launch_norm<false>(args, batches, stream, {});
}

/// The same two, with the results quantised as by `quantize`, and not rounded to T before. args.y
/// is then optional.
template <typename T, typename W, typename Q>
CK_TILE_HOST const char* layernorm(const norm_args<T, W>& args, const quantized_rows<Q>& quantized,
                                   hipStream_t stream = nullptr, const norm_batches& batches = {}) {
    return rows_impl::launch_norm<true>(args, batches, stream, {}, quantized);
}
template <typename T, typename W, typename Q>
CK_TILE_HOST const char* rmsnorm(const norm_args<T, W>& args, const quantized_rows<Q>& quantized,
                                 hipStream_t stream = nullptr, const norm_batches& batches = {}) {
    return rows_impl::launch_norm<false>(args, batches, stream, {}, quantized);
}

} // namespace ck_tile
