// The tensors of a row-wise operator, and their checks.
#pragma once

#include "ck_tile/host/launch_rows.hpp"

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

/// A kernel's kWidth that moves 16 bytes of T at a time.
template <typename T>
inline constexpr index_t width_of = 16 / sizeof(T);

/// The checker of an operator on rows of T.
template <typename T>
class row_checker : public argument_checker {
    static_assert(is_float_v<T> && (sizeof(T) == 2 || sizeof(T) == 4),
                  "row-wise operators take fp16, bf16 or fp32");

  public:
    CK_TILE_HOST row_checker(const char* name, const row_shape& shape)
        : argument_checker(name), shape_(shape) {
        length("m", shape.m);
        length("n", shape.n);
        if (shape.batch != 1) {
            shape.validate(*this);
        }
    }

    /// Checks a row stride, where -1 means n. One that is never taken is ignored.
    template <typename U>
    CK_TILE_HOST row_matrix<U> rows(const char* name, row_matrix<U> x) const {
        x.stride = shape_.m <= 1 || shape_.n == 0 ? -1 : x.stride;
        require(x.stride == -1 || x.stride >= shape_.n, name, "_stride must be -1 or at least n");
        return x;
    }

  private:
    row_shape shape_;
};

} // namespace rows_impl
} // namespace ck_tile
