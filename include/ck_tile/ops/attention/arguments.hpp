// What a caller tells the attention operators.
#pragma once

#include "ck_tile/ops/attention/dropout.hpp"

#include <optional>

namespace ck_tile {

/// A tensor of (batch, row, head, column) whose columns are contiguous. Strides count elements, and
/// -1 stands for the dense one in that order. Each row of a head starts at a multiple of 16 bytes.
template <typename T>
struct attention_tensor {
    T* data = nullptr;
    long_index_t batch_stride = -1, row_stride = -1, head_stride = -1;
};

/// Where the diagonal lies when there are more keys than queries, or fewer.
enum class mask_alignment {
    bottom_right, ///< The last query stands at the last key, as in flash-attn.
    top_left,     ///< The first query stands at the first key, as in PyTorch.
};

/// A query that stands at key p sees the keys from p - left to p + right. -1 is unbounded.
struct attention_mask {
    long_index_t left = -1, right = -1;
    mask_alignment alignment = mask_alignment::bottom_right;

    static constexpr attention_mask
    causal(mask_alignment alignment = mask_alignment::bottom_right) {
        return {-1, 0, alignment};
    }
};

/// Is added to the scores: a tensor of (batch, head, query, key) whose keys are contiguous, at any
/// alignment. A stride of 0 repeats it, and -1 stands for the dense one in that order.
template <typename T>
struct attention_bias {
    const T* data = nullptr;
    long_index_t batch_stride = -1, head_stride = -1, query_stride = -1;
};

/// Sequences of different lengths, packed along the rows. The tensors then have no batch dimension.
struct attention_packing {
    /// batch + 1 row numbers in device memory: sequence b has the rows from starts[b] up to
    /// starts[b + 1]. Each is clamped to the tensor, and one that decreases gives no rows. If those
    /// of the queries decrease, the results of other sequences may be missing too.
    const index_t* starts = nullptr;
    long_index_t rows = 0; ///< Of the whole tensor.
};

/// The score functor that changes nothing. One of your own returns the score to use, or minus
/// infinity to hide the key. It sees only positions that exist, and may see one more than once.
struct keep_score {
    CK_TILE_HOST_DEVICE float operator()(float score, attention_position) const { return score; }
};

/// O = softmax(S) V for each head. S is scale * Q K^T, then the softcap, ALiBi, the bias, the
/// functor and the mask. A query that sees no key gives 0, and an LSE of minus infinity.
template <typename T, typename F = keep_score, typename KV = T>
struct attention_args {
    attention_tensor<const T> q;
    attention_tensor<const KV> k, v;
    attention_tensor<T> o;

    long_index_t batch = 0, heads = 0;
    /// Of each sequence. With packing they are the most that one has: later rows are ignored.
    long_index_t queries = 0, keys = 0;
    long_index_t head_size = 0;    ///< Of Q and K: a multiple of 8 up to 256.
    long_index_t kv_heads = -1;    ///< A divisor of `heads`, for which -1 stands.
    long_index_t v_head_size = -1; ///< Of V and O. -1 stands for head_size.

    std::optional<float> scale{}; ///< 1 / sqrt(head_size) by default.
    attention_mask mask{};

    attention_packing query_packing{}, key_packing{};
    /// Optional: the keys in use of each sequence, in device memory, clamped to those that it has.
    const index_t* key_counts = nullptr;

    float softcap = 0; ///< If positive, a score s becomes softcap * tanh(s / softcap).
    /// Optional: a slope for each head, which adds -slope * |p - key| for a query that stands at p.
    const float* alibi_slopes = nullptr;
    long_index_t alibi_batch_stride = 0;
    attention_bias<T> bias{};
    F score{};

    /// Optional: a score for each head, which joins the softmax of each row but has no value.
    const float* sinks = nullptr;
    attention_dropout dropout{};

    /// Optional: gets the natural log of each softmax's denominator, as a dense tensor of (batch,
    /// head, query), or with packed queries of (head, row).
    float* lse = nullptr;
};

} // namespace ck_tile
