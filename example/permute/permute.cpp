#include "ck_tile/ops/permute.hpp"
#include "common/buffers.hpp"
#include "common/driver.hpp"

#include <charconv>
#include <numeric>

namespace example {
namespace {

using namespace ck_tile;

std::string quote(const ArgParser& flags, const std::string& name) {
    return "-" + name + "=" + flags.get_str(name);
}

template <typename Int>
std::vector<Int> list_flag(const ArgParser& flags, const char* name, Int least) {
    std::vector<Int> values;
    for (const std::string& item : flags.get_string_vec(name)) {
        const char* const end = item.data() + item.size();
        const auto [stop, error] = std::from_chars(item.data(), end, values.emplace_back());
        if (error != std::errc{} || stop != end || values.back() < least || values.size() > 8) {
            throw std::invalid_argument("'" + quote(flags, name) +
                                        "' must list up to 8 integers of at least " +
                                        std::to_string(least));
        }
    }
    return values;
}

template <typename T>
bool run_permute(const ArgParser& flags) {
    const settings run(flags);
    const bool print_kernel = flags.get_checked_int("kname", 0, 1) == 1;
    const auto shape = list_flag<long_index_t>(flags, "shape", 1);
    const auto perm = list_flag<index_t>(flags, "perm", 0);
    std::vector<index_t> dims(shape.size());
    std::iota(dims.begin(), dims.end(), 0);
    if (dims.empty() || !std::is_permutation(perm.begin(), perm.end(), dims.begin(), dims.end())) {
        throw std::invalid_argument("'" + quote(flags, "perm") + "' must list each dimension of '" +
                                    quote(flags, "shape") + "' once, counting from 0");
    }
    std::vector<long_index_t> permuted(perm.size());
    double bytes = sizeof(T);
    for (std::size_t k = 0; k < perm.size(); ++k) {
        permuted[k] = shape[perm[k]];
        bytes *= static_cast<double>(shape[k]);
    }
    open_device(quote(flags, "shape") + " ", bytes, 2);

    HostTensor<T> x(shape);
    fill_random(x, run.seed);
    const device_input<T> x_device(x, run.offset_in);
    const device_output<T> y_device(x.size(), run.offset_out);

    const char* kernel = "";
    measure(run, 2 * bytes, [&](hipStream_t stream) {
        kernel = permute(x_device.data(), y_device.data(), shape, perm, stream);
    });
    if (print_kernel) {
        std::printf("kernel: %s\n", kernel);
    }
    if (!run.verify) {
        return true;
    }
    HostTensor<T> y(permuted);
    reference_permute(x, y, perm);
    return y_device.report(y);
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("shape", "2,3,4", "the input's lengths, up to 8")
        .insert("perm", "2,1,0", "output dimension k is input dimension perm[k]")
        .insert("kname", "0", "1 prints the kernel's name");
    example::add_common_flags(flags, "fp16, bf16, fp32, fp8 or int8", "5", "20");
    return example::run_main(flags, argc, argv, [&] {
        return example::with_type<true>(
            flags, "prec", [&](auto type) { return example::run_permute<decltype(type)>(flags); });
    });
}
