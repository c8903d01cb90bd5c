// What the row programs share: the matrix's flags, the workspace, the timing and the verdict.
#pragma once

#include "ck_tile/ops/rows/arguments.hpp"
#include "common/driver.hpp"
#include "rows/row_buffers.hpp"

namespace example {

using ck_tile::ArgParser;

/// The relative error of float arithmetic over a row, with room to spare.
inline constexpr double float_error = 2e-5;

[[noreturn]] inline void refuse(const ArgParser& flags, const char* flag, const std::string& why) {
    throw std::invalid_argument(std::string("'-") + flag + "=" + flags.get_str(flag) + "': " + why);
}

/// `name` if it was given and else `other`, which must agree with it.
inline const char* either_flag(const ArgParser& flags, const char* name, const char* other) {
    if (flags.was_given(name) && flags.was_given(other) &&
        flags.get_str(name) != flags.get_str(other)) {
        refuse(flags, name, std::string("contradicts -") + other + "=" + flags.get_str(other));
    }
    return flags.was_given(name) ? name : other;
}

inline ArgParser row_flags() {
    ArgParser flags;
    flags.insert("m", ck_tile::is_emulated() ? "128" : "3328", "rows")
        .insert("n", "4096", "columns")
        .insert("stride", "-1", "elements from one row to the next, in every matrix; -1 means n")
        .insert("x_stride", "-1", "the input's row stride")
        .insert("kname", "1", "1 prints the kernel's name");
    add_common_flags(flags, "fp16, bf16 or fp32", "5", "20");
    return flags;
}

/// One run on an m x n matrix of T.
template <typename T>
class row_run : public settings {
  public:
    /// Opens the device for a job with one matrix for each of the stride flags.
    row_run(const ArgParser& flags, const std::vector<const char*>& strides)
        : settings(flags), m(size_flag(flags, "m")), n(size_flag(flags, "n")), flags_(flags),
          matrices_(static_cast<int>(strides.size())),
          print_kernel_(flags.get_checked_int("kname", 0, 1) == 1) {
        const char* widest = "n";
        for (const char* name : strides) {
            if (stride(name) > size_flag(flags, widest)) {
                widest = either_flag(flags, name, "stride");
            }
        }
        open_device(flags, {"m", widest}, sizeof(T), matrices_);
        workspace_.Realloc(ck_tile::row_workspace_bytes(m, n));
    }

    /// For a matrix whose rows have `width` times n elements.
    long_index_t stride(const char* name, long_index_t width = 1) const {
        const long_index_t least = width * n;
        name = either_flag(flags_, name, "stride");
        const long_index_t given = flags_.get_checked_int(name, INT64_MIN, INT64_MAX);
        if (given != -1 && given < least) {
            refuse(flags_, name,
                   "expected -1, or at least a row's length, which is " + std::to_string(least));
        }
        return given == -1 ? least : given;
    }

    /// Times `launch(stream, workspace)`, which may return the kernel's name. It moves the matrices
    /// and `other_bytes`.
    template <typename Launch>
    void time(double other_bytes, Launch launch) const {
        const ck_tile::device_workspace workspace{workspace_.GetDeviceBuffer(),
                                                  workspace_.GetBufferSize()};
        const char* kernel = "team";
        measure(*this, 1.0 * sizeof(T) * matrices_ * m * n + other_bytes, [&](hipStream_t stream) {
            if constexpr (std::is_void_v<decltype(launch(stream, workspace))>) {
                launch(stream, workspace);
            } else {
                kernel = launch(stream, workspace);
            }
        });
        if (print_kernel_) {
            std::printf("kernel: %s\n", kernel);
        }
    }

    long_index_t m, n;

  private:
    const ArgParser& flags_;
    int matrices_;
    bool print_kernel_;
    ck_tile::DeviceMem workspace_;
};

/// The whole of main. `run(T{})` returns whether the result was right.
template <typename Run>
int row_main(ArgParser& flags, int argc, char** argv, Run run, const char* type_flag = "prec") {
    return run_main(flags, argc, argv, [&] {
        return with_type<false>(flags, either_flag(flags, type_flag, "prec"), run);
    });
}

} // namespace example
