#include "add/add.hpp"
#include "common/buffers.hpp"
#include "common/driver.hpp"

namespace example {
namespace {

template <typename T>
bool run_add(const ArgParser& flags) {
    const settings run(flags);
    const long_index_t count = open_device(flags, {"m", "n"}, sizeof(T), 3);

    HostTensor<T> a({count});
    HostTensor<T> b({count});
    fill_random(a, run.seed);
    fill_random(b, run.seed + 1);
    const device_input<T> a_device(a, run.offset_in);
    const device_input<T> b_device(b, run.offset_in);
    const device_output<T> y_device(count, run.offset_out);

    measure(run, 3.0 * sizeof(T) * count, [&](hipStream_t stream) {
        add(a_device.data(), b_device.data(), y_device.data(), count, stream);
    });
    if (!run.verify) {
        return true;
    }
    HostTensor<T> y({count});
    reference_binary_elementwise<T, T, T, float>(a, b, y, [](float p, float q) { return p + q; });
    return y_device.report(y);
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("m", "10240", "rows").insert("n", "4096", "columns");
    example::add_common_flags(flags, "fp16, bf16 or fp32", "200", "1000");
    return example::run_main(flags, argc, argv, [&] {
        return example::with_type<false>(
            flags, "prec", [&](auto type) { return example::run_add<decltype(type)>(flags); });
    });
}
