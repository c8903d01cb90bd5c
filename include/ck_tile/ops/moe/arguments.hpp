// The arguments of a mixture of experts' routing. Every pointer is to device memory.
#pragma once

#include "ck_tile/host/launch_rows.hpp"

namespace ck_tile {

/// What turns a token's logits into its scores.
enum class routing_scores { softmax, sigmoid };

/// Chooses the k experts with the highest scores for each token.
template <typename T>
struct topk_args {
    row_matrix<const T> logits; ///< tokens x experts.
    float* weights = nullptr;   ///< Receives the chosen scores, tokens x k, best first.
    index_t* ids = nullptr;     ///< Receives their experts.
    long_index_t tokens = 0, experts = 0, k = 0;
    routing_scores scores = routing_scores::softmax;
    /// Whether a token's weights are divided by their sum, if that is positive.
    bool renormalize = false;
    /// Optional. One for each expert, which is added to its score for the choice alone.
    const float* bias = nullptr;
};

/// Sorts the tokens' choices by expert. A choice whose id is not an expert's, such as -1, is
/// dropped.
struct moe_sort_args {
    const index_t* ids = nullptr; ///< tokens x k.
    long_index_t tokens = 0, k = 0, experts = 0;
    /// Receives where each expert's choices end in the sorted order, as gemm_groups takes it.
    index_t* ends = nullptr;
    /// Receives the token of each of the tokens * k sorted choices, as gemm_gather takes it. Past
    /// the last end it is -1.
    index_t* rows = nullptr;
    /// Receives each choice's place in the sorted order, tokens x k, or -1 if it was dropped.
    index_t* places = nullptr;
};

/// y[token] = the sum over its choices of weight * x[place].
template <typename T>
struct moe_combine_args {
    row_matrix<const T> x; ///< The experts' results, tokens * k rows of n.
    const float* weights = nullptr;
    const index_t* places = nullptr; ///< A choice whose place is no row of x adds nothing.
    row_matrix<T> y;
    long_index_t tokens = 0, k = 0, n = 0;
};

} // namespace ck_tile
