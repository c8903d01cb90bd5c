// The reference's gradients against finite differences of the forward reference.
#include "ck_tile/ops/attention/backward/reference.hpp"
#include "fmha/problem.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using BackwardReference = DeviceTest;

struct Wave {
    float operator()(float score, attention_position at) const {
        return score + 0.5F * std::sin(score + at.key);
    }
    float derivative(float score, attention_position at) const {
        return 1 + 0.5F * std::cos(score + at.key);
    }
};

TEST_F(BackwardReference, MatchesFiniteDifferences) {
    constexpr index_t heads = 2, queries = 5, keys = 7, size = 8, v_size = 16;
    fmha::Problem<float, Wave> problem({.heads = heads,
                                        .queries = queries,
                                        .keys = keys,
                                        .head_size = size,
                                        .v_head_size = v_size,
                                        .mask = {3, 1},
                                        .has_alibi = true,
                                        .has_bias = true,
                                        .has_sinks = true,
                                        .softcap = 3,
                                        .dropout = 0.3F});
    const auto args = problem.args(fmha::Side::host);
    const reference_attention<float, Wave> forward(args);
    fmha::Tensor<float> d_o = problem.like_queries(v_size);
    problem.fill_queries(forward, d_o, v_size, 0);
    const auto gradients = reference_attention_backward<float, Wave>(
        args, d_o.tensor<const float>(fmha::Side::host))(0, 0);

    const auto loss = [&] {
        double sum = 0;
        for (index_t row = 0; row < queries * heads; ++row) {
            const std::vector<double> o = forward(0, row % heads, row / heads).output;
            sum = std::inner_product(o.begin(), o.end(), &d_o.host[row * v_size], sum);
        }
        return sum;
    };
    double largest = 0;
    const auto expect = [&](float& x, double gradient) {
        const float middle = x, high = x + 0x1p-7F, low = x - 0x1p-7F;
        x = high;
        const double above = loss();
        x = low;
        EXPECT_NEAR((above - loss()) / (high - low), gradient, 1e-3);
        x = middle;
        largest = std::max(largest, std::abs(gradient));
    };
    for (index_t i = 0; i < heads * queries * size; ++i) {
        const index_t head = i / size / queries, query = i / size % queries;
        expect(problem.q.host[(query * heads + head) * size + i % size], gradients.d_q[i]);
    }
    for (index_t i = 0; i < keys * size; ++i) {
        expect(problem.k.host[i], gradients.d_k[i]);
    }
    EXPECT_GT(largest, 0.5);
    for (index_t i = 0; i < keys * v_size; ++i) {
        expect(problem.v.host[i], gradients.d_v[i]);
    }
    for (index_t head = 0; head < heads; ++head) {
        const double* const terms = &gradients.d_sinks[head * queries];
        expect(problem.sinks.host[head], std::accumulate(terms, terms + queries, 0.0));
    }
}

} // namespace
} // namespace ck_tile::test
