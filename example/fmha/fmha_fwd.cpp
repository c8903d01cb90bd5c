#include "ck_tile/ops/attention_decode.hpp"
#include "fmha/flags.hpp"
#include "fmha/kernels.hpp"
#include "fmha/paged_problem.hpp"
#include "fmha/report.hpp"

namespace fmha {
namespace {

template <typename T, typename Launch>
bool measure_and_check(const example::settings& run, Problem<T>& problem, Launch launch) {
    const char* kernel = "";
    measure(run.warmup, run.repeat, work_of(problem),
            [&](hipStream_t stream) { kernel = launch(stream); });
    std::printf("kernel: %s\n", kernel);
    return !run.verify || report(problem.check_forward(check_step(problem.options)));
}

template <typename T>
bool run_forward(const ArgParser& flags) {
    const example::settings run(flags);
    Options options = options_of(flags, run);
    options.has_lse = is_on(flags, "lse");
    const auto page_size =
        static_cast<index_t>(flags.get_checked_int("page_block_size", 0, 1 << 20));
    const long_index_t splits = flags.get_checked_int("num_splits", 0, 1024);
    if (page_size == 0 && (splits == 1 || !flags.was_given("num_splits"))) {
        open_device(options, 1);
        Problem<T> problem(options);
        const auto args = problem.args();
        return measure_and_check(run, problem,
                                 [&](hipStream_t stream) { return forward(args, stream); });
    }

    require(flags, "p_drop", options.dropout == 0,
            "there is no dropout with -page_block_size or -num_splits");
    Options in_whole_pages = options;
    in_whole_pages.keys += 2 * page_size;
    open_device(in_whole_pages, 2);
    PagedProblem<T> problem(options, page_size);
    const auto args = problem.decode_args();
    const attention_cache cache = problem.cache(splits);
    const DeviceMem workspace(attention_decode_workspace_bytes(args, cache));
    return measure_and_check(run, problem, [&](hipStream_t stream) {
        return decode(args, cache, stream,
                      {workspace.GetDeviceBuffer(), workspace.GetBufferSize()});
    });
}

} // namespace
} // namespace fmha

int main(int argc, char** argv) {
    using namespace fmha;
    ArgParser flags;
    add_flags(flags);
    flags.insert("lse", "0", "1 also stores and checks each row's LSE")
        .insert("page_block_size", "0",
                "rows in each of the shuffled pages of K and V; 0 is no pages")
        .insert("num_splits", "0",
                "parts of each sequence's keys; 0 chooses by rule.\n"
                "Without pages, they are split only if this is given");
    return example::run_main(flags, argc, argv, [&] {
        const bool is_fp16 = flags.get_choice("prec", {"fp16", "bf16"}) == "fp16";
        return (is_fp16 ? run_forward<fp16_t> : run_forward<bf16_t>)(flags);
    });
}
