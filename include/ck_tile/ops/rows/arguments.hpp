// The tensors of a row-wise operator, and their checks.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/ops/rows/tuning.hpp"

namespace ck_tile {

/// All pointers but x and y may be null. A stride of -1 means n. With a residual, x + residual is
/// rounded to T and normalised; where that overflows, only `sum` receives an infinity. y and sum
/// may each be x or the residual. W is T or float.
template <typename T, typename W = T>
struct norm_args {
    const T* x = nullptr;
    T* y = nullptr;
    long_index_t m = 0, n = 0;
    const W* gamma = nullptr; ///< n factors.
    const W* beta = nullptr;  ///< n offsets.
    float epsilon = 1e-5F;
    long_index_t x_stride = -1, y_stride = -1;
    const T* residual = nullptr;
    T* sum = nullptr; ///< Receives x + residual.
    long_index_t residual_stride = -1, sum_stride = -1;
    float* mean = nullptr;    ///< Receives m means...
    float* inv_std = nullptr; ///< ...and m of 1 / sqrt(variance or mean square + epsilon).
};

/// Makes a norm's tensors `count` matrices of m rows, whose statistics follow each other. A stride
/// is from one matrix to the next, and -1 means m row strides.
struct norm_batches {
    long_index_t count = 1;
    long_index_t x_stride = -1, y_stride = -1, residual_stride = -1, sum_stride = -1;
};

namespace rows_impl {

template <typename T>
struct strided_rows {
    T* data = nullptr;
    long_index_t stride = 0;
};

/// y = f(x + residual), sum = x + residual. Only x is always there.
template <typename T>
struct row_job {
    long_index_t m, n;
    strided_rows<const T> x;
    strided_rows<T> y = {};
    strided_rows<const T> residual = {};
    strided_rows<T> sum = {};

    CK_TILE_HOST bool is_in_place() const {
        const auto is_input = [&](const T* output) {
            return output != nullptr && (output == x.data || output == residual.data);
        };
        return is_input(y.data) || is_input(sum.data);
    }
};

/// The checker of an operator on m rows of n elements.
class row_checker : public argument_checker {
  public:
    CK_TILE_HOST row_checker(const char* name, long_index_t m, long_index_t n)
        : argument_checker(name), m_(m), n_(n) {
        length("m", m);
        length("n", n);
    }

    /// Checks a row stride, where -1 means n. One that is never taken is ignored.
    template <typename T>
    CK_TILE_HOST strided_rows<T> rows(const char* name, T* data, long_index_t stride) const {
        const bool is_dense = stride == -1 || m_ <= 1 || n_ == 0;
        require(is_dense || stride >= n_, name, "_stride must be -1 or at least n");
        return {data, is_dense ? n_ : stride};
    }

    template <typename T>
    CK_TILE_HOST strided_tensor matrix(strided_rows<T> rows) const {
        return strided_tensor(rows.data, {{m_, rows.stride}, {n_, 1}});
    }
    /// One element for each row.
    template <typename T>
    CK_TILE_HOST strided_tensor per_row(const T* data) const {
        return dense_tensor(data, m_);
    }
    /// One element for each column.
    template <typename T>
    CK_TILE_HOST strided_tensor per_column(const T* data) const {
        return dense_tensor(data, n_);
    }

  private:
    long_index_t m_, n_;
};

} // namespace rows_impl

/// Returns the workspace that speeds up a row-wise operator on a few very long rows: at most 48
/// KiB. Only a row past 2 GiB can need it.
CK_TILE_HOST std::size_t row_workspace_bytes(long_index_t m, long_index_t n) {
    using rows_impl::tuning::split_blocks, rows_impl::tuning::split_columns;
    return m > 0 && m < split_blocks / 2 && n >= split_columns ? 16 * (split_blocks + m) : 0;
}

} // namespace ck_tile
