#pragma once

#include "ck_tile/core/numeric/small_float.hpp"

namespace ck_tile {

/// The upper 16 bits of a float. Conversions round to nearest-even, unless
/// CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT chooses otherwise.
using bfloat16_t = detail::small_float<detail::bf16_format>;
using bf16_t = bfloat16_t;

/// Converts with a rounding of the caller's choice.
template <
    bf16_rounding_mode Mode = static_cast<bf16_rounding_mode>(CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT)>
CK_TILE_HOST_DEVICE constexpr bf16_t float_to_bf16(float x) {
    return bit_cast<bf16_t>(detail::encode_bf16<Mode>(x));
}

} // namespace ck_tile
