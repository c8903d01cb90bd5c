// The host side of the tutorial's programs: a matrix in, a matrix out, and a verdict.
#pragma once

#include "common/driver.hpp"

namespace tutorial {

using namespace ck_tile;

/// Calls launch(x, y, m, n, step), and expects y to be x or its transpose.
template <typename Launch>
int run(int argc, char** argv, const char* steps, index_t last_step, bool transposed,
        Launch launch) {
    ArgParser flags;
    flags.insert("m", "64", "rows")
        .insert("n", "64", "columns")
        .insert("step", std::to_string(last_step), steps);
    return example::run_main(flags, argc, argv, [&] {
        const auto m = static_cast<index_t>(flags.get_checked_int("m", 1, 4096));
        const auto n = static_cast<index_t>(flags.get_checked_int("n", 1, 4096));
        const auto step = static_cast<index_t>(flags.get_checked_int("step", 1, last_step));
        example::open_device(flags, {"m", "n"}, sizeof(float), 2);

        HostTensor<float> x({m, n});
        FillMonotonicSeq<float>{1}(x);
        const DeviceMem x_device(x), y_device(x.get_element_space_size_in_bytes());
        y_device.SetZero();
        launch(static_cast<const float*>(x_device.GetDeviceBuffer()),
               static_cast<float*>(y_device.GetDeviceBuffer()), m, n, step);

        const HostTensor<float> y = y_device.ToHost<float>();
        bool valid = true;
        for (index_t i = 0; i < m * n; ++i) {
            valid &= y(transposed ? i % n * m + i / n : i) == x(i / n, i % n);
        }
        std::printf("valid:%c\n", valid ? 'y' : 'n');
        return valid;
    });
}

} // namespace tutorial
