// What attention's backward pass takes beside the forward's arguments.
#pragma once

#include "ck_tile/ops/attention/arguments.hpp"

namespace ck_tile {

/// Each gradient has the shape of its tensor, and strides of its own.
template <typename T>
struct attention_gradients {
    attention_tensor<const T> d_o; ///< The input: the gradient of O.
    attention_tensor<T> d_q, d_k, d_v;
    float* d_sinks = nullptr; ///< Optional: one for each head.
    /// Whether the same call on the same kind of device must give the same bits.
    bool deterministic = false;
};

} // namespace ck_tile
