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
} // namespace ck_tile::tensor_layout
