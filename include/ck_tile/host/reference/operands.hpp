// Shape checks and operands for the reference functions.
#pragma once

#include "ck_tile/host/host_tensor.hpp"

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ck_tile::detail {

/// Throws std::invalid_argument unless the tensor has that many dimensions.
template <typename T>
void require_rank(const char* name, const HostTensor<T>& tensor, std::size_t rank) {
    if (tensor.get_num_of_dimension() != rank) {
        throw std::invalid_argument(std::string(name) + " has lengths " +
                                    list_to_string(tensor.get_lengths()) + ", but needs " +
                                    std::to_string(rank) + " dimensions");
    }
}

/// Throws std::invalid_argument unless the tensor has those lengths or is of null_type.
template <typename T>
void require_lengths(const char* name, const HostTensor<T>& tensor,
                     const std::vector<std::size_t>& lengths) {
    if (!std::is_same_v<T, null_type> && tensor.get_lengths() != lengths) {
        throw std::invalid_argument(std::string(name) + " has lengths " +
                                    list_to_string(tensor.get_lengths()) + ", but needs " +
                                    list_to_string(lengths));
    }
}

/// Throws std::invalid_argument if the output is one of the inputs.
template <typename Y, typename... Xs>
void require_separate(const char* name, const HostTensor<Y>& output,
                      const HostTensor<Xs>&... inputs) {
    if (((static_cast<const void*>(&output) == &inputs) || ...)) {
        throw std::invalid_argument(std::string(name) +
                                    " cannot work in place: its output is also an input");
    }
}

/// An element rounded to Compute, or `absent` from a tensor of null_type.
template <typename Compute, typename T, typename... Is>
double read_or(double absent, const HostTensor<T>& tensor, [[maybe_unused]] Is... is) {
    if constexpr (std::is_same_v<T, null_type>) {
        return absent;
    } else {
        return type_convert<double>(type_convert<Compute>(tensor(is...)));
    }
}

/// Sets an element, unless the tensor is of null_type.
template <typename T, typename... Is>
void write_if_present([[maybe_unused]] double value, HostTensor<T>& tensor,
                      [[maybe_unused]] Is... is) {
    if constexpr (!std::is_same_v<T, null_type>) {
        tensor(is...) = type_convert<T>(value);
    }
}

/// Has `compute(results)` fill a matrix of Compute with the lengths of y, and then calls
/// write_row(row, y, results) for each row in turn.
template <typename Compute, typename Y, typename F, typename WriteRow>
void write_by_rows(HostTensor<Y>& y, const F& compute, WriteRow& write_row) {
    HostTensor<Compute> results(y.get_lengths());
    compute(results);
    for (std::size_t row = 0; row < y.get_length(0); ++row) {
        write_row(static_cast<int>(row), y, std::as_const(results));
    }
}

/// Calls f(index) for every index below `lengths`, from several threads.
template <typename F>
void for_each_in_parallel(const std::vector<std::size_t>& lengths, const F& f) {
    parallel_for(
        HostTensorDescriptor(lengths).get_element_size(),
        [&](std::size_t begin, std::size_t end) { for_each_host_index(lengths, begin, end, f); });
}

} // namespace ck_tile::detail
