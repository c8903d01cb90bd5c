// Attention's backward pass: the host functions.
#pragma once

#include "ck_tile/ops/attention/attention.hpp"
#include "ck_tile/ops/attention/backward/kernel/hopper.hpp"
#include "ck_tile/ops/attention/backward/kernel/portable.hpp"
#include "ck_tile/ops/attention/backward/kernel/row_kernels.hpp"

namespace ck_tile {
namespace attention_impl {

/// Queues the kernels of one call.
template <index_t D, index_t Dv, typename T, typename F>
class backward_launcher {
  public:
    CK_TILE_HOST backward_launcher(const backward_job<T, F>& job, hipStream_t stream)
        : job_(job), rules_(job.rules), stream_(stream) {}

    CK_TILE_HOST const char* run() const {
        const char* const method =
            job_.has_rows(job_.queries) || job_.has_rows(job_.keys) ? run_main_loops() : "none";
        if (job_.splits > 1 && job_.has_rows(job_.keys)) {
            sum_group(job_.d_k_parts, job_.keys.d_qk);
            sum_group(job_.d_v_parts, job_.d_v);
        }
        if (rules_.keys.counts != nullptr && job_.has_rows(job_.keys)) {
            sequence_rows all = rules_.keys;
            all.counts = nullptr;
            UnusedKeysKernel<T>::Tiles::launch(
                stream_, {rules_.keys, tiled_tensor<T>(job_.keys.d_qk), tiled_tensor<T>(job_.d_v)},
                rules_.batch, job_.keys.heads(), all);
        }
        if (job_.d_sinks != nullptr) {
            launch_tiles<SinkGradientKernel<T, F>>(stream_, rules_.heads, rules_, job_.slots,
                                                   job_.d_sinks);
        }
        return method;
    }

  private:
    template <makes What, bool IsPlain>
    using Hopper =
        HopperBackwardKernel<T, F, tuning::hopper_backward<D, Dv, What, IsPlain>, IsPlain>;

    CK_TILE_HOST const char* run_main_loops() const {
        if constexpr (target::may_have_warpgroups) {
            if (can_launch_ring<Hopper<makes::d_q, false>>()) {
                const bool is_plain = !rules_.scores.changes_scores && rules_.dropout.rate == 0;
                return is_plain ? run_on_hopper<std::is_same_v<F, keep_score>>()
                                : run_on_hopper<false>();
            }
        }
        run_apart<tuning::portable_holds_d_k_and_d_v(D, Dv)>([&]<makes What>() {
            using Shape = tuning::portable_backward<D, Dv, What>;
            const PortableBackwardKernel<T, F, Shape> kernel(job_, Shape::kMinBlocks *
                                                                       multiprocessor_count());
            launch_main_loop(stream_, kernel, kernel);
        });
        return "portable";
    }

    template <bool IsPlain>
    CK_TILE_HOST const char* run_on_hopper() const {
        const auto loop = [&]<makes What>() {
            // dV alone has no second product to overlap.
            const Hopper<What, IsPlain && What != makes::d_v> kernel(job_, multiprocessor_count());
            launch_ring(stream_, kernel, kernel.pass.order.blocks());
        };
        if constexpr (D <= tuning::largest_head_for_all) {
            if (job_.adds_dq && job_.has_rows(job_.queries) && job_.has_rows(job_.keys)) {
                const global_matrix<float> sums = job_.slots.sum_matrices(job_.q.columns);
                const RoundSumsKernel<T, F> last{rules_, job_.slots, sums,
                                                 tiled_tensor<T>(job_.queries.d_qk),
                                                 job_.d_qk_factor()};
                prepare(sums);
                loop.template operator()<makes::all>();
                for_query_tiles(last);
                return "hopper atomic";
            }
        }
        run_apart<tuning::hopper_holds_d_k_and_d_v(D, Dv)>(loop);
        return "hopper";
    }

