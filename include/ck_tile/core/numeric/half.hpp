#pragma once

#include "ck_tile/core/numeric/small_float.hpp"

namespace ck_tile {

/// IEEE binary16. Conversions round to nearest-even and overflow to infinity.
#if CK_TILE_BACKEND_AMD
using half_t = _Float16;
#else
using half_t = detail::small_float<detail::fp16_format>;
#endif
using fp16_t = half_t;

} // namespace ck_tile
