// The gradients of layer normalisation, RMS normalisation and the softmax.
#pragma once

#include "ck_tile/host/launch_column_sums.hpp"
#include "ck_tile/ops/rows/arguments.hpp"

namespace ck_tile {

/// `mean` and `inv_std` are what the forward pass stored, one for each row through all batches. dx
/// may be x or dy.
template <typename T, typename W = T>
struct norm_backward_args {
    row_matrix<const T> x, dy; ///< x is what was normalised: with a residual, the sum.
    row_matrix<T> dx;
    row_shape shape;
    const float* mean = nullptr; ///< Only for layernorm_backward.
    const float* inv_std = nullptr;
    const W* gamma = nullptr;              ///< Null stands for ones.
    W *dgamma = nullptr, *dbeta = nullptr; ///< Each is optional, and receives n sums.
};

namespace rows_impl {

/// With h the normalised x and g = dy * gamma, dx = inv_std * (g - mean(g) - h * mean(g * h)). The
/// RMS norm has no mean(g).
template <bool Centred, typename T>
struct NormBackwardKernel {
    /// A step takes 8 registers for each of its sums, and 8 for 16-bit inputs.
    static constexpr index_t kWidth = width_of<T>, kSteps = 4, kColumnSums = Centred ? 2 : 1;
    static constexpr bool kAnyWidth = true, kMaySplit = true;
    const float *mean, *inv_std;
    float per_column; ///< 1 / n.

    struct alignas(8) moments {
        float of_g, of_product;
        CK_TILE_DEVICE moments operator+(moments other) const {
            return {of_g + other.of_g, of_product + other.of_product};
        }
    };

    CK_TILE_DEVICE void prefetch(index_t row) const {
        if constexpr (Centred) {
            prefetch_global(mean + row);
        }
        prefetch_global(inv_std + row);
    }

    template <typename Row, typename Sums, typename W>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, Sums& sums, const T* x,
                                                        const T* dy, const W* gamma, T* dx) const {
        const auto inputs = row.load(x), gradients = row.load(dy);
        const float factor = load_element(inv_std, row.number());
        const float centre = Centred ? load_element(mean, row.number()) : 0;
        const auto normalised = [&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements([&](float value) { return (value - centre) * factor; }, inputs(at));
        };
        const auto weighted = [&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements(multiplies<float>{}, gradients(at), at.load(gamma, 1));
        };

        const auto terms = [&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements([](float h, float g) { return moments{Centred ? g : 0, g * h}; },
                                normalised(at), weighted(at));
        };
        moments totals{};
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            totals = at.fold(totals, terms(at), plus<moments>{});
        });
        if (!row.combine(totals, simple_reduction<moments, plus<moments>>{})) {
            return;
        }
        const float shift = -totals.of_g * per_column * factor,
                    slope = -totals.of_product * per_column * factor;

        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            if (!at.exists()) {
                return;
            }
            const auto hs = normalised(at);
            const auto results =
                map_elements([&](float h, float g) { return g * factor + (h * slope + shift); }, hs,
                             weighted(at));
            sums.add(number<0>{}, at, map_elements(multiplies<float>{}, gradients(at), hs));
            if constexpr (Centred) {
                sums.add(number<1>{}, at, gradients(at));
            }
            at.store(dx, results);
        });
    }
};

template <typename T>
struct SoftmaxBackwardKernel {
    static constexpr index_t kWidth = width_of<T>;
    static constexpr bool kAnyWidth = true;

    template <typename Row>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* y, const T* dy,
                                                        T* dx) const {
        const auto results = row.load(y), gradients = row.load(dy);
        const auto products = [&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements(multiplies<float>{}, results(at), gradients(at));
        };
        const float total = row.reduce(products, ReduceOp::Add{});
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            at.store(dx, map_elements([&](float p, float d) { return p * (d - total); },
                                      results(at), gradients(at)));
        });
    }
};

