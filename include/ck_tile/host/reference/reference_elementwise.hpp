// Elementwise references. The unary and binary forms run over raw storage, so their tensors must
// share one layout, and they call `op` from several threads. Sizes that disagree throw
// std::invalid_argument.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/host/host_tensor.hpp"
#include "ck_tile/host/parallel_for.hpp"

#include <cstddef>
#include <stdexcept>
#include <string>

namespace ck_tile {
namespace detail {

template <typename Compute, typename Y, typename Op, typename... Xs>
void transform_storage(HostTensor<Y>& y, Op& op, const HostTensor<Xs>&... xs) {
    for (const std::size_t size : {xs.size()...}) {
        if (size != y.size()) {
            throw std::invalid_argument("an elementwise input has " + std::to_string(size) +
                                        " elements and the output has " + std::to_string(y.size()));
        }
    }
    // Pointers passed by value cannot alias the output, so the loop does not reload them.
    const auto transform = [&op](std::size_t begin, std::size_t end, Y* to, const Xs*... from) {
        for (std::size_t i = begin; i < end; ++i) {
            to[i] = type_convert<Y>(op(type_convert<Compute>(from[i])...));
        }
    };
    parallel_for(
        y.size(),
        [&](std::size_t begin, std::size_t end) { transform(begin, end, y.data(), xs.data()...); },
        elementwise_grain);
}

} // namespace detail

/// b = op(a), with the operand converted to Compute.
template <typename A, typename B, typename Compute, typename Op>
void reference_unary_elementwise(const HostTensor<A>& a, HostTensor<B>& b, Op op) {
    detail::transform_storage<Compute>(b, op, a);
}

/// c = op(a, b), with the operands converted to Compute.
template <typename A, typename B, typename C, typename Compute, typename Op>
void reference_binary_elementwise(const HostTensor<A>& a, const HostTensor<B>& b, HostTensor<C>& c,
                                  Op op) {
    detail::transform_storage<Compute>(c, op, a, b);
}

/// y(j, i) = x(i, j), with any strides.
template <typename X, typename Y>
void reference_transpose_elementwise(const HostTensor<X>& x, HostTensor<Y>& y) {
    if (x.get_num_of_dimension() != 2 || y.get_num_of_dimension() != 2 ||
        x.get_length(0) != y.get_length(1) || x.get_length(1) != y.get_length(0)) {
        throw std::invalid_argument("cannot transpose " + detail::list_to_string(x.get_lengths()) +
                                    " into " + detail::list_to_string(y.get_lengths()));
    }
    const auto copy = [&](std::size_t j, std::size_t i) { y(j, i) = type_convert<Y>(x(i, j)); };
    make_ParallelTensorFunctor(copy, y.get_length(0), y.get_length(1))(0);
}

} // namespace ck_tile
