// The routing on the host. The arguments are the operators', with pointers to host memory.
#pragma once

#include "ck_tile/ops/moe/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

namespace ck_tile {

/// Returns one token's scores, in double and without the bias.
template <typename T>
std::vector<double> reference_routing_scores(const topk_args<T>& args, long_index_t token) {
    const T* const logits =
        args.logits.data +
        token * row_shape{args.tokens, args.experts}.resolved(args.logits).stride;
    std::vector<double> scores(args.experts);
    std::transform(logits, logits + args.experts, scores.begin(),
                   [](T x) { return type_convert<float>(x); });
    const double peak = *std::max_element(scores.begin(), scores.end());
    const double total =
        std::accumulate(scores.begin(), scores.end(), 0.0,
                        [&](double sum, double x) { return sum + std::exp(x - peak); });
    for (double& x : scores) {
        x = args.scores == routing_scores::softmax ? std::exp(x - peak) / total
                                                   : 1 / (1 + std::exp(-x));
        x = std::isfinite(x) ? x : 0;
    }
    return scores;
}

/// Whether args.ids and args.weights hold a right result. Two scores that a float's rounding could
/// exchange may come in either order. It prints the first difference.
template <typename T>
bool check_topk(const topk_args<T>& args) {
    constexpr double error = 1e-5;
    for (long_index_t token = 0; token < args.tokens && args.k > 0; ++token) {
        const std::vector<double> scores = reference_routing_scores(args, token);
        std::vector<double> left = scores;
        for (long_index_t e = 0; args.bias != nullptr && e < args.experts; ++e) {
            left[e] += args.bias[e];
        }
        const index_t* const ids = args.ids + token * args.k;
        double total = 0;
        for (long_index_t i = 0; i < args.k; ++i) {
            const auto best = std::max_element(left.begin(), left.end());
            const bool is_close = 0 <= ids[i] && ids[i] < args.experts && left[ids[i]] != *best &&
                                  left[ids[i]] >= *best - error * std::abs(*best) -
                                                      (args.bias != nullptr ? error : 1e-37);
            if (ids[i] != best - left.begin() && !is_close) {
                std::fprintf(stderr, "error: token %lld chooses expert %d, and not %td\n",
                             static_cast<long long>(token), ids[i], best - left.begin());
                return false;
            }
            left[ids[i]] = -std::numeric_limits<double>::infinity();
            total += scores[ids[i]];
        }
        for (long_index_t i = 0; i < args.k; ++i) {
            const double expected = scores[ids[i]] / (args.renormalize && total > 0 ? total : 1);
            if (const double weight = args.weights[token * args.k + i];
                !(std::abs(weight - expected) <= error * expected + 1e-37)) {
                std::fprintf(stderr, "error: token %lld has a weight of %g, and not %g\n",
                             static_cast<long long>(token), weight, expected);
                return false;
            }
        }
    }
    return true;
}

inline void reference_moe_sort(const moe_sort_args& args) {
    const long_index_t count = args.tokens * args.k;
    std::vector<std::vector<index_t>> choices(args.experts);
    for (index_t i = 0; i < count; ++i) {
        args.rows[i] = args.places[i] = -1;
        if (0 <= args.ids[i] && args.ids[i] < args.experts) {
            choices[args.ids[i]].push_back(i);
        }
    }
    index_t place = 0;
    for (long_index_t expert = 0; expert < args.experts; ++expert) {
        for (const index_t i : choices[expert]) {
            args.rows[place] = static_cast<index_t>(i / args.k);
            args.places[i] = place++;
        }
        args.ends[expert] = place;
    }
}

template <typename T>
void reference_moe_combine(const moe_combine_args<T>& args) {
    const long_index_t rows = args.tokens * args.k;
    const long_index_t x_stride = row_shape{rows, args.n}.resolved(args.x).stride;
    const long_index_t y_stride = row_shape{args.tokens, args.n}.resolved(args.y).stride;
    for (long_index_t i = 0; i < args.tokens * args.n; ++i) {
        const long_index_t token = i / args.n, column = i % args.n;
        double sum = 0;
        for (long_index_t choice = token * args.k; choice < (token + 1) * args.k; ++choice) {
            if (const index_t place = args.places[choice]; 0 <= place && place < rows) {
                sum += double{args.weights[choice]} *
                       type_convert<float>(args.x.data[place * x_stride + column]);
            }
        }
        args.y.data[token * y_stride + column] = type_convert<T>(sum);
    }
}

} // namespace ck_tile
