// All of the backward pass but its main loop. With P the weights and dS = P * (dO V^T + delta):
//
//     dQ = scale * dS K        dK = scale * dS^T Q        dV = P^T dO
//
// A block takes a tile of rows, and goes through the columns that they see in steps. For dQ the
// rows are queries and the columns keys, and for dK and dV it is the other way round. The two are
// mirror images, so the code calls Q or K `qk`, and dO or V `vo`.
#pragma once

#include "ck_tile/ops/attention/backward_job.hpp"

namespace ck_tile::attention_impl {

/// `head` is a KV head if the rows are keys. The steps then cover each query head of its group.
struct backward_tile : head_tile {
    row_range columns;
    index_t first_column; ///< From the start of the sequence. It may be negative.
    index_t steps;        ///< May be 0.
    bool descends;
};

struct backward_step {
    index_t head, column; ///< `head` is that of the queries.
    slot_row queries;
    bool is_masked;
};

/// The offsets and the deltas of so many queries, in LDS.
template <index_t Queries>
struct query_terms {
    static constexpr index_t kWidth = 8;
    using Tile = lds_tile<float, max(Queries / kWidth, 8), kWidth>;
    Tile of[2];

    template <typename Vector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Vector load(query_slots::term which) {
        const auto flat = transform_tensor_view(
            of[which].window().get_bottom_tensor_view(),
            make_tuple(make_merge_transform(make_tuple(number<Tile::kRows>{}, number<kWidth>{}))),
            tuple<sequence<0, 1>>{}, tuple<sequence<0>>{});
        return load_tile(
            make_tile_window(flat, Vector::get_lengths(), {0}, Vector::get_tile_distribution()));
    }
};

inline constexpr float log2_of_e = 1.44269504F;

/// Shape is one of backward_tuning.hpp's. If IsPlain, the options that change scores or weights are
/// left out, and the offsets have been multiplied by log2(e).
template <typename T, typename F, typename Shape, bool IsPlain>
struct backward_pass {
    static constexpr index_t kRows = backward_rows, kColumns = Shape::kColumns;
    static constexpr bool kRowsAreKeys = Shape::kMakes != makes::d_q;
    static constexpr bool kMakesQk = Shape::kMakes != makes::d_v;
    static constexpr bool kMakesV = kRowsAreKeys && Shape::kMakes != makes::d_k;

    template <typename Element, index_t N>
    using Gemm = DefaultBlockGemm<Element, kRows, N, Shape::kThreads, 1>;
    using Scores = typename Gemm<T, kColumns>::CTile;
    using Terms = query_terms<kRowsAreKeys ? kColumns : kRows>;
    template <typename Tile>
    using Source = tile_source<Tile, tile_access::ragged>;

    attention_rules<T, F> rules;
    backward_order order;
    query_slots slots;
    ragged_layout row_qk_layout, row_vo_layout, qk_layout, vo_layout, d_qk_layout, d_v_layout;
    tile_source<typename Terms::Tile> terms;
    tile_sink<T, tile_access::ragged> d_qk, d_v;
    float d_qk_factor, d_v_factor;

    CK_TILE_HOST static const backward_side<T>& rows_of(const backward_job<T, F>& job) {
        return kRowsAreKeys ? job.keys : job.queries;
    }
    /// Without columns nothing is read of them, but a source needs some address.
    CK_TILE_HOST static const backward_side<T>& columns_of(const backward_job<T, F>& job) {
        const backward_side<T>& other = kRowsAreKeys ? job.queries : job.keys;
        return job.has_rows(other) ? other : rows_of(job);
    }

    CK_TILE_HOST backward_pass(const backward_job<T, F>& job, index_t blocks)
        : rules(job.rules), order(rules.batch, rows_of(job).heads(), rows_of(job).rows, blocks),
          slots(job.slots), row_qk_layout(rows_of(job).qk.layout(kRows)),
          row_vo_layout(rows_of(job).vo.layout(kRows)),
          qk_layout(columns_of(job).qk.layout(kColumns)),
          vo_layout(columns_of(job).vo.layout(kColumns)),
          d_qk_layout(rows_of(job).d_qk.layout(kRows)), d_v_layout(job.d_v.layout(kRows)),
          terms(slots.term_matrices(Terms::kWidth)),
          d_qk(d_qk_layout.matrix(rows_of(job).d_qk.data, job.q.columns)),
          d_v(kMakesV ? d_v_layout.matrix(job.d_v.data, job.v.columns) : global_matrix<T>{}),
          d_qk_factor(job.d_qk_factor()), d_v_factor(job.d_v_factor()) {}

    /// Finds the block's next tile, or returns false. `round` starts at 0.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool next(index_t& round, backward_tile& tile) const {
        if (!order.next(round, kRowsAreKeys ? rules.keys : rules.queries, tile)) {
            return false;
        }
        if constexpr (kRowsAreKeys) {
            // The order expects later tiles to have more work, but later keys have less.
            const index_t count = tile.sequence.count;
            tile.row = count - kRows - tile.row - (-count & (kRows - 1));
        }
        tile.columns = (kRowsAreKeys ? rules.queries : rules.keys).of(tile.batch);
        const key_window window = window_of(tile);
        const index_t count = tile.columns.count;
        const index_t first = min(window.first_key(max(tile.row, 0)), count);
        const index_t last = clamp(window.end_key(tile.row + kRows - 1), first, count);
        // The steps are cut from the end of the sequence, as the slots are.
        const index_t end = count - (count - last) / kColumns * kColumns;
        const index_t across = first == last ? 0 : (end - first + kColumns - 1) / kColumns;
        tile.first_column = end - across * kColumns;
        tile.steps = kRowsAreKeys ? across * rules.group : across;
        // Blocks start their odd tiles together, and finish their even ones together. So they go
        // through the same columns at the same time, which the L2 cache then has.
        tile.descends = (round % 2 != 0) == kRowsAreKeys;
        return true;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE backward_step step_of(const backward_tile& tile,
                                                              index_t number) const {
        number = tile.descends ? tile.steps - 1 - number : number;
        const index_t across = kRowsAreKeys ? rules.group.divide(number) : number;
        const index_t head = kRowsAreKeys ? (tile.head - across) * rules.group + number : tile.head;
        const index_t column = tile.first_column + across * kColumns;
        const key_window window = window_of(tile);
        return {head, column,
                kRowsAreKeys ? slots.place(rules, tile.batch, head, tile.columns, column)
                             : slots.place(rules, tile.batch, head, tile.sequence, tile.row),
                tile.row < 0 || column + kColumns > window.end_key(tile.row) ||
                    column < window.first_key(tile.row + kRows - 1)};
    }

