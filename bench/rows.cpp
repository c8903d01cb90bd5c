// Row sum, softmax, the norms, and adding gamma to each row. The job's b holds gamma and then beta.
#include "ck_tile/host/check_err.hpp"
#include "ck_tile/host/reference/reference_layernorm2d_fwd.hpp"
#include "ck_tile/host/reference/reference_rmsnorm2d_fwd.hpp"
#include "ck_tile/host/reference/reference_softmax.hpp"
#include "ck_tile/ops/elementwise.hpp"
#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/reduce.hpp"
#include "ck_tile/ops/rmsnorm2d.hpp"
#include "ck_tile/ops/softmax.hpp"
#include "job.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace bench {
namespace {

/// Against the CPU's references.
bool is_right(const job& j, const HostTensor<float>& x, const HostTensor<float>& gamma,
              const HostTensor<float>& beta, const HostTensor<float>& y) {
    HostTensor<float> expected(y.mDesc);
    HostTensor<null_type> none({1});
    if (j.is("rowsum")) {
        expected.mData[0] = static_cast<float>(std::accumulate(x.begin(), x.end(), 0.0));
    } else if (j.is("bias")) {
        std::transform(x.begin(), x.end(), gamma.begin(), expected.begin(), std::plus{});
    } else if (j.is("softmax")) {
        reference_softmax<float, float, float>(x, expected);
    } else if (j.is("layernorm")) {
        reference_layernorm2d_fwd<float, float, float, float, float, null_type, null_type>(
            x, gamma, beta, expected, none, none, 1e-5F);
    } else {
        reference_rmsnorm2d_fwd<float, float, float, float, null_type>(x, gamma, expected, none,
                                                                       1e-5F);
    }
    return check_err(y, expected, j.op, 0.005, j.is("softmax") ? 1e-7 : 1e-3);
}

} // namespace

/// Every element must be written, and the first, middle and last rows must be right.
void run_rows(const job& j, bool verifies) {
    const long_index_t m = j.shape[0], n = j.shape[1], width = j.is("rowsum") ? 1 : n;
    with_floats(j, [&]<typename T>(const T* x, T* y) {
        const auto* gamma = static_cast<const T*>(j.b);
        const device_workspace workspace{j.workspace, j.workspace_bytes};
        const auto launch = [&] {
            if (j.is("rowsum")) {
                reduce_rows(x, y, m, n, n, ReduceOp::Add{}, j.stream, workspace);
            } else if (j.is("bias")) {
                elementwise(element_wise::Add{}, {m, n}, y, make_tuple(x, strided(gamma, {0, 1})),
                            j.stream);
            } else if (j.is("softmax")) {
                softmax(x, y, m, n, n, n, j.stream, workspace);
            } else if (j.is("layernorm")) {
                layernorm(norm_args<T>{x, y, m, n, gamma, gamma + n}, j.stream, workspace);
            } else {
                rmsnorm(norm_args<T>{x, y, m, n, gamma}, j.stream, workspace);
            }
        };
        checked<IsNumber>(verifies, launch, y, m * width);
        for (const long_index_t row : {long_index_t{0}, m / 2, m - 1}) {
            if (verifies) {
                require_right(is_right(j, fetch_floats(x + row * n, {1, n}),
                                       fetch_floats(gamma, {n}), fetch_floats(gamma + n, {n}),
                                       fetch_floats(y + row * width, {1, width})));
            }
        }
    });
}

} // namespace bench
