// What the attention programs share: the test for memory, the rates and the verdict.
#pragma once

#include "common/driver.hpp"
#include "fmha/problem.hpp"

namespace fmha {

/// The elements of Q, K, V and O, if every sequence has its greatest length.
inline double most_elements(const Options& o) {
    return (1.0 * o.queries * o.heads + 1.0 * o.keys * o.kv_heads) * o.batch *
           (o.head_size + o.v_head_size);
}

/// Finds the device, and refuses a problem that would not fit so many times.
inline void open_device(const Options& o, int copies) {
    const double bias = o.has_bias ? 1.0 * o.heads * o.queries * o.keys : 0;
    example::open_device("an attention of these sizes ", 2 * (copies * most_elements(o) + bias), 1);
}

/// The bytes of Q, K, V and O, and the forward pass's operations on the keys that the mask shows.
struct Work {
    double bytes = 0, flop = 0;
};

template <typename T>
Work work_of(Problem<T>& problem) {
    const Options& o = problem.options;
    const reference_attention<T> rows(problem.args(Side::host));
    const double columns = o.head_size + o.v_head_size;
    Work work;
    for (index_t b = 0; b < o.batch; ++b) {
        const long_index_t queries = rows.queries_of(b).count, keys = rows.keys_of(b).count;
        const long_index_t shift =
            o.mask.alignment == mask_alignment::top_left ? 0 : keys - queries;
        for (long_index_t at = shift; at < shift + queries; ++at) {
            const long_index_t first = o.mask.left < 0 ? 0 : max(at - o.mask.left, 0);
            const long_index_t end = o.mask.right < 0 ? keys : min(at + o.mask.right + 1, keys);
            work.flop += 2 * columns * o.heads * static_cast<double>(max(end - first, 0));
        }
        work.bytes +=
            sizeof(T) * columns * static_cast<double>(queries * o.heads + keys * o.kv_heads);
    }
    return work;
}

/// Times launch(stream), and prints the rates.
template <typename Launch>
void measure(int warmup, int repeat, Work work, Launch launch) {
    const float ms = launch_kernel(stream_config{nullptr, true, 0, warmup, repeat},
                                   [&](const stream_config& config) { launch(config.stream_id_); });
    example::print_rates(ms, work.bytes, work.flop);
}

/// Returns the step between checked queries that keeps the reference to about a second, or to 16
/// queries.
inline long_index_t check_step(const Options& o) {
    constexpr double budget = 2e8;
    const double queries = 1.0 * o.batch * o.heads * o.queries;
    const double products = queries * o.keys * (o.head_size + o.v_head_size);
    return 1 + static_cast<long_index_t>(std::min(products / budget, queries / 16));
}

/// Prints the verdict on a check's complaints, and returns whether there were none.
inline bool report(const std::string& complaints) {
    if (!complaints.empty()) {
        std::fprintf(stderr, "error: %s\n", complaints.c_str());
    }
    std::printf("valid:%c\n", complaints.empty() ? 'y' : 'n');
    return complaints.empty();
}

} // namespace fmha