    CK_TILE_DEVICE static tile_origin row_origin(const ragged_layout& layout,
                                                 const head_tile& tile) {
        return layout.origin(tile.batch, tile.head, tile.sequence.first + tile.row,
                             tile.sequence.first);
    }
    CK_TILE_DEVICE tile_origin column_origin(const ragged_layout& layout, const backward_tile& tile,
                                             const backward_step& step) const {
        return layout.origin(tile.batch, kRowsAreKeys ? step.head : rules.group.divide(step.head),
                             tile.columns.first + step.column, tile.columns.first);
    }
    CK_TILE_DEVICE static tile_origin terms_origin(const backward_step& step,
                                                   query_slots::term which) {
        return {(which * backward_rows + step.queries.row) / Terms::kWidth, 0, step.queries.slot};
    }

    /// Sets each element to f(element, its query's term).
    template <typename Combine>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    map_terms(Scores& tile, Terms& in_lds, query_slots::term which, const Combine& f) {
        if constexpr (kRowsAreKeys) {
            map_columns(tile, f, in_lds.template load<per_column<float, Scores>>(which));
        } else {
            map_rows(tile, f, in_lds.template load<per_row<float, Scores>>(which));
        }
    }

    /// Turns a step's scores into weights, before any dropout.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void weigh(Scores& scores, Terms& in_lds,
                                                   const backward_tile& tile,
                                                   const backward_step& step) const {
        // Scores that the options have changed may be too large to be multiplied by log2(e).
        const float early = IsPlain ? rules.scores.scale * log2_of_e : rules.scores.softmax_scale();
        const bool is_masked = step.is_masked;
        map_terms(scores, in_lds, query_slots::offsets, [&](float score, float offset) {
            return fast_exp2(__builtin_fmaf(score, early, offset) * (IsPlain ? 1 : log2_of_e));
        });
        if (is_masked) {
            const key_window window = window_of(tile);
            const index_t column = step.column;
            mask_tile(scores, {tile.row, 0}, 0.0F, [&](index_t i, index_t j) {
                const index_t first = i < 0 ? kColumns : window.first_key(i) - column;
                return j >= first && j < window.end_key(i) - column;
            });
        }
    }

    /// Takes the products of the two `qk` and of the two `vo`, and leaves P and dS. It handles
    /// every option. A kernel that makes dV alone has no `slopes`.
    template <std::same_as<Scores>... Slopes>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    differentiate(Terms& in_lds, const backward_tile& tile, const backward_step& step,
                  Scores& scores, Slopes&... slopes) const {
        const multi_index<2> origin{tile.row, step.column};
        const index_t batch = tile.batch, head = step.head;
        const auto place = [&](index_t i, index_t j) {
            return attention_position{batch, head, max(kRowsAreKeys ? j : i, 0),
                                      max(kRowsAreKeys ? i : j, 0)};
        };
        (drop_weights(rules.dropout, slopes, origin, place), ...);
        (map_terms(slopes, in_lds, query_slots::deltas,
                   [](float x, float delta) { return x + delta; }),
         ...);
        const index_t shift = window_of(tile).shift;
        rules.scores.apply(scores, origin, place, kRowsAreKeys ? -shift : shift, slopes...);
        weigh(scores, in_lds, tile, step);
        // A functor's derivative need not be finite at a key that is hidden.
        [[maybe_unused]] const auto times = [](float& slope, float weight) {
            slope = score_rule<T, F>::has_functor && weight == 0 ? 0 : slope * weight;
        };
        (tile_elementwise_inout(times, slopes, scores), ...);
        if constexpr (kMakesV) {
            drop_weights(rules.dropout, scores, origin, place);
        }
    }

    /// `ring` is a ring or a main loop.
    template <typename Ring, typename QkSums, typename VSums>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Ring& ring, QkSums& qk_sums, VSums& v_sums,
                                                   const head_tile& tile) const {
        if constexpr (kMakesV) {
            tile_elementwise_inout([&](float& sum) { sum *= d_v_factor; }, v_sums);
            ring.store(d_v, v_sums, row_origin(d_v_layout, tile));
        }
        if constexpr (kMakesQk) {
            tile_elementwise_inout([&](float& sum) { sum *= d_qk_factor; }, qk_sums);
            ring.store(d_qk, qk_sums, row_origin(d_qk_layout, tile));
        }
    }

  private:
    /// Returns which columns each row sees.
    CK_TILE_DEVICE key_window window_of(const backward_tile& tile) const {
        if constexpr (kRowsAreKeys) {
            const key_window of_queries = rules.mask.of(tile.columns.count, tile.sequence.count);
            return {-of_queries.shift, of_queries.right, of_queries.left};
        } else {
            return rules.mask.of(tile.sequence.count, tile.columns.count);
        }
    }
};

} // namespace ck_tile::attention_impl
