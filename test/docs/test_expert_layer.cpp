// The sample of docs/experts.md: a whole layer of experts, from the routing to the combine.
#include "ck_tile/ops/gemm.hpp"
#include "ck_tile/ops/moe.hpp"
#include "support/device_rows.hpp"
#include "support/device_test.hpp"

#include <numeric>

namespace ck_tile::test::expert_layer {

using ExpertLayer = DeviceTest;

TEST_F(ExpertLayer, MatchesAPlainLoop) {
    using T = fp16_t;
    constexpr index_t tokens = 21, experts = 6, k = 2, width = 64, hidden = 40,
                      choices = tokens * k;
    const auto shrunk = [](HostTensor<T> values) {
        for (T& value : values.mData) {
            value = type_convert<T>(type_convert<float>(value) / 16);
        }
        return values;
    };
    // Each expert's matrices have a row for each of their outputs. No token chooses expert 1.
    const HostTensor<T> input = random_rows<T>(tokens, width, 1);
    const HostTensor<T> first = shrunk(random_rows<T>(experts * 2 * hidden, width, 2));
    const HostTensor<T> second = shrunk(random_rows<T>(experts * width, hidden, 3));
    HostTensor<T> scores = random_rows<T>(tokens, experts, 4);
    for (index_t token = 0; token < tokens; ++token) {
        scores(token, 1) = -50;
    }

    const DeviceVector<T> inputs(input.mData), firsts(first.mData), seconds(second.mData);
    const DeviceVector<T> gated(choices * hidden, T{}), results(choices * width, T{});
    const DeviceVector<T> router(scores.mData);
    const DeviceVector<float> chosen(choices, 0);
    const DeviceVector<index_t> chosen_ids(choices, 0), expert_ends(experts, 0),
        sorted_rows(choices, 0), sorted_places(choices, 0);
    const DeviceRows<T> output(RowsCase{{tokens, width}});
    const T *const x = inputs.data(), *const w_gate_up = firsts.data(),
                   *const w_down = seconds.data();
    T *const activations = gated.data(), *const outputs = results.data(),
             *const y = output.out().data;
    const T* const logits = router.data();
    float* const weights = chosen.data();
    index_t *const ids = chosen_ids.data(), *const ends = expert_ends.data(),
                   *const rows = sorted_rows.data(), *const places = sorted_places.data();
    hipStream_t stream = nullptr;
#include "expert_layer.inc"

    const auto dot = [](const auto* a, const T* b, index_t count) {
        return std::inner_product(a, a + count, b, 0.0, std::plus{}, [](auto u, T v) {
            return type_convert<double>(u) * type_convert<double>(v);
        });
    };
    HostTensor<float> expected({tokens, width});
    for (index_t token = 0; token < tokens; ++token) {
        std::vector<index_t> order(experts);
        std::iota(order.begin(), order.end(), 0);
        const auto score = [&](index_t expert) {
            return type_convert<double>(scores(token, expert));
        };
        std::sort(order.begin(), order.end(), [&](index_t a, index_t b) {
            return std::pair(-score(a), a) < std::pair(-score(b), b);
        });
        const double total = std::exp(score(order[0])) + std::exp(score(order[1]));
        for (const index_t expert : {order[0], order[1]}) {
            std::vector<double> inner(hidden);
            for (index_t j = 0; j < hidden; ++j) {
                const double gate =
                    dot(&input(token, 0), &first(expert * 2 * hidden + j, 0), width);
                inner[j] = gate / (1 + std::exp(-gate)) *
                           dot(&input(token, 0), &first((expert * 2 + 1) * hidden + j, 0), width);
            }
            for (index_t j = 0; j < width; ++j) {
                expected(token, j) +=
                    static_cast<float>(std::exp(score(expert)) / total *
                                       dot(inner.data(), &second(expert * width + j, 0), hidden));
            }
        }
    }
    output.expect_near(expected, 0.03);
}

} // namespace ck_tile::test::expert_layer
