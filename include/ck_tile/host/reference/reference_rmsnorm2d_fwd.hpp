#pragma once

#include "ck_tile/host/reference/operands.hpp"

#include <cmath>

namespace ck_tile {

/// Per row, y = x * inv_rms * gamma, where inv_rms = 1 / sqrt(mean(x * x) + epsilon). `unquantised`
/// receives the same values in its own type. Inputs are rounded to Compute and the arithmetic is in
/// double. Tensors of null_type are skipped.
template <typename X, typename Gamma, typename Compute, typename Y, typename InvRms,
          typename Unquantised>
void reference_rmsnorm2d_fwd(const HostTensor<X>& x, const HostTensor<Gamma>& gamma,
                             HostTensor<Y>& y, HostTensor<InvRms>& inv_rms,
                             HostTensor<Unquantised>& unquantised, double epsilon) {
    detail::require_rank("reference_rmsnorm2d_fwd: x", x, 2);
    const std::size_t rows = x.get_length(0), columns = x.get_length(1);
    detail::require_lengths("reference_rmsnorm2d_fwd: gamma", gamma, {columns});
    detail::require_lengths("reference_rmsnorm2d_fwd: y", y, {rows, columns});
    detail::require_lengths("reference_rmsnorm2d_fwd: inv_rms", inv_rms, {rows});
    detail::require_lengths("reference_rmsnorm2d_fwd: unquantised", unquantised, {rows, columns});
    const auto normalise = [&](std::size_t m) {
        const auto input = [&](std::size_t n) { return detail::read_or<Compute>(0, x, m, n); };
        double squares = 0;
        for (std::size_t n = 0; n < columns; ++n) {
            squares += input(n) * input(n);
        }
        const double scale = 1 / std::sqrt(squares / static_cast<double>(columns) + epsilon);
        detail::write_if_present(scale, inv_rms, m);
        for (std::size_t n = 0; n < columns; ++n) {
            const double result = input(n) * scale * detail::read_or<Compute>(1, gamma, n);
            detail::write_if_present(result, y, m, n);
            detail::write_if_present(result, unquantised, m, n);
        }
    };
    make_ParallelTensorFunctor(normalise, rows)(0);
}

/// The same without `unquantised`.
template <typename X, typename Gamma, typename Compute, typename Y, typename InvRms>
void reference_rmsnorm2d_fwd(const HostTensor<X>& x, const HostTensor<Gamma>& gamma,
                             HostTensor<Y>& y, HostTensor<InvRms>& inv_rms, double epsilon) {
    HostTensor<null_type> absent({1});
    reference_rmsnorm2d_fwd<X, Gamma, Compute>(x, gamma, y, inv_rms, absent, epsilon);
}

/// The same, but write_row(row, y, results) writes each row of y from a HostTensor<Compute>.
template <typename X, typename Gamma, typename Compute, typename Y, typename InvRms,
          typename WriteRow>
void reference_rmsnorm2d_fwd(const HostTensor<X>& x, const HostTensor<Gamma>& gamma,
                             HostTensor<Y>& y, HostTensor<InvRms>& inv_rms, double epsilon,
                             WriteRow write_row) {
    const auto normalise = [&](HostTensor<Compute>& results) {
        reference_rmsnorm2d_fwd<X, Gamma, Compute>(x, gamma, results, inv_rms, epsilon);
    };
    detail::write_by_rows<Compute>(y, normalise, write_row);
}

} // namespace ck_tile
