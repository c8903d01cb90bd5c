// Decode's main kernel. A block goes through the keys of each of its pieces in steps.
#pragma once

#include "ck_tile/ops/attention/decode/kernel/shares.hpp"
#include "ck_tile/ops/attention/decode/kernel/steps.hpp"

namespace ck_tile::attention_impl {

/// Shape is one of tuning.hpp's.
template <typename T, typename F, typename KV, typename Shape>
struct decode_pass {
    static constexpr index_t kRows = Shape::kRows, kKeys = Shape::kKeys, kD = Shape::kD;
    static constexpr index_t kThreads = Shape::kThreads;

    /// NVIDIA widens 8-bit floats to fp16 with a quarter of the instructions that bf16 takes.
    using Value = std::conditional_t<sizeof(KV) == 1 && target::has_mma, fp16_t, T>;
    using ScoreGemm = DefaultBlockGemm<T, kRows, kKeys, kThreads, 1>;
    using OutputGemm = DefaultBlockGemm<Value, kRows, kD, kThreads, 1>;
    using Scores = typename ScoreGemm::CTile;
    using Output = typename OutputGemm::CTile;
    using Softmax = online_softmax<Scores>;
    using Steps = key_steps<T, Value, KV, Shape>;
    using QueryTile = lds_tile<T, kRows, kD>;

    struct OnlySteps {
        typename Steps::Lds steps;
    };
    struct StepsAndQueries {
        QueryTile q;
        typename Steps::Lds steps;
    };
    using Lds = std::conditional_t<Shape::kHasQueriesInLds, StepsAndQueries, OnlySteps>;

    attention_rules<T, F> rules;
    head_tensor<const T> q;
    head_tensor<T> o;
    cache_reader<KV> cache;
    decode_shares shares;
    partial_results partials;

