// The kernel of merge_attention.
#pragma once

#include "ck_tile/ops/attention/job.hpp"
#include "ck_tile/ops/attention/merge/kernel/merged_row.hpp"

namespace ck_tile::attention_impl {

/// An attention_parts with all of its strides.
template <typename P>
struct stacked_parts {
    head_tensor<const P> o;
    const float* lse;
    long_index_t o_stride, lse_stride;
    index_t count;
};

template <typename T>
struct MergeKernel {
    static constexpr index_t kBlockSize = merge_threads::kBlockSize, kMinBlocks = 4;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;

    /// A launch takes `rows` rows from `first_row` on, in the order of (batch, query, head).
    struct Args {
        head_tensor<T> o;
        float* lse;
        merge_threads threads;
        fast_divisor heads, queries;
        index_t first_row, rows;
    };

    template <typename... Ps>
    CK_TILE_DEVICE void operator()(index_t block, const Args& args,
                                   const stacked_parts<Ps>&... stacks) const {
        const merge_threads::place own = args.threads.of(block);
        merged_row merged(own);
        T* to = nullptr;
        float* lse = nullptr;
        if (own.row < args.rows) {
            const index_t row = args.first_row + own.row, token = args.heads.divide(row);
            const index_t batch = args.queries.divide(token), head = row - token * args.heads;
            const index_t query = token - batch * args.queries;
            const index_t lse_offset = (batch * args.heads + head) * args.queries + query;
            CK_TILE_FOR_EACH(merged.add(row_parts<Ps>{
                stacks.o.data + stacks.o.offset(batch, head, query), stacks.lse + lse_offset,
                stacks.o_stride, stacks.lse_stride, stacks.count}));
            to = args.o.data + args.o.offset(batch, head, query);
            lse = args.lse != nullptr ? args.lse + lse_offset : nullptr;
        }
        merged.store(to, lse);
    }
};

} // namespace ck_tile::attention_impl
