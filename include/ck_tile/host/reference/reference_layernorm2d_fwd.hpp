#pragma once

#include "ck_tile/host/reference/operands.hpp"

#include <cmath>

namespace ck_tile {

/// Per row, y = (x - mean) * inv_std * gamma + beta, where inv_std = 1 / sqrt(variance + epsilon).
/// Inputs are rounded to Compute and the arithmetic is in double. Tensors of null_type are skipped.
template <typename X, typename Gamma, typename Beta, typename Compute, typename Y, typename Mean,
          typename InvStd>
void reference_layernorm2d_fwd(const HostTensor<X>& x, const HostTensor<Gamma>& gamma,
                               const HostTensor<Beta>& beta, HostTensor<Y>& y,
                               HostTensor<Mean>& mean, HostTensor<InvStd>& inv_std,
                               double epsilon) {
    detail::require_rank("reference_layernorm2d_fwd: x", x, 2);
    const std::size_t rows = x.get_length(0), columns = x.get_length(1);
    detail::require_lengths("reference_layernorm2d_fwd: gamma", gamma, {columns});
    detail::require_lengths("reference_layernorm2d_fwd: beta", beta, {columns});
    detail::require_lengths("reference_layernorm2d_fwd: y", y, {rows, columns});
    detail::require_lengths("reference_layernorm2d_fwd: mean", mean, {rows});
    detail::require_lengths("reference_layernorm2d_fwd: inv_std", inv_std, {rows});
    const auto normalise = [&](std::size_t m) {
        const auto input = [&](std::size_t n) { return detail::read_or<Compute>(0, x, m, n); };
        double sum = 0, squares = 0;
        for (std::size_t n = 0; n < columns; ++n) {
            sum += input(n);
        }
        const double centre = sum / static_cast<double>(columns);
        for (std::size_t n = 0; n < columns; ++n) {
            squares += (input(n) - centre) * (input(n) - centre);
        }
        const double scale = 1 / std::sqrt(squares / static_cast<double>(columns) + epsilon);
        detail::write_if_present(centre, mean, m);
        detail::write_if_present(scale, inv_std, m);
        for (std::size_t n = 0; n < columns; ++n) {
            const double scaled =
                (input(n) - centre) * scale * detail::read_or<Compute>(1, gamma, n);
            detail::write_if_present(scaled + detail::read_or<Compute>(0, beta, n), y, m, n);
        }
    };
    make_ParallelTensorFunctor(normalise, rows)(0);
}

/// The same, but write_row(row, y, results) writes each row of y from a HostTensor<Compute>.
template <typename X, typename Gamma, typename Beta, typename Compute, typename Y, typename Mean,
          typename InvStd, typename WriteRow>
void reference_layernorm2d_fwd(const HostTensor<X>& x, const HostTensor<Gamma>& gamma,
                               const HostTensor<Beta>& beta, HostTensor<Y>& y,
                               HostTensor<Mean>& mean, HostTensor<InvStd>& inv_std, double epsilon,
                               WriteRow write_row) {
    const auto normalise = [&](HostTensor<Compute>& results) {
        reference_layernorm2d_fwd<X, Gamma, Beta, Compute>(x, gamma, beta, results, mean, inv_std,
                                                           epsilon);
    };
    detail::write_by_rows<Compute>(y, normalise, write_row);
}

} // namespace ck_tile
