// All of the forward pass but its main loop: a block takes a tile of queries, and goes through the
// keys that they see in steps.
#pragma once

#include "ck_tile/ops/attention/job.hpp"
#include "ck_tile/ops/attention/kernel/tile_order.hpp"

namespace ck_tile::attention_impl {

struct query_tile : head_tile {
    row_range keys;
    index_t first_key; ///< Of the first step, from the start of the sequence. It may be negative.
    index_t steps;     ///< At least one, in which every key may be hidden.
};

/// Where a tile's results go. `row` and the sequence's `first_row` are rows of the tensor.
struct destination {
    index_t batch, head, row, first_row;
};

/// Shape is one of tuning.hpp's. If IsPlain, the options that change scores or weights are left
/// out.
template <typename T, typename F, typename Shape, bool IsPlain>
struct forward_pass {
    static constexpr index_t kQueries = Shape::kQueries, kKeys = Shape::kKeys;
    using ScoreGemm = DefaultBlockGemm<T, kQueries, kKeys, Shape::kThreads, 1>;
    using OutputGemm = DefaultBlockGemm<T, kQueries, Shape::kDv, Shape::kThreads, 1>;
    using Scores = typename ScoreGemm::CTile;
    using Output = typename OutputGemm::CTile;
    using Softmax = online_softmax<Scores>;
    using KeyTile = lds_tile<T, kKeys, Shape::kStoredD>;
    using ValueTile = lds_tile<T, Shape::kStoredDv, kKeys, matrix_order::column_major>;

    attention_rules<T, F> rules;
    tile_order<kQueries> order;
    ragged_layout q_layout, k_layout, v_layout, o_layout;
    tile_source<KeyTile, tile_access::ragged> k;
    tile_source<ValueTile, tile_access::ragged> v;
    tile_sink<T, tile_access::ragged> o;

    /// Without keys nothing is read, but a source needs some address.
    CK_TILE_HOST forward_pass(const attention_job<T, F>& job, index_t blocks)
        : rules(job.rules), order(rules.batch, rules.heads, rules.queries, blocks),
          q_layout(job.q.layout(kQueries)), k_layout(job.k.layout(kKeys)),
          v_layout(job.v.layout(kKeys)), o_layout(job.o.layout(kQueries)),
          k(k_layout.matrix(rules.keys.rows > 0 ? job.k.data : job.q.data, job.k.columns)),
          v(v_layout.transposed_matrix(rules.keys.rows > 0 ? job.v.data : job.q.data,
                                       job.v.columns)),
          o(o_layout.matrix(job.o.data, job.o.columns)) {}

    /// Finds the block's next tile, or returns false. `round` starts at 0.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next(index_t& round, query_tile& tile) const {
        if (!order.next(round, rules.queries, tile)) {
            return false;
        }
        tile.keys = rules.keys.of(tile.batch);
        const auto steps =
            window_of(tile).template steps_of<kQueries, kKeys>(tile.row, tile.keys.count);
        tile.first_key = steps.first_key;
        tile.steps = steps.count;
        return true;
    }

    CK_TILE_DEVICE tile_origin query_origin(const query_tile& tile) const {
        return q_layout.origin(tile.batch, tile.head, tile.sequence.first + tile.row,
                               tile.sequence.first);
    }
    CK_TILE_DEVICE tile_origin key_origin(const query_tile& tile, index_t step) const {
        return k_layout.origin(tile.batch, rules.group.divide(tile.head),
                               tile.keys.first + tile.first_key + step * kKeys, tile.keys.first);
    }
    CK_TILE_DEVICE tile_origin value_origin(const query_tile& tile, index_t step) const {
        return v_layout.transposed_origin(tile.batch, rules.group.divide(tile.head),
                                          tile.keys.first + tile.first_key + step * kKeys,
                                          tile.keys.first);
    }
    CK_TILE_DEVICE static destination destination_of(const query_tile& tile) {
        return {tile.batch, tile.head, tile.sequence.first + tile.row, tile.sequence.first};
    }

    /// Returns the first step from `step` on in which the mask may hide a key, or an earlier one.
    CK_TILE_DEVICE index_t end_of_unmasked(const query_tile& tile, index_t step) const {
        const key_window window = window_of(tile);
        return tile.first_key + step * kKeys < window.first_key(tile.row + kQueries - 1)
                   ? step
                   : (min(window.end_key(tile.row), tile.keys.count) - tile.first_key) / kKeys;
    }

    CK_TILE_DEVICE Softmax start_softmax() const { return Softmax(rules.scores.softmax_scale()); }

    /// Turns a step's products of queries and keys into weights.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void weigh(Scores& scores, Softmax& softmax,
                                                   const query_tile& tile, index_t step) const {
        const key_window window = window_of(tile);
        const index_t key = tile.first_key + step * kKeys;
        const multi_index<2> origin{tile.row, key};
        const auto place = [&](index_t i, index_t j) {
            return attention_position{tile.batch, tile.head, max(i, 0), max(j, 0)};
        };
        if constexpr (!IsPlain) {
            if (key + kKeys > 0) {
                rules.scores.apply(scores, origin, place, window.shift);
            }
        }
        const float hidden = -numeric<float>::infinity();
        if (key + kKeys > window.end_key(tile.row)) {
            mask_from(scores, origin, hidden, [&](index_t i) { return window.end_key(i); });
        }
        mask_before(
            scores, origin, hidden, [&](index_t i) { return window.first_key(i); },
            window.first_key(tile.row + kQueries - 1));
        softmax.weigh(scores);
        if constexpr (!IsPlain) {
            drop_weights(rules.dropout, scores, origin, place);
        }
    }

    /// Stores the LSE, and returns what each row of the output is to be multiplied by.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto finish(const Softmax& softmax,
                                                    const destination& to) const {
        auto totals = softmax.totals();
        if (rules.lse != nullptr || rules.sinks != nullptr) {
            auto lse = totals.log_sum_exp();
            if (rules.sinks != nullptr) {
                const float sink = load_element(rules.sinks, to.head);
                tile_elementwise_inout([&](float& l, float& factor) { add_sink(sink, l, factor); },
                                       lse, totals.factors);
            }
            if (rules.lse != nullptr) {
                store_vector(lse, rules.lse + rules.lse_offset(to.batch, to.head) + to.first_row,
                             to.row - to.first_row, to.row - to.first_row + kQueries);
            }
        }
        const float kept = fast_rcp(1 - rules.dropout.rate);
        tile_elementwise_inout([&](float& factor) { factor *= kept; }, totals.factors);
        return totals.factors;
    }

    /// `ring` is a ring or a main loop.
    template <typename Ring>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Ring& ring, Output& out,
                                                   const typename Softmax::Rows& factors,
                                                   const destination& to) const {
        map_rows(out, multiplies{}, factors);
        const tile_origin origin = o_layout.origin(to.batch, to.head, to.row, to.first_row);
        if constexpr (Shape::kStoredDv == Shape::kDv || kQueries > 128) {
            ring.store(o, out, origin);
        } else {
            // TMA stores whole panels, and the sink drops the columns past the head's.
            using Padded = DefaultBlockGemm<T, kQueries, Shape::kStoredDv, Shape::kThreads, 1>;
            typename Padded::CTile padded{};
            set_slice_tile(padded, out, sequence<0, 0>{}, sequence<kQueries, Shape::kDv>{});
            ring.store(o, padded, origin);
        }
    }

  private:
    CK_TILE_DEVICE key_window window_of(const query_tile& tile) const {
        return rules.mask.of(tile.sequence.count, tile.keys.count);
    }
};

} // namespace ck_tile::attention_impl
