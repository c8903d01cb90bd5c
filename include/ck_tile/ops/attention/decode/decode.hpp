// Attention on a KV cache, for decode and chunked prefill: the host functions.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/attention/decode/kernel/decode.hpp"
#include "ck_tile/ops/attention/decode/kernel/merge.hpp"
#include "ck_tile/ops/attention/decode/plan.hpp"

namespace ck_tile {
namespace attention_impl {

/// Calls f(Shape{}, name) for the job's tile, whose head size is the least of 64, 128 and 256 that
/// holds HeadSize.
template <index_t HeadSize, typename T, typename F, typename KV, typename Call>
CK_TILE_HOST auto with_decode_shape(const decode_job<T, F, KV>& job, const Call& f) {
    constexpr index_t size = HeadSize <= 64 ? 64 : HeadSize <= 128 ? 128 : 256;
    using Narrow = tuning::narrow_decode<size, sizeof(KV)>;
    return job.rows() <= Narrow::kRows ? f(Narrow{}, "narrow")
                                       : f(tuning::wide_decode<size, sizeof(KV)>{}, "wide");
}
/// The same for the job's own head sizes.
template <typename T, typename F, typename KV, typename Call>
CK_TILE_HOST auto with_any_decode_shape(const decode_job<T, F, KV>& job, const Call& f) {
    const index_t size = max(job.q.columns, job.v.columns);
    return size <= 64    ? with_decode_shape<64>(job, f)
           : size <= 128 ? with_decode_shape<128>(job, f)
                         : with_decode_shape<256>(job, f);
}

template <index_t HeadSize, typename T, typename F, typename KV>
CK_TILE_HOST decode_job<T, F, KV> decode_job_up_to(const attention_args<T, F, KV>& args,
                                                   const attention_cache& cache) {
    static_assert(HeadSize > 0 && HeadSize <= max_head_size,
                  "attention's head sizes are from 1 to 256");
    decode_job<T, F, KV> job(args, cache);
    job.check.require(
        max(job.q.columns, job.v.columns) <= HeadSize,
        "head_size or v_head_size is above what attention_decode_up_to was compiled for");
    return job;
}

/// Its compiled_block_size tells whether the device has clusters, faster than max_cluster_size
/// does.
template <typename>
struct ClusterProbe {
    static constexpr index_t kBlockSize = 64;
    static constexpr bool kIsSupported = target::has_clusters;
    CK_TILE_DEVICE void operator()(index_t) const {}
};

template <typename T, typename F, typename KV>
struct decode_launcher {
    const decode_job<T, F, KV>& job;
    hipStream_t stream;
    device_workspace workspace;

    template <typename Shape>
    CK_TILE_HOST const char* operator()(Shape, const char* name) const {
        job.check_memory(workspace);
        if (!job.has_queries()) {
            return "none";
        }
        const decode_plan plan(job, decode_tile::of<Shape>(), workspace.bytes > 0);
        job.check.require(workspace.bytes >= plan.workspace_bytes(),
                          "workspace is smaller than attention_decode_workspace_bytes");
        job.check.require(reinterpret_cast<std::uintptr_t>(workspace.data) % 16 == 0,
                          "workspace must start at a multiple of 16 bytes");
        const partial_results partials = plan.partials(workspace.data);
        const merge_threads threads(job.o.columns, plan.usual_parts());
        job.check.require(!plan.is_split() || partials.slot_rows() <= threads.most_rows(),
                          "there are too many heads to split: pass no workspace");

        using Kernel = DecodeKernel<T, F, KV, Shape>;
        using Pass = typename Kernel::Pass;
        tile_launch shape{.tiles = plan.blocks(),
                          .lds_bytes = dynamic_lds_bytes<typename Pass::Lds>};
        if constexpr (Shape::kPairsHeads && target::cluster_limit > 1) {
            const bool pairs =
                job.kv_heads() % 2 == 0 && compiled_block_size<ClusterProbe<T>>() > 0;
            shape.cluster = pairs ? 2 : 1;
        }
        launch_tiles<Kernel>(stream, shape,
                             Pass{job.rules, job.q, job.o, job.cache, plan.shares, partials});
        if (plan.is_split()) {
            using Merge = MergeSplitsKernel<T, F>;
            const index_t blocks = threads.blocks(static_cast<index_t>(partials.slot_rows()));
            launch_tiles<Merge>(
                stream, long_index_t{blocks} * plan.records(),
                typename Merge::Args{job.rules, job.o, partials, threads, fast_divisor(blocks),
                                     fast_divisor(partials.tile_rows), plan.shares.tiles,
                                     plan.shares.has_record_per_team});
        }
        return name;
    }
};

template <typename Job>
struct workspace_measure {
    const Job& job;

    template <typename Shape>
    CK_TILE_HOST std::size_t operator()(Shape, const char*) const {
        return job.has_queries()
                   ? decode_plan(job, decode_tile::of<Shape>(), true).workspace_bytes()
                   : 0;
    }
};

} // namespace attention_impl

/// Queues attention on a cache of keys and values, and returns the name of its tile. `args.keys` is
/// the most keys that a sequence may have, and `args.key_counts` says how many each has. With an
/// empty workspace, no sequence is split. It throws std::invalid_argument, before anything is
/// written, for an argument that is wrong.
template <typename T, typename F, typename KV>
CK_TILE_HOST const char*
attention_decode(const attention_args<T, F, KV>& args, const attention_cache& cache,
                 hipStream_t stream = nullptr, device_workspace workspace = {}) {
    using namespace attention_impl;
    const decode_job<T, F, KV> job(args, cache);
    return with_any_decode_shape(job, decode_launcher<T, F, KV>{job, stream, workspace});
}

/// The same for head sizes up to HeadSize. It compiles a third of the kernels.
template <index_t HeadSize, typename T, typename F, typename KV>
CK_TILE_HOST const char*
attention_decode_up_to(const attention_args<T, F, KV>& args, const attention_cache& cache,
                       hipStream_t stream = nullptr, device_workspace workspace = {}) {
    using namespace attention_impl;
    const auto job = decode_job_up_to<HeadSize>(args, cache);
    return with_decode_shape<HeadSize>(job, decode_launcher<T, F, KV>{job, stream, workspace});
}

/// Returns the workspace that attention_decode needs to split, on the current device. It reads no
/// device memory, and compiles no kernel.
template <typename T, typename F, typename KV>
CK_TILE_HOST std::size_t attention_decode_workspace_bytes(const attention_args<T, F, KV>& args,
                                                          const attention_cache& cache) {
    using namespace attention_impl;
    const decode_job<T, F, KV> job(args, cache);
    const workspace_measure<decode_job<T, F, KV>> measure{job};
    // It serves attention_decode_up_to too, whose kernel may be for a larger head size.
    return max(with_decode_shape<64>(job, measure), with_decode_shape<128>(job, measure),
               with_decode_shape<256>(job, measure));
}

} // namespace ck_tile
