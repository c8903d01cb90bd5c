// Runs a GEMM on small integers, whose sums are exact in any order, and compares every bit of C's
// allocation. Whatever lies between and around the operands' lines is NaN.
#pragma once

#include "ck_tile/ops/gemm.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <algorithm>
#include <random>

namespace ck_tile::test {

struct Placing {
    bool column_major = false;
    int padding = 0, offset = 0;
    bool shared = false; ///< By all batches.
};

struct GemmCase {
    int m, n, k;
    Placing a = {}, b = {true}, c = {};
    int batch = 1, split_k = 1;
    bool persistent = false;
    bool has_workspace =
        true; ///< Without one, nothing is repacked. Only a split_k above 1 needs it.

    friend std::ostream& operator<<(std::ostream& out, const GemmCase& x) {
        out << x.batch << " x " << x.m << " x " << x.n << " x " << x.k << ", split " << x.split_k;
        for (const Placing& p : {x.a, x.b, x.c}) {
            out << ", " << "RC"[p.column_major] << " padding " << p.padding << " offset "
                << p.offset << (p.shared ? " shared" : "");
        }
        return out;
    }
};

template <typename T>
struct Matrix {
    Matrix(Placing how, int rows, int columns, int batch)
        : placing(how), stride((how.column_major ? rows : columns) + how.padding),
          batch_stride(how.shared ? 0 : stride * (how.column_major ? columns : rows) + how.padding),
          values(how.offset + batch * (stride * (how.column_major ? columns : rows) + how.padding) +
                     16,
                 numeric<T>::quiet_NaN()) {}

    T& operator()(int batch, int row, int column) {
        return values[placing.offset + batch * batch_stride +
                      (placing.column_major ? column * stride + row : row * stride + column)];
    }
    template <typename U>
    gemm_matrix<U> at(U* data) const {
        return {data + placing.offset,
                placing.column_major ? matrix_layout::column_major : matrix_layout::row_major,
                stride, batch_stride};
    }

    Placing placing;
    long_index_t stride, batch_stride;
    std::vector<T> values;
};

/// Shows each coordinate in the result.
struct AddPosition {
    CK_TILE_HOST_DEVICE float operator()(float sum, gemm_position at) const {
        return sum + static_cast<float>(at.row % 7 + 2 * (at.column % 5) + 3 * at.batch);
    }
};

struct ByRule {
    template <typename Args>
    const char* operator()(const Args& args, device_workspace workspace) const {
        return gemm(args, nullptr, workspace);
    }
};

/// Returns the pipeline's name.
template <typename T, typename C, typename Run = ByRule>
std::string check_gemm(const GemmCase& x, Run run = {}) {
    SCOPED_TRACE(testing::Message() << x);
    std::mt19937 random(x.m + x.n + x.k);
    Matrix<T> a(x.a, x.m, x.k, x.batch), b(x.b, x.k, x.n, x.batch);
    Matrix<C> c(x.c, x.m, x.n, x.batch);
    const DeviceVector<C> c_device(c.values);
    // Each row of A is one of a few, and so is each column of B, which keeps the reference quick.
    constexpr int kinds = 61;
    std::vector<int> pool(std::size_t{2} * kinds * x.k), sums(std::size_t{1} * kinds * kinds),
        rows(x.m), columns(x.n);
    std::generate(pool.begin(), pool.end(), [&] { return static_cast<int>(random() % 7) - 3; });
    for (int i = 0; i < kinds * kinds * x.k; ++i) {
        const int pair = i / x.k, k = i % x.k;
        sums[pair] += pool[pair / kinds * x.k + k] * pool[(kinds + pair % kinds) * x.k + k];
    }
    for (int batch = 0; batch < x.batch; ++batch) {
        for (int row = 0; row < x.m && (batch == 0 || !x.a.shared); ++row) {
            rows[row] = static_cast<int>(random() % kinds);
            for (int k = 0; k < x.k; ++k) {
                a(batch, row, k) = type_convert<T>(pool[rows[row] * x.k + k]);
            }
        }
        for (int column = 0; column < x.n && (batch == 0 || !x.b.shared); ++column) {
            columns[column] = static_cast<int>(random() % kinds);
            for (int k = 0; k < x.k; ++k) {
                b(batch, k, column) = type_convert<T>(pool[(kinds + columns[column]) * x.k + k]);
            }
        }
        for (int i = 0; i < x.m * x.n; ++i) {
            const auto sum = static_cast<float>(sums[rows[i / x.n] * kinds + columns[i % x.n]]);
            c(batch, i / x.n, i % x.n) =
                type_convert<C>(AddPosition{}(sum, {batch, i / x.n, i % x.n}));
        }
    }
    const DeviceVector<T> a_device(a.values), b_device(b.values);
    const gemm_args<T, C, AddPosition> args{a.template at<const T>(a_device.data()),
                                            b.template at<const T>(b_device.data()),
                                            c.at(c_device.data()),
                                            x.m,
                                            x.n,
                                            x.k,
                                            x.batch,
                                            {},
                                            x.split_k,
                                            x.persistent};
    const std::size_t bytes = x.has_workspace || x.split_k > 1 ? gemm_workspace_bytes(args) : 0;
    const DeviceVector<std::uint8_t> workspace(bytes + 16, 0xFF);
    const std::string name = run(args, device_workspace{workspace.data(), bytes});

    const std::vector<C> found = c_device.read();
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (bit_cast<detail::word<sizeof(C)>>(found[i]) !=
            bit_cast<detail::word<sizeof(C)>>(c.values[i])) {
            ADD_FAILURE() << name << ": element " << i << " is " << type_convert<float>(found[i])
                          << ", not " << type_convert<float>(c.values[i]);
            break;
        }
    }
    const std::vector<std::uint8_t> after = workspace.read();
    EXPECT_EQ(std::vector(after.end() - 16, after.end()), std::vector<std::uint8_t>(16, 0xFF));
    return name;
}

/// Half of the draws have whole, aligned vectors.
inline GemmCase random_case(std::mt19937& random, int longest) {
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    const int unit = below(2) == 0 ? 16 : 1;
    const auto length = [&] { return unit * (1 + below(1 + below(longest / unit))); };
    const auto placing = [&](bool may_share) {
        return Placing{below(2) == 0, below(3) * unit, below(2) * unit, may_share && below(3) == 0};
    };
    return {length(),
            length(),
            length(),
            placing(true),
            placing(true),
            placing(false),
            1 + below(3) / 2 * 2,
            below(4),
            below(2) == 0,
            below(4) == 0};
}

} // namespace ck_tile::test
