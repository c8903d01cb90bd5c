#pragma once

#include "ck_tile/host/device_memory.hpp"

namespace ck {
using ck_tile::DeviceMem;
} // namespace ck

using ck::DeviceMem; // global in older releases
