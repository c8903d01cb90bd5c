// All of the backward pass but its main loop. With P the weights and dS = P * (dO V^T + delta):
//
//     dQ = scale * dS K        dK = scale * dS^T Q        dV = P^T dO
//
// A block takes a tile of rows, and goes through the columns that they see in steps. For dQ the
// rows are queries and the columns keys, and for dK and dV it is the other way round. The two are
// mirror images, so the code calls Q or K `qk`, and dO or V `vo`.
#pragma once

#include "ck_tile/ops/attention/backward/job.hpp"

namespace ck_tile::attention_impl {

/// If the rows are keys, `head` counts the splits of the KV heads, and the steps cover each query
/// head of its split.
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

/// Shape is one of tuning.hpp's. If IsPlain, the options that change scores or weights are
/// left out.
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
    using PerQuery =
        std::conditional_t<kRowsAreKeys, per_column<float, Scores>, per_row<float, Scores>>;

    attention_rules<T, F> rules;
    fast_divisor splits, heads_of_split;
    backward_order order;
    query_slots slots;
    ragged_layout row_qk_layout, row_vo_layout, qk_layout, vo_layout, d_qk_layout, d_v_layout;
    tile_source<typename Terms::Tile> terms;
    tile_sink<T, tile_access::ragged> d_qk, d_v;
    float d_qk_factor, d_v_factor;

    CK_TILE_HOST static const backward_side<T>& rows_of(const backward_job<T, F>& job) {
        return kRowsAreKeys ? job.keys : job.queries;
    }
    CK_TILE_HOST static const head_tensor<T>& d_qk_of(const backward_job<T, F>& job) {
        return kRowsAreKeys ? job.d_k_parts : job.queries.d_qk;
    }
    /// Without columns nothing is read of them, but a source needs some address.
    CK_TILE_HOST static const backward_side<T>& columns_of(const backward_job<T, F>& job) {
        const backward_side<T>& other = kRowsAreKeys ? job.queries : job.keys;
        return job.has_rows(other) ? other : rows_of(job);
    }

    CK_TILE_HOST backward_pass(const backward_job<T, F>& job, index_t blocks)
        : rules(job.rules), splits(kRowsAreKeys ? job.splits : 1),
          heads_of_split(rules.group / job.splits),
          order(rules.batch, rows_of(job).heads() * splits, rows_of(job).rows, blocks,
                Shape::kMakes == makes::all && job.has_mask()),
          slots(job.slots), row_qk_layout(rows_of(job).qk.layout(kRows)),
          row_vo_layout(rows_of(job).vo.layout(kRows)),
          qk_layout(columns_of(job).qk.layout(kColumns)),
          vo_layout(columns_of(job).vo.layout(kColumns)), d_qk_layout(d_qk_of(job).layout(kRows)),
          d_v_layout(job.d_v_parts.layout(kRows)), terms(slots.term_matrices(Terms::kWidth)),
          d_qk(d_qk_layout.matrix(d_qk_of(job).data, job.q.columns)),
          d_v(kMakesV ? d_v_layout.matrix(job.d_v_parts.data, job.v.columns) : global_matrix<T>{}),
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
        tile.steps = kRowsAreKeys ? across * heads_of_split : across;
        // Blocks start their odd tiles together, and finish their even ones together. So they go
        // through the same columns at the same time, which the L2 cache then has.
        tile.descends = (round % 2 != 0) == kRowsAreKeys;
        return true;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE backward_step step_of(const backward_tile& tile,
                                                              index_t number) const {
        number = tile.descends ? tile.steps - 1 - number : number;
        const index_t across = kRowsAreKeys ? heads_of_split.divide(number) : number;
        const index_t head =
            kRowsAreKeys ? (tile.head - across) * heads_of_split + number : tile.head;
        const index_t column = tile.first_column + across * kColumns;
        const key_window window = window_of(tile);
        return {head, column,
                kRowsAreKeys ? slots.place(rules, tile.batch, head, tile.columns, column)
                             : slots.place(rules, tile.batch, head, tile.sequence, tile.row),
                tile.row < 0 || column + kColumns > window.end_key(tile.row) ||
                    column < window.first_key(tile.row + kRows - 1)};
    }

