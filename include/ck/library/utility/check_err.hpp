#pragma once

#include "ck/utility/common_header.hpp"
#include "ck_tile/host/check_err.hpp"

namespace ck::utils {
using ck_tile::check_err;
} // namespace ck::utils
