#pragma once

#include "ck_tile/host/reference/operands.hpp"

#include <cmath>

namespace ck_tile {

/// The softmax along one dimension; a negative one counts from the end. Inputs are rounded to
/// Compute and the arithmetic is in double.
template <typename X, typename Compute, typename Y = Compute>
void reference_softmax(const HostTensor<X>& x, HostTensor<Y>& y, index_t dimension = -1) {
    const std::size_t rank = x.get_num_of_dimension();
    const std::size_t axis = dimension + (dimension < 0 ? rank : 0);
    if (axis >= rank) {
        throw std::invalid_argument("reference_softmax: a tensor of lengths " +
                                    detail::list_to_string(x.get_lengths()) + " has no dimension " +
                                    std::to_string(dimension));
    }
    detail::require_lengths("reference_softmax: y", y, x.get_lengths());
    std::vector<std::size_t> lines = x.get_lengths();
    lines[axis] = 1;
    detail::for_each_in_parallel(lines, [&](std::vector<std::size_t> index) {
        const auto along_line = [&](const auto& f) {
            for (index[axis] = 0; index[axis] < x.get_length(axis); ++index[axis]) {
                f(type_convert<double>(type_convert<Compute>(x(index))));
            }
        };
        double largest = -HUGE_VAL, sum = 0;
        along_line([&](double value) { largest = std::fmax(largest, value); });
        along_line([&](double value) { sum += std::exp(value - largest); });
        along_line(
            [&](double value) { y(index) = type_convert<Y>(std::exp(value - largest) / sum); });
    });
}

/// The same into a new tensor with the lengths and strides of x.
template <typename X, typename Compute, typename Y = Compute>
HostTensor<Y> reference_softmax(const HostTensor<X>& x, index_t dimension = -1) {
    HostTensor<Y> y(x.mDesc);
    reference_softmax<X, Compute, Y>(x, y, dimension);
    return y;
}

} // namespace ck_tile
