#pragma once

namespace ck_tile::tensor_layout {

struct BaseTensorLayout {};

namespace gemm {

struct RowMajor : BaseTensorLayout {
    static constexpr const char* name = "RowMajor";
};
struct ColumnMajor : BaseTensorLayout {
    static constexpr const char* name = "ColumnMajor";
};

} // namespace gemm

/// Each name lists a tensor's dimensions, slowest first. G counts groups, N the batch, and C and K
/// the input and output channels. An underscore marks a stride that is free.
namespace convolution {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names
#define CK_TILE_LAYOUT(NAME)                                                                       \
    struct NAME : BaseTensorLayout {                                                               \
        static constexpr const char* name = #NAME;                                                 \
    };
#define CK_TILE_IMAGE_LAYOUTS(SPACE, C)                                                            \
    CK_TILE_LAYOUT(N##C##SPACE)                                                                    \
    CK_TILE_LAYOUT(N##SPACE##C)                                                                    \
    CK_TILE_LAYOUT(GN##C##SPACE)                                                                   \
    CK_TILE_LAYOUT(GN##SPACE##C)                                                                   \
    CK_TILE_LAYOUT(NG##C##SPACE)                                                                   \
    CK_TILE_LAYOUT(N##SPACE##G##C)                                                                 \
    CK_TILE_LAYOUT(G_N##SPACE##_##C)
#define CK_TILE_LAYOUTS(SPACE, FILTER)                                                             \
    CK_TILE_IMAGE_LAYOUTS(SPACE, C)                                                                \
    CK_TILE_IMAGE_LAYOUTS(SPACE, K)                                                                \
    CK_TILE_LAYOUT(KC##FILTER)                                                                     \
    CK_TILE_LAYOUT(K##FILTER##C)                                                                   \
    CK_TILE_LAYOUT(GKC##FILTER)                                                                    \
    CK_TILE_LAYOUT(GK##FILTER##C)                                                                  \
    CK_TILE_LAYOUT(K##FILTER##GC)                                                                  \
    CK_TILE_LAYOUT(G_K_##FILTER##_C)
// NOLINTEND(bugprone-macro-parentheses)
CK_TILE_LAYOUTS(W, X)
CK_TILE_LAYOUTS(HW, YX)
CK_TILE_LAYOUTS(DHW, ZYX)
CK_TILE_LAYOUT(G_C)
CK_TILE_LAYOUT(G_K)
#undef CK_TILE_LAYOUTS
#undef CK_TILE_IMAGE_LAYOUTS
#undef CK_TILE_LAYOUT

} // namespace convolution
} // namespace ck_tile::tensor_layout