    CK_TILE_DEVICE tile_origin row_origin(const ragged_layout& layout, head_tile tile) const {
        tile.head = kRowsAreKeys ? splits.divide(tile.head) : tile.head;
        return origin_of(layout, tile);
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

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static PerQuery load(Terms& in_lds,
                                                             query_slots::term which) {
        return in_lds.template load<PerQuery>(which);
    }

    /// Returns the columns that are in use, of the rows or of a stage.
    template <typename Tiles>
    CK_TILE_DEVICE static auto qk_of(const Tiles& tiles) {
        return tiles.qk.template leading<decltype(tiles.qk)::kRows, Shape::kD>();
    }
    template <typename Tiles>
    CK_TILE_DEVICE static auto vo_of(const Tiles& tiles) {
        return tiles.vo.template leading<decltype(tiles.vo)::kRows, Shape::kDv>();
    }

    /// Turns a step's scores into weights, before the mask and any dropout.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void weigh(Scores& scores, const PerQuery& offsets) const {
        // Scores that the options have changed may be too large to be multiplied by log2(e).
        const bool is_late = !IsPlain && rules.scores.changes_scores;
        const float early = is_late ? 1 : rules.scores.scale * log2_of_e,
                    late = is_late ? log2_of_e : 1;
        map_queries(scores, offsets, [&](float score, float offset) {
            return fast_exp2(__builtin_fmaf(score, early, offset) * late);
        });
    }

    /// Zeroes the hidden weights of a step that is_masked.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void mask(Scores& weights, const backward_tile& tile,
                                                  index_t column) const {
        const key_window window = window_of(tile);
        mask_tile(weights, {tile.row, column}, 0.0F, [&](index_t i, index_t j) {
            const index_t first = i < 0 ? max_length : window.first_key(i);
            return j >= first && j < window.end_key(i);
        });
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void add_deltas(Scores& slopes,
                                                               const PerQuery& deltas) {
        map_queries(slopes, deltas, [](float slope, float delta) { return slope + delta; });
    }

    /// Takes the products of the two `qk` and of the two `vo`, and leaves P and dS. It handles
    /// every option. term(which) returns a PerQuery. A kernel that makes dV alone has no `slopes`.
    template <typename Load, std::same_as<Scores>... Slopes>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    differentiate(const Load& term, const backward_tile& tile, const backward_step& step,
                  Scores& scores, Slopes&... slopes) const {
        const multi_index<2> origin{tile.row, step.column};
        const index_t batch = tile.batch, head = step.head;
        const auto place = [&](index_t i, index_t j) {
            return attention_position{batch, head, max(kRowsAreKeys ? j : i, 0),
                                      max(kRowsAreKeys ? i : j, 0)};
        };
        (drop_weights(rules.dropout, slopes, origin, place), ...);
        (add_deltas(slopes, term(query_slots::deltas)), ...);
        const index_t shift = window_of(tile).shift;
        rules.scores.apply(scores, origin, place, kRowsAreKeys ? -shift : shift, slopes...);
        weigh(scores, term(query_slots::offsets));
        if (step.is_masked) {
            mask(scores, tile, step.column);
        }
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
            ring.store(d_v, v_sums, origin_of(d_v_layout, tile));
        }
        if constexpr (kMakesQk) {
            tile_elementwise_inout([&](float& sum) { sum *= d_qk_factor; }, qk_sums);
            ring.store(d_qk, qk_sums, origin_of(d_qk_layout, tile));
        }
    }

  private:
    CK_TILE_DEVICE static tile_origin origin_of(const ragged_layout& layout,
                                                const head_tile& tile) {
        return layout.origin(tile.batch, tile.head, tile.sequence.first + tile.row,
                             tile.sequence.first);
    }

    /// Sets each element to f(element, its query's term).
    template <typename Combine>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void map_queries(Scores& tile, const PerQuery& terms,
                                                                const Combine& f) {
        if constexpr (kRowsAreKeys) {
            map_columns(tile, f, terms);
        } else {
            map_rows(tile, f, terms);
        }
    }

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
