// An array in a ring's LDS that may be absent.
#pragma once

#include "ck_tile/core/config.hpp"
#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::detail {

template <typename Element, index_t Count>
struct stage_array {
    using Stage = Element;
    static constexpr index_t kCount = Count;
    CK_TILE_DEVICE Element* data() { return elements; }

    Element elements[Count];
};
template <typename Element>
struct stage_array<Element, 0> {
    using Stage = Element;
    static constexpr index_t kCount = 0;
    CK_TILE_DEVICE Element* data() { return nullptr; }
};

} // namespace ck_tile::detail
