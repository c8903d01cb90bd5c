#pragma once

#include "ck_tile/host/reference/operands.hpp"

namespace ck_tile {
namespace detail {

struct sum_op {
    template <typename T>
    static T GetIdentityValue() {
        return T{};
    }
    template <typename T>
    T operator()(T sum, T x) const {
        return static_cast<T>(sum + x);
    }
};

} // namespace detail

/// Folds each row of x, from Op::GetIdentityValue<Compute>(), by result = op(result, element).
/// Without an op it sums.
template <typename X, typename Compute, typename Y, typename Op = detail::sum_op>
void reference_reduce(const HostTensor<X>& x, HostTensor<Y>& y, Op op = {}) {
    detail::require_rank("reference_reduce: x", x, 2);
    detail::require_lengths("reference_reduce: y", y, {x.get_length(0)});
    const auto fold = [&](std::size_t row) {
        Compute result = op.template GetIdentityValue<Compute>();
        for (std::size_t column = 0; column < x.get_length(1); ++column) {
            result = op(result, type_convert<Compute>(x(row, column)));
        }
        y(row) = type_convert<Y>(result);
    };
    make_ParallelTensorFunctor(fold, x.get_length(0))(0);
}

} // namespace ck_tile
