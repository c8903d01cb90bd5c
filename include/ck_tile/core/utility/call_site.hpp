#pragma once

#include "ck_tile/core/config.hpp"

namespace ck_tile::detail {

// Where the user's code made a call: write `call_site site = here()` as the last parameter. The
// emulator tells the branches of a divergent warp apart by it. On a GPU it is empty.
#if CK_TILE_BACKEND_EMULATOR
struct call_site {
    const char* file = nullptr;
    int line = 0;

    call_site() = default;
    /// A template, or an index written `{0, i}` would convert to it.
    template <typename Char>
    constexpr call_site(const Char* in_file, int at_line) : file(in_file), line(at_line) {}
};
constexpr call_site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
}
#else
struct call_site {};
CK_TILE_HOST_DEVICE constexpr call_site here() { return {}; }
#endif

} // namespace ck_tile::detail
