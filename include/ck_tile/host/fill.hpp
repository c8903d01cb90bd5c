// Fills for host data. Each is an aggregate, called with a range or with two iterators. A random
// fill starts a fresh generator on every call, so two tensors need two seeds to differ.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <random>
#include <type_traits>

namespace ck_tile {
namespace detail {

inline constexpr std::uint32_t default_fill_seed = 11939;

/// An integer type wraps a value that it cannot hold, where a direct cast would be undefined.
template <typename T, typename X>
T fill_value(X x) {
    if constexpr (std::is_integral_v<T> && std::is_floating_point_v<X>) {
        return static_cast<T>(static_cast<std::int64_t>(x));
    } else {
        return type_convert<T>(x);
    }
}

inline std::mt19937 seeded(std::optional<std::uint32_t> seed) {
    return std::mt19937(seed ? *seed : std::random_device{}());
}

template <typename T, bool RoundToInteger, typename Iterator, typename Distribution>
void fill_random(Iterator first, Iterator last, std::optional<std::uint32_t> seed,
                 Distribution distribution) {
    std::mt19937 generator = seeded(seed);
    for (; first != last; ++first) {
        const float draw = distribution(generator);
        *first = fill_value<T>(RoundToInteger ? std::round(draw) : draw);
    }
}

/// Uniform in [0, 1). The standard distributions are avoided: their values differ between
/// libraries, and under clang libstdc++'s take two long double logarithms per draw.
inline float draw_fraction(std::mt19937& generator) {
    constexpr float below_one = 1.0f - 0x1p-24f;
    const float fraction = static_cast<float>(static_cast<std::uint32_t>(generator())) * 0x1p-32f;
    return fraction < below_one ? fraction : below_one;
}

struct uniform_draw {
    float low;
    float high;

    float operator()(std::mt19937& generator) const {
        return draw_fraction(generator) * (high - low) + low;
    }
};

/// Marsaglia's polar method, which yields two values at a time.
struct normal_draw {
    float mean;
    float deviation;
    float spare = 0;
    bool has_spare = false;

    float operator()(std::mt19937& generator) {
        has_spare = !has_spare;
        if (!has_spare) {
            return spare * deviation + mean;
        }
        float x, y, square;
        do {
            x = 2 * draw_fraction(generator) - 1;
            y = 2 * draw_fraction(generator) - 1;
            square = x * x + y * y;
        } while (square > 1 || square == 0);
        const float scale = std::sqrt(-2 * std::log(square) / square);
        spare = x * scale;
        return y * scale * deviation + mean;
    }
};

} // namespace detail

// A base class would take the first brace initialiser, so the range overload is shared by macro.
#define CK_TILE_DETAIL_FILL_RANGE                                                                  \
    template <typename Range>                                                                      \
    void operator()(Range&& range) const {                                                         \
        (*this)(std::begin(range), std::end(range));                                               \
    }

/// Fills a range with values that are uniform between a_ and b_. Each call starts again from the
/// seed, and an empty seed gives different data on every call.
template <typename T, bool RoundToInteger = false>
struct FillUniformDistribution {
    float a_ = -5.0f;
    float b_ = 5.0f;
    std::optional<std::uint32_t> seed_ = detail::default_fill_seed;

    template <typename Iterator>
    void operator()(Iterator first, Iterator last) const {
        detail::fill_random<T, RoundToInteger>(first, last, seed_, detail::uniform_draw{a_, b_});
    }
    CK_TILE_DETAIL_FILL_RANGE
};
template <typename T>
using FillUniformDistributionIntegerValue = FillUniformDistribution<T, true>;

/// Fills a range with normally distributed values of this mean and variance. The seed works as for
/// FillUniformDistribution.
template <typename T, bool RoundToInteger = false>
struct FillNormalDistribution {
    float mean_ = 0.0f;
    float variance_ = 1.0f;
    std::optional<std::uint32_t> seed_ = detail::default_fill_seed;

    template <typename Iterator>
    void operator()(Iterator first, Iterator last) const {
        detail::fill_random<T, RoundToInteger>(first, last, seed_,
                                               detail::normal_draw{mean_, std::sqrt(variance_)});
    }
    CK_TILE_DETAIL_FILL_RANGE
};
template <typename T>
using FillNormalDistributionIntegerValue = FillNormalDistribution<T, true>;

/// Sets every element of a range to value_.
template <typename T>
struct FillConstant {
    T value_ = 0;

    template <typename Iterator>
    void operator()(Iterator first, Iterator last) const {
        for (; first != last; ++first) {
            *first = value_;
        }
    }
    CK_TILE_DETAIL_FILL_RANGE
};

/// Element i is init_value_ + i * step_, rounded once, so a narrow type does not stall.
template <typename T>
struct FillMonotonicSeq {
    T init_value_ = 0;
    T step_ = 1;

    template <typename Iterator>
    void operator()(Iterator first, Iterator last) const {
        using wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
        const auto start = type_convert<wide>(init_value_);
        const auto step = type_convert<wide>(step_);
        for (std::size_t i = 0; first != last; ++first, ++i) {
            *first = type_convert<T>(start + static_cast<wide>(i) * step);
        }
    }
    CK_TILE_DETAIL_FILL_RANGE
};

/// Element i is cos(i) or sin(i), or its magnitude.
template <typename T, bool UseCos = true, bool UseAbs = false>
struct FillTrigValue {
    template <typename Iterator>
    void operator()(Iterator first, Iterator last) const {
        for (double i = 0; first != last; ++first, ++i) {
            const double value = UseCos ? std::cos(i) : std::sin(i);
            *first = detail::fill_value<T>(UseAbs ? std::fabs(value) : value);
        }
    }
    CK_TILE_DETAIL_FILL_RANGE
};

} // namespace ck_tile
