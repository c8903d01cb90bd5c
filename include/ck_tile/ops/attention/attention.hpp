// Attention's forward pass: the host functions.
#pragma once

#include "ck_tile/host/launch_ring.hpp"
#include "ck_tile/ops/attention/kernel/forward_hopper.hpp"
#include "ck_tile/ops/attention/kernel/forward_portable.hpp"
#include "ck_tile/ops/attention/plan.hpp"
#include "ck_tile/ops/attention/tuning.hpp"

namespace ck_tile {
namespace attention_impl {

/// Returns the tile's name, or null if the device is no Hopper.
template <typename Shape, bool IsPlain, typename T, typename F>
CK_TILE_HOST const char* launch_on_hopper(const attention_job<T, F>& job, hipStream_t stream) {
    using Kernel = HopperForwardKernel<T, F, Shape, IsPlain>;
    if (!can_launch_ring<Kernel>()) {
        return nullptr;
    }
    const Kernel kernel(job, multiprocessor_count());
    launch_ring(stream, kernel, kernel.pass.order.blocks());
    return Shape::kName;
}

/// Only the first of the Shapes has a kernel with the options that change scores or weights.
template <typename First, typename... Others, typename T, typename F>
CK_TILE_HOST const char* launch_best_on_hopper(tuple<First, Others...>,
                                               const attention_job<T, F>& job, hipStream_t stream) {
    if constexpr (std::is_same_v<F, keep_score>) {
        if (!job.rules.scores.changes_scores && job.rules.dropout.rate == 0) {
            auto launch = launch_on_hopper<First, true, T, F>;
            if constexpr (sizeof...(Others) > 0) {
                const index_t blocks = multiprocessor_count();
                double least = forward_time<First>(job.rules, blocks);
                const auto consider = [&](double time, auto other) {
                    launch = time < least ? other : launch;
                    least = min(least, time);
                };
                (consider(forward_time<Others>(job.rules, blocks),
                          launch_on_hopper<Others, true, T, F>),
                 ...);
            }
            return launch(job, stream);
        }
    }
    return launch_on_hopper<First, false>(job, stream);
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
        if (const char* name =
                launch_best_on_hopper(tuning::hopper_forward<D, Dv>(), job, stream)) {
            return name;
        }
    }
    using Shape = tuning::portable_forward<D, Dv>;
    const PortableForwardKernel<T, F, Shape> kernel(job,
                                                    Shape::kMinBlocks * multiprocessor_count());
    launch_main_loop(stream, kernel, kernel);
    return "portable";
}

} // namespace attention_impl

/// Queues attention's forward pass, and returns the name of its kernel. It throws
/// std::invalid_argument, before anything is written, for an argument that is wrong.
template <typename T, typename F>
CK_TILE_HOST const char* attention(const attention_args<T, F>& args, hipStream_t stream = nullptr) {
    const attention_impl::attention_job<T, F> job("attention", args);
    return attention_impl::with_head_sizes(job.q.columns, job.v.columns, [&](auto d, auto dv) {
        return attention_impl::launch_forward<decltype(d)::value, decltype(dv)::value>(job, stream);
    });
}

/// The same for head sizes up to these. It compiles the kernels of one size, and `attention` of
/// six.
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
