// A token's scores, and the k best of them.
#pragma once

#include "ck_tile/ops/moe/arguments.hpp"

namespace ck_tile::moe_impl {

/// Each expert has a key of 64 bits that orders by score, and then puts the lower number first. No
/// two are equal, so each round takes the greatest key below the last, and nothing is struck out.
struct TopkKernel {
    /// A step's keys take 16 registers.
    static constexpr index_t kSteps = 2;
    float* weights;
    index_t* ids;
    index_t k;
    routing_scores scores;
    bool renormalize;

    template <typename Row, typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, const T* logits,
                                                        const float* bias) const {
        const auto values = row.load(logits);
        const auto biases = row.load(bias);
        float peak = 0, factor = 1;
        if (scores == routing_scores::softmax) {
            peak = row.reduce(values, ReduceOp::FastMax{});
            const auto powers = [&](const auto& at) CK_TILE_FORCE_INLINE {
                return map_elements([&](float x) { return exp_of(x - peak); }, values(at));
            };
            factor = 1 / row.reduce(powers, ReduceOp::Add{});
        }
        const auto score_of = [&](float x) {
            const bool is_softmax = scores == routing_scores::softmax;
            const float power = exp_of(is_softmax ? x - peak : -x);
            const float score = is_softmax ? power * factor : fast_rcp(1 + power);
            return score <= numeric<float>::max() ? score : 0;
        };
        const auto keys = row.hold([&](const auto& at) CK_TILE_FORCE_INLINE {
            auto expert = static_cast<index_t>(at.column());
            return map_elements(
                [&](float x, float more) { return key_of(score_of(x) + more, expert++); },
                values(at), biases(at));
        });

        const ragged_run<float> own_weights(weights + row.number() * k, k);
        const ragged_run<index_t> own_ids(ids + row.number() * k, k);
        std::uint64_t last = 0;
        float total = 0;
        CK_TILE_NO_UNROLL
        for (index_t choice = 0; choice < k; ++choice) {
            // The difference wraps for the keys below the last, which puts them above the others.
            const auto rest = [&](const auto& at) CK_TILE_FORCE_INLINE {
                return map_elements([&](std::uint64_t key) { return key - last; }, keys(at));
            };
            last += row.reduce(rest, maximize{}, std::uint64_t{});
            if (row.leads()) {
                const auto expert = static_cast<index_t>(INT32_MAX - (last & INT32_MAX));
                const float weight =
                    bias == nullptr
                        ? bit_cast<float>(static_cast<std::uint32_t>(last >> 32) & INT32_MAX)
                        : score_of(type_convert<float>(load_element(logits + expert)));
                own_ids.set(choice, expert);
                own_weights.set(choice, weight);
                total += weight;
            }
        }
        CK_TILE_NO_UNROLL
        for (index_t choice = 0; renormalize && total > 0 && choice < k; ++choice) {
            own_weights.set(choice, own_weights.get(choice) / total);
        }
    }

  private:
    CK_TILE_DEVICE static float exp_of(float x) { return fast_exp2(x * 1.44269504F); }

    CK_TILE_DEVICE static std::uint64_t key_of(float score, index_t expert) {
        const auto bits = bit_cast<std::uint32_t>(score);
        const std::uint32_t ordered = bits >> 31 != 0 ? ~bits : bits | 1U << 31;
        return std::uint64_t{ordered} << 32 | static_cast<std::uint32_t>(INT32_MAX - expert);
    }
};

} // namespace ck_tile::moe_impl
