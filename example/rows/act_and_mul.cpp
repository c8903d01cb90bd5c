#include "ck_tile/ops/act_and_mul.hpp"
#include "rows/codes.hpp"

namespace example {
namespace {

ck_tile::gated_activation activation_of(const ArgParser& flags) {
    using enum ck_tile::gated_activation;
    const std::string name = flags.get_choice("act", {"silu", "gelu", "gelu_tanh"});
    return name == "silu" ? silu : name == "gelu" ? gelu : gelu_tanh;
}

template <typename T>
bool run_act_and_mul(const ArgParser& flags) {
    const ck_tile::gated_activation kind = activation_of(flags);
    const code_options options(flags, flags.get_str("prec"));
    // Each half of x counts as a matrix.
    const row_run<T> run(flags, {"x_stride", "x_stride", "y_stride"});
    const long_index_t m = run.m, n = run.n;
    const long_index_t x_stride = run.stride("x_stride", 2), y_stride = run.stride("y_stride");
    const HostTensor<T> x = random_rows<T>(m, 2 * n, x_stride, run.seed, true);
    const device_input<T> x_device(x, run.offset_in);
    const ck_tile::row_matrix<const T> input{x_device.data(), x_stride};

    // The activation is rounded to T, and may round the other way than the CPU's.
    const tolerance allowed{float_error + type_convert<double>(ck_tile::numeric<T>::epsilon()),
                            float_error};
    if (options.quantizes()) {
        const device_codes codes(options, run, y_stride);
        run.time(codes.bytes() - 1.0 * sizeof(T) * m * n,
                 [&](hipStream_t stream, ck_tile::device_workspace) {
                     codes.pass_to([&](const auto& y) {
                         ck_tile::act_and_mul(kind, input, y, {m, n}, stream);
                     });
                 });
        return run.report(
            [&] { return codes.matches(ck_tile::reference_act_and_mul(kind, x), allowed); });
    }
    const device_rows<T> y("y", m, n, y_stride, run.offset_out);
    run.time(0, [&](hipStream_t stream, ck_tile::device_workspace) {
        ck_tile::act_and_mul<T>(kind, input, {y.data(), y_stride}, {m, n}, stream);
    });
    return run.report([&] {
        return y.matches(ck_tile::reference_act_and_mul(kind, x).template CopyAsType<T>(), allowed);
    });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags = example::row_flags();
    flags.insert("y_stride", "-1", "the output's row stride")
        .insert("act", "silu", "silu, gelu or gelu_tanh");
    example::code_options::add_to(flags, "0");
    return example::row_main(flags, argc, argv, [&](auto type) {
        return example::run_act_and_mul<decltype(type)>(flags);
    });
}
