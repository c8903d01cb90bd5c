// A GEMM of scaled 8-bit operands, or of bf16 activations and 4-bit weights.
#include "ck_tile/ops/gemm/repack_int4.hpp"
#include "gemm/run_with_options.hpp"

namespace example {
namespace {

using namespace ck_tile;

struct quant_flags {
    explicit quant_flags(const ArgParser& flags)
        : run(flags), m(length_flag(flags, "m")), n(length_flag(flags, "n")),
          k(length_flag(flags, "k")),
          mode(flags.get_choice("quant_mode", {"tensor", "rowcol", "block"})),
          group_size(std::stoi(flags.get_choice("group_size", {"32", "64", "128", "256"}))),
          split_k(static_cast<index_t>(flags.get_checked_int("split_k", 0, INT32_MAX))) {
        if (flags.was_given("group_size") && (mode != "block" || flags.get_str("prec") != "int4")) {
            throw std::invalid_argument(
                "-group_size is only for -prec=int4 with -quant_mode=block");
        }
    }

    settings run;
    long_index_t m, n, k;
    std::string mode;
    index_t group_size, split_k;
};

template <typename T>
bool run_scaled(const quant_flags& f) {
    const long_index_t m = f.m, n = f.n, k = f.k;
    const double bytes = (1.0 * m + n) * k + 2.0 * m * n;
    open_device("a GEMM of these sizes ", bytes, 3);

    // A scale covers `a_rows` of A or `b_columns` of B, by `depth` along k.
    const bool by_blocks = f.mode == "block", by_tensor = f.mode == "tensor";
    const long_index_t a_rows = by_tensor ? m : 1, b_columns = by_tensor ? n : by_blocks ? 128 : 1;
    const long_index_t depth = by_blocks ? 128 : k, blocks = integer_divide_ceil(k, depth);
    const float largest = std::is_integral_v<T> ? 128 : 1;
    const auto a = random_operand<T>(m * k, f.run, 0), b = random_operand<T>(n * k, f.run, 1);
    const auto a_scales = random_scales(m / a_rows * blocks, largest, f.run, 2);
    const auto b_scales =
        random_scales(integer_divide_ceil(n, b_columns) * blocks, largest, f.run, 3);
    const device_output<bf16_t> c(m * n, f.run.offset_out);

    const gemm_args<T, bf16_t> args{.a = {a.device.data()},
                                    .b = {b.device.data(), matrix_layout::column_major},
                                    .c = {c.data()},
                                    .m = m,
                                    .n = n,
                                    .k = k,
                                    .split_k = f.split_k};
    if (by_blocks) {
        const gemm_block_scales scales{{a_scales.device.data()},
                                       {b_scales.device.data(), matrix_layout::column_major}};
        measure_gemm(f.run, args.with(scales), bytes);
    } else {
        const gemm_scales scales{
            {a_scales.device.data(), by_tensor ? scale_per::tensor : scale_per::row},
            {b_scales.device.data(), by_tensor ? scale_per::tensor : scale_per::column}};
        measure_gemm(f.run, args.with(scales), bytes);
    }

    return !f.run.verify || report_gemm<T>(c, m * n, k, [&](long_index_t i) {
        const long_index_t row = i / n, column = i % n;
        double total = 0;
        for (long_index_t block = 0; block < blocks; ++block) {
            double sum = 0;
            for (long_index_t j = block * depth; j < min((block + 1) * depth, k); ++j) {
                sum += a[row * k + j] * b[column * k + j];
            }
            total += sum * a_scales[row / a_rows * blocks + block] *
                     b_scales[column / b_columns * blocks + block];
        }
        return total;
    });
}

/// The weights start as a GPTQ checkpoint would hold them.
bool run_int4(const quant_flags& f) {
    const long_index_t m = f.m, n = f.n, k = f.k;
    open_device("a GEMM of these sizes ", 2.0 * m * (k + n) + 0.5 * (n + 128) * (k + 128), 3);

    const long_index_t group_size = f.mode == "block" ? f.group_size : k;
    const long_index_t groups = integer_divide_ceil(k, group_size),
                       words = integer_divide_ceil(n, 8);
    const auto random_words = [&](long_index_t count, int number) {
        HostTensor<std::uint8_t> bytes({4 * count});
        fill_random(bytes, f.run.seed + number);
        std::vector<std::int32_t> all(count);
        std::memcpy(all.data(), bytes.data(), bytes.size());
        return all;
    };
    const auto qweight = random_words(integer_divide_ceil(k, 8) * n, 1);
    auto qzeros = random_words(groups * words, 2);
    auto scales = random_scales<bf16_t>(groups * n, 16, f.run, 3).host.mData;
    if (f.mode == "tensor") {
        std::fill(qzeros.begin(), qzeros.end(), 0x77777777);
        std::fill(scales.begin() + 1, scales.end(), scales[0]);
    }

    const std::vector<std::uint8_t> packed = repack_int4(
        int4_checkpoint<bf16_t>{int4_source::gptq, qweight, qzeros, scales, k, n, group_size});
    const DeviceMem on_device(packed.size());
    on_device.ToDevice(packed.data());
    const int4_weights weights{read_int4_layout(packed.data(), packed.size()),
                               on_device.GetDeviceBuffer()};
    const auto a = random_operand<bf16_t>(m * k, f.run, 0);
    const device_output<bf16_t> c(m * n, f.run.offset_out);
    const gemm_args<bf16_t> args{
        .a = {a.device.data()}, .c = {c.data()}, .m = m, .n = n, .k = k, .split_k = f.split_k};
    measure_gemm(f.run, args.with(weights), 2.0 * m * (k + n) + static_cast<double>(packed.size()));

    if (!f.run.verify) {
        return true;
    }
    return report_gemm<bf16_t>(c, m * n, k, [&](long_index_t i) {
        const long_index_t row = i / n, column = i % n;
        double sum = 0;
        for (long_index_t j = 0; j < k; ++j) {
            const long_index_t group = j / group_size;
            const int code = qweight[j / 8 * n + column] >> j % 8 * 4 & 15;
            const int zero = ((qzeros[group * words + column / 8] >> column % 8 * 4 & 15) + 1) & 15;
            const float weight =
                static_cast<float>(code - zero) * type_convert<float>(scales[group * n + column]);
            sum += a[row * k + j] * type_convert<float>(type_convert<bf16_t>(weight));
        }
        return sum;
    });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    using namespace ck_tile;
    ArgParser flags;
    flags.insert("m", is_emulated() ? "100" : "4096", "rows of A and C")
        .insert("n", is_emulated() ? "256" : "4096", "columns of B and C")
        .insert("k", is_emulated() ? "384" : "4096", "columns of A and rows of B")
        .insert("quant_mode", "block",
                "a scale for each tensor, for each row and column (rowcol), or for each block")
        .insert("group_size", "128", "the length of int4's blocks along k: 32, 64, 128 or 256")
        .insert("split_k", "0", "blocks that share a tile's sum; 0 chooses by rule");
    example::add_common_flags(flags, "fp8, int8 or int4", "50", "100");
    return example::run_main(flags, argc, argv, [&] {
        const std::string type = flags.get_choice("prec", {"fp8", "int8", "int4"});
        return (type == "fp8"    ? example::run_scaled<fp8_t>
                : type == "int8" ? example::run_scaled<std::int8_t>
                                 : example::run_int4)(example::quant_flags(flags));
    });
}
