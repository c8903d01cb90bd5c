#include "ck_tile/ops/elementwise.hpp"
#include "common/buffers.hpp"
#include "common/driver.hpp"

namespace example {
namespace {

using namespace ck_tile;

/// An m x n job: the strides of its inputs a and b, and of its output y.
struct matrices {
    explicit matrices(const ArgParser& flags)
        : op(flags.get_choice("op", {"add", "square", "transpose"})), m(size_flag(flags, "m")),
          n(size_flag(flags, "n")) {
        const long_index_t given = flags.get_checked_int("stride", -1, INT64_MAX);
        const long_index_t stride = given == -1 ? n : flags.get_checked_int("stride", n, INT64_MAX);
        const std::string broadcast = op == "add"
                                          ? flags.get_choice("broadcast", {"none", "row", "column"})
                                          : flags.get_choice("broadcast", {"none"});
        a = b = y = {stride, 1};
        if (broadcast != "none") {
            b = {broadcast == "row" ? 0 : 1, broadcast == "row" ? 1 : 0};
        }
        if (op == "transpose") {
            y = {1, m};
        }
    }

    std::string op;
    long_index_t m, n;
    std::vector<long_index_t> a, b, y;
};

template <typename T>
bool run_elementwise(const ArgParser& flags) {
    const settings run(flags);
    const matrices job(flags);
    open_device(flags, {"m", job.a[0] > job.n ? "stride" : "n"}, sizeof(T), 3);

    const bool binary = job.op == "add";
    const std::vector<long_index_t> shape{job.m, job.n};
    HostTensor<T> a(shape, job.a), y(shape, job.y);
    HostTensor<T> b = binary ? HostTensor<T>(shape, job.b) : HostTensor<T>({1});
    fill_random(a, run.seed);
    fill_random(b, run.seed + 1);
    const device_input<T> a_device(a, run.offset_in);
    const device_input<T> b_device(b, run.offset_in);
    const device_output<T> y_device(y.size(), run.offset_out);

    const strided to(y_device.data(), job.y);
    const strided first(a_device.data(), job.a), second(b_device.data(), job.b);
    const long_index_t read_of_b = binary ? (job.b[0] ? job.m : 1) * (job.b[1] ? job.n : 1) : 0;
    measure(run, (2.0 * job.m * job.n + read_of_b) * sizeof(T), [&](hipStream_t stream) {
        if (binary) {
            elementwise(element_wise::Add{}, shape, to, make_tuple(first, second), stream);
        } else if (job.op == "square") {
            elementwise(element_wise::UnarySquare{}, shape, to, make_tuple(first), stream);
        } else {
            elementwise(element_wise::PassThrough{}, shape, to, make_tuple(first), stream);
        }
    });
    if (!run.verify) {
        return true;
    }

    // The gaps between rows must keep their poison.
    std::memset(static_cast<void*>(y.data()), poison, y.size() * sizeof(T));
    const auto compute = [&, square = job.op == "square"](std::size_t i, std::size_t j) {
        const auto x = type_convert<float>(a(i, j));
        y(i, j) = type_convert<T>(binary ? x + type_convert<float>(b(i, j)) : square ? x * x : x);
    };
    make_ParallelTensorFunctor(compute, job.m, job.n)(std::thread::hardware_concurrency());
    return y_device.report(y);
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("m", "1024", "rows")
        .insert("n", "1024", "columns")
        .insert("stride", "-1", "elements from row to row; -1 means n")
        .insert("op", "add", "add, square, or transpose into a dense output")
        .insert("broadcast", "none", "add's second input is one row or one column");
    example::add_common_flags(flags, "fp16, bf16 or fp32", "10", "50");
    return example::run_main(flags, argc, argv, [&] {
        return example::with_type<false>(flags, "prec", [&](auto type) {
            return example::run_elementwise<decltype(type)>(flags);
        });
    });
}
