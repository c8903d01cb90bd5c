// The arguments of gemm, and their checks.
#pragma once

#include "ck_tile/ops/epilogue/functors.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_job.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {

enum class matrix_layout { row_major, column_major };

/// Strides are in elements, and -1 means dense. A batch stride of 0 gives each batch the same
/// input.
template <typename T>
struct gemm_matrix {
    T* data = nullptr;
    matrix_layout layout = matrix_layout::row_major;
    long_index_t stride = -1, batch_stride = -1;
};

/// c (m x n) = epilogue(a (m x k) * b (k x n), position), for each batch.
template <typename T, typename C = T, typename F = KeepSum>
struct gemm_args {
    gemm_matrix<const T> a, b;
    gemm_matrix<C> c;
    long_index_t m = 0, n = 0, k = 0, batch = 1;
    F epilogue = {};
    /// The blocks that share a tile's sum. 0 chooses by rule, and more than 1 needs the workspace.
    index_t split_k = 0;
    /// Launches only as many blocks as can run at once. The bulk pipeline always does.
    bool persistent = false;
};

namespace detail {

CK_TILE_HOST void gemm_requires(bool holds, const char* argument, const char* rule) {
    if (!holds) {
        throw std::invalid_argument(std::string("gemm: ") + argument + rule);
    }
}

/// Leaves room for a tile past the edge within 32 bits.
CK_TILE_HOST index_t gemm_length(const char* name, long_index_t length) {
    gemm_requires(0 <= length && length <= 2'000'000'000, name, " must be 0 to 2000000000");
    return static_cast<index_t>(length);
}

/// `transposed` comes back true if it is column-major.
template <typename T>
CK_TILE_HOST stored_matrix<T> checked_matrix(const char* name, const gemm_matrix<T>& given,
                                             index_t rows, index_t columns, index_t batch) {
    const bool transposed = given.layout == matrix_layout::column_major;
    const index_t lines = transposed ? columns : rows, width = transposed ? rows : columns;
    const long_index_t stride = given.stride == -1 ? width : given.stride;
    const double size = 1.0 * lines * stride;
    gemm_requires(given.stride == -1 || given.stride >= width, name,
                  transposed ? ".stride must be -1 or at least the number of rows"
                             : ".stride must be -1 or at least the number of columns");
    gemm_requires(given.batch_stride >= -1, name, ".batch_stride must be at least -1");
    gemm_requires(
        (size + max(batch - 1, 0) * (given.batch_stride == -1 ? size : 1.0 * given.batch_stride)) *
                sizeof(T) <
            0x1p40,
        name, " is limited to 1 TiB");
    gemm_requires(given.data != nullptr || lines == 0 || width == 0 || batch == 0, name,
                  ".data is null");
    gemm_requires(reinterpret_cast<std::uintptr_t>(given.data) % sizeof(T) == 0, name,
                  ".data is not aligned to its type");
    // A stride that is never taken must not spoil the alignment.
    return {given.data,
            lines,
            width,
            lines <= 1 ? integer_least_multiple(long_index_t{width}, 16) : stride,
            batch <= 1                 ? 0
            : given.batch_stride == -1 ? lines * stride
                                       : given.batch_stride,
            transposed};
}

struct byte_range {
    std::uintptr_t begin, end;
    CK_TILE_HOST bool meets(byte_range other) const {
        return max(begin, other.begin) < min(end, other.end);
    }
};
template <typename T>
CK_TILE_HOST byte_range range_of(const stored_matrix<T>& x, index_t batch) {
    const auto begin = reinterpret_cast<std::uintptr_t>(x.data);
    const long_index_t span =
        x.span() == 0 || batch == 0 ? 0 : (batch - 1) * x.batch_stride + x.span();
    return {begin, begin + span * sizeof(T)};
}

/// Whether they lie one after the other, or side by side in each line or in each batch.
template <typename C, typename T>
CK_TILE_HOST bool are_apart(const stored_matrix<C>& c, const stored_matrix<T>& x, index_t batch) {
    const byte_range ours = range_of(c, batch), theirs = range_of(x, batch);
    const auto side_by_side = [&](std::uintptr_t pitch, std::uintptr_t c_length,
                                  std::uintptr_t x_length) {
        if (pitch == 0 || c.batch_stride * sizeof(C) % pitch != 0 ||
            x.batch_stride * sizeof(T) % pitch != 0) {
            return false;
        }
        const std::uintptr_t gap = (theirs.begin % pitch + pitch - ours.begin % pitch) % pitch;
        return gap >= c_length * sizeof(C) && gap + x_length * sizeof(T) <= pitch;
    };
    const std::uintptr_t line = c.lines > 1 ? c.stride * sizeof(C) : x.stride * sizeof(T);
    return !ours.meets(theirs) || side_by_side(c.batch_stride * sizeof(C), c.span(), x.span()) ||
           ((x.lines == 1 || x.stride * sizeof(T) == line) && side_by_side(line, c.width, x.width));
}

template <typename T, typename C, typename F>
CK_TILE_HOST gemm_part<T, C> checked_arguments(const gemm_args<T, C, F>& args) {
    static_assert(narrow_float<T>, "gemm takes fp16, bf16, fp8 or bf8 inputs");
    static_assert(any_float<C> && (sizeof(C) == 2 || sizeof(C) == 4),
                  "gemm gives fp16, bf16 or fp32");
    const index_t m = gemm_length("m", args.m), n = gemm_length("n", args.n);
    const index_t k = gemm_length("k", args.k), batch = gemm_length("batch", args.batch);
    gemm_requires(args.split_k >= 0, "split_k", " must not be negative");

    const auto a = checked_matrix("a", args.a, m, k, batch);
    auto b = checked_matrix("b", args.b, k, n, batch);
    const auto c = checked_matrix("c", args.c, m, n, batch);
    b.transposed = !b.transposed;
    const bool interleaves =
        c.batch_stride >= c.width && c.stride >= (batch - 1) * c.batch_stride + c.width;
    gemm_requires(batch <= 1 || c.batch_stride >= c.span() || interleaves, "c",
                  ".batch_stride makes the batches overlap");
    gemm_requires(are_apart(c, a, batch), "c", " overlaps a");
    gemm_requires(are_apart(c, b, batch), "c", " overlaps b");
    return {{c.transposed ? b : a, c.transposed ? a : b, c.lines, c.width, k, batch, 1,
             args.persistent},
            c};
}

} // namespace detail
} // namespace ck_tile
