// The one description of the memory that an operator reads or writes.
#pragma once

#include "ck_tile/core/config.hpp"
#include "ck_tile/core/numeric/integer.hpp"
#include "ck_tile/core/numeric/math.hpp"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace ck_tile {

inline constexpr index_t max_operand_rank = 8;

/// The bytes that a tensor may span. It keeps all sums of offsets far inside 64 bits.
inline constexpr double max_tensor_bytes = 0x1p40;

/// A parameter that takes whatever a span does, and a list in braces too.
template <typename T>
struct list_argument : std::span<const T> {
    using std::span<const T>::span;
    list_argument(std::span<const T> list) : std::span<const T>(list) {}
    list_argument(std::initializer_list<T> list) : std::span<const T>(list.begin(), list.size()) {}
};

/// Where the elements of a tensor lie in memory. The order of its dimensions has no meaning.
///
///     strided_tensor(x, {{m, x_stride}, {n, 1}})   // m rows of n
class strided_tensor {
  public:
    struct dimension {
        long_index_t length;
        long_index_t stride; ///< In elements.
    };

    /// With no dimensions, the tensor is one element.
    template <typename T>
    CK_TILE_HOST explicit strided_tensor(const T* data, std::initializer_list<dimension> dims = {})
        : address_(reinterpret_cast<std::uintptr_t>(data)), element_bytes_(sizeof(T)) {
        for (const dimension dim : dims) {
            add(dim);
        }
    }

    /// Adds one of at most max_operand_rank dimensions, whose length is not negative. One of length
    /// 1 is dropped, because its stride is never taken and may be anything.
    CK_TILE_HOST void add(dimension dim) {
        is_empty_ = is_empty_ || dim.length == 0;
        if (dim.length > 1) {
            dims_[rank_++] = dim;
            span_ += static_cast<double>(dim.length - 1) * static_cast<double>(dim.stride);
        }
    }

    CK_TILE_HOST std::uintptr_t address() const { return address_; }
    CK_TILE_HOST long_index_t element_bytes() const { return element_bytes_; }
    CK_TILE_HOST bool is_empty() const { return is_empty_; }
    CK_TILE_HOST std::span<const dimension> dims() const { return {dims_, rank_}; }

    /// The bytes from the first element to just past the last, for a tensor that is not empty and
    /// has no negative stride. A double cannot overflow, and is exact up to max_tensor_bytes.
    CK_TILE_HOST double span_bytes() const { return span_ * static_cast<double>(element_bytes_); }

    /// The address just past the last element, for a span of at most max_tensor_bytes.
    CK_TILE_HOST std::uintptr_t end() const {
        return address_ + static_cast<long_index_t>(span_bytes());
    }

    /// Whether each index names the same bytes in both, given that they have the same shape.
    CK_TILE_HOST bool is_same_as(const strided_tensor& other) const {
        bool same = address_ == other.address_ && element_bytes_ == other.element_bytes_ &&
                    rank_ == other.rank_;
        for (std::size_t d = 0; same && d < rank_; ++d) {
            same = dims_[d].length == other.dims_[d].length &&
                   dims_[d].stride == other.dims_[d].stride;
        }
        return same;
    }

  private:
    std::uintptr_t address_;
    long_index_t element_bytes_;
    double span_ = 1; ///< In elements.
    bool is_empty_ = false;
    std::size_t rank_ = 0;
    dimension dims_[max_operand_rank];
};

/// Describes `count` neighbouring elements.
template <typename T>
CK_TILE_HOST strided_tensor dense_tensor(const T* data, long_index_t count) {
    return strided_tensor(data, {{count, 1}});
}

/// Returns count * stride: the stride of the next dimension of a dense tensor. The cap only keeps
/// the product in range, since a tensor that reaches it is too large anyway.
CK_TILE_HOST long_index_t dense_stride(long_index_t count, long_index_t stride) {
    return static_cast<long_index_t>(clamp(1.0 * count * stride, -1.0, 2 * max_tensor_bytes));
}

} // namespace ck_tile
