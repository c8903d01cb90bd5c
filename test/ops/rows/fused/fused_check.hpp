// Runs the operators on launch_rows against their references.
#pragma once

#include "ck_tile/host/reference/reference_layernorm2d_fwd.hpp"
#include "ck_tile/host/reference/reference_rmsnorm2d_fwd.hpp"
#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/rows/fused/reference.hpp"
#include "ck_tile/ops/rows_backward.hpp"
#include "support/device_rows.hpp"

namespace ck_tile::test {

/// Codes and scales on the device. Each `turn` has other groups, and every third is smoothed.
template <typename Q>
class DeviceCodes {
  public:
    DeviceCodes(const RowsCase& x, int turn)
        : group_size_(array<index_t, 4>{0, 128, 0, 8}[turn % 4]), is_smoothed_(turn % 3 == 0),
          codes_(x), smoothing_(random_columns<float>(x.shape.n, 9).mData),
          scales_(x.shape.rows() *
                      (group_size_ == 0 ? 1 : integer_divide_ceil(x.shape.n, group_size_)),
                  -1) {}

    quantized_rows<Q> out() const {
        return {codes_.out(), scales_.data(), group_size_,
                is_smoothed_ ? smoothing_.data() : nullptr};
    }
    void expect(HostTensor<float> values, double relative, double absolute) const {
        const std::vector<float> factors = smoothing_.read();
        for (std::size_t i = 0; is_smoothed_ && i < values.mData.size(); ++i) {
            values.mData[i] *= factors[i % factors.size()];
        }
        EXPECT_TRUE(check_quantized(values, codes_.read(), scales_.read(), group_size_, relative,
                                    8 * absolute))
            << "groups of " << group_size_;
    }

  private:
    index_t group_size_;
    bool is_smoothed_;
    DeviceRows<Q> codes_;
    DeviceVector<float> smoothing_, scales_;
};

/// On odd turns there is a residual, which receives the sum, and y is x.
template <bool Centred, typename T, typename W, typename Q = void>
void check_fused_norm(const RowsCase& x, int turn) {
    SCOPED_TRACE(testing::Message() << x << ", turn " << turn);
    const long_index_t rows = x.shape.rows(), n = x.shape.n;
    const bool adds = turn % 2 == 1;
    HostTensor<T> values = random_rows<T>(rows, n, 1);
    const HostTensor<T> added = random_rows<T>(rows, n, 2);
    const HostTensor<W> gamma = random_columns<W>(n, 3), beta = random_columns<W>(n, 4);
    const DeviceRows<T> input(x, values), residual(x, added), output(x);
    const DeviceRows<T>& y = adds ? input : output;
    const DeviceVector<W> weights(gamma.mData), offsets(beta.mData);
    const DeviceRows<float> mean(RowsCase{{rows, 1}}), inv_std(RowsCase{{rows, 1}});

    const long_index_t stride = input.in().stride, batch_stride = input.in().batch_stride;
    const norm_args<T, W> args{input.in().data,
                               y.out().data,
                               x.shape.m,
                               n,
                               weights.data(),
                               Centred ? offsets.data() : nullptr,
                               1e-5F,
                               stride,
                               stride,
                               adds ? residual.in().data : nullptr,
                               adds ? residual.out().data : nullptr,
                               stride,
                               stride,
                               Centred ? mean.out().data : nullptr,
                               inv_std.out().data};
    const norm_batches batches{x.shape.batch, batch_stride, batch_stride, batch_stride,
                               batch_stride};
    const auto run = [&](const auto&... options) {
        if constexpr (Centred) {
            layernorm(args, options...);
        } else {
            rmsnorm(args, options...);
        }
    };

    for (std::size_t i = 0; adds && i < values.mData.size(); ++i) {
        values.mData[i] = type_convert<T>(type_convert<float>(values.mData[i]) +
                                          type_convert<float>(added.mData[i]));
    }
    HostTensor<float> expected({rows, n}), means({rows}), factors({rows});
    if constexpr (Centred) {
        reference_layernorm2d_fwd<T, W, W, float>(values, gamma, beta, expected, means, factors,
                                                  args.epsilon);
    } else {
        reference_rmsnorm2d_fwd<T, W, float>(values, gamma, expected, factors, args.epsilon);
    }
    const double absolute = Centred ? 2e-5 : 1e-7;
    if constexpr (std::is_void_v<Q>) {
        run(batches);
    } else {
        const DeviceCodes<Q> codes(x, turn / 2);
        run(codes.out(), nullptr, batches);
        codes.expect(expected, 1e-5, absolute);
    }
    y.expect_near(expected, absolute);
    inv_std.expect_near(factors, 0);
    if (Centred) {
        mean.expect_near(means, 1e-5);
    }
    EXPECT_TRUE(!adds || residual.read() == values.mData);
}

/// With a null gamma on odd turns, and then in place.
template <bool Centred, typename T, typename W>
void check_norm_backward(const RowsCase& x, int turn) {
    SCOPED_TRACE(testing::Message() << x << ", turn " << turn);
    const long_index_t rows = x.shape.rows(), n = x.shape.n;
    const HostTensor<T> values = random_rows<T>(rows, n, 1), dy = random_rows<T>(rows, n, 2);
    HostTensor<W> gamma = random_columns<W>(n, 3);
    if (turn % 2 == 1) {
        std::fill(gamma.mData.begin(), gamma.mData.end(), W{1});
    }
    const auto expected = reference_norm_backward(Centred, values, dy, gamma, 0.01);
    const DeviceRows<T> input(x, values), gradient(x, dy), output(x);
    const DeviceRows<T>& dx = turn % 2 == 1 ? gradient : output;
    const DeviceVector<W> weights(gamma.mData);
    const DeviceVector<float> mean(expected.mean.mData), inv_std(expected.inv_std.mData);
    const DeviceRows<W> dgamma({{1, n}, x.gap}), dbeta({{1, n}, x.gap});
    const std::size_t bytes = norm_backward_workspace_bytes(x.shape);
    const DeviceVector<std::uint8_t> scratch(bytes, 0xFF);

    const norm_backward_args<T, W> args{input.in(),
                                        gradient.in(),
                                        dx.out(),
                                        x.shape,
                                        Centred ? mean.data() : nullptr,
                                        inv_std.data(),
                                        turn % 2 == 1 ? nullptr : weights.data(),
                                        dgamma.out().data,
                                        Centred ? dbeta.out().data : nullptr};
    const double summed = 2e-5 * std::sqrt(rows) + 2e-7 * static_cast<double>(rows);
    if constexpr (Centred) {
        layernorm_backward(args, nullptr, {scratch.data(), bytes});
        dbeta.expect_near(expected.dbeta, summed);
    } else {
        rmsnorm_backward(args, nullptr, {scratch.data(), bytes});
    }
    dx.expect_near(expected.dx, 1e-4);
    dgamma.expect_near(expected.dgamma, summed);
}

} // namespace ck_tile::test
