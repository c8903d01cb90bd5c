// What happens to the products of queries and keys before the mask, and to the weights after the
// softmax. Each option is a pass of its own behind a uniform branch, so one that is off costs
// nothing.
#pragma once

#include "ck_tile/ops/attention/arguments.hpp"
#include "ck_tile/ops/attention/kernel/sequences.hpp"

namespace ck_tile::attention_impl {

// A `place` turns a row and a column of the tile, counted from `origin`, into the
// attention_position of a score that exists.

template <typename T, typename F>
struct score_rule {
    static constexpr bool has_functor = !std::is_same_v<F, keep_score>;

    /// If not, `apply` does nothing, and the softmax folds the scale into its exponent.
    bool changes_scores;
    float scale, softcap;
    const float* slopes;
    long_index_t slope_batch_stride;
    attention_bias<T> bias;
    F functor;

    /// The scale that is left for the softmax.
    CK_TILE_HOST_DEVICE float softmax_scale() const { return changes_scores ? 1 : scale; }

    /// Query i stands at key i + shift. The backward pass adds a tile of `gradients`, which is
    /// multiplied by the derivatives of the softcap and the functor.
    template <typename Tile, typename Place, typename... Gradients>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply(Tile& scores, multi_index<2> origin,
                                                   const Place& place, index_t shift,
                                                   Gradients&... gradients) const {
        if (!has_functor && !changes_scores) {
            return;
        }
        const auto pass = [&](const auto& f) CK_TILE_FORCE_INLINE {
            map_positions(scores, origin,
                          [&](float score, index_t row, index_t column)
                              CK_TILE_FORCE_INLINE { return f(score, place(row, column)); });
        };
        if (softcap > 0) {
            const float inner = scale / softcap;
            tile_elementwise_inout(
                [&](float& s, auto&... gradient) {
                    const float t = fast_tanh(s * inner);
                    s = softcap * t;
                    ((gradient *= 1 - t * t), ...);
                },
                scores, gradients...);
        } else {
            tile_elementwise_inout([&](float& s) { s *= scale; }, scores);
        }
        if (slopes != nullptr) {
            pass([&](float score, attention_position at) CK_TILE_FORCE_INLINE {
                const float slope = load_element(slopes, at.batch * slope_batch_stride + at.head);
                return score -
                       slope * __builtin_fabsf(static_cast<float>(at.query + shift - at.key));
            });
        }
        if (bias.data != nullptr) {
            pass([&](float score, attention_position at) CK_TILE_FORCE_INLINE {
                const T* const row = bias.data + at.batch * bias.batch_stride +
                                     at.head * bias.head_stride + at.query * bias.query_stride;
                return score + type_convert<float>(load_element(row, at.key));
            });
        }
        if constexpr (has_functor) {
            (apply_derivative(scores, origin, place, gradients), ...);
            constexpr bool is_functor = requires { functor(0.0F, attention_position{}); };
            static_assert(is_functor,
                          "a score functor is called as f(float, attention_position) const");
            if constexpr (is_functor) {
                pass(functor);
            }
        }
    }

    template <typename Tile, typename Place>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply_derivative(Tile scores, multi_index<2> origin,
                                                              const Place& place,
                                                              Tile& gradients) const {
        static_assert(
            requires { functor.derivative(0.0F, attention_position{}); },
            "attention_backward needs the score functor to have a member `float "
            "derivative(float score, attention_position) const`");
        map_positions(scores, origin,
                      [&](float score, index_t row, index_t column) CK_TILE_FORCE_INLINE {
                          return functor.derivative(score, place(row, column));
                      });
        tile_elementwise_inout([](float& gradient, float slope) { gradient *= slope; }, gradients,
                               scores);
    }
};

/// Zeroes the weights that are dropped. The caller divides by 1 - rate.
template <typename Tile, typename Place>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void drop_weights(attention_dropout dropout, Tile& weights,
                                                      multi_index<2> origin, const Place& place) {
    if (dropout.rate > 0) {
        if (dropout.state != nullptr) {
            dropout.seed += load_element(dropout.state, 0);
            dropout.offset += load_element(dropout.state, 1);
        }
        mask_tile(weights, origin, 0.0F, [&](index_t row, index_t column) CK_TILE_FORCE_INLINE {
            return dropout.keeps(place(row, column));
        });
    }
}

/// Lets a sink join a row's softmax, given the row's LSE and the factor that normalises it.
CK_TILE_DEVICE void add_sink(float sink, float& lse, float& factor) {
    constexpr float log2_of_e = 1.44269504F;
    const float top = max(lse, sink);
    if (top != -numeric<float>::infinity()) {
        const float own = fast_exp2((lse - top) * log2_of_e);
        const float total = own + fast_exp2((sink - top) * log2_of_e);
        factor *= own * fast_rcp(total);
        lse = top + __builtin_logf(total);
    }
}

} // namespace ck_tile::attention_impl
