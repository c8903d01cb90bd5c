// A GEMM as its kernels see it. C is always row-major: a column-major one is C^T = B^T A^T.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile::detail {

/// A batch of matrices as they lie in memory: each is `lines` of `width` adjacent elements.
template <typename T>
struct stored_matrix {
    T* data = nullptr;
    index_t lines = 0, width = 0;
    long_index_t stride = 0, batch_stride = 0;
    bool transposed = false; ///< For an operand: there is a line for each k.

    CK_TILE_HOST_DEVICE long_index_t span() const {
        return lines == 0 || width == 0 ? 0 : (lines - 1) * stride + width;
    }
    /// Whether each line starts at a multiple of 16 bytes.
    CK_TILE_HOST bool is_aligned() const {
        return (reinterpret_cast<std::uintptr_t>(data) | (stride | batch_stride) * sizeof(T)) %
                   16 ==
               0;
    }
    CK_TILE_HOST bool has_whole_vectors() const {
        return is_aligned() && width * sizeof(T) % 16 == 0;
    }

    /// Outside the matrix, it reads zeros and stores nothing.
    template <bounds_check Bounds, typename Offset = long_index_t>
    CK_TILE_DEVICE constexpr auto view(index_t batch) const {
        const auto whole = make_naive_tensor_view<address_space_enum::global>(
            data + batch * batch_stride, make_tuple(lines, width),
            make_tuple(static_cast<Offset>(stride), number<1>{}), number<16 / sizeof(T)>{},
            number<1>{});
        return with_bounds_check<Bounds>(
            pad_tensor_view(whole, sequence<1, 1>{}, sequence<true, true>{}));
    }
};

/// The elements of k that a pipeline takes at a time.
template <typename T>
inline constexpr index_t gemm_depth = 128 / sizeof(T);

template <typename T>
struct gemm_job {
    stored_matrix<const T> a, b;
    index_t m, n, k, batch;
    index_t splits = 1;
    bool persistent = false;

    CK_TILE_HOST index_t steps() const { return integer_divide_ceil(k, gemm_depth<T>); }
};

} // namespace ck_tile::detail
