// What the operators on tensors of any rank share on the host: lists, and the checks of a shape.
#pragma once

#include "ck_tile/core.hpp"

#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>

namespace ck_tile::detail {

inline constexpr index_t max_operand_rank = 8;

/// A parameter that takes whatever a span does, and a list in braces too.
template <typename T>
struct list_argument : std::span<const T> {
    using std::span<const T>::span;
    list_argument(std::span<const T> list) : std::span<const T>(list) {}
    list_argument(std::initializer_list<T> list) : std::span<const T>(list.begin(), list.size()) {}
};

CK_TILE_HOST void require_argument(bool holds, const char* function, const char* rule) {
    if (!holds) {
        throw std::invalid_argument(std::string(function) + ": " + rule);
    }
}

/// Checks a shape, and returns the product of its lengths.
CK_TILE_HOST long_index_t count_elements(const char* function, std::span<const long_index_t> shape,
                                         std::size_t element_bytes) {
    require_argument(shape.size() <= max_operand_rank, function,
                     "shape has more than 8 dimensions");
    double count = 1;
    for (const long_index_t length : shape) {
        require_argument(length >= 0, function, "shape has a negative length");
        count *= static_cast<double>(length);
    }
    require_argument(count * static_cast<double>(element_bytes) <= 0x1p40, function,
                     "shape is limited to 1 TiB");
    return static_cast<long_index_t>(count);
}

} // namespace ck_tile::detail
