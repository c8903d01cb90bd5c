#include "ck_tile/host/reference/reference_softmax.hpp"
#include "ck_tile/ops/rows/fused/reference.hpp"
#include "ck_tile/ops/rows_backward.hpp"
#include "rows/row_driver.hpp"

namespace example {
namespace {

/// The forward pass's matrix x and the gradient dy, with room for dx.
template <typename T>
class backward_run : public row_run<T> {
  public:
    explicit backward_run(const ArgParser& flags)
        : row_run<T>(flags, {"x_stride", "y_stride", "x_stride"}),
          x_stride_(this->stride("x_stride")), y_stride_(this->stride("y_stride")),
          x_(random_rows<T>(this->m, this->n, x_stride_, this->seed, true)),
          dy_(random_rows<T>(this->m, this->n, y_stride_, this->seed + 1, false)),
          dy_device_(dy_, this->offset_in),
          dx_("dx", this->m, this->n, x_stride_, this->offset_out) {}

    bool of_softmax() const {
        HostTensor<T> y = x_;
        ck_tile::reference_softmax<T, float, T>(x_, y);
        const device_input<T> y_device(y, this->offset_in);
        this->time(0, [&](hipStream_t stream, ck_tile::device_workspace) {
            ck_tile::softmax_backward<T>({y_device.data(), x_stride_},
                                         {dy_device_.data(), y_stride_}, {dx_.data(), x_stride_},
                                         {this->m, this->n}, stream);
        });
        // The two terms of dx may cancel, and a probability is at most some dozen times the mean.
        return this->report([&] {
            return matches(dx_, ck_tile::reference_softmax_backward(y, dy_),
                           10 * float_error / this->n);
        });
    }

    bool of_norm(bool is_centred) const {
        const long_index_t m = this->m, n = this->n;
        HostTensor<T> gamma({n});
        fill_random(gamma, this->seed + 2);
        // The statistics are those of the CPU's forward pass.
        const auto expected = ck_tile::reference_norm_backward(is_centred, x_, dy_, gamma, epsilon);
        const device_input<T> x(x_, this->offset_in), weights(gamma, this->offset_in);
        const device_input<float> mean(expected.mean, 0), inv_std(expected.inv_std, 0);
        const device_rows<T> dgamma("dgamma", 1, n, n, this->offset_out),
            dbeta("dbeta", 1, n, n, this->offset_out);
        const ck_tile::norm_backward_args<T> args{.x = {x.data(), x_stride_},
                                                  .dy = {dy_device_.data(), y_stride_},
                                                  .dx = {dx_.data(), x_stride_},
                                                  .shape = {m, n},
                                                  .mean = is_centred ? mean.data() : nullptr,
                                                  .inv_std = inv_std.data(),
                                                  .gamma = weights.data(),
                                                  .dgamma = dgamma.data(),
                                                  .dbeta = is_centred ? dbeta.data() : nullptr};
        const ck_tile::DeviceMem scratch(ck_tile::norm_backward_workspace_bytes(args.shape));
        const ck_tile::device_workspace workspace{scratch.GetDeviceBuffer(),
                                                  scratch.GetBufferSize()};

        const double vectors =
            1.0 * sizeof(T) * n * (is_centred ? 3 : 2) + 4.0 * m * (is_centred ? 2 : 1);
        this->time(vectors, [&](hipStream_t stream, ck_tile::device_workspace) {
            is_centred ? ck_tile::layernorm_backward(args, stream, workspace)
                       : ck_tile::rmsnorm_backward(args, stream, workspace);
        });
        return this->report([&] {
            // The terms of dx may cancel, and each is a multiple of its row's inv_std.
            const double steepest =
                *std::max_element(expected.inv_std.begin(), expected.inv_std.end());
            const double summed = float_error * (std::sqrt(m) + steepest);
            return matches(dx_, expected.dx, float_error * steepest) &&
                   matches(dgamma, expected.dgamma, summed) &&
                   (!is_centred || matches(dbeta, expected.dbeta, summed));
        });
    }

  private:
    static constexpr double epsilon = 1e-5;

    static bool matches(const device_rows<T>& result, const HostTensor<float>& expected,
                        double absolute) {
        return result.matches(expected.CopyAsType<T>(), {float_error, absolute});
    }

    long_index_t x_stride_, y_stride_;
    HostTensor<T> x_, dy_;
    device_input<T> dy_device_;
    device_rows<T> dx_;
};

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags = example::row_flags();
    flags.insert("y_stride", "-1", "the row stride of dy")
        .insert("of", "layernorm", "the forward pass: layernorm, rmsnorm or softmax");
    return example::row_main(flags, argc, argv, [&](auto type) {
        const std::string of = flags.get_choice("of", {"layernorm", "rmsnorm", "softmax"});
        const example::backward_run<decltype(type)> run(flags);
        return of == "softmax" ? run.of_softmax() : run.of_norm(of == "layernorm");
    });
}
