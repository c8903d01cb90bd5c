// What a caller tells merge_attention.
#pragma once

#include "ck_tile/ops/attention/arguments.hpp"

namespace ck_tile {

/// The results of `count` attentions of the same queries, each over other keys. P is float, fp16 or
/// bf16. A row whose LSE is minus infinity is empty, and its values are ignored.
template <typename P>
struct attention_parts {
    attention_tensor<const P> o; ///< Of the first part.
    const float* lse = nullptr;  ///< Of the first part: a dense tensor of (batch, head, query).
    long_index_t count = 1;
    /// The elements from one part to the next. -1 stands for those of a dense part.
    long_index_t o_stride = -1, lse_stride = -1;
};

/// Where the merged result goes, and the shape of it and of each part. For packed queries, give a
/// batch of 1 and the packing's rows as `queries`.
template <typename T>
struct merge_attention_args {
    attention_tensor<T> o;
    long_index_t batch = 0, heads = 0, queries = 0;
    long_index_t v_head_size = 0; ///< A multiple of 8.
    float* lse = nullptr;         ///< Optional.
};

} // namespace ck_tile
