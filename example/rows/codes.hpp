// Quantised results: their flags, their memory on the device, and their check.
#pragma once

#include "ck_tile/ops/rows/fused/reference.hpp"
#include "rows/row_driver.hpp"

namespace example {

struct code_options {
    /// `fquant` is that flag's default.
    static void add_to(ArgParser& flags, const char* fquant) {
        flags.insert("fquant", fquant, "1 smooths the result and quantises it, 2 only quantises it")
            .insert("prec_o", "auto", "with -fquant, int8 or fp8; auto is int8")
            .insert("group", "0", "elements that share a scale: 0 for a row, or 8, 16, ..., 256");
    }

    /// `input_type` is the type of a result that is not quantised.
    code_options(const ArgParser& flags, const std::string& input_type)
        : fquant(flags.get_checked_int("fquant", 0, 2)),
          group(static_cast<index_t>(flags.get_checked_int("group", 0, 256))) {
        if (quantizes()) {
            is_fp8 = flags.get_choice("prec_o", {"auto", "int8", "fp8"}) == "fp8";
        } else if (flags.get_str("prec_o") != "auto" && flags.get_str("prec_o") != input_type) {
            refuse(flags, "prec_o", "an output type that differs from the input's needs -fquant");
        }
        if (group != 0 && (!quantizes() || group < 8 || 256 % group != 0)) {
            refuse(flags, "group",
                   quantizes() ? "expected 0, or a power of two from 8 to 256"
                               : "it needs -fquant");
        }
    }
    bool quantizes() const { return fquant != 0; }
    bool smooths() const { return fquant == 1; }

    long_index_t fquant;
    index_t group;
    bool is_fp8 = false;
};

/// The codes, scales and smoothing factors of a run. Without -fquant it has one row, unused.
class device_codes {
  public:
    template <typename T>
    device_codes(const code_options& options, const row_run<T>& run, long_index_t stride)
        : options_(options), m_(options.quantizes() ? run.m : 1), n_(run.n), stride_(stride),
          groups_(options.group == 0 ? 1 : ck_tile::integer_divide_ceil(n_, options.group)),
          codes_("codes", m_, n_, stride, run.offset_out),
          scales_("scales", m_, groups_, groups_, 0),
          smoothing_(random_rows<float>(1, n_, n_, run.seed + 4, false)),
          smoothing_device_(smoothing_, run.offset_in) {}

    /// What the kernel moves of them.
    double bytes() const {
        const double factors = options_.smooths() ? 4.0 * n_ : 0;
        return options_.quantizes() ? 1.0 * m_ * n_ + 4.0 * m_ * groups_ + factors : 0;
    }

    /// Returns f(quantized_rows<Q>), for the Q of -prec_o.
    template <typename F>
    auto pass_to(const F& f) const {
        return options_.is_fp8 ? f(as<ck_tile::fp8_t>()) : f(as<std::int8_t>());
    }

    /// Whether they quantise `values`, which the kernel may have computed with an `allowed` error.
    bool matches(HostTensor<float> values, tolerance allowed) const {
        const auto codes = codes_.dense();
        const auto scales = scales_.dense();
        if (codes.empty() || scales.empty()) {
            return false;
        }
        if (options_.smooths()) {
            for_each_element(
                m_, n_, [&](std::size_t i, std::size_t j) { values(i, j) *= smoothing_(0, j); });
            allowed.absolute *= 4; // The largest factor.
        }
        return pass_to([&]<typename Q>(const ck_tile::quantized_rows<Q>&) {
            std::vector<Q> typed(codes.size());
            std::transform(codes.begin(), codes.end(), typed.begin(),
                           [](std::uint8_t code) { return ck_tile::bit_cast<Q>(code); });
            return ck_tile::check_quantized(values, typed, scales, options_.group, allowed.relative,
                                            allowed.absolute);
        });
    }

  private:
    template <typename Q>
    ck_tile::quantized_rows<Q> as() const {
        return {{reinterpret_cast<Q*>(codes_.data()), stride_},
                scales_.data(),
                options_.group,
                options_.smooths() ? smoothing_device_.data() : nullptr};
    }

    code_options options_;
    long_index_t m_, n_, stride_, groups_;
    device_rows<std::uint8_t> codes_;
    device_rows<float> scales_;
    HostTensor<float> smoothing_;
    device_input<float> smoothing_device_;
};

} // namespace example
