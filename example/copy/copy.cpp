#include "copy/copy.hpp"
#include "common/buffers.hpp"
#include "common/driver.hpp"

namespace example {
namespace {

template <typename T>
bool run_copy(const ArgParser& flags) {
    const settings run(flags);
    const long_index_t m = size_flag(flags, "m");
    const long_index_t n = size_flag(flags, "n");
    const auto warp = static_cast<index_t>(flags.get_checked_int("id", -1, 1));
    const bool async = flags.get_checked_int("async", 0, 1) == 1;
    if (async && warp >= 0 && flags.was_given("id")) {
        throw std::invalid_argument("-async=1 copies with all warps, so it cannot take -id=" +
                                    flags.get_str("id"));
    }
    const long_index_t count = open_device(flags, {"m", "n"}, sizeof(T), 2);

    HostTensor<T> x({m, n});
    fill_random(x, run.seed);
    const device_input<T> x_device(x, run.offset_in);
    const device_output<T> y_device(count, run.offset_out);

    measure(run, 2.0 * sizeof(T) * count, [&](hipStream_t stream) {
        if (async) {
            example::async_copy(x_device.data(), y_device.data(), count, stream);
        } else {
            example::copy(x_device.data(), y_device.data(), m, n, warp, stream);
        }
    });
    return !run.verify || y_device.report(x);
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("m", "64", "rows")
        .insert("n", "8", "columns")
        .insert("id", "0", "the warp that copies, 0 or 1; -1 is the tuned copy by all warps")
        .insert("async", "0", "1 is the double-buffered asynchronous copy by all warps");
    example::add_common_flags(flags, "fp16, bf16, fp32, fp8 or int8", "50", "100");
    return example::run_main(flags, argc, argv, [&] {
        return example::with_type<true>(
            flags, "prec", [&](auto type) { return example::run_copy<decltype(type)>(flags); });
    });
}