    /// The first key waits for the lengths, and then for the page table. Both can be on their way
    /// into the L2 cache while the kernel before is ending. Each thread asks for one cache line.
    CK_TILE_DEVICE void prefetch_tables(index_t block) const {
        const long_index_t at = (long_index_t{block} * kThreads + get_thread_id()) * 32;
        const long_index_t entries =
            (rules.batch - 1) * cache.table_stride + cache.page_size.divide(rules.keys.longest);
        if (cache.table != nullptr && at < entries) {
            prefetch_global(cache.table + at);
        }
        if (rules.keys.counts != nullptr && at < rules.batch) {
            prefetch_global(rules.keys.counts + at);
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void run(index_t block) const {
        const index_t team = partials.kv_heads.divide(block);
        const index_t kv_head = block - team * partials.kv_heads;
        const bool keeps_records = shares.splits != 1 && kv_head == 0 && get_thread_id() == 0;
        if (keeps_records && shares.has_record_per_team) {
            partials.write(team, {});
        }
        share_walk<kRows, attention_rules<T, F>> walk(shares, rules, team);
        CK_TILE_NO_UNROLL
        for (decode_piece piece{}; walk.next(piece);) {
            if constexpr (target::has_buffer_loads) {
                piece = amd_wave_read_first_lane(piece); // It then takes scalar registers.
            }
            // The rest of a piece's setup runs while its first keys are on their way.
            Steps steps(dynamic_lds<Lds>().steps, cache, piece.sequence, kv_head, piece.keys);
            const piece_number nth = walk.number();
            if (const index_t batch = piece.sequence.batch; keeps_records && nth.part == 0) {
                const index_t tile = batch * shares.tiles + piece.row / kRows;
                partials.write(shares.has_record_per_team ? team : tile,
                               {batch, piece.row, nth.first_slot, nth.parts});
            }
            attend(steps, piece, nth, kv_head);
        }
    }

  private:
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void attend(Steps& steps, const decode_piece& piece,
                                                    piece_number nth, index_t kv_head) const {
        const float key_factor = cache.factor(cache.k_descale, piece.sequence.batch, kv_head);
        const float value_factor = cache.factor(cache.v_descale, piece.sequence.batch, kv_head);
        const auto queries = load_queries(piece, kv_head);
        auto out = OutputGemm::MakeCBlockTile();
        Softmax softmax(rules.scores.softmax_scale());

        // The fence that wgmma needs waits for the thread's loads, so those come after it.
        constexpr bool fences =
            ScoreGemm::template kIsAsync<decltype(queries), decltype(steps.key_tile())>;
        CK_TILE_NO_UNROLL
        for (index_t key = piece.keys.first; key < piece.keys.first + piece.keys.count;
             key += kKeys) {
            steps.template advance<!fences>();
            Scores scores;
            ScoreGemm::start_product(scores, queries, steps.key_tile());
            if constexpr (fences) {
                steps.fetch();
                ScoreGemm::wait(scores);
            }
            if constexpr (sizeof(KV) == 1) {
                tile_elementwise_inout([&](float& score) { score *= key_factor; }, scores);
            }
            apply_rules(scores, piece, kv_head, key);
            softmax.weigh(scores);
            softmax.rescale(out);
            OutputGemm{}(out, cast_tile<Value>(scores), steps.value_tile(), already_fenced);
        }
        store(out, softmax, value_factor, piece, nth, kv_head);
        steps.drain();
    }

    /// Returns the first GEMM's A.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto load_queries(const decode_piece& piece,
                                                          index_t kv_head) const {
        const auto rows = locate_rows(q.data, q.columns, [&](index_t row) {
            return piece.sequence.offset_in(q, kv_head, piece.row + row);
        });
        if constexpr (Shape::kHasQueriesInLds) {
            QueryTile& tile = dynamic_lds<Lds>().q;
            gathered_copy<QueryTile, kThreads> copy;
            copy.start(rows);
            copy.finish(tile);
            return tile.template leading<kRows, kD>();
        } else {
            using Layout = typename ScoreGemm::template ADistribution<kD>;
            auto tile = load_tile(make_gathered_window(rows, {0, 0}, Layout{}));
            pin_loaded(tile); // Or the wait for it would stand in every step.
            return tile;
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
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Output& out, const Softmax& softmax,
                                                   float value_factor, const decode_piece& piece,
                                                   piece_number nth, index_t kv_head) const {
        const decode_sequence& sequence = piece.sequence;
        auto totals = softmax.totals();
        auto lses = totals.log_sum_exp();
        per_row<index_t, Scores> rows{};
        map_positions(rows, {0}, [](index_t, index_t row) { return row; });

        const index_t present = sequence.rows - piece.row;
        const long_index_t first = partials.first_row(nth.first_slot + nth.part, kv_head);
        tile_elementwise_inout(
            [&](index_t row, float lse, float& factor) CK_TILE_FORCE_INLINE {
                if (rules.sinks != nullptr && nth.part == 0) {
                    const index_t head = sequence.head_of(kv_head, piece.row + row);
                    add_sink(load_element(rules.sinks, head), lse, factor);
                }
                factor *= value_factor;
                if (row < present && nth.parts > 1) {
                    partials.set_lse(first + row, lse);
                } else if (row < present && rules.lse != nullptr) {
                    ragged_run<float>(sequence.lse_of(rules, kv_head, piece.row + row), 1)
                        .set(0, lse);
                }
            },
            rows, lses, totals.factors);
        map_rows(out, multiplies{}, totals.factors);

        constexpr typename OutputGemm::CDistribution layout;
        if (nth.parts > 1) {
            const auto slot = locate_rows(partials.values, o.columns, [&](index_t row) {
                return row < present ? (first + row) * partials.row_stride() : -1;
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

template <typename T, typename F, typename KV, typename Shape>
struct DecodeKernel {
    static constexpr index_t kBlockSize = Shape::kThreads, kMinBlocks = Shape::kMinBlocks;
    static constexpr auto kDependentLaunch = dependent_launch::kernel_waits;
    using Pass = decode_pass<T, F, KV, Shape>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(index_t block, const Pass& pass) const {
        pass.prefetch_tables(block);
        wait_for_earlier_kernels();
        pass.run(block);
    }
};

} // namespace ck_tile::attention_impl