template <bool Centred, typename T, typename W>
CK_TILE_HOST void launch_norm_backward(const char* name, const norm_backward_args<T, W>& a,
                                       hipStream_t stream, device_workspace workspace) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value && is_any_of<W, T, float>::value,
                  "a norm takes fp16, bf16 or fp32, with weights of that type or of float");
    using Kernel = NormBackwardKernel<Centred, T>;
    const argument_checker check(name);
    const row_shape& shape = a.shape;
    shape.validate(check);
    check.require(Centred || (a.mean == nullptr && a.dbeta == nullptr),
                  "mean and dbeta must be null");
    const auto per_row = [&](const float* data, bool is_read) {
        return dense_tensor(data, is_read && shape.n > 0 ? shape.rows() : 0);
    };
    check.tensors(
        {reads("x", shape.tensor(a.x)).in_place(), reads("dy", shape.tensor(a.dy)).in_place(),
         reads("mean", per_row(a.mean, Centred)), reads("inv_std", per_row(a.inv_std, true)),
         reads("gamma", dense_tensor(a.gamma, shape.n)).optional(),
         writes("dx", shape.tensor(a.dx)).in_place(),
         writes("dgamma", dense_tensor(a.dgamma, shape.n)).optional(),
         writes("dbeta", dense_tensor(a.dbeta, shape.n)).optional(), writes(workspace)});
    check.require(
        (a.dgamma == nullptr && a.dbeta == nullptr) ||
            (workspace.bytes >= column_sums_bytes<Kernel>(shape) &&
             reinterpret_cast<std::uintptr_t>(workspace.data) % 16 == 0),
        "dgamma and dbeta need a workspace of norm_backward_workspace_bytes, aligned to 16 bytes");

    array<W*, Kernel::kColumnSums> results{a.dgamma};
    if constexpr (Centred) {
        results[1] = a.dbeta;
    }
    const Kernel kernel{a.mean, a.inv_std,
                        static_cast<float>(1.0 / static_cast<double>(max(shape.n, 1)))};
    launch_column_sums(stream, shape, kernel, results, workspace, a.x, a.dy, in_each_row(a.gamma),
                       a.dx);
}

} // namespace rows_impl

/// The workspace that either norm's backward pass needs for dgamma or dbeta, on the current device.
CK_TILE_HOST std::size_t norm_backward_workspace_bytes(const row_shape& shape) {
    shape.validate(argument_checker("norm_backward_workspace_bytes"));
    return max(column_sums_bytes<rows_impl::NormBackwardKernel<true, bf16_t>>(shape),
               column_sums_bytes<rows_impl::NormBackwardKernel<true, float>>(shape));
}

/// The gradients of `layernorm`, computed in float. The same arguments give the same bits on one
/// device. With no rows, dgamma and dbeta are zero.
template <typename T, typename W>
CK_TILE_HOST void layernorm_backward(const norm_backward_args<T, W>& args,
                                     hipStream_t stream = nullptr,
                                     device_workspace workspace = {}) {
    rows_impl::launch_norm_backward<true>("layernorm_backward", args, stream, workspace);
}

/// The same for `rmsnorm`, which has no mean and no dbeta.
template <typename T, typename W>
CK_TILE_HOST void rmsnorm_backward(const norm_backward_args<T, W>& args,
                                   hipStream_t stream = nullptr, device_workspace workspace = {}) {
    rows_impl::launch_norm_backward<false>("rmsnorm_backward", args, stream, workspace);
}

/// dx = y * (dy - sum(dy * y)) for each row, where y is the softmax's result. dx may be y or dy.
template <typename T>
CK_TILE_HOST void softmax_backward(row_matrix<const T> y, row_matrix<const T> dy, row_matrix<T> dx,
                                   row_shape shape, hipStream_t stream = nullptr) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value,
                  "softmax_backward takes fp16, bf16 or fp32");
    constexpr argument_checker check("softmax_backward");
    shape.validate(check);
    check.tensors({reads("y", shape.tensor(y)).in_place(), reads("dy", shape.tensor(dy)).in_place(),
                   writes("dx", shape.tensor(dx)).in_place()});
    launch_rows(stream, {shape}, rows_impl::SoftmaxBackwardKernel<T>{}, y, dy, dx);
}

} // namespace ck_tile
