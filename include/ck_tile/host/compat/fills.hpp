// The fills of CK Tile's top-k and mixture-of-experts drivers.
#pragma once

#include "ck_tile/host/fill.hpp"

#include <set>
#include <stdexcept>
#include <string>

namespace ck_tile {

/// Fills with values that are uniform between a and b, and never gives the same bits twice until
/// clear(). Throws std::length_error when a million draws in a row give nothing new.
template <typename T>
class FillUniformDistribution_Unique {
  public:
    explicit FillUniformDistribution_Unique(
        float a = -5.0f, float b = 5.0f,
        std::optional<std::uint32_t> seed = detail::default_fill_seed)
        : draw_{a, b}, generator_(detail::seeded(seed)) {}

    template <typename Iterator>
    void operator()(Iterator first, Iterator last) {
        for (; first != last; ++first) {
            *first = next();
        }
    }
    template <typename Range>
    void operator()(Range&& range) {
        (*this)(std::begin(range), std::end(range));
    }

    /// Lets the values so far come again. The random stream goes on.
    void clear() { used_.clear(); }

  private:
    T next() {
        for (int attempt = 0; attempt < 1'000'000; ++attempt) {
            const T value = detail::fill_value<T>(draw_(generator_));
            if (used_.insert(bit_cast<same_size_unsigned_t<T>>(value)).second) {
                return value;
            }
        }
        throw std::length_error("FillUniformDistribution_Unique finds no new value after " +
                                std::to_string(used_.size()) + ": widen its range, or clear() it");
    }

    detail::uniform_draw draw_;
    std::mt19937 generator_;
    std::set<same_size_unsigned_t<T>> used_;
};

/// Counts from start_value_ in steps of step_, and starts again where it would pass end_value_.
/// To count down, pass false and a negative step.
template <typename T, bool IsAscending = true>
struct FillStepRange {
    float start_value_ = 0;
    float end_value_ = 3;
    float step_ = 1;

    template <typename Iterator>
    void operator()(Iterator first, Iterator last) const {
        for (float value = start_value_; first != last; ++first) {
            *first = detail::fill_value<T>(value);
            value += step_;
            value = (IsAscending ? value > end_value_ : value < end_value_) ? start_value_ : value;
        }
    }
    CK_TILE_DETAIL_FILL_RANGE
};

} // namespace ck_tile
