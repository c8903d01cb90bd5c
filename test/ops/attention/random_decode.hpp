// Seeded mixes of decode's shapes, caches and splits.
#pragma once

#include "ck_tile/ops/attention_decode.hpp"
#include "fmha/paged_problem.hpp"
#include "random_options.hpp"

namespace ck_tile::test {

/// Runs a problem with these splits, or with no workspace for -1, and returns what is wrong.
template <index_t D, typename Problem>
std::string check_decode(Problem& problem, long_index_t splits, const char* tile = nullptr) {
    const auto args = problem.decode_args();
    const attention_cache cache = problem.cache(splits < 0 ? 5 : splits);
    const fmha::Workspace workspace(splits < 0 ? 0 : attention_decode_workspace_bytes(args, cache));
    const std::string taken = attention_decode_up_to<D>(args, cache, nullptr, workspace);
    return problem.check_forward() + (tile == nullptr || taken == tile ? "" : "It took " + taken);
}

/// Most seeds have the few queries of decode, and some the many of chunked prefill.
template <typename T, typename KV, index_t D, typename F = keep_score>
std::string check_random_decode(std::uint32_t seed) {
    std::mt19937 random(~seed);
    const auto below = [&](index_t end) { return static_cast<index_t>(random() % end); };
    fmha::Options options = random_options(seed, D, D);
    options.dropout = 0;
    options.has_key_counts = below(2) == 0;
    if (below(4) != 0) {
        options.heads = options.kv_heads * (1 + below(5));
        options.queries = 1 + below(3);
        options.batch = below(8) == 0 ? 33 + below(9) : 1 + below(4);
        options.keys = options.batch > 4 ? options.keys : 3 * options.keys;
        options.mask.alignment =
            below(4) == 0 ? options.mask.alignment : mask_alignment::bottom_right;
    } else {
        options.batch = 1 + below(2);
        options.heads = options.kv_heads * (1 + below(3));
        options.queries = options.queries / 4;
        options.keys *= 3;
    }
    if (sizeof(KV) == 1) {
        options.head_size = integer_least_multiple(options.head_size, 16);
        options.v_head_size = integer_least_multiple(options.v_head_size, 16);
    }
    const index_t page_sizes[] = {0, 1, 7, 16, 48, 256};
    fmha::PagedProblem<T, KV, F> problem(options, page_sizes[below(6)]);
    return check_decode<D>(problem, below(2) == 0 ? 0 : below(6) - 1);
}

} // namespace ck_tile::test
