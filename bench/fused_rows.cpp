// The fused row operators, the routing and the gradients, in bf16. The job's a holds the input
// matrices one after another, b holds gamma, and y gets the outputs one after another. `extra` has
// the rows' scales, or their means and then their reciprocal deviations.
#include "ck_tile/host/check_err.hpp"
#include "ck_tile/host/reference/reference_rmsnorm2d_fwd.hpp"
#include "ck_tile/ops/moe.hpp"
#include "ck_tile/ops/moe/reference.hpp"
#include "ck_tile/ops/quantize.hpp"
#include "ck_tile/ops/rmsnorm2d.hpp"
#include "ck_tile/ops/rows/fused/reference.hpp"
#include "ck_tile/ops/rows_backward.hpp"
#include "job.hpp"

namespace bench {
namespace {

using T = bf16_t;
constexpr float epsilon = 1e-5F;

/// Each operation has a launch, and a check of one row against the CPU's reference.
class fused_job {
  public:
    fused_job(const job& j, bool verifies)
        : j_(j), verifies_(verifies), m_(j.shape[0]), n_(j.shape[1]),
          x_(static_cast<const T*>(j.a)), second_(x_ + m_ * n_), gamma_(static_cast<const T*>(j.b)),
          y_(static_cast<T*>(j.y)) {}

    void run_quantize() const {
        auto* const codes = static_cast<fp8_t*>(j_.y);
        run(
            [&] {
                quantize<T>({x_}, quantized_rows<fp8_t>{{codes}, j_.extra}, {m_, n_}, j_.stream);
            },
            codes, m_ * n_, [&](long_index_t row) { return has_codes(codes, row, of(x_, row)); });
    }

    void run_add_rmsnorm_quant() const {
        auto* const codes = reinterpret_cast<fp8_t*>(y_ + m_ * n_);
        const norm_args<T> args{
            .x = x_, .m = m_, .n = n_, .gamma = gamma_, .residual = second_, .sum = y_};
        const auto is_right = [&](long_index_t row) {
            HostTensor<float> sum = of(x_, row), normalised(sum.mDesc);
            std::transform(
                sum.begin(), sum.end(), of(second_, row).begin(), sum.begin(),
                [](float x, float more) { return type_convert<float>(type_convert<T>(x + more)); });
            HostTensor<null_type> none({1});
            reference_rmsnorm2d_fwd<float, float, float, float, null_type>(
                sum, fetch_floats(gamma_, {n_}), normalised, none, epsilon);
            return has_row(row, sum) && has_codes(codes, row, normalised);
        };
        run([&] { rmsnorm(args, quantized_rows<fp8_t>{{codes}, j_.extra}, j_.stream); }, codes,
            m_ * n_, is_right);
    }

    void run_silu_and_mul() const {
        constexpr auto silu = gated_activation::silu;
        run([&] { act_and_mul<T>(silu, {x_}, {y_}, {m_, n_}, j_.stream); }, y_, m_ * n_,
            [&](long_index_t row) {
                return has_row(row,
                               reference_act_and_mul(silu, fetch(x_ + 2 * row * n_, {1, 2 * n_})));
            });
    }

    void run_topk_softmax() const {
        const long_index_t k = j_.shape[2];
        auto* const weights = static_cast<float*>(j_.y);
        auto* const ids = static_cast<index_t*>(j_.y) + m_ * k;
        const auto is_right = [&](long_index_t row) {
            return check_topk(topk_args<T>{{fetch(x_ + row * n_, {n_}).data()},
                                           fetch(weights + row * k, {k}).data(),
                                           fetch(ids + row * k, {k}).data(),
                                           1,
                                           n_,
                                           k});
        };
        run([&] { topk_softmax(topk_args<T>{{x_}, weights, ids, m_, n_, k}, j_.stream); }, weights,
            m_ * k, is_right);
    }

    /// Only the rows that are checked get their true statistics.
    void run_norm_backward(bool is_centred) const {
        float *const mean = j_.extra, *const inv_std = mean + m_;
        T* const dgamma = y_ + m_ * n_;
        const norm_backward_args<T> args{{x_},
                                         {second_},
                                         {y_},
                                         {m_, n_},
                                         is_centred ? mean : nullptr,
                                         inv_std,
                                         gamma_,
                                         dgamma,
                                         is_centred ? dgamma + n_ : nullptr};
        const auto reference = [&](long_index_t row) {
            return reference_norm_backward(is_centred, of(x_, row), of(second_, row),
                                           fetch(gamma_, {n_}), epsilon);
        };
        for (const long_index_t row : checked_rows()) {
            const reference_norm_gradients right = reference(row);
            HIP_CHECK_ERROR(hipMemcpy(mean + row, right.mean.data(), 4, hipMemcpyHostToDevice));
            HIP_CHECK_ERROR(
                hipMemcpy(inv_std + row, right.inv_std.data(), 4, hipMemcpyHostToDevice));
        }
        const device_workspace workspace{j_.workspace, j_.workspace_bytes};
        const auto launch = [&] {
            is_centred ? layernorm_backward(args, j_.stream, workspace)
                       : rmsnorm_backward(args, j_.stream, workspace);
        };
        run(launch, y_, (m_ + (is_centred ? 2 : 1)) * n_,
            [&](long_index_t row) { return has_row(row, reference(row).dx); });
    }

    void run_softmax_backward() const {
        run([&] { softmax_backward<T>({x_}, {second_}, {y_}, {m_, n_}, j_.stream); }, y_, m_ * n_,
            [&](long_index_t row) {
                return has_row(row, reference_softmax_backward(of(x_, row), of(second_, row)));
            });
    }

  private:
    std::vector<long_index_t> checked_rows() const {
        return verifies_ ? std::vector<long_index_t>{0, m_ / 2, m_ - 1}
                         : std::vector<long_index_t>{};
    }
    /// All of `count` results must be written.
    template <typename Launch, typename Result, typename IsRight>
    void run(const Launch& launch, Result* results, long_index_t count,
             const IsRight& is_right) const {
        checked<IsNumber>(verifies_, launch, results, count);
        for (const long_index_t row : checked_rows()) {
            require_right(is_right(row));
        }
    }

    HostTensor<float> of(const T* matrix, long_index_t row) const {
        return fetch_floats(matrix + row * n_, {1, n_});
    }
    bool has_row(long_index_t row, const HostTensor<float>& expected) const {
        return check_err(of(y_, row), expected, j_.op, 0.02, 0.01);
    }
    bool has_codes(const fp8_t* codes, long_index_t row, const HostTensor<float>& values) const {
        return check_quantized(values, fetch(codes + row * n_, {n_}).mData,
                               fetch(j_.extra + row, {1}).mData, 0, 1e-3);
    }

    const job& j_;
    bool verifies_;
    long_index_t m_, n_;
    const T *x_, *second_, *gamma_;
    T* y_;
};

} // namespace

std::size_t fused_rows_workspace_bytes(const job& j) {
    return norm_backward_workspace_bytes({j.shape[0], j.shape[1]});
}

void run_fused_rows(const job& j, bool verifies) {
    const fused_job own(j, verifies);
    j.is("quantize")            ? own.run_quantize()
    : j.is("add_rmsnorm_quant") ? own.run_add_rmsnorm_quant()
    : j.is("silu_and_mul")      ? own.run_silu_and_mul()
    : j.is("topk_softmax")      ? own.run_topk_softmax()
    : j.is("softmax_bwd")       ? own.run_softmax_backward()
                                : own.run_norm_backward(j.is("layernorm_bwd"));
}

} // namespace bench
