#include "fmha/backward_problem.hpp"
#include "fmha/flags.hpp"
#include "fmha/kernels.hpp"
#include "fmha/report.hpp"

namespace fmha {
namespace {

template <typename T>
bool run_backward(const ArgParser& flags) {
    const example::settings run(flags);
    const Options options = options_of(flags, run);
    const bool deterministic = is_on(flags, "deterministic");
    open_device(options, 3); // The tensors, their gradients and the workspace.
    BackwardProblem<T> problem(options, deterministic);
    forward(problem.args(), nullptr);

    const char* kernel = "";
    const auto launch = [&](hipStream_t stream) {
        kernel = backward(problem.args(), problem.gradients(), stream, problem.workspace());
    };
    const Work of_forward = work_of(problem);
    measure(run.warmup, run.repeat, {2 * of_forward.bytes, 2.5 * of_forward.flop}, launch);
    std::printf("kernel: %s\n", kernel);
    if (!run.verify) {
        return true;
    }
    if (const long_index_t step = check_step(options); step > 1) {
        problem.thin_out(step);
        launch(nullptr);
    }
    return report(problem.check_backward());
}

} // namespace
} // namespace fmha

int main(int argc, char** argv) {
    using namespace fmha;
    ArgParser flags;
    add_flags(flags);
    flags.insert("deterministic", "0", "1 gives the same bits in every run");
    return example::run_main(flags, argc, argv, [&] {
        const bool is_fp16 = flags.get_choice("prec", {"fp16", "bf16"}) == "fp16";
        return (is_fp16 ? run_backward<fp16_t> : run_backward<bf16_t>)(flags);
    });
}
