#include "ck_tile/ops/quantize.hpp"
#include "rows/codes.hpp"

namespace example {
namespace {

template <typename T>
bool run_quantize(const ArgParser& flags) {
    const code_options options(flags, flags.get_str("prec"));
    if (!options.quantizes()) {
        refuse(flags, "fquant", "expected 1 or 2");
    }
    const row_run<T> run(flags, {"x_stride", "y_stride"});
    const long_index_t x_stride = run.stride("x_stride");
    const HostTensor<T> x = random_rows<T>(run.m, run.n, x_stride, run.seed, true);
    const device_input<T> x_device(x, run.offset_in);
    const device_codes codes(options, run, run.stride("y_stride"));

    run.time(codes.bytes() - 1.0 * sizeof(T) * run.m * run.n,
             [&](hipStream_t stream, ck_tile::device_workspace) {
                 codes.pass_to([&](const auto& y) {
                     ck_tile::quantize<T>({x_device.data(), x_stride}, y, {run.m, run.n}, stream);
                 });
             });
    return run.report([&] { return codes.matches(x.template CopyAsType<float>(), {0, 0}); });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags = example::row_flags();
    flags.insert("y_stride", "-1", "the codes' row stride");
    example::code_options::add_to(flags, "2");
    return example::row_main(
        flags, argc, argv, [&](auto type) { return example::run_quantize<decltype(type)>(flags); });
}
