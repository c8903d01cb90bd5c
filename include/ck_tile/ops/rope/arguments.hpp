// The arguments of rope. Every pointer is to device memory.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"

namespace ck_tile {

/// Which two of a head's first R elements turn together.
enum class rope_style {
    neox,        ///< i and i + R / 2, as in Llama.
    interleaved, ///< 2 i and 2 i + 1, as in GPT-J.
};

/// A tensor of (token, head, column) whose columns are contiguous. -1 stands for the dense stride.
template <typename T>
struct token_heads {
    T* data = nullptr;
    long_index_t token_stride = -1, head_stride = -1;
};

/// A tensor of (page, row, head, column) whose columns are contiguous, as attention_decode reads
/// it.
template <typename KV>
struct paged_heads {
    KV* data = nullptr;
    long_index_t page_stride = -1, row_stride = -1, head_stride = -1;
    /// Optional. The cache holds each value divided by scale[head * scale_stride].
    const float* scale = nullptr;
    long_index_t scale_stride = 0;
};

/// Where each token's key and value go.
template <typename KV>
struct rope_cache {
    paged_heads<KV> k, v;
    /// For each token: page * page_size + row. A negative slot marks padding, and stores nothing.
    const std::int64_t* slots = nullptr;
    long_index_t page_size = 0, pages = 0;
};

/// q and k are turned in place, and either may be null. Table is T or float.
template <typename T, typename Table = T>
struct rope_args {
    token_heads<T> q, k;
    token_heads<const T> v;                  ///< Only with a cache, to which it is copied.
    const std::int64_t* positions = nullptr; ///< One for each token.
    /// table_rows x rotary_size, dense. A position's row has the cosines of its angles, and then
    /// their sines.
    const Table* table = nullptr;
    long_index_t table_rows = 0;
    long_index_t tokens = 0, heads = 0, kv_heads = 0, head_size = 0;
    long_index_t rotary_size = -1; ///< R, which is even. -1 stands for head_size.
    rope_style style = rope_style::neox;
    /// Turns the other way, which gives the gradient of q and k.
    bool is_inverse = false;
};

} // namespace ck_tile
