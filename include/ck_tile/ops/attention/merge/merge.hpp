// Merging partial results of attention by their LSEs: the host functions.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/attention/job.hpp"
#include "ck_tile/ops/attention/merge/arguments.hpp"
#include "ck_tile/ops/attention/merge/kernel/merge.hpp"

namespace ck_tile {
namespace attention_impl {

/// A call's arguments, checked.
template <typename T>
class merge_job {
    static_assert(is_any_of<T, float, fp16_t, bf16_t>::value,
                  "merge_attention writes float, fp16 or bf16");

  public:
    CK_TILE_HOST explicit merge_job(const merge_attention_args<T>& args) : args_(args) {
        check_.length("batch", args.batch);
        check_.length("heads", args.heads);
        check_.length("queries", args.queries);
        check_.require(args.v_head_size > 0 && args.v_head_size <= 1 << 16 &&
                           args.v_head_size % 8 == 0,
                       "v_head_size must be a multiple of 8 from 8 to 65536");
        const double rows = 1.0 * args.batch * args.heads * args.queries;
        check_.require(rows < 0x1p31, "batch x heads x queries must be below 2^31");
        rows_ = static_cast<index_t>(rows);
    }

    /// Checks a stack of parts against the result.
    template <typename P>
    CK_TILE_HOST stacked_parts<P> checked(const char* o_name, const char* lse_name,
                                          const attention_parts<P>& parts) const {
        static_assert(is_any_of<P, float, fp16_t, bf16_t>::value,
                      "merge_attention reads parts of float, fp16 or bf16");
        check_.require(parts.count >= 0 && parts.count <= max_length, o_name,
                       " must have a count from 0 to 2^29");
        const stacked_parts<P> stack{
            shaped(o_name, parts.o), parts.lse,
            parts.o_stride == -1 ? rows_ * args_.v_head_size : parts.o_stride,
            parts.lse_stride == -1 ? rows_ : parts.lse_stride, static_cast<index_t>(parts.count)};
        check_.require(stack.o_stride * sizeof(P) % 16 == 0, o_name,
                       " must have an o_stride that is a multiple of 16 bytes");

        // Each thread reads its columns of every part before it writes them.
        const head_tensor<const P>& o = stack.o;
        const strided_tensor all(o.data, {{stack.count, stack.o_stride},
                                          {o.batch.length, o.batch.stride},
                                          {o.heads.length, o.heads.stride},
                                          {o.rows.length, o.rows.stride},
                                          {o.columns, 1}});
        check_.tensors({reads(o_name, stack.count == 1 ? o.memory() : all).in_place(),
                        reads(lse_name, strided_tensor(stack.lse, {{stack.count, stack.lse_stride},
                                                                   {rows_, 1}})),
                        writes("o", shaped("o", args_.o).memory()).in_place(),
                        writes("lse", strided_tensor(args_.lse, {{rows_, 1}})).optional()});
        return stack;
    }

    template <typename... Ps>
    CK_TILE_HOST void launch(hipStream_t stream, const stacked_parts<Ps>&... stacks) const {
        const head_tensor<T> o = shaped("o", args_.o);
        const merge_threads threads(o.columns, max(0, stacks.count...));
        for (index_t first = 0; first < rows_;) {
            const index_t rows = min(rows_ - first, threads.most_rows());
            const typename MergeKernel<T>::Args args{
                o,
                args_.lse,
                threads,
                fast_divisor(static_cast<index_t>(args_.heads)),
                fast_divisor(static_cast<index_t>(args_.queries)),
                first,
                rows};
            launch_tiles<MergeKernel<T>>(stream, threads.blocks(rows), args, stacks...);
            first += rows;
        }
    }

  private:
    template <typename U>
    CK_TILE_HOST head_tensor<U> shaped(const char* name, const attention_tensor<U>& x) const {
        return resolved(check_, name, x, args_.batch, args_.queries, args_.heads,
                        args_.v_head_size);
    }

    argument_checker check_{"merge_attention"};
    merge_attention_args<T> args_;
    index_t rows_ = 0;
};

} // namespace attention_impl

/// Queues the merge of partial results into that of an attention over all of their keys. A row with
/// no part that is not empty gives 0, and an LSE of minus infinity. It throws
/// std::invalid_argument, before anything is written, for an argument that is wrong.
template <typename T, typename P>
CK_TILE_HOST void merge_attention(const merge_attention_args<T>& args,
                                  const attention_parts<P>& parts, hipStream_t stream = nullptr) {
    const attention_impl::merge_job<T> job(args);
    job.launch(stream, job.checked("parts.o", "parts.lse", parts));
}

/// The same for parts that lie in two places, and may differ in type and strides. `args.o` may be
/// the very tensor of a single part, but `args.lse` must be an array of its own.
template <typename T, typename P, typename Q>
CK_TILE_HOST void merge_attention(const merge_attention_args<T>& args,
                                  const attention_parts<P>& first, const attention_parts<Q>& second,
                                  hipStream_t stream = nullptr) {
    const attention_impl::merge_job<T> job(args);
    const auto checked_first = job.checked("first.o", "first.lse", first);
    job.launch(stream, checked_first, job.checked("second.o", "second.lse", second));
}

} // namespace ck_tile
