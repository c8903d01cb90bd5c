#include "ck_tile/ops/softmax.hpp"
#include "rows/row_driver.hpp"

namespace example {
namespace {

template <typename T>
bool run_softmax(const ArgParser& flags) {
    const row_run<T> run(flags, {"x_stride", "y_stride"});
    const long_index_t x_stride = run.stride("x_stride"), y_stride = run.stride("y_stride");
    const HostTensor<T> x = random_rows<T>(run.m, run.n, x_stride, run.seed, true);
    const device_input<T> x_device(x, run.offset_in);
    const device_rows<T> y_device("y", run.m, run.n, y_stride, run.offset_out);

    run.time(0, [&](hipStream_t stream, ck_tile::device_workspace workspace) {
        return ck_tile::softmax(x_device.data(), y_device.data(), run.m, run.n, x_stride, y_stride,
                                stream, workspace);
    });
    return run.report([&] {
        HostTensor<T> y({run.m, run.n});
        ck_tile::reference_softmax<T, float, T>(x, y);
        return y_device.matches(y, {float_error, 0});
    });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags = example::row_flags();
    flags.insert("y_stride", "-1", "the output's row stride");
    return example::row_main(
        flags, argc, argv, [&](auto type) { return example::run_softmax<decltype(type)>(flags); });
}
