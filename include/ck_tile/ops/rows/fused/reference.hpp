// The fused row operators and the gradients on the host, in double. Matrices are indexed (row,
// column).
#pragma once

#include "ck_tile/host/host_tensor.hpp"
#include "ck_tile/ops/rows/fused/act_and_mul.hpp"

#include <cstdio>

namespace ck_tile {

/// For an x of 2 n columns. As in the operator, the activation is rounded to T.
template <typename T>
HostTensor<float> reference_act_and_mul(gated_activation kind, const HostTensor<T>& x) {
    const std::size_t m = x.get_length(0), n = x.get_length(1) / 2;
    HostTensor<float> y({m, n});
    const auto element = [&](std::size_t i, std::size_t j) {
        const double g = type_convert<float>(x(i, j));
        const double share =
            kind == gated_activation::silu ? 1 / (1 + std::exp(-g))
            : kind == gated_activation::gelu
                ? std::erfc(-g / std::sqrt(2.0)) / 2
                : (1 + std::tanh(std::sqrt(2 / M_PI) * (g + 0.044715 * g * g * g))) / 2;
        y(i, j) =
            type_convert<float>(type_convert<T>(g * share)) * type_convert<float>(x(i, n + j));
    };
    make_ParallelTensorFunctor(element, m, n)(0);
    return y;
}

/// Whether the dense `codes` and `scales` quantise `values`, which the kernel may have computed
/// with a `relative` and an `absolute` error. It prints the first difference.
template <typename Q>
bool check_quantized(const HostTensor<float>& values, const std::vector<Q>& codes,
                     const std::vector<float>& scales, std::size_t group_size, double relative = 0,
                     double absolute = 0) {
    const std::size_t m = values.get_length(0), n = values.get_length(1),
                      size = group_size == 0 ? n : group_size;
    const std::size_t groups = integer_divide_ceil(n, size);
    relative += 0x1p-21;
    for (std::size_t number = 0; number < m * groups; ++number) {
        const std::size_t i = number / groups, begin = number % groups * size,
                          end = min(begin + size, n);
        const double scale = scales[number], largest = type_convert<float>(numeric<Q>::max());
        double peak = 0;
        for (std::size_t j = begin; j < end; ++j) {
            peak = max(peak, std::abs(values(i, j)));
        }
        if (!(scale > 0 &&
              std::abs(scale * largest - peak) <= relative * peak + absolute + 0x1p-100)) {
            std::fprintf(stderr, "error: scale %zu is %g, but should be %g\n", number, scale,
                         peak / largest);
            return false;
        }
        for (std::size_t j = begin; j < end; ++j) {
            // The code lies between those of the two ends of the value's range.
            const auto code_of = [&](double side) {
                const double x =
                    (values(i, j) + side * (relative * std::abs(values(i, j)) + absolute)) / scale;
                return std::is_integral_v<Q>
                           ? std::rint(x)
                           : type_convert<float>(type_convert<Q>(clamp(x, -largest, largest)));
            };
            if (const double code = type_convert<float>(codes[i * n + j]);
                !(code_of(-1) <= code && code <= code_of(1))) {
                std::fprintf(stderr, "error: code (%zu, %zu) is %g, but should be %g\n", i, j, code,
                             code_of(0));
                return false;
            }
        }
    }
    return true;
}

struct reference_norm_gradients {
    HostTensor<float> mean, inv_std;     ///< The forward pass's statistics, as m x 1.
    HostTensor<float> dx, dgamma, dbeta; ///< The last two are 1 x n.
};

/// Of the layer norm if `is_centred`, and otherwise of the RMS norm.
template <typename T, typename W>
reference_norm_gradients reference_norm_backward(bool is_centred, const HostTensor<T>& x,
                                                 const HostTensor<T>& dy,
                                                 const HostTensor<W>& gamma, double epsilon) {
    const std::size_t m = x.get_length(0), n = x.get_length(1), one = 1;
    reference_norm_gradients out{HostTensor<float>({m, one}), HostTensor<float>({m, one}),
                                 HostTensor<float>({m, n}), HostTensor<float>({one, n}),
                                 HostTensor<float>({one, n})};
    const auto sum_of = [](std::size_t count, const auto& f) {
        double sum = 0;
        for (std::size_t i = 0; i < count; ++i) {
            sum += f(i);
        }
        return sum;
    };
    const auto d = [&](std::size_t i, std::size_t j) {
        return double{type_convert<float>(dy(i, j))};
    };
    std::vector<double> means(m), factors(m);
    const auto h = [&](std::size_t i, std::size_t j) {
        return (type_convert<float>(x(i, j)) - means[i]) * factors[i];
    };
    const auto row = [&](std::size_t i) {
        const auto mean_of = [&](const auto& f) { return sum_of(n, f) / static_cast<double>(n); };
        const auto g = [&](std::size_t j) { return d(i, j) * type_convert<float>(gamma(j)); };
        factors[i] = 1;
        means[i] = is_centred ? mean_of([&](std::size_t j) { return h(i, j); }) : 0;
        factors[i] =
            1 / std::sqrt(mean_of([&](std::size_t j) { return h(i, j) * h(i, j); }) + epsilon);
        const double shift = is_centred ? mean_of(g) : 0,
                     slope = mean_of([&](std::size_t j) { return g(j) * h(i, j); });
        for (std::size_t j = 0; j < n; ++j) {
            out.dx(i, j) = static_cast<float>(factors[i] * (g(j) - shift - h(i, j) * slope));
        }
        out.mean(i, 0) = static_cast<float>(means[i]);
        out.inv_std(i, 0) = static_cast<float>(factors[i]);
    };
    make_ParallelTensorFunctor(row, m)(0);
    const auto column = [&](std::size_t j) {
        out.dgamma(0, j) =
            static_cast<float>(sum_of(m, [&](std::size_t i) { return d(i, j) * h(i, j); }));
        out.dbeta(0, j) = static_cast<float>(sum_of(m, [&](std::size_t i) { return d(i, j); }));
    };
    make_ParallelTensorFunctor(column, n)(0);
    return out;
}

template <typename T>
HostTensor<float> reference_softmax_backward(const HostTensor<T>& y, const HostTensor<T>& dy) {
    const std::size_t m = y.get_length(0), n = y.get_length(1);
    HostTensor<float> dx({m, n});
    const auto row = [&](std::size_t i) {
        double total = 0;
        for (std::size_t j = 0; j < n; ++j) {
            total += double{type_convert<float>(y(i, j))} * type_convert<float>(dy(i, j));
        }
        for (std::size_t j = 0; j < n; ++j) {
            dx(i, j) = static_cast<float>(type_convert<float>(y(i, j)) *
                                          (type_convert<float>(dy(i, j)) - total));
        }
    };
    make_ParallelTensorFunctor(row, m)(0);
    return dx;
}

} // namespace ck_tile
