// Decode's main kernel. A block goes through the keys of each of its pieces in steps. While it
// multiplies one step, the next is on its way to its registers, and so are the page numbers of the
// one after.
#pragma once

#include "ck_tile/ops/attention/kernel/decode_cache.hpp"
#include "ck_tile/ops/attention/kernel/decode_shares.hpp"

namespace ck_tile::attention_impl {

/// Shape is one of decode_tuning.hpp's.
template <typename T, typename F, typename KV, typename Shape>
struct DecodeKernel {
    static constexpr index_t kRows = Shape::kRows, kKeys = Shape::kKeys, kD = Shape::kD;
    static constexpr index_t kThreads = Shape::kThreads, kMinBlocks = Shape::kMinBlocks;
    static_assert(kKeys <= kThreads, "each key of a step needs a thread to look it up");

    /// NVIDIA widens 8-bit floats to fp16 with a quarter of the instructions that bf16 takes.
    using Value = std::conditional_t<sizeof(KV) == 1 && target::has_mma, fp16_t, T>;
    using ScoreGemm = DefaultBlockGemm<T, kRows, kKeys, kThreads, 1>;
    using OutputGemm = DefaultBlockGemm<Value, kRows, kD, kThreads, 1>;
    using Scores = typename ScoreGemm::CTile;
    using Output = typename OutputGemm::CTile;
    using Softmax = online_softmax<Scores>;
    using QueryTile = lds_tile<T, kRows, kD>;

    struct Step {
        lds_tile<T, kKeys, kD> k;
        lds_tile<Value, kD, kKeys, matrix_order::column_major> v;
        /// Where the keys and values of the next step are.
        long_index_t key_offsets[kKeys], value_offsets[kKeys];
    };
    struct StepAndQueries : Step {
        QueryTile q;
    };
    using Stage = std::conditional_t<Shape::kHasQueriesInLds, StepAndQueries, Step>;
    using Ring = block_ring<Stage, kThreads, 1, ring_copies::registers>;

    attention_rules<T, F> rules;
    head_tensor<const T> q;
    head_tensor<T> o;
    cache_reader<KV> cache;
    decode_shares shares;
    partial_results partials;

    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(End& ring) const {
        const index_t team = get_block_id() / partials.kv_heads;
        const index_t kv_head = get_block_id() - team * partials.kv_heads;
        const bool keeps_records = shares.splits != 1 && kv_head == 0 && get_thread_id() == 0;
        const bool is_per_team = shares.has_record_per_team(rules.batch);
        if (keeps_records && is_per_team) {
            partials.write(team, {});
        }
        share_walk<kRows, attention_rules<T, F>> walk(shares, rules, team);
        CK_TILE_NO_UNROLL
        for (decode_piece piece{}; walk.next(piece);) {
            const index_t batch = piece.sequence.batch;
            if (keeps_records && piece.part == 0) {
                partials.write(is_per_team ? team : batch * shares.tiles + piece.row / kRows,
                               {batch, piece.row, piece.first_slot, piece.parts});
            }
            attend(ring, piece, kv_head);
        }
    }

