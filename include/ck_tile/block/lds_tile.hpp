// A matrix in LDS, laid out so that the matrix instructions read it without bank conflicts.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/core/arch/matrix.hpp"

namespace ck_tile {
namespace detail {

template <index_t Rows, index_t RowBytes>
struct check_lds_rows : rule {
    static_assert(Rows > 0 && Rows % 8 == 0 && RowBytes > 0 && RowBytes % 32 == 0,
                  "an lds_tile needs a multiple of 8 Rows, and RowBytes a multiple of 32");
};
template <index_t ColumnBytes>
struct check_lds_columns : rule {
    static_assert(ColumnBytes % 32 == 0,
                  "a column_major lds_tile of 16-bit elements needs ColumnBytes a multiple of 32");
};

/// Panels of Rows x `bytes`, one after another: the widest of 128, 64 and 32 bytes that divides a
/// row. Within a panel's row, the 16-byte chunks of Chunk elements are swizzled.
template <index_t Rows, index_t Columns, index_t Chunk>
struct panel_transform {
    static constexpr index_t num_lower = 1, num_upper = 2;
    static constexpr index_t bytes = Columns % (8 * Chunk) == 0   ? 128
                                     : Columns % (4 * Chunk) == 0 ? 64
                                                                  : 32;
    static constexpr index_t width = bytes / 16 * Chunk;
    static constexpr bool is_static = true;

    CK_TILE_HOST_DEVICE static constexpr auto get_upper_lengths() {
        return tuple<number<Rows>, number<Columns>>{};
    }
    CK_TILE_HOST_DEVICE static constexpr index_t offset(index_t row, index_t column) {
        return (column & -width) * Rows + row * width +
               ((column & (width - 1)) ^ arch::swizzle_key<bytes>(row) * Chunk);
    }
    CK_TILE_HOST_DEVICE static constexpr bool lower(const index_t* up, index_t* low) {
        low[0] = offset(up[0], up[1]);
        return true;
    }
    CK_TILE_HOST_DEVICE static constexpr void lift(const dim_facts*, dim_facts* up) {
        up[0] = {1, arch::swizzle_period<bytes>, false, true};
        up[1] = {Chunk, width, false, true};
    }
    CK_TILE_HOST_DEVICE static constexpr void reach(const index_range* up, index_range* low) {
        low[0].add(up[0], width);
        low[0].add(up[1].widened(width), Rows);
    }
};

/// An lds_tile as a GEMM's operand: kRows x kDepth, where the depth runs along k. It takes the
/// first UsedRows x UsedColumns of the Rows x Columns that are stored.
template <typename T, index_t Rows, index_t Columns, bool Transposed, index_t UsedRows = Rows,
          index_t UsedColumns = Columns>
struct lds_operand {
    using DataType = T;
    using panels = panel_transform<Rows, Columns, 16 / sizeof(T)>;
    static constexpr bool kTransposed = Transposed;
    static constexpr index_t kRows = Transposed ? UsedColumns : UsedRows;
    static constexpr index_t kDepth = Transposed ? UsedRows : UsedColumns;
    static constexpr index_t kPanelBytes = Rows * panels::bytes;

    T* data;

