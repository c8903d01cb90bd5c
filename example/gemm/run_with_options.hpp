// What the quantised and the grouped GEMM's programs share: scales, timing and the check.
#pragma once

#include "ck_tile/ops/gemm.hpp"
#include "gemm/problem.hpp"

#include <numeric>

namespace example {

/// A tensor on the host and on the device.
template <typename T>
struct mirrored {
    mirrored(HostTensor<T> values, std::size_t offset)
        : host(std::move(values)), device(host, offset) {}

    double operator[](long_index_t i) const { return type_convert<float>(host.mData[i]); }

    HostTensor<T> host;
    device_input<T> device;
};

/// Floats lie between -1 and 1, and int8 takes its whole range.
template <typename T>
mirrored<T> random_operand(long_index_t count, const settings& run, int number) {
    if constexpr (std::is_integral_v<T>) {
        HostTensor<T> values({count});
        fill_random(values, run.seed + number);
        return {values, run.offset_in};
    } else {
        return {filled<T>(count, filling::random, run.seed + number), run.offset_in};
    }
}

/// Scales that bring elements of up to `largest` to between a half and 1.
template <typename T = float>
mirrored<T> random_scales(long_index_t count, float largest, const settings& run, int number) {
    HostTensor<T> scales = filled<T>(count, filling::random, run.seed + number);
    for (T& scale : scales.mData) {
        scale = type_convert<T>((3 + type_convert<float>(scale)) / 4 / largest);
    }
    return {scales, run.offset_in};
}

/// Times the GEMM, which moves so many bytes, and prints its rates and its pipeline.
template <typename Args>
void measure_gemm(const settings& run, const Args& args, double bytes) {
    const ck_tile::DeviceMem workspace(ck_tile::gemm_workspace_bytes(args));
    const char* pipeline = "";
    const float ms = ck_tile::launch_kernel(
        ck_tile::stream_config{nullptr, true, 0, run.warmup, run.repeat},
        [&](const ck_tile::stream_config& config) {
            pipeline = ck_tile::gemm(args, config.stream_id_,
                                     {workspace.GetDeviceBuffer(), workspace.GetBufferSize()});
        });
    print_rates(ms, bytes, 2.0 * args.m * args.n * args.k);
    std::printf("pipeline: %s\n", pipeline);
}

/// Prints the verdict on C's `count` elements, each a sum of at most k products of Ts. All must
/// have been written. So many are compared with exact(i) as the CPU can compute in a few seconds.
template <typename T, typename C, typename Exact>
bool report_gemm(const device_output<C>& c, long_index_t count, long_index_t k,
                 const Exact& exact) {
    constexpr double most_products = 0x1p30;
    auto step = static_cast<long_index_t>(1.0 * count * k / most_products) + 1;
    while (std::gcd(step, count) != 1 && count > 0) {
        ++step; // The sample then meets every column.
    }
    std::vector<double> expected(ck_tile::integer_divide_ceil(count, step));
    ck_tile::make_ParallelTensorFunctor([&](long_index_t i) { expected[i] = exact(i * step); },
                                        expected.size())(0);

    std::vector<C> found(count);
    HIP_CHECK_ERROR(hipMemcpy(found.data(), c.data(), count * sizeof(C), hipMemcpyDeviceToHost));
    bool valid = true;
    for (long_index_t i = 0; valid && i < count; ++i) {
        if (i % step == 0 || ck_tile::isnan(found[i])) {
            valid = is_near(i, found[i], i % step == 0 ? expected[i / step] : exact(i),
                            lost_in_sum<T>(k));
        }
    }
    if (valid && !c.has_clean_margins()) {
        std::fprintf(stderr, "error: the kernel wrote outside its output\n");
        valid = false;
    }
    if (step > 1) {
        std::printf("compared: one element in %lld\n", static_cast<long long>(step));
    }
    std::printf("valid:%c\n", valid ? 'y' : 'n');
    return valid;
}

} // namespace example
