// What every example's host driver shares: flags, timing and the report.
#pragma once

#include "ck_tile/host.hpp"
#include "common/run_main.hpp"

#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unistd.h>

namespace example {

using ck_tile::index_t;
using ck_tile::long_index_t;

/// The first of the `types` is the default.
inline void
add_common_flags(ck_tile::ArgParser& flags, const char* types, const char* warmup,
                 const char* repeat, const char* verify = "1",
                 const char* verify_help = "1 checks the result against the CPU, 0 does not") {
    const std::string list = types;
    flags.insert("prec", list.substr(0, list.find_first_of(", ")), "element type: " + list)
        .insert("v", verify, verify_help)
        .insert("warmup", warmup, "untimed launches; on the emulator the default is 0")
        .insert("repeat", repeat, "timed launches; on the emulator the default is 1")
        .insert("offset_in", "0", "elements by which each input pointer is off alignment")
        .insert("offset_out", "0", "the same for the output")
        .insert("seed", "-1", "seed of the random data");
}

inline long_index_t size_flag(const ck_tile::ArgParser& flags, const char* name) {
    return flags.get_checked_int(name, 1, INT64_MAX);
}

/// The common flags' values.
struct settings {
    explicit settings(const ck_tile::ArgParser& flags, int ways_to_verify = 1)
        : verify(flags.get_checked_int("v", 0, ways_to_verify) != 0),
          warmup(count(flags, "warmup", 0)), repeat(count(flags, "repeat", 1)),
          offset_in(flags.get_checked_int("offset_in", 0, 4096)),
          offset_out(flags.get_checked_int("offset_out", 0, 4096)),
          seed(flags.get_checked_int("seed", INT64_MIN, INT64_MAX)) {}

    /// Prints the verdict of `check()`, if one was asked for.
    template <typename Check>
    bool report(Check check) const {
        const bool valid = !verify || check();
        if (verify) {
            std::printf("valid:%c\n", valid ? 'y' : 'n');
        }
        return valid;
    }

    bool verify;
    int warmup, repeat;
    std::size_t offset_in, offset_out;
    std::uint64_t seed;

  private:
    static int count(const ck_tile::ArgParser& flags, const char* name, int least) {
        const bool shortened = ck_tile::is_emulated() && !flags.was_given(name);
        return shortened ? least : static_cast<int>(flags.get_checked_int(name, least, INT32_MAX));
    }
};

/// Calls f(T{}) for the type that the flag names.
template <bool WithBytes, typename F>
bool with_type(const ck_tile::ArgParser& flags, const char* flag, F f) {
    const std::string name = WithBytes
                                 ? flags.get_choice(flag, {"fp16", "bf16", "fp32", "fp8", "int8"})
                                 : flags.get_choice(flag, {"fp16", "bf16", "fp32"});
    if constexpr (WithBytes) {
        if (name == "fp8" || name == "int8") {
            return name == "fp8" ? f(ck_tile::fp8_t{}) : f(ck_tile::int8_t{});
        }
    }
    return name == "fp16" ? f(ck_tile::fp16_t{}) : name == "bf16" ? f(ck_tile::bf16_t{}) : f(0.0F);
}

/// Finds the device, and refuses a job that would not fit before anything is allocated, with the
/// `quoted` flags. The job has `tensors` of so many bytes; checking it takes one more.
inline void open_device(const std::string& quoted, double bytes, int tensors) {
    int device = 0;
    if (const hipError_t error = hipGetDeviceCount(&device); error != hipSuccess || device == 0) {
        throw std::runtime_error(std::string("no GPU for the ") + ck_tile::backend_name() +
                                 " back end (" + hipGetErrorString(error) +
                                 "); a build for the target cpu needs none");
    }
    hipDeviceProp_t properties{};
    std::size_t free_bytes = 0, total_bytes = 0;
    HIP_CHECK_ERROR(hipGetDevice(&device));
    HIP_CHECK_ERROR(hipGetDeviceProperties(&properties, device));
    HIP_CHECK_ERROR(hipMemGetInfo(&free_bytes, &total_bytes));

    const auto require = [&](double needed, double limit, const char* kind) {
        if (needed > limit) {
            char text[128];
            std::snprintf(text, sizeof text,
                          "needs %.4g GiB of %s memory, but the limit is %.4g GiB", needed / 0x1p30,
                          kind, limit / 0x1p30);
            throw std::runtime_error(quoted + text);
        }
    };
    const int on_host = tensors + 1 + (ck_tile::is_emulated() ? tensors : 0);
    if (!ck_tile::is_emulated()) {
        require(bytes * tensors, static_cast<double>(free_bytes), "device");
    }
    require(bytes * on_host, 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "host");

    std::printf("back end: %s, device: %s\n", ck_tile::backend_name(), properties.name);
}

/// The same for tensors whose lengths are the size flags. Returns their product.
inline long_index_t open_device(const ck_tile::ArgParser& flags,
                                std::initializer_list<const char*> sizes, std::size_t element_bytes,
                                int tensors) {
    std::string quoted;
    double bytes = static_cast<double>(element_bytes);
    std::uint64_t elements = 1;
    for (const char* name : sizes) {
        bytes *= static_cast<double>(size_flag(flags, name));
        elements *= size_flag(flags, name);
        quoted += std::string("-") + name + "=" + flags.get_str(name) + " ";
    }
    open_device(quoted, bytes, tensors);
    return static_cast<long_index_t>(elements);
}

/// The arithmetic's rate is printed if there is any.
inline void print_rates(float ms, double bytes, double flop = 0) {
    std::printf("Perf: %.6g ms, %.6g GB/s", ms, bytes / 1e6 / ms);
    if (flop > 0) {
        std::printf(", %.6g TFLOP/s", flop / 1e9 / ms);
    }
    std::puts(ck_tile::is_emulated() ? " (emulated on the CPU; says nothing about a GPU)" : "");
}

/// Times `launch(stream)`, which reads and writes `bytes` in all, and prints the rate.
template <typename Launch>
void measure(const settings& run, double bytes, Launch launch) {
    const float ms = ck_tile::launch_kernel(
        ck_tile::stream_config{nullptr, true, 0, run.warmup, run.repeat},
        [&](const ck_tile::stream_config& config) { launch(config.stream_id_); });
    print_rates(ms, bytes);
}

} // namespace example