    /// Makes dQ in one kernel, and dK and dV in one or two others.
    template <bool HoldsBoth, typename Loop>
    CK_TILE_HOST void run_apart(const Loop& loop) const {
        if (job_.has_rows(job_.queries)) {
            prepare({});
            loop.template operator()<makes::d_q>();
        }
        if (job_.has_rows(job_.keys)) {
            if constexpr (HoldsBoth) {
                loop.template operator()<makes::d_k_and_d_v>();
            } else {
                loop.template operator()<makes::d_k>();
                loop.template operator()<makes::d_v>();
            }
        }
    }

    CK_TILE_HOST void prepare(const global_matrix<float>& sums) const {
        for_query_tiles(PrepareKernel<T, F>{rules_, job_.slots, tiled_tensor<const T>(job_.o),
                                            tiled_tensor<const T>(job_.queries.vo), sums});
    }
    CK_TILE_HOST void sum_group(const head_tensor<T>& parts, const head_tensor<T>& sums) const {
        const SumGroupKernel<T> kernel{tiled_tensor<const T>(parts), tiled_tensor<T>(sums),
                                       job_.splits};
        SumGroupKernel<T>::Tiles::launch(stream_, kernel, rules_.batch,
                                         job_.keys.heads() * kernel.blocks_of_head(), rules_.keys);
    }
    template <typename Kernel>
    CK_TILE_HOST void for_query_tiles(const Kernel& kernel) const {
        Kernel::Tiles::launch(stream_, kernel, rules_.batch, rules_.heads, rules_.queries);
    }

    const backward_job<T, F>& job_;
    const attention_rules<T, F>& rules_;
    hipStream_t stream_;
};

} // namespace attention_impl

/// Returns the bytes of workspace that attention_backward needs. It depends on the current
/// device, but on no pointer: those of the tensors may still be null.
template <typename T, typename F>
CK_TILE_HOST std::size_t
attention_backward_workspace_bytes(const attention_args<T, F>& args,
                                   const attention_gradients<T>& gradients) {
    return attention_impl::backward_job<T, F>(args, gradients).workspace_bytes();
}

/// Queues attention's backward pass, and returns the name of its main loop. `args` are those of the
/// forward pass, whose O and LSE are now inputs. It throws std::invalid_argument, before anything
/// is written, for an argument that is wrong.
template <typename T, typename F>
CK_TILE_HOST const char* attention_backward(const attention_args<T, F>& args,
                                            const attention_gradients<T>& gradients,
                                            hipStream_t stream, device_workspace workspace) {
    using namespace attention_impl;
    backward_job<T, F> job(args, gradients);
    job.take(workspace);
    return with_head_sizes(job.q.columns, job.v.columns, [&](auto d, auto dv) {
        return backward_launcher<decltype(d)::value, decltype(dv)::value, T, F>(job, stream).run();
    });
}

/// The same for head sizes up to these. It compiles a sixth of the kernels.
template <index_t HeadSize, index_t VHeadSize = HeadSize, typename T, typename F>
CK_TILE_HOST const char* attention_backward_up_to(const attention_args<T, F>& args,
                                                  const attention_gradients<T>& gradients,
                                                  hipStream_t stream, device_workspace workspace) {
    using namespace attention_impl;
    static_assert(min(HeadSize, VHeadSize) > 0 && max(HeadSize, VHeadSize) <= max_head_size,
                  "attention's head sizes are from 1 to 256");
    backward_job<T, F> job(args, gradients);
    job.check.require(
        job.q.columns <= HeadSize && job.v.columns <= VHeadSize,
        "head_size or v_head_size is above what attention_backward_up_to was compiled for");
    job.take(workspace);
    return backward_launcher<kernel_head_size(HeadSize, VHeadSize),
                             kernel_v_head_size(HeadSize, VHeadSize), T, F>(job, stream)
        .run();
}

} // namespace ck_tile
