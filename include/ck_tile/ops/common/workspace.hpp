#pragma once

#include <cstddef>

namespace ck_tile {

/// Device memory that an operator may use while it runs.
struct device_workspace {
    void* data = nullptr;
    std::size_t bytes = 0;
};

} // namespace ck_tile
