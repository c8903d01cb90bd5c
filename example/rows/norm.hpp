// The driver of layer normalisation, which is Centred, and of RMS normalisation.
#pragma once

#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/rmsnorm2d.hpp"
#include "rows/codes.hpp"

#include <cfloat>
#include <cstdlib>
#include <optional>

namespace example {

/// The flags that only the norms have.
template <bool Centred>
struct norm_options {
    static constexpr const char* save_flag = Centred ? "save_mv" : "save_rms";

    /// The two arguments are the defaults of their flags.
    static void add_to(ArgParser& flags, const char* fadd, const char* fquant) {
        flags.insert("e", "1e-5", "epsilon")
            .insert(save_flag, "0", "1 also writes each row's statistics")
            .insert("fadd", fadd, "1 adds a residual first and stores the sum, 2 only adds it")
            .insert("y_stride", "-1", "the output's row stride")
            .insert("xr_stride", "-1", "the residual's row stride")
            .insert("yr_stride", "-1", "the stored sum's row stride")
            .insert("prec_i", "fp16", "the same as -prec")
            .insert("prec_sm", "auto", "the smoothing factors' type: auto or fp32")
            .insert("prec_sy", "auto", "the scales' type: auto or fp32")
            .insert("save_unquant", "0", "1 also stores the result that -fquant quantises");
        if (Centred) {
            flags.insert("xbias", "0", "only 0: a bias on the input is not supported");
        }
        code_options::add_to(flags, fquant);
    }

    explicit norm_options(const ArgParser& flags)
        : saves(flags.get_checked_int(save_flag, 0, 1) == 1),
          fadd(flags.get_checked_int("fadd", 0, 2)),
          codes(flags, flags.get_str(either_flag(flags, "prec_i", "prec"))),
          stores_y(flags.get_checked_int("save_unquant", 0, 1) == 1 || !codes.quantizes()) {
        const auto only = [&](const char* flag, const std::string& value, const std::string& other,
                              const std::string& feature) {
            if (flags.get_str(flag) != value && flags.get_str(flag) != other) {
                refuse(flags, flag, feature + " is not supported");
            }
        };
        if (Centred) {
            only("xbias", "0", "0", "a bias on the input");
        }
        only("prec_sm", "auto", "fp32", "a type other than fp32");
        only("prec_sy", "auto", "fp32", "a type other than fp32");

        const std::string text = flags.get_str("e");
        char* end = nullptr;
        epsilon = std::strtof(text.c_str(), &end);
        if (text.empty() || *end != '\0' || !(epsilon >= 0 && epsilon <= FLT_MAX)) {
            refuse(flags, "e", "expected a finite number that is not negative");
        }

        for (const auto& [flag, used] : {std::pair{"xr_stride", adds()}, {"yr_stride", stores()}}) {
            if (used) {
                strides.push_back(flag);
            } else if (flags.get_str(flag) != "-1") {
                refuse(flags, flag, "-fadd=" + flags.get_str("fadd") + " has no such matrix");
            }
        }
    }
    bool adds() const { return fadd != 0; }
    bool stores() const { return fadd == 1; }

