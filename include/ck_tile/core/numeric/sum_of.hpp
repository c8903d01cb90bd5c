// What the matrix instructions of every target accumulate in.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ck_tile::detail {

/// The type in which products of T are summed.
template <typename T>
using sum_of = std::conditional_t<std::is_same_v<T, std::int8_t>, std::int32_t, float>;

} // namespace ck_tile::detail
