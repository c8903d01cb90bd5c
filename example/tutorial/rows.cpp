#include "tutorial/rows.hpp"
#include "ck_tile/host/reference/reference_rmsnorm2d_fwd.hpp"
#include "ck_tile/ops/rows/fused/reference.hpp"
#include "rows/row_driver.hpp"

int main(int argc, char** argv) {
    using namespace ck_tile;
    using namespace example;
    ArgParser flags;
    flags.insert("m", is_emulated() ? "64" : "8192", "rows").insert("n", "4096", "columns");
    return run_main(flags, argc, argv, [&] {
        const auto m = static_cast<index_t>(flags.get_checked_int("m", 1, 1 << 30));
        const auto n = static_cast<index_t>(flags.get_checked_int("n", 1, 1 << 30));
        open_device(flags, {"m", "n"}, sizeof(bf16_t), 4);
        const HostTensor<bf16_t> x = random_rows<bf16_t>(m, n, n, 1, true);
        HostTensor<bf16_t> sums = random_rows<bf16_t>(m, n, n, 2, false), gamma({n});
        fill_random(gamma, 3);
        const device_input<bf16_t> x_device(x, 0), gamma_device(gamma, 0);
        const DeviceMem residual(sums);
        const device_rows<int8_t> codes("codes", m, n, n, 0);
        const device_rows<float> scales("scales", m, 1, 1, 0);
        const auto launch = [&](const stream_config&) {
            tutorial::add_norm_quantize(x_device.data(),
                                        static_cast<bf16_t*>(residual.GetDeviceBuffer()),
                                        gamma_device.data(), codes.data(), scales.data(), m, n);
        };
        launch({});

        for_each_element(m, n, [&](std::size_t i, std::size_t j) {
            sums(i, j) = type_convert<bf16_t>(type_convert<float>(sums(i, j)) +
                                              type_convert<float>(x(i, j)));
        });
        HostTensor<float> y({m, n}), inv_rms({m});
        reference_rmsnorm2d_fwd<bf16_t, bf16_t, float>(sums, gamma, y, inv_rms, 1e-5F);
        const std::vector<int8_t> found = codes.dense();
        const std::vector<float> found_scales = scales.dense();
        const bool valid = residual.ToHost<bf16_t>().mData == sums.mData && !found.empty() &&
                           !found_scales.empty() &&
                           check_quantized(y, found, found_scales, 0, float_error, 1e-29);
        if (!is_emulated()) {
            print_rates(launch_kernel(stream_config{nullptr, true, 0, 10, 50}, launch),
                        7.0 * m * n);
        }
        std::printf("valid:%c\n", valid ? 'y' : 'n');
        return valid;
    });
}
