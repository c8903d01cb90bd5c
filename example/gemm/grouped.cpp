// A GEMM that is cut into groups, whose sizes the kernel reads from device memory.
#include "gemm/run_with_options.hpp"

namespace example {
namespace {

using namespace ck_tile;

std::vector<index_t> ends_flag(const ArgParser& flags) {
    std::vector<index_t> ends;
    long_index_t end = 0;
    for (const int size : flags.get_int_vec("Ms")) {
        end += size;
        if (size < 0 || end > 2'000'000'000) {
            throw std::invalid_argument(
                "-Ms: the sizes must not be negative, and add up to at most 2000000000");
        }
        ends.push_back(static_cast<index_t>(end));
    }
    if (ends.empty()) {
        throw std::invalid_argument("-Ms needs at least one size");
    }
    return ends;
}

/// 8-bit operands have a scale for each row of A and each column of B.
template <typename T, typename C>
bool run_grouped(const ArgParser& flags) {
    const settings run(flags);
    const std::vector<index_t> ends = ends_flag(flags);
    const std::string name = flags.get_choice("cut", {"m", "n", "k"});
    if (flags.was_given(name)) {
        throw std::invalid_argument("-" + name +
                                    " is the length that is cut, so it is the sum of -Ms");
    }
    const group_cut cut = name == "m" ? group_cut::m : name == "n" ? group_cut::n : group_cut::k;
    const auto length = [&](const char* of) {
        return name == of ? ends.back() : length_flag(flags, of);
    };
    const long_index_t m = length("m"), n = length("n"), k = length("k");
    const auto groups = static_cast<long_index_t>(ends.size());

    // The matrix that lacks the length which is cut has a batch for each group. A cut along k is a
    // weight gradient, whose operands both have k as their slow dimension.
    const bool cuts_k = cut == group_cut::k;
    const matrix_shape a_shape{m, k, cuts_k}, b_shape{k, n, !cuts_k};
    const long_index_t a_batches = cut == group_cut::n ? groups : 1,
                       b_batches = cut == group_cut::m ? groups : 1;
    const long_index_t c_batches = cuts_k ? groups : 1;
    const double bytes = (1.0 * a_batches * m + 1.0 * b_batches * n) * k * sizeof(T) +
                         1.0 * c_batches * m * n * sizeof(C);
    open_device("a GEMM of these sizes ", bytes, 3);

    const auto a = random_operand<T>(a_batches * m * k, run, 0),
               b = random_operand<T>(b_batches * n * k, run, 1);
    const long_index_t a_sets = cut == group_cut::m ? 1 : groups,
                       b_sets = cut == group_cut::n ? 1 : groups;
    const auto a_scales = random_scales(a_sets * m, 1, run, 2),
               b_scales = random_scales(b_sets * n, 1, run, 3);
    const DeviceMem device_ends(ends.size() * sizeof(index_t));
    device_ends.ToDevice(ends.data());
    const device_output<C> c(c_batches * m * n, run.offset_out);

    const auto args =
        gemm_args<T, C>{
            a_shape.on(a.device.data()), b_shape.on(b.device.data()), {c.data()}, m, n, k, groups}
            .with(gemm_groups{static_cast<const index_t*>(device_ends.GetDeviceBuffer()), cut});
    if constexpr (sizeof(T) == 1) {
        const gemm_scales scales{{a_scales.device.data(), scale_per::row},
                                 {b_scales.device.data(), scale_per::column}};
        measure_gemm(run, args.with(scales), bytes);
    } else {
        measure_gemm(run, args, bytes);
    }

    return !run.verify || report_gemm<T>(c, c_batches * m * n, k, [&](long_index_t i) {
        const long_index_t row = i / n % m, column = i % n;
        const long_index_t group =
            cuts_k
                ? i / n / m
                : std::ranges::upper_bound(ends, cut == group_cut::m ? row : column) - ends.begin();
        double sum = 0;
        for (long_index_t j = cuts_k && group > 0 ? ends[group - 1] : 0;
             j < (cuts_k ? ends[group] : k); ++j) {
            sum += a[a_shape.at(group % a_batches, row, j)] *
                   b[b_shape.at(group % b_batches, j, column)];
        }
        return sizeof(T) > 1 ? sum
                             : sum * a_scales[group % a_sets * m + row] *
                                   b_scales[group % b_sets * n + column];
    });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    using namespace ck_tile;
    ArgParser flags;
    flags
        .insert("Ms", is_emulated() ? "162,0,77" : "162,0,2577,446,0,83",
                "each group's size along the cut")
        .insert("cut", "m", "the length that the groups divide: m, n or k")
        .insert("m", is_emulated() ? "128" : "4096", "rows of A and C, unless they are cut")
        .insert("n", is_emulated() ? "128" : "4096", "columns of B and C, unless they are cut")
        .insert("k", is_emulated() ? "128" : "2048",
                "columns of A and rows of B, unless they are cut");
    example::add_common_flags(flags, "fp16, bf16, or fp8, which is scaled and gives bf16", "50",
                              "100");
    return example::run_main(flags, argc, argv, [&] {
        const std::string type = flags.get_choice("prec", {"fp16", "bf16", "fp8"});
        return (type == "fp16"   ? example::run_grouped<fp16_t, fp16_t>
                : type == "bf16" ? example::run_grouped<bf16_t, bf16_t>
                                 : example::run_grouped<fp8_t, bf16_t>)(flags);
    });
}