    bool saves;
    long_index_t fadd;
    code_options codes;
    bool stores_y;
    float epsilon = 0;
    std::vector<const char*> strides = {"x_stride", "y_stride"};
};

template <bool Centred, typename T>
bool run_norm(const ArgParser& flags) {
    const norm_options<Centred> options(flags);
    const row_run<T> run(flags, options.strides);
    const long_index_t m = run.m, n = run.n;
    ck_tile::norm_args<T> args{.m = m, .n = n, .epsilon = options.epsilon};
    args.x_stride = run.stride("x_stride");
    args.y_stride = run.stride("y_stride");

    HostTensor<T> x = random_rows<T>(m, n, args.x_stride, run.seed, true);
    HostTensor<T> gamma({n}), beta({Centred ? n : 1});
    fill_random(gamma, run.seed + 1);
    fill_random(beta, run.seed + 2);
    const device_input<T> x_device(x, run.offset_in), gamma_device(gamma, run.offset_in),
        beta_device(beta, run.offset_in);
    const device_rows<T> y_device("y", m, n, args.y_stride, run.offset_out);
    const device_rows<float> mean_device("mean", m, 1, 1, 0), scale_device("inv_std", m, 1, 1, 0);
    args.x = x_device.data();
    args.y = options.stores_y ? y_device.data() : nullptr;
    args.gamma = gamma_device.data();
    args.beta = Centred ? beta_device.data() : nullptr;
    args.mean = options.saves && Centred ? mean_device.data() : nullptr;
    args.inv_std = options.saves ? scale_device.data() : nullptr;

    std::optional<device_input<T>> residual_device;
    std::optional<device_rows<T>> sum_device;
    if (options.adds()) {
        args.residual_stride = run.stride("xr_stride");
        const HostTensor<T> residual =
            random_rows<T>(m, n, args.residual_stride, run.seed + 3, false);
        args.residual = residual_device.emplace(residual, run.offset_in).data();
        // From here on, the host's x is what gets normalised.
        HostTensor<T> sum({m, n});
        for_each_element(m, n, [&](std::size_t i, std::size_t j) {
            sum(i, j) =
                type_convert<T>(type_convert<float>(x(i, j)) + type_convert<float>(residual(i, j)));
        });
        x = std::move(sum);
    }
    if (options.stores()) {
        args.sum_stride = run.stride("yr_stride");
        args.sum = sum_device.emplace("sum", m, n, args.sum_stride, run.offset_out).data();
    }

    const device_codes codes(options.codes, run, args.y_stride);
    const double vectors = 1.0 * sizeof(T) * n + (options.saves ? 1.0 * sizeof(float) * m : 0);
    const double unstored = options.stores_y ? 0 : 1.0 * sizeof(T) * m * n;
    run.time(vectors * (Centred ? 2 : 1) + codes.bytes() - unstored,
             [&](hipStream_t stream, ck_tile::device_workspace workspace) {
                 const auto norm = [&](const auto&... rest) {
                     if constexpr (Centred) {
                         return ck_tile::layernorm(args, rest...);
                     } else {
                         return ck_tile::rmsnorm(args, rest...);
                     }
                 };
                 return options.codes.quantizes() ? codes.pass_to([&](const auto& quantized) {
                     return norm(quantized, stream);
                 })
                                                  : norm(stream, workspace);
             });
    return run.report([&] {
        HostTensor<float> y({m, n}), mean({m}), scale({m});
        if constexpr (Centred) {
            ck_tile::reference_layernorm2d_fwd<T, T, T, float>(x, gamma, beta, y, mean, scale,
                                                               args.epsilon);
        } else {
            ck_tile::reference_rmsnorm2d_fwd<T, T, float>(x, gamma, y, scale, args.epsilon);
        }
        // Beta, which reaches 4, may cancel the rest of an element.
        const tolerance allowed{float_error, Centred ? 4 * float_error : 0};
        return (!options.stores_y || y_device.matches(y.CopyAsType<T>(), allowed)) &&
               (!options.codes.quantizes() || codes.matches(y, allowed)) &&
               (!sum_device || sum_device->matches(x, {0, 0})) &&
               (args.mean == nullptr || mean_device.matches(mean, {float_error, float_error})) &&
               (args.inv_std == nullptr || scale_device.matches(scale, {float_error, 0}));
    });
}

/// The whole of main. The last two arguments are the defaults of their flags.
template <bool Centred>
int norm_main(int argc, char** argv, const char* fadd, const char* fquant) {
    ArgParser flags = row_flags();
    norm_options<Centred>::add_to(flags, fadd, fquant);
    const auto run = [&](auto type) { return run_norm<Centred, decltype(type)>(flags); };
    return row_main(flags, argc, argv, run, "prec_i");
}

} // namespace example
