#include "ck_tile/ops/reduce.hpp"
#include "rows/row_driver.hpp"

namespace example {
namespace {

template <typename T>
bool run_reduce(const ArgParser& flags) {
    const row_run<T> run(flags, {"x_stride"});
    const long_index_t m = run.m, n = run.n, stride = run.stride("x_stride");
    // Rows that are centred on zero keep their sums within the range of fp16.
    const HostTensor<T> x = random_rows<T>(m, n, stride, run.seed, false);
    const device_input<T> x_device(x, run.offset_in);
    const device_rows<T> y_device("y", m, 1, 1, run.offset_out);

    run.time(1.0 * sizeof(T) * m, [&](hipStream_t stream, ck_tile::device_workspace workspace) {
        return ck_tile::reduce_rows(x_device.data(), y_device.data(), m, n, stride,
                                    ck_tile::ReduceOp::Add{}, stream, workspace);
    });
    return run.report([&] {
        HostTensor<T> y({m});
        ck_tile::reference_reduce<T, double, T>(x, y);
        return y_device.matches(y, {0, float_error * std::sqrt(n)});
    });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags = example::row_flags();
    return example::row_main(flags, argc, argv,
                             [&](auto type) { return example::run_reduce<decltype(type)>(flags); });
}
