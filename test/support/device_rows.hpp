// A batch of matrices on the device, with gaps between their rows that nothing may write.
#pragma once

#include "ck_tile/host/host_tensor.hpp"
#include "ck_tile/host/launch_rows.hpp"
#include "support/device_vector.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <utility>

namespace ck_tile::test {

/// A shape, and the elements that stand before a matrix, after each row and after each batch.
struct RowsCase {
    row_shape shape;
    int gap = 0;

    friend std::ostream& operator<<(std::ostream& out, const RowsCase& x) {
        return out << x.shape.batch << " x " << x.shape.m << " x " << x.shape.n << ", gaps of "
                   << x.gap;
    }
};

/// Teams of one thread up to a whole block, rows that are held and longer ones, and each of those
/// in whole vectors and not.
inline std::vector<RowsCase> rows_cases() {
    std::vector<RowsCase> all{{{1, 1}},        {{150, 8, 2}, 8}, {{2, 17000}},
                              {{1, 16411}, 1}, {{600, 128}},     {{40, 1000}}};
    std::mt19937 random(1);
    for (int round = 0; round < 8; ++round) {
        const int unit = round % 2 == 0 ? 8 : 1;
        const auto from_one = [&](int n) { return 1 + static_cast<int>(random() % n); };
        all.push_back({{from_one(9), long_index_t{unit} * from_one(8 << round), from_one(3)},
                       unit * (from_one(3) - 1)});
    }
    return all;
}

/// The gaps are all ones, which in a float is a NaN.
template <typename T>
class DeviceRows {
  public:
    /// For an output.
    explicit DeviceRows(const RowsCase& x) : x_(x), memory_(filler()) {}
    /// `dense` has a row for each row of each batch.
    DeviceRows(const RowsCase& x, const HostTensor<T>& dense) : x_(x), memory_(spread(dense)) {}

    row_matrix<T> out() const { return {memory_.data() + x_.gap, stride(), batch_stride()}; }
    row_matrix<const T> in() const { return {out().data, stride(), batch_stride()}; }

    /// Returns the elements, and expects the gaps to be as they were.
    std::vector<T> read() const {
        std::vector<T> all = memory_.read(), dense;
        for (long_index_t i = 0; i < x_.shape.rows() * x_.shape.n; ++i) {
            dense.push_back(std::exchange(all[place(i)], all_ones()));
        }
        EXPECT_EQ(std::memcmp(all.data(), filler().data(), all.size() * sizeof(T)), 0)
            << "a gap was written";
        return dense;
    }
    /// Expects each element within its last place, and `absolute`, of the expected one.
    void expect_near(const HostTensor<float>& expected, double absolute) const {
        const std::vector<T> found = read();
        const double relative = type_convert<float>(numeric<T>::epsilon()) + 2e-5;
        for (std::size_t i = 0; i < found.size(); ++i) {
            const double wanted = expected.mData[i];
            ASSERT_NEAR(type_convert<float>(found[i]), wanted,
                        relative * std::abs(wanted) + absolute)
                << "element " << i;
        }
    }

  private:
    static T all_ones() { return bit_cast<T>(static_cast<detail::word<sizeof(T)>>(-1)); }
    long_index_t stride() const { return x_.shape.n + x_.gap; }
    long_index_t batch_stride() const { return x_.shape.m * stride() + x_.gap; }
    long_index_t place(long_index_t i) const {
        const long_index_t row = i / x_.shape.n;
        return x_.gap + row / x_.shape.m * batch_stride() + row % x_.shape.m * stride() +
               i % x_.shape.n;
    }
    std::vector<T> filler() const {
        return std::vector<T>(x_.gap + x_.shape.batch * batch_stride() + 8, all_ones());
    }
    std::vector<T> spread(const HostTensor<T>& dense) const {
        std::vector<T> all = filler();
        for (long_index_t i = 0; i < x_.shape.rows() * x_.shape.n; ++i) {
            all[place(i)] = dense.mData[i];
        }
        return all;
    }

    RowsCase x_;
    DeviceVector<T> memory_;
};

/// Each row has a centre and a spread of its own.
template <typename T>
HostTensor<T> random_rows(long_index_t rows, long_index_t n, unsigned seed) {
    std::mt19937 random(seed);
    HostTensor<T> values({rows, n});
    for (long_index_t i = 0; i < rows * n; ++i) {
        const auto row = static_cast<float>((i / n + seed) % 5);
        values.mData[i] = type_convert<T>(
            std::uniform_real_distribution<float>(-1, 1)(random) * (1 + row) + row / 4);
    }
    return values;
}
template <typename T>
HostTensor<T> random_columns(long_index_t n, unsigned seed) {
    HostTensor<T> values({n});
    values.mData = random_rows<T>(1, n, seed).mData;
    return values;
}

/// Returns the message of the std::invalid_argument that `action` throws.
template <typename Action>
std::string message_of(const Action& action) {
    try {
        action();
        return "accepted";
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
}

} // namespace ck_tile::test
