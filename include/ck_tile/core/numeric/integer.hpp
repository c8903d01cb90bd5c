#pragma once

#include "ck_tile/core/config.hpp"

#include <cstddef>
#include <cstdint>

namespace ck_tile {

using index_t = std::int32_t;
using long_index_t = std::int64_t;
using int8_t = std::int8_t;
using int32_t = std::int32_t;

/// Stands for an operand that is absent.
struct null_type {};

} // namespace ck_tile
