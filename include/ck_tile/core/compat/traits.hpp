// CK Tile's qualifiers and literals.
#pragma once

#include "ck_tile/core/config.hpp"

#include <cstddef>
#include <type_traits>

// Pointers to constant memory are ordinary pointers here, so the two casts change nothing.
#define CK_CONSTANT_ADDRESS_SPACE

namespace ck_tile {

template <typename T>
CK_TILE_HOST_DEVICE constexpr T* cast_pointer_to_constant_address_space(T* pointer) {
    return pointer;
}
template <typename T>
CK_TILE_HOST_DEVICE constexpr T* cast_pointer_to_generic_address_space(T* pointer) {
    return pointer;
}

/// To, which is made const if From is.
template <typename From, typename To>
using copy_const_t = std::conditional_t<std::is_const_v<From>, const To, To>;

namespace literals {

CK_TILE_HOST_DEVICE constexpr std::size_t operator""_uz(unsigned long long value) { return value; }
CK_TILE_HOST_DEVICE constexpr std::size_t operator""_zu(unsigned long long value) { return value; }

} // namespace literals
} // namespace ck_tile