    CK_TILE_DEVICE constexpr lds_operand<T, Rows, Columns, !Transposed, UsedRows, UsedColumns>
    transposed() const {
        return {data};
    }
    /// Has no distribution, and checks no bounds.
    CK_TILE_DEVICE constexpr auto window() const {
        const auto all = make_naive_tensor_view_packed<address_space_enum::lds>(
            data, make_tuple(number<Rows * Columns>{}));
        using order = std::conditional_t<Transposed, sequence<1, 0>, sequence<0, 1>>;
        const auto view = transform_tensor_view(all, make_tuple(as_transform(panels{})),
                                                tuple<sequence<0>>{}, tuple<order>{});
        return make_tile_window(with_bounds_check<bounds_check::trusted>(view),
                                tuple<number<kRows>, number<kDepth>>{}, {0, 0});
    }
    CK_TILE_HOST_DEVICE static constexpr index_t offset(index_t row, index_t k) {
        return Transposed ? panels::offset(k, row) : panels::offset(row, k);
    }
};

template <typename Operand>
concept in_panels = requires { typename Operand::panels; };

} // namespace detail

/// How a matrix lies in global memory: with each row contiguous, or with each column.
enum class matrix_order { row_major, column_major };

/// A Rows x Columns matrix in LDS. Declare it __shared__. As an operand of a block GEMM, its k runs
/// along Columns. Order is that of the global matrix that fills it: it changes only the physical
/// layout, which is the target's best.
template <typename T, index_t Rows, index_t Columns, matrix_order Order = matrix_order::row_major>
struct alignas(detail::arch::has_mma ? 1024 : 128) lds_tile {
    using DataType = T;
    static constexpr index_t kRows = Rows, kColumns = Columns;
    static constexpr matrix_order kOrder = Order;
    /// Whether `data` holds the Columns x Rows transpose, as TMA delivers it and wgmma reads it.
    /// nvcc's host and device passes disagree on it, so keep it out of a kernel's template
    /// arguments.
    static constexpr bool kStoredTransposed =
        Order == matrix_order::column_major && detail::arch::has_warpgroups && sizeof(T) == 2;

  private:
    static constexpr index_t lines = kStoredTransposed ? Columns : Rows;
    static constexpr index_t line = kStoredTransposed ? Rows : Columns;
    static_assert(detail::check_lds_rows<Rows, Columns * sizeof(T)>::checked);
    static_assert(detail::check_lds_columns < Order == matrix_order::column_major &&
                          sizeof(T) == 2 && Rows % 8 == 0
                      ? Rows * 2
                      : 0 > ::checked);

  public:
    using Operand = detail::lds_operand<T, lines, line, kStoredTransposed>;
    /// The stored matrix is cut into panels whose rows are this long, one panel after another.
    static constexpr index_t kSwizzleBytes = Operand::panels::bytes;

    T data[Rows * Columns];

    /// Returns what a block GEMM reads: a pointer to `data` that knows the layout.
    CK_TILE_DEVICE constexpr Operand operand() const { return {const_cast<T*>(data)}; }
    /// Returns the operand that is the first UsedRows x UsedColumns. A tile of whole 128-byte rows
    /// is the fastest to copy, and a GEMM need not pay for what was added to make it so.
    template <index_t UsedRows, index_t UsedColumns>
    CK_TILE_DEVICE constexpr auto leading() const {
        static_assert(0 < UsedRows && UsedRows <= Rows && 0 < UsedColumns && UsedColumns <= Columns,
                      "the leading part of an lds_tile must lie inside it");
        return detail::lds_operand<T, lines, line, kStoredTransposed,
                                   kStoredTransposed ? UsedColumns : UsedRows,
                                   kStoredTransposed ? UsedRows : UsedColumns>{
            const_cast<T*>(data)};
    }
    /// Returns the Columns x Rows transpose, in the same memory: a GEMM operand with a window().
    CK_TILE_DEVICE constexpr auto transposed() const { return operand().transposed(); }
    /// Returns a window on the whole tile. It has no distribution, and checks no bounds.
    CK_TILE_DEVICE constexpr auto window() { return operand().window(); }

    /// Returns the same memory as a tile of another order. Read it in the order it was written in.
    template <matrix_order Other>
    CK_TILE_DEVICE lds_tile<T, Rows, Columns, Other>& as() {
        return *reinterpret_cast<lds_tile<T, Rows, Columns, Other>*>(this);
    }
};

template <typename T, index_t Rows, index_t Columns>
using gemm_lds = lds_tile<T, Rows, Columns>;

} // namespace ck_tile
