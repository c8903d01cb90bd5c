// The routing around a mixture of experts' grouped GEMMs: the choice, the sort and the combine.
#pragma once

#include "ck_tile/ops/moe/kernel/combine.hpp"
#include "ck_tile/ops/moe/kernel/sort.hpp"
#include "ck_tile/ops/moe/kernel/topk.hpp"

namespace ck_tile {
namespace moe_impl {

/// The sort reads the ids once for each expert, and the choice its scores once for each of k.
inline constexpr long_index_t most_experts = 4096, most_choices = 2'000'000'000;

/// Returns tokens * k.
CK_TILE_HOST index_t checked_choices(const argument_checker& check, long_index_t tokens,
                                     long_index_t k) {
    check.length("tokens", tokens);
    check.require(0 <= k && k <= most_experts, "k must be 0 to 4096");
    check.require(1.0 * tokens * max(k, 1) <= most_choices, "tokens * k is limited to 2000000000");
    return static_cast<index_t>(tokens * k);
}
CK_TILE_HOST void check_experts(const argument_checker& check, long_index_t experts) {
    check.require(0 <= experts && experts <= most_experts, "experts must be 0 to 4096");
}

} // namespace moe_impl

/// Queues the choice of each token's experts. Scores are floats, and one that is NaN or infinite
/// counts as 0. Of two that are equal the lower expert comes first, so a token's ids always differ.
template <typename T>
CK_TILE_HOST void topk_softmax(const topk_args<T>& args, hipStream_t stream = nullptr) {
    using namespace moe_impl;
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value,
                  "topk_softmax takes fp16, bf16 or fp32");
    constexpr argument_checker check("topk_softmax");
    check_experts(check, args.experts);
    check.require(args.k <= args.experts, "k must not be more than experts");
    const index_t choices = checked_choices(check, args.tokens, args.k);
    const row_shape shape{args.tokens, args.experts};
    check.tensors({reads("logits", shape.tensor(args.logits)),
                   reads("bias", dense_tensor(args.bias, args.experts)).optional(),
                   writes("weights", dense_tensor(args.weights, choices)),
                   writes("ids", dense_tensor(args.ids, choices))});
    const TopkKernel kernel{args.weights, args.ids, static_cast<index_t>(args.k), args.scores,
                            args.renormalize};
    launch_rows(stream, {shape}, kernel, args.logits, in_each_row(args.bias));
}

/// Queues the sort. An expert's choices stay in the order of their tokens, so results repeat.
template <
    typename Kernel = moe_impl::SortKernel> // A template, so that only its callers compile it.
CK_TILE_HOST void moe_sort(const moe_sort_args& args, hipStream_t stream = nullptr) {
    using namespace moe_impl;
    constexpr argument_checker check("moe_sort");
    check_experts(check, args.experts);
    const index_t choices = checked_choices(check, args.tokens, args.k);
    check.tensors({reads("ids", dense_tensor(args.ids, choices)),
                   writes("ends", dense_tensor(args.ends, args.experts)),
                   writes("rows", dense_tensor(args.rows, choices)),
                   writes("places", dense_tensor(args.places, choices))});
    const index_t stretch = integer_least_multiple(integer_divide_ceil(choices, Kernel::warps),
                                                   Kernel::lanes * Kernel::vector);
    launch_tiles<Kernel>(stream, args.experts + 1,
                         typename Kernel::Args{args.ids, args.ends, args.rows, args.places, choices,
                                               static_cast<index_t>(args.experts), stretch,
                                               fast_divisor(static_cast<index_t>(args.k))});
}

/// Queues the combine, which sums in float and in the order of the choices.
template <typename T>
CK_TILE_HOST void moe_combine(const moe_combine_args<T>& args, hipStream_t stream = nullptr) {
    using namespace moe_impl;
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value,
                  "moe_combine takes fp16, bf16 or fp32");
    constexpr argument_checker check("moe_combine");
    const index_t choices = checked_choices(check, args.tokens, args.k);
    const row_shape shape{args.tokens, args.n}, sorted{choices, args.n};
    shape.validate(check);
    check.tensors(
        {reads("x", sorted.tensor(args.x)), reads("weights", dense_tensor(args.weights, choices)),
         reads("places", dense_tensor(args.places, choices)), writes("y", shape.tensor(args.y))});
    const row_matrix<const T> x = sorted.resolved(args.x);
    constexpr index_t each = row_vector<T>::kAlignment;
    const row_launch launch{.shape = shape,
                            .may_cut = true,
                            .has_aligned_pointers =
                                misalignment<each>(x.data) == 0 && x.stride % each == 0};
    launch_rows(stream, launch,
                CombineKernel<T>{x.data, x.stride, args.weights, args.places,
                                 static_cast<index_t>(args.k), choices},
                args.y);
}

} // namespace ck_tile
