// Stops a program at its start if its files were compiled for different targets, such as a plain
// C++ file, which sees the emulator, beside a CUDA file. Their inline functions have the same
// names, so the linker would give one file the other's. Part of config.hpp.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace ck_tile::detail {

struct file_target {
    const char* back_end;
    int lanes;
};

/// Compares the target with that of the first file to call. Each shared library has its own first.
[[gnu::visibility("hidden")]] inline bool require_same_target(file_target own) {
    static const file_target first = own;
    if (__builtin_strcmp(first.back_end, own.back_end) != 0 || first.lanes != own.lanes) {
        std::fprintf(stderr,
                     "ck_tile: one file of this program was compiled for %s with %d lanes, and "
                     "another for %s with %d. Compile all that include ck_tile alike.\n",
                     first.back_end, first.lanes, own.back_end, own.lanes);
        std::abort();
    }
    return true;
}

#define CK_TILE_DETAIL_TEXT(NUMBER) #NUMBER
#define CK_TILE_DETAIL_CHIP(NUMBER) "the emulated AMD chip " CK_TILE_DETAIL_TEXT(NUMBER)
[[maybe_unused]] static const bool has_same_target = require_same_target(
    {CK_TILE_BACKEND_AMD               ? "HIP"
     : CK_TILE_BACKEND_NVIDIA          ? "CUDA"
     : CK_TILE_DETAIL_EMULATED_SM != 0 ? "the emulated NVIDIA chip"
                                       : CK_TILE_DETAIL_CHIP(CK_TILE_EMULATED_GFX),
     CK_TILE_WARP_SIZE});
#undef CK_TILE_DETAIL_CHIP
#undef CK_TILE_DETAIL_TEXT

} // namespace ck_tile::detail
