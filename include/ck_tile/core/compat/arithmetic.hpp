// CK Tile's small functions and functors on numbers.
#pragma once

#include "ck_tile/core/layout/index_math.hpp"
#include "ck_tile/core/numeric/numeric.hpp"

#ifndef C_LOG2E
#define C_LOG2E 1.44269504088896340736
#endif

namespace ck_tile {

/// The logarithm of e to base 2.
template <typename T = double>
inline constexpr T log2e_v = static_cast<T>(C_LOG2E);

/// Returns -x, in the type of x.
template <detail::any_number T>
CK_TILE_HOST_DEVICE constexpr T neg(T x) {
    return static_cast<T>(-x);
}
/// Returns 1 / x, in the type of x. fast_rcp is the hardware's approximation.
template <detail::any_number T>
CK_TILE_HOST_DEVICE constexpr T rcp(T x) {
    return static_cast<T>(1 / x);
}

/// Both return |x - y| + sum.
CK_TILE_HOST_DEVICE constexpr std::uint32_t sad_u32(std::uint32_t x, std::uint32_t y,
                                                    std::uint32_t sum) {
    return (x > y ? x - y : y - x) + sum;
}
CK_TILE_HOST_DEVICE constexpr std::uint32_t sad_u16(std::uint16_t x, std::uint16_t y,
                                                    std::uint32_t sum) {
    return sad_u32(x, y, sum);
}

/// scales{s}(x) is s * x.
template <typename Scale>
class scales {
  public:
    constexpr scales() = default;
    CK_TILE_HOST_DEVICE constexpr scales(Scale scale) : scale_(scale) {}

    template <typename X>
    CK_TILE_HOST_DEVICE constexpr auto operator()(const X& x) const {
        return scale_ * x;
    }

  private:
    Scale scale_{};
};
CK_TILE_DETAIL_DEDUCTION_GUIDE(template <typename Scale> scales(Scale)->scales<Scale>)

/// Clamps x to the range of T, and keeps the type of x. A NaN stays a NaN.
template <typename T>
struct saturates {
    template <typename X>
    CK_TILE_HOST_DEVICE constexpr X operator()(X x) const {
        constexpr X low = nearer_to_zero(numeric<T>::lowest(), numeric<X>::lowest());
        constexpr X high = nearer_to_zero(numeric<T>::max(), numeric<X>::max());
        return ck_tile::clamp(x, low, high);
    }

  private:
    template <typename X>
    CK_TILE_HOST_DEVICE static constexpr X nearer_to_zero(T limit, X own) {
        return ck_tile::abs(type_convert<double>(limit)) < ck_tile::abs(type_convert<double>(own))
                   ? type_convert<X>(limit)
                   : own;
    }
};

/// composes(f, g, h)(x) is f(g(h(x))).
template <typename... Fs>
class composes {
  public:
    constexpr composes() = default;
    CK_TILE_HOST_DEVICE constexpr composes(Fs... functions) : functions_(functions...) {}

    /// Applies the functions from the last down to number First.
    template <index_t First = 0, typename X>
    CK_TILE_HOST_DEVICE constexpr auto operator()(const X& x) const {
        if constexpr (First == sizeof...(Fs)) {
            return x;
        } else {
            const auto& f = functions_[number<First>{}];
            return CK_TILE_DETAIL_CALL(f, operator()<First + 1>(x));
        }
    }

  private:
    tuple<Fs...> functions_;
};
CK_TILE_DETAIL_DEDUCTION_GUIDE(template <typename... Fs> composes(Fs...)->composes<Fs...>)

/// A fast_divisor for unsigned numbers. A divisor of 2^31 or more stops the program.
class mdiv {
  public:
    constexpr mdiv() = default;
    CK_TILE_HOST_DEVICE constexpr mdiv(std::uint32_t divisor) { update(divisor); }

    CK_TILE_HOST_DEVICE constexpr void update(std::uint32_t divisor) {
        if (divisor > INT32_MAX) {
            detail::stop("an mdiv's divisor is limited to 2147483647");
        }
        divisor_ = fast_divisor(static_cast<index_t>(divisor));
    }
    CK_TILE_HOST_DEVICE constexpr std::uint32_t get() const { return divisor_; }

    CK_TILE_HOST_DEVICE constexpr std::uint32_t div(std::uint32_t x) const {
        return divisor_.divide_unsigned(x);
    }
    CK_TILE_HOST_DEVICE constexpr void divmod(std::uint32_t x, std::uint32_t& quotient,
                                              std::uint32_t& remainder) const {
        quotient = div(x);
        remainder = x - quotient * get();
    }

  private:
    fast_divisor divisor_;
};

} // namespace ck_tile
