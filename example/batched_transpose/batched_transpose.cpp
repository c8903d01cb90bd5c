#include "batched_transpose/fixed_tile.hpp"
#include "common/buffers.hpp"
#include "common/driver.hpp"

namespace example {
namespace {

/// The first of these flags that the command line set, as it was written, or an empty string.
std::string first_given(const ArgParser& flags, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (flags.was_given(name)) {
            return std::string("-") + name + "=" + flags.get_str(name);
        }
    }
    return {};
}

/// The job as an image tensor. -batch, -m and -n describe NCHW images that are one row high.
struct images {
    explicit images(const ArgParser& flags)
        : plain(!first_given(flags, {"batch", "m", "n"}).empty()),
          from(flags.get_choice("layout_in", {"NCHW", "NHWC"})),
          to(from == "NCHW" ? "NHWC" : "NCHW"), n(size_flag(flags, plain ? "batch" : "N")),
          c(size_flag(flags, plain ? "m" : "C")), h(plain ? 1 : size_flag(flags, "H")),
          w(size_flag(flags, plain ? "n" : "W")) {
        const std::string other =
            first_given(flags, {"N", "C", "H", "W", "layout_in", "layout_out"});
        if (plain && !other.empty()) {
            throw std::invalid_argument("'" + other + "' cannot be combined with '" +
                                        first_given(flags, {"batch", "m", "n"}) + "'");
        }
        if (flags.was_given("layout_out")) {
            flags.get_choice("layout_out", {to.c_str()});
        }
    }

    template <typename T>
    HostTensor<T> tensor(const std::string& layout) const {
        return layout == "NCHW" ? HostTensor<T>({n, c, h, w}) : HostTensor<T>({n, h, w, c});
    }
    long_index_t height() const { return from == "NCHW" ? c : h * w; }
    long_index_t width() const { return from == "NCHW" ? h * w : c; }

    bool plain;
    std::string from, to;
    long_index_t n, c, h, w;
};

template <typename T>
const char* transpose(const std::string& pipeline, const T* x, T* y, const images& job,
                      hipStream_t stream) {
    if (pipeline == "0") {
        transpose_with<RegisterPipeline>(x, y, job.n, job.height(), job.width(), stream);
        return "register pipeline";
    }
    if (pipeline == "1") {
        transpose_with<LdsPipeline>(x, y, job.n, job.height(), job.width(), stream);
        return "LDS pipeline";
    }
    return batched_transpose(x, y, job.n, job.height(), job.width(), stream);
}

template <typename T>
bool run_transpose(const ArgParser& flags) {
    const settings run(flags);
    const images job(flags);
    const std::string pipeline = flags.get_choice("pipeline", {"auto", "0", "1"});
    const bool print_kernel = flags.get_checked_int("kname", 0, 1) == 1;
    const long_index_t count = job.plain ? open_device(flags, {"batch", "m", "n"}, sizeof(T), 2)
                                         : open_device(flags, {"N", "C", "H", "W"}, sizeof(T), 2);

    HostTensor<T> x = job.tensor<T>(job.from);
    fill_random(x, run.seed);
    const device_input<T> x_device(x, run.offset_in);
    const device_output<T> y_device(count, run.offset_out);

    // Only an element's size matters to a transpose, so types of one size share their kernels.
    using bits =
        std::conditional_t<sizeof(T) == 1, std::uint8_t,
                           std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;
    const char* kernel = "";
    measure(run, 2.0 * sizeof(T) * count, [&](hipStream_t stream) {
        kernel = transpose(pipeline, reinterpret_cast<const bits*>(x_device.data()),
                           reinterpret_cast<bits*>(y_device.data()), job, stream);
    });
    if (print_kernel) {
        std::printf("kernel: %s\n", kernel);
    }
    if (!run.verify) {
        return true;
    }
    HostTensor<T> y = job.tensor<T>(job.to);
    reference_batched_transpose(x, y, job.from, job.to);
    return y_device.report(y);
}

const char* type_flag(const ArgParser& flags) {
    if (flags.was_given("pr") && flags.was_given("prec") &&
        flags.get_str("pr") != flags.get_str("prec")) {
        throw std::invalid_argument("'" + first_given(flags, {"pr"}) + "' contradicts '" +
                                    first_given(flags, {"prec"}) + "'");
    }
    return flags.was_given("pr") ? "pr" : "prec";
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("N", "1", "images")
        .insert("C", "64", "channels")
        .insert("H", "18", "image height")
        .insert("W", "64", "image width")
        .insert("layout_in", "NCHW", "NCHW or NHWC")
        .insert("layout_out", "NHWC", "the other of the two")
        .insert("batch", "1", "instead of the flags above: matrices")
        .insert("m", "64", "rows of each input matrix")
        .insert("n", "1152", "columns of each input matrix")
        .insert("pipeline", "auto",
                "auto picks the best kernel; 0 registers and 1 LDS use 64x64 tiles")
        .insert("kname", "0", "1 prints the kernel's name")
        .insert("pr", "fp16", "the same as -prec");
    example::add_common_flags(flags, "fp16, bf16, fp32, fp8 or int8", "50", "100");
    return example::run_main(flags, argc, argv, [&] {
        return example::with_type<true>(flags, example::type_flag(flags), [&](auto type) {
            return example::run_transpose<decltype(type)>(flags);
        });
    });
}
