#pragma once

#include "ck_tile/core/numeric/math.hpp"

namespace ck_tile {

/// A run-time divisor that divides by multiplying. Making one costs a 64-bit division, so make it
/// on the host and pass it to the kernel. It serves as a length wherever an index_t does.
class fast_divisor {
  public:
    constexpr fast_divisor() = default;

    /// A divisor below 1 belongs to an empty range, and divides like 1.
    CK_TILE_HOST_DEVICE constexpr explicit fast_divisor(index_t divisor) : divisor_(divisor) {
        if (divisor > 1) {
            shift_ = static_cast<std::uint32_t>(integer_log2_floor(divisor - 1)) + 1;
            const auto d = static_cast<std::uint64_t>(divisor);
            multiplier_ = static_cast<std::uint32_t>((((1ULL << shift_) - d) << 32) / d + 1);
        }
    }

    CK_TILE_HOST_DEVICE constexpr operator index_t() const { return divisor_; }

    /// n / divisor, for n >= 0.
    CK_TILE_HOST_DEVICE constexpr index_t divide(index_t n) const {
        const auto u = static_cast<std::uint32_t>(n);
        return static_cast<index_t>((high_product(u) + u) >> shift_);
    }
    /// The same for any unsigned n, whose sum takes a 33rd bit.
    CK_TILE_HOST_DEVICE constexpr std::uint32_t divide_unsigned(std::uint32_t n) const {
        return static_cast<std::uint32_t>((std::uint64_t{high_product(n)} + n) >> shift_);
    }

  private:
    CK_TILE_HOST_DEVICE constexpr std::uint32_t high_product(std::uint32_t n) const {
        return static_cast<std::uint32_t>((std::uint64_t{n} * multiplier_) >> 32);
    }

    index_t divisor_ = 1;
    std::uint32_t multiplier_ = 0;
    std::uint32_t shift_ = 0;
};

} // namespace ck_tile
