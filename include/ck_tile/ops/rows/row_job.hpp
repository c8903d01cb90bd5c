// The tensors of a row-wise operator, and their checks.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/ops/common/workspace.hpp"

#include <stdexcept>
#include <string>

namespace ck_tile {
namespace detail {

/// Few long rows are split over about this many blocks, each with 16 bytes of workspace.
inline constexpr long_index_t split_blocks = 2048;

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
};

/// Throws std::invalid_argument, with the names of the operator and the argument.
class row_arguments {
  public:
    CK_TILE_HOST row_arguments(const char* name, long_index_t m, long_index_t n)
        : name_(name), m_(m), n_(n) {
        require(m >= 0, "m", "must not be negative");
        require(n >= 0, "n", "must not be negative");
    }

    CK_TILE_HOST void require(bool holds, const char* argument, const char* rule,
                              const char* other = "", const char* suffix = " ") const {
        if (!holds) {
            throw std::invalid_argument(std::string(name_) + ": " + argument + suffix + rule +
                                        other);
        }
    }

    template <typename T>
    CK_TILE_HOST T* pointer(const char* argument, T* data, bool required = false) const {
        require(data != nullptr || !required || m_ == 0 || n_ == 0, argument, "is null");
        require(reinterpret_cast<std::uintptr_t>(data) % sizeof(T) == 0, argument,
                "is not aligned to its type");
        return data;
    }

    /// A stride of -1 means n.
    template <typename T>
    CK_TILE_HOST strided_rows<T> rows(const char* argument, T* data, long_index_t stride,
                                      bool required = false) const {
        require(stride == -1 || stride >= n_, argument, "must be -1 or at least n", "", "_stride ");
        const strided_rows<T> given{pointer(argument, data, required),
                                    stride == -1 || m_ == 1 ? n_ : stride};
        require(1.0 * sizeof(T) * m_ * given.stride <= 0x1p40, argument, "is limited to 1 TiB");
        return given;
    }

    /// The output is either that very input, or shares no element with it.
    template <typename T, typename U>
    CK_TILE_HOST void require_apart(const char* argument, strided_rows<T> output, const char* other,
                                    strided_rows<U> input, bool may_be_same = true) const {
        if (output.data == nullptr || input.data == nullptr || m_ == 0 || n_ == 0) {
            return;
        }
        const long_index_t distance = (reinterpret_cast<std::intptr_t>(output.data) -
                                       reinterpret_cast<std::intptr_t>(input.data)) /
                                      long_index_t{sizeof(T)};
        const long_index_t column = abs(distance) % input.stride;
        const bool disjoint =
            distance >= (m_ - 1) * input.stride + n_ || -distance >= (m_ - 1) * output.stride + n_;
        const bool in_step =
            output.stride == input.stride &&
            ((may_be_same && distance == 0) || (column >= n_ && column + n_ <= input.stride));
        require(disjoint || in_step, argument, "overlaps ", other);
    }

    template <typename T, typename U>
    CK_TILE_HOST void require_disjoint(const char* argument, const T* data, long_index_t count,
                                       const char* other, const U* others,
                                       long_index_t other_count) const {
        const auto begin = reinterpret_cast<std::uintptr_t>(data),
                   first = reinterpret_cast<std::uintptr_t>(others);
        require(begin == 0 || first == 0 || m_ == 0 || n_ == 0 ||
                    begin + count * sizeof(T) <= first || first + other_count * sizeof(U) <= begin,
                argument, "overlaps ", other);
    }

    /// The `count` elements at `data` lie before or after the rows, or in the gap between two.
    template <typename T, typename U>
    CK_TILE_HOST void require_outside(const char* argument, const T* data, long_index_t count,
                                      const char* other, strided_rows<U> rows) const {
        if (rows.data != nullptr && m_ > 0 && n_ > 0) {
            const long_index_t size = sizeof(U),
                               distance = reinterpret_cast<std::intptr_t>(data) -
                                          reinterpret_cast<std::intptr_t>(rows.data);
            // The first row that ends after `data`.
            const long_index_t row =
                distance < n_ * size ? 0 : (distance / size - n_) / rows.stride + 1;
            require_disjoint(argument, data, count, other,
                             row < m_ ? rows.data + row * rows.stride : nullptr, n_);
        }
    }

  private:
    const char* name_;
    long_index_t m_, n_;
};

} // namespace detail

/// The workspace that speeds up a row-wise operator on a few very long rows: at most 48 KiB. Only a
/// row past 2 GiB can need it.
CK_TILE_HOST std::size_t row_workspace_bytes(long_index_t m, long_index_t n) {
    return m > 0 && m < detail::split_blocks / 2 && n >= 8192 ? 16 * (detail::split_blocks + m) : 0;
}

} // namespace ck_tile
