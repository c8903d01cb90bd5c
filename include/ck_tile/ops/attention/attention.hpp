// Attention's forward pass: the host functions.
#pragma once

#include "ck_tile/host/launch_ring.hpp"
#include "ck_tile/ops/attention/kernel/forward_hopper.hpp"
#include "ck_tile/ops/attention/kernel/forward_portable.hpp"
#include "ck_tile/ops/attention/tuning.hpp"

namespace ck_tile {
namespace attention_impl {

/// Calls f(number<D>, number<Dv>) for the smallest head sizes that have kernels and hold these.
template <typename Call>
CK_TILE_HOST auto with_head_sizes(long_index_t d, long_index_t dv, const Call& f) {
    const long_index_t most = max(d, dv);
    return most <= 64    ? f(number<64>{}, number<64>{})
           : most <= 96  ? f(number<96>{}, number<96>{})
           : most <= 128 ? f(number<128>{}, number<128>{})
           : most > 192  ? f(number<256>{}, number<256>{})
           : dv <= 128   ? f(number<192>{}, number<128>{})
                         : f(number<192>{}, number<192>{});
}
/// The same at compile time.
constexpr index_t kernel_head_size(index_t d, index_t dv) {
    const index_t most = max(d, dv);
    return most <= 128 ? max(integer_least_multiple(most, 32), 64)
                       : integer_least_multiple(most, 64);
}
constexpr index_t kernel_v_head_size(index_t d, index_t dv) {
    return kernel_head_size(d, dv) == 192 && dv <= 128 ? 128 : kernel_head_size(d, dv);
}

template <index_t D, index_t Dv, typename T, typename F>
CK_TILE_HOST const char* launch_forward(const attention_job<T, F>& job, hipStream_t stream) {
    job.require_apart(writes("o", job.o.memory()), writes("lse", job.lse_memory()).optional());
    if (!job.has_queries()) {
        return "none";
    }
    const auto& rules = job.rules;
    using Order = tile_order<128>;
    job.check.template require<std::length_error>(
        Order::count_of(rules.batch, rules.heads, rules.queries) <= Order::kMaxTiles,
        "the heads of all sequences are limited to 2^30 tiles of 128 queries");
    if constexpr (target::may_have_warpgroups) {
        const auto launch = [&]<bool IsPlain>(bool_constant<IsPlain>) {
            using Kernel = HopperForwardKernel<T, F, tuning::hopper_forward<D, Dv>, IsPlain>;
            if (!can_launch_ring<Kernel>()) {
                return false;
            }
            const Kernel kernel(job, multiprocessor_count());
            launch_ring(stream, kernel, kernel.pass.order.blocks());
            return true;
        };
        const bool is_plain = !rules.scores.changes_scores && rules.dropout.rate == 0;
        if (is_plain ? launch(bool_constant<std::is_same_v<F, keep_score>>{})
                     : launch(bool_constant<false>{})) {
            return "hopper";
        }
    }
    using Shape = tuning::portable_forward<D, Dv>;
    const PortableForwardKernel<T, F, Shape> kernel(job,
                                                    Shape::kMinBlocks * multiprocessor_count());
    launch_main_loop(stream, kernel, kernel);
    return "portable";
}

} // namespace attention_impl

/// Queues attention's forward pass, and returns the name of its main loop. It throws
/// std::invalid_argument, before anything is written, for an argument that is wrong.
template <typename T, typename F>
CK_TILE_HOST const char* attention(const attention_args<T, F>& args, hipStream_t stream = nullptr) {
    const attention_impl::attention_job<T, F> job("attention", args);
    return attention_impl::with_head_sizes(job.q.columns, job.v.columns, [&](auto d, auto dv) {
        return attention_impl::launch_forward<decltype(d)::value, decltype(dv)::value>(job, stream);
    });
}

/// The same for head sizes up to these. It compiles a sixth of the kernels that `attention` does.
template <index_t HeadSize, index_t VHeadSize = HeadSize, typename T, typename F>
CK_TILE_HOST const char* attention_up_to(const attention_args<T, F>& args,
                                         hipStream_t stream = nullptr) {
    using namespace attention_impl;
    static_assert(min(HeadSize, VHeadSize) > 0 && max(HeadSize, VHeadSize) <= max_head_size,
                  "attention's head sizes are from 1 to 256");
    const attention_job<T, F> job("attention", args);
    job.check.require(job.q.columns <= HeadSize && job.v.columns <= VHeadSize,
                      "head_size or v_head_size is above what attention_up_to was compiled for");
    return launch_forward<kernel_head_size(HeadSize, VHeadSize),
                          kernel_v_head_size(HeadSize, VHeadSize)>(job, stream);
}

} // namespace ck_tile
