// Matrices with gaps between their rows, and their comparison within a tolerance.
#pragma once

#include "common/buffers.hpp"

#include <atomic>
#include <cmath>

namespace example {

using ck_tile::HostTensor;
using ck_tile::long_index_t;
using ck_tile::type_convert;

/// Calls f(row, column) for each element, from several threads.
template <typename F>
void for_each_element(std::size_t m, std::size_t n, F f) {
    constexpr std::size_t run = 65536;
    const auto visit = [=](std::size_t row, std::size_t part) {
        for (std::size_t column = part * run; column < std::min(n, (part + 1) * run); ++column) {
            f(row, column);
        }
    };
    ck_tile::make_ParallelTensorFunctor(visit, m, ck_tile::integer_divide_ceil(n, run))(0);
}

/// Random rows, with NaNs in the gaps. With `varied`, each row has its own spread and centre, so
/// that another row's statistics would not do.
template <typename T>
HostTensor<T> random_rows(long_index_t m, long_index_t n, long_index_t stride, std::uint64_t seed,
                          bool varied) {
    HostTensor<T> x({m, n}, {stride, 1});
    fill_random(x, seed);
    T* const data = x.data();
    for (long_index_t row = 1; stride > n && row < m; ++row) {
        std::fill_n(data + (row - 1) * stride + n, stride - n, ck_tile::numeric<T>::quiet_NaN());
    }
    if (varied) {
        for_each_element(m, n, [=](std::size_t row, std::size_t column) {
            T& value = data[row * stride + column];
            const auto spread = static_cast<float>(row % 7 + 2) / 8;
            value = type_convert<T>(type_convert<float>(value) * spread + (row % 5 - 2.5F));
        });
    }
    return x;
}

/// What float arithmetic may add to an error. The rounding to T is allowed on top.
struct tolerance {
    double relative, absolute;
};

/// Poisoned device memory for m rows of n elements.
template <typename T>
class device_rows {
  public:
    device_rows(const char* name, long_index_t m, long_index_t n, long_index_t stride,
                std::size_t offset)
        : name_(name), m_(m), n_(n), stride_(stride), output_(size(), offset) {}
    T* data() const { return output_.data(); }

    /// Whether it is close to `expected`, which is dense, with its gaps and margins untouched. With
    /// a tolerance of zeros it must be equal. Prints the first difference.
    bool matches(const HostTensor<T>& expected, tolerance allowed) const {
        const std::vector<T> values = read();
        if (allowed.relative > 0 || allowed.absolute > 0) {
            allowed.relative += type_convert<double>(ck_tile::numeric<T>::epsilon());
            allowed.absolute += type_convert<double>(ck_tile::numeric<T>::denorm_min());
        }
        const T* const wanted = expected.data();
        std::atomic<std::size_t> first = SIZE_MAX;
        for_each_element(m_, n_, [&](std::size_t row, std::size_t column) {
            const std::size_t i = row * n_ + column;
            if (!is_close(values[row * stride_ + column], wanted[i], allowed)) {
                for (std::size_t seen = first; i < seen && !first.compare_exchange_weak(seen, i);) {
                }
            }
        });
        if (const std::size_t i = first; i != SIZE_MAX) {
            std::fprintf(stderr, "error: %s(%zu, %zu) is %.9g, but the CPU's is %.9g\n", name_,
                         i / n_, i % n_, type_convert<double>(values[i / n_ * stride_ + i % n_]),
                         type_convert<double>(wanted[i]));
        }
        return is_contained(values) && first == SIZE_MAX;
    }

    /// Returns the rows without their gaps, or no elements if the kernel wrote outside them.
    std::vector<T> dense() const {
        std::vector<T> values = read();
        if (!is_contained(values)) {
            return {};
        }
        for (std::size_t row = 1; stride_ > n_ && row < m_; ++row) {
            std::copy_n(&values[row * stride_], n_, &values[row * n_]);
        }
        values.resize(m_ * n_);
        return values;
    }

  private:
    std::size_t size() const { return (m_ - 1) * stride_ + n_; }

    std::vector<T> read() const {
        std::vector<T> values(size());
        HIP_CHECK_ERROR(
            hipMemcpy(values.data(), data(), size() * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }
    bool is_contained(const std::vector<T>& values) const {
        bool contained = output_.has_clean_margins();
        for (std::size_t row = 1; contained && row < m_; ++row) {
            const T* const next = &values[row * stride_];
            contained = std::all_of(next - (stride_ - n_), next, is_poisoned<T>);
        }
        if (!contained) {
            std::fprintf(stderr, "error: the kernel wrote outside the rows of %s\n", name_);
        }
        return contained;
    }

    static bool is_close(T value, T expected, tolerance allowed) {
        const double got = type_convert<float>(value), want = type_convert<float>(expected);
        if (!std::isfinite(want)) {
            return got == want || (std::isnan(got) && std::isnan(want) && !is_poisoned(value));
        }
        return std::abs(got - want) <= allowed.relative * std::abs(want) + allowed.absolute;
    }

    const char* name_;
    std::size_t m_, n_, stride_;
    device_output<T> output_;
};

} // namespace example
