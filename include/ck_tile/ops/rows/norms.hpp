// Layer and RMS normalisation.
#pragma once

#include "ck_tile/ops/rows/fused/kernel/fused_norm.hpp"
#include "ck_tile/ops/rows/kernel/norm_op.hpp"
#include "ck_tile/ops/rows/launch.hpp"

namespace ck_tile {
namespace rows_impl {

template <bool Centred, typename T, typename W>
CK_TILE_HOST void check_norm_options(const argument_checker& check, const norm_args<T, W>& a) {
    static_assert(is_any_of<W, T, float>::value,
                  "a norm's gamma and beta have the type of x, or are float");
    check.require(a.epsilon >= 0, "epsilon must not be negative or NaN");
    check.require(a.sum == nullptr || a.residual != nullptr, "sum needs a residual");
    check.require(Centred || a.beta == nullptr, "beta must be null");
    check.require(Centred || a.mean == nullptr, "mean must be null");
}

/// For batches, float weights and quantised results.
template <bool Centred, typename T, typename W, typename Q>
CK_TILE_HOST const char* launch_fused_norm(const char* name, const norm_args<T, W>& a,
                                           const norm_batches& batches,
                                           const quantized_rows<Q>& codes, hipStream_t stream) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value, "a norm takes fp16, bf16 or fp32");
    const argument_checker check(name);
    const row_shape shape{a.m, a.n, batches.count};
    shape.validate(check);
    check_norm_options<Centred>(check, a);
    const checked_codes<Q> out(check, shape, codes);
    const row_matrix<const T> x{a.x, a.x_stride, batches.x_stride};
    const row_matrix<const T> residual{a.residual, a.residual_stride, batches.residual_stride};
    const row_matrix<T> y{a.y, a.y_stride, batches.y_stride},
        sum{a.sum, a.sum_stride, batches.sum_stride};
    tensor_argument result = writes("y", shape.tensor(y)).in_place();
    result.is_optional = quantizes<Q>;
    check.tensors({reads("x", shape.tensor(x)).in_place(),
                   reads("residual", shape.tensor(residual)).optional().in_place(), result,
                   writes("sum", shape.tensor(sum)).optional().in_place(),
                   reads("gamma", dense_tensor(a.gamma, a.n)).optional(),
                   reads("beta", dense_tensor(a.beta, a.n)).optional(),
                   writes("inv_std", dense_tensor(a.inv_std, shape.rows())).optional(),
                   writes("mean", dense_tensor(a.mean, shape.rows())).optional(), out.smoothing(),
                   out.codes(), out.scales()});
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
    const FusedNormKernel<Centred, T, W, Q> kernel{a.mean, a.inv_std, a.epsilon,
                                                   1 / static_cast<double>(a.n), out.for_kernel()};
    launch_rows(stream, out.launch(false), kernel, x, residual, in_each_row(a.gamma),
                in_each_row(a.beta), y, sum, out.matrix());
    return shape.rows() == 0 ? "none" : "team";
}

/// For one matrix, with weights of its own type.
template <typename Moments, typename T>
CK_TILE_HOST const char* launch_plain_norm(const char* name, const norm_args<T>& a,
                                           hipStream_t stream, device_workspace workspace) {
    const row_checker check(name, a.m, a.n);
    const row_job<T> job{a.m,
                         a.n,
                         check.rows("x", a.x, a.x_stride),
                         check.rows("y", a.y, a.y_stride),
                         check.rows("residual", a.residual, a.residual_stride),
                         check.rows("sum", a.sum, a.sum_stride)};
    check_norm_options<Moments::is_centred>(check, a);
    check.tensors({reads("x", check.matrix(job.x)).in_place(),
                   reads("residual", check.matrix(job.residual)).optional().in_place(),
                   writes("y", check.matrix(job.y)).in_place(),
                   writes("sum", check.matrix(job.sum)).optional().in_place(),
                   reads("gamma", check.per_column(a.gamma)).optional(),
                   reads("beta", check.per_column(a.beta)).optional(),
                   writes("inv_std", check.per_row(a.inv_std)).optional(),
                   writes("mean", check.per_row(a.mean)).optional(), writes(workspace).optional()});
    if (a.n == 0 && a.mean == nullptr && a.inv_std == nullptr) {
        return "none";
    }
    // The statistics of an empty row are 0 / 0.
    const double per_column = a.n > 0 ? 1 / static_cast<double>(a.n) : numeric<float>::quiet_NaN();
    const norm_op<T, Moments> op{a.gamma,    a.beta,    a.mean,
                                 a.inv_std,  a.epsilon, static_cast<float>(per_column),
                                 per_column, a.n};
    return launch_row_op(check, job, op, stream, workspace);
}

template <typename Moments, typename T, typename W>
CK_TILE_HOST const char* launch_norm(const char* name, const norm_args<T, W>& a, hipStream_t stream,
                                     [[maybe_unused]] device_workspace workspace) {
    if constexpr (std::is_same_v<W, T>) {
        return launch_plain_norm<Moments>(name, a, stream, workspace);
    } else {
        return launch_fused_norm<Moments::is_centred>(name, a, {}, quantized_rows<unquantized>{},
                                                      stream);
    }
}

} // namespace rows_impl

/// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta for each row, computed in float.
template <typename T, typename W = T>
CK_TILE_HOST const char* layernorm(const norm_args<T, W>& args, hipStream_t stream = nullptr,
                                   device_workspace workspace = {}) {
    return rows_impl::launch_norm<rows_impl::centred_moments>("layernorm", args, stream, workspace);
}

/// y = x / sqrt(mean of x^2 + epsilon) * gamma for each row, computed in float. It takes no beta
/// and gives no mean.
template <typename T, typename W = T>
CK_TILE_HOST const char* rmsnorm(const norm_args<T, W>& args, hipStream_t stream = nullptr,
                                 device_workspace workspace = {}) {
    return rows_impl::launch_norm<rows_impl::raw_moments>("rmsnorm", args, stream, workspace);
}

/// The same two, for rows with two strides, such as the heads of Q in a packed QKV.
template <typename T, typename W>
CK_TILE_HOST const char* layernorm(const norm_args<T, W>& args, const norm_batches& batches,
                                   hipStream_t stream = nullptr) {
    return rows_impl::launch_fused_norm<true>("layernorm", args, batches,
                                              quantized_rows<rows_impl::unquantized>{}, stream);
}
template <typename T, typename W>
CK_TILE_HOST const char* rmsnorm(const norm_args<T, W>& args, const norm_batches& batches,
                                 hipStream_t stream = nullptr) {
    return rows_impl::launch_fused_norm<false>("rmsnorm", args, batches,
                                               quantized_rows<rows_impl::unquantized>{}, stream);
}

/// The same two, with the results quantised as by `quantize`, and not rounded to T before. args.y
/// is then optional.
template <typename T, typename W, typename Q>
CK_TILE_HOST const char* layernorm(const norm_args<T, W>& args, const quantized_rows<Q>& quantized,
                                   hipStream_t stream = nullptr, const norm_batches& batches = {}) {
    return rows_impl::launch_fused_norm<true>("layernorm", args, batches, quantized, stream);
}
template <typename T, typename W, typename Q>
CK_TILE_HOST const char* rmsnorm(const norm_args<T, W>& args, const quantized_rows<Q>& quantized,
                                 hipStream_t stream = nullptr, const norm_batches& batches = {}) {
    return rows_impl::launch_fused_norm<false>("rmsnorm", args, batches, quantized, stream);
}

} // namespace ck_tile