  private:
    template <typename End>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void attend(End& ring, const decode_piece& piece,
                                                    index_t kv_head) const {
        const decode_sequence& sequence = piece.sequence;
        const index_t thread = get_thread_id(), end = piece.keys.first + piece.keys.count;
        gathered_copy<decltype(Step::k), kThreads, KV> keys;
        gathered_copy<decltype(Step::v), kThreads, KV> values;

        // Thread i looks up key i of a step. Keys past the piece's end are not read.
        const auto page_of = [&](index_t key) CK_TILE_FORCE_INLINE {
            return thread < min(kKeys, end - key) ? cache.page_of(sequence, key + thread) : -1;
        };
        const auto locate = [&](Stage& stage, index_t page, index_t key) CK_TILE_FORCE_INLINE {
            if (thread < kKeys) {
                lds_run<long_index_t>(stage.key_offsets, kKeys)
                    .set(thread, cache.offset_in(cache.k, sequence, kv_head, page, key + thread));
                lds_run<long_index_t>(stage.value_offsets, kKeys)
                    .set(thread, cache.offset_in(cache.v, sequence, kv_head, page, key + thread));
            }
        };
        const auto fetch = [&](Stage& stage) CK_TILE_FORCE_INLINE {
            keys.start(located(cache.k, stage.key_offsets));
            values.start(located(cache.v, stage.value_offsets));
        };

        index_t page = page_of(piece.keys.first);
        const float key_factor = cache.factor(cache.k_descale, sequence.batch, kv_head);
        Stage& stage = ring.acquire();
        const auto queries =
            load_queries(stage, locate_rows(q.data, q.columns, [&](index_t row) {
                             return sequence.offset_in(q, kv_head, piece.row + row);
                         }));
        locate(stage, page, piece.keys.first);
        ring.commit();
        ring.wait();
        fetch(stage);
        page = page_of(piece.keys.first + kKeys);
        ring.release();

        auto out = OutputGemm::MakeCBlockTile();
        Softmax softmax(rules.scores.softmax_scale());
        CK_TILE_NO_UNROLL
        for (index_t key = piece.keys.first; key < end; key += kKeys) {
            ring.acquire();
            locate(stage, page, key + kKeys);
            keys.finish(stage.k);
            values.finish(stage.v);
            ring.commit();
            ring.wait();
            fetch(stage);
            page = page_of(key + 2 * kKeys);

            Scores scores = ScoreGemm{}(queries, stage.k, already_fenced);
            if constexpr (sizeof(KV) == 1) {
                tile_elementwise_inout([&](float& score) { score *= key_factor; }, scores);
            }
            apply_rules(scores, piece, kv_head, key);
            softmax.weigh(scores);
            softmax.rescale(out);
            OutputGemm{}(out, cast_tile<Value>(scores), stage.v, already_fenced);
            ring.release();
        }
        store(out, softmax, piece, kv_head);
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto located(const head_tensor<const KV>& x,
                                                            const long_index_t* offsets) {
        return locate_rows(x.data, x.columns, [offsets](index_t key) {
            return lds_run<const long_index_t>(offsets, kKeys).get(key);
        });
    }

    /// Returns the first GEMM's A.
    template <typename Rows>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto load_queries([[maybe_unused]] Stage& stage,
                                                                 const Rows& rows) {
        if constexpr (Shape::kHasQueriesInLds) {
            gathered_copy<QueryTile, kThreads> copy;
            copy.start(rows);
            copy.finish(stage.q);
            return stage.q.template leading<kRows, kD>();
        } else {
            using Layout = typename ScoreGemm::template ADistribution<kD>;
            return load_tile(make_gathered_window(rows, {0, 0}, Layout{}));
        }
    }

    /// Turns the products of a step that starts at `key` into masked scores.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void apply_rules(Scores& scores, const decode_piece& piece,
                                                         index_t kv_head, index_t key) const {
        const decode_sequence& sequence = piece.sequence;
        const key_window& window = sequence.window;
        const index_t end = piece.keys.first + piece.keys.count;
        const multi_index<2> origin{piece.row, key};
        const auto place = [&](index_t row, index_t j) {
            return attention_position{sequence.batch, sequence.head_of(kv_head, row),
                                      sequence.query_of(row), min(j, end - 1)};
        };
        rules.scores.apply(scores, origin, place, window.shift);
        const float hidden = -numeric<float>::infinity();
        const auto first_of = [&](index_t row) { return window.first_key(sequence.query_of(row)); };
        const auto end_of = [&](index_t row) {
            return min(window.end_key(sequence.query_of(row)), end);
        };
        if (key + kKeys > end_of(piece.row)) {
            mask_from(scores, origin, hidden, end_of);
        }
        mask_before(scores, origin, hidden, first_of, first_of(piece.row + kRows - 1));
    }

    /// Stores the piece's rows to O, or to its slot. The first part takes the sinks.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store(Output& out, const Softmax& softmax, const decode_piece& piece, index_t kv_head) const {
        const decode_sequence& sequence = piece.sequence;
        auto totals = softmax.totals();
        auto lses = totals.log_sum_exp();
        per_row<index_t, Scores> rows{};
        map_positions(rows, {0}, [](index_t, index_t row) { return row; });

        const index_t present = sequence.rows - piece.row;
        const long_index_t first = partials.first_row(piece.first_slot + piece.part, kv_head);
        const float value_factor = cache.factor(cache.v_descale, sequence.batch, kv_head);
        tile_elementwise_inout(
            [&](index_t row, float lse, float& factor) CK_TILE_FORCE_INLINE {
                if (rules.sinks != nullptr && piece.part == 0) {
                    const index_t head = sequence.head_of(kv_head, piece.row + row);
                    add_sink(element_of(rules.sinks, head), lse, factor);
                }
                factor *= value_factor;
                if (row < present && (piece.parts > 1 || rules.lse != nullptr)) {
                    float* const to = piece.parts > 1
                                          ? partials.lses + first + row
                                          : sequence.lse_of(rules, kv_head, piece.row + row);
                    ragged_run<float>(to, 1).set(0, lse);
                }
            },
            rows, lses, totals.factors);
        map_rows(out, multiplies{}, totals.factors);

        constexpr typename OutputGemm::CDistribution layout;
        if (piece.parts > 1) {
            const auto slot = locate_rows(partials.values, o.columns, [&](index_t row) {
                return row < present ? (first + row) * o.columns : -1;
            });
            store_tile(make_gathered_window(slot, {0, 0}, layout), out);
        } else {
            const auto result = locate_rows(o.data, o.columns, [&](index_t row) {
                return sequence.offset_in(o, kv_head, piece.row + row);
            });
            store_tile(make_gathered_window(result, {0, 0}, layout), cast_tile<T>(out));
        }
    }
};

} // namespace ck_tile::attention_impl
