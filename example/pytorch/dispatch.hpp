// From a type that is known at run time to a kernel's template argument, for the .cu files.
#pragma once

#include "kernels.hpp"

#include "ck_tile/core.hpp"

#include <stdexcept>

namespace example::pytorch {

/// Calls f(T{}).
template <typename F>
void with_element(element type, F f) {
    switch (type) {
    case element::fp16:
        return f(ck_tile::fp16_t{});
    case element::bf16:
        return f(ck_tile::bf16_t{});
    case element::fp32:
        return f(ck_tile::fp32_t{});
    }
}

/// Calls f with an integer of that size.
template <typename F>
void with_bits(std::int64_t element_bytes, F f) {
    switch (element_bytes) {
    case 1:
        return f(std::uint8_t{});
    case 2:
        return f(std::uint16_t{});
    case 4:
        return f(std::uint32_t{});
    case 8:
        return f(std::uint64_t{});
    default:
        throw std::invalid_argument("elements must have 1, 2, 4 or 8 bytes");
    }
}

} // namespace example::pytorch
