// The backward pass's small kernels, which run before and after its main loops.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/attention/backward/job.hpp"

namespace ck_tile::attention_impl {

/// A head_tensor, as tiles of backward_rows.
template <typename T>
struct tiled_tensor {
    ragged_layout layout;
    global_matrix<T> matrix;

    template <typename U>
    CK_TILE_HOST explicit tiled_tensor(const head_tensor<U>& x)
        : layout(x.layout(backward_rows)), matrix(layout.matrix<T>(x.data, x.columns)) {}
};

/// A block takes one tile of rows, and goes through its columns 64 at a time.
template <typename Kernel>
struct row_tile_kernel {
    static constexpr index_t kBlockSize = 256, kColumns = 64;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;

    /// Eight lanes share a row, and each takes 16 bytes of it at a time.
    template <index_t Vector>
    using Layout =
        tile_layout<tile_dim<by::step<backward_rows * 8 / kBlockSize>,
                             by::warp<kBlockSize / get_warp_size()>, by::lane<get_warp_size() / 8>>,
                    tile_dim<by::lane<8>, by::step<Vector>>>;
    using Halves = Layout<8>;

    /// Calls kernel.run(tile) for each tile of `rows`.
    CK_TILE_HOST static void launch(hipStream_t stream, const Kernel& kernel, index_t batch,
                                    index_t heads, const sequence_rows& rows) {
        const backward_order order(batch, heads, rows, backward_order::kMaxTiles / 4);
        launch_tiles<row_tile_kernel>(stream, order.blocks(), kernel, order, rows);
    }
    CK_TILE_DEVICE void operator()(index_t, const Kernel& kernel, const backward_order& order,
                                   const sequence_rows& rows) const {
        head_tile tile;
        if (index_t round = 0; order.next(round, rows, tile)) {
            kernel.run(tile);
        }
    }

    template <typename Distribution, typename T>
    CK_TILE_DEVICE static auto window(const global_matrix<T>& matrix, tile_origin at) {
        return make_tile_window(matrix.template view<bounds_check::trusted>(at.batch),
                                Distribution::get_lengths(), {at.row, at.column}, Distribution{});
    }
    /// Covers the tile's rows from `first` on.
    template <typename T>
    CK_TILE_DEVICE static auto window(const tiled_tensor<T>& x, const head_tile& tile,
                                      index_t column, index_t first = 0) {
        tile_origin at = x.layout.origin(tile.batch, tile.head, tile.sequence.first + tile.row,
                                         tile.sequence.first + first);
        at.column = column;
        return window<Halves>(x.matrix, at);
    }
};

/// Fills the slots: their terms, and zeros for any sums.
template <typename T, typename F>
struct PrepareKernel {
    using Tiles = row_tile_kernel<PrepareKernel>;

    attention_rules<T, F> rules;
    query_slots slots;
    tiled_tensor<const T> o, d_o;
    global_matrix<float> sums;

    CK_TILE_DEVICE void run(const head_tile& tile) const {
        using Products = static_distributed_tensor<float, typename Tiles::Halves>;
        const index_t slot =
            slots.place(rules, tile.batch, tile.head, tile.sequence, tile.row).slot;
        auto offsets = load_per_row(
            Products{}, rules.lse + rules.lse_offset(tile.batch, tile.head) + tile.sequence.first,
            tile.row, tile.sequence.count);
        per_row<float, Products> deltas{};
        for (index_t column = 0; column < o.matrix.width; column += Tiles::kColumns) {
            const Products products = tile_elementwise_in(
                [](T x, T y) { return type_convert<float>(x) * type_convert<float>(y); },
                load_tile(Tiles::window(o, tile, column)),
                load_tile(Tiles::window(d_o, tile, column)));
            block_tile_reduce(deltas, products, sequence<1>{}, ReduceOp::Add{});
        }
        join_partials(deltas, ReduceOp::Add{});
        const float lse_factor = rules.scores.changes_scores ? 1 : log2_of_e;
        tile_elementwise_inout(
            [&](float& offset, float& delta) {
                // A query that sees no key gets weights of 0.
                offset = offset == -numeric<float>::infinity() ? offset : -offset * lse_factor;
                delta *= rules.dropout.rate - 1;
            },
            offsets, deltas);
        store_vector(offsets, slots.terms_of(slot, query_slots::offsets), 0, backward_rows);
        store_vector(deltas, slots.terms_of(slot, query_slots::deltas), 0, backward_rows);

        using Floats = typename Tiles::template Layout<4>;
        for (index_t column = 0; column < sums.width; column += Tiles::kColumns / 2) {
            store_tile(Tiles::template window<Floats>(sums, {0, column, slot}),
                       static_distributed_tensor<float, Floats>{});
        }
    }
};

/// Turns the slots' sums into dQ.
template <typename T, typename F>
struct RoundSumsKernel {
    using Tiles = row_tile_kernel<RoundSumsKernel>;

    attention_rules<T, F> rules;
    query_slots slots;
    global_matrix<const float> sums;
    tiled_tensor<T> d_q;
    float factor;

    CK_TILE_DEVICE void run(const head_tile& tile) const {
        const index_t slot =
            slots.place(rules, tile.batch, tile.head, tile.sequence, tile.row).slot;
        for (index_t column = 0; column < sums.width; column += Tiles::kColumns) {
            auto values =
                load_tile(Tiles::template window<typename Tiles::Halves>(sums, {0, column, slot}));
            tile_elementwise_inout([&](float& sum) { sum *= factor; }, values);
            store_tile(Tiles::window(d_q, tile, column), cast_tile<T>(values));
        }
    }
};

/// Sums the splits of dK or of dV, in a fixed order. Since there are few tiles, each has a block
/// for every 64 columns: its `head` counts those through the KV heads.
template <typename T>
struct SumGroupKernel {
    using Tiles = row_tile_kernel<SumGroupKernel>;

    tiled_tensor<const T> parts;
    tiled_tensor<T> sums;
    index_t splits;

    CK_TILE_HOST_DEVICE index_t blocks_of_head() const {
        return integer_divide_ceil(sums.matrix.width, Tiles::kColumns);
    }

    CK_TILE_DEVICE void run(head_tile tile) const {
        const index_t column = tile.head % blocks_of_head() * Tiles::kColumns;
        tile.head /= blocks_of_head();
        static_distributed_tensor<float, typename Tiles::Halves> total{};
        head_tile part = tile;
        for (part.head = tile.head * splits; part.head < (tile.head + 1) * splits; ++part.head) {
            tile_elementwise_inout([](float& sum, T x) { sum += type_convert<float>(x); }, total,
                                   load_tile(Tiles::window(parts, part, column)));
        }
        store_tile(Tiles::window(sums, tile, column), cast_tile<T>(total));
    }
};

/// Zeroes dK and dV for the keys past each sequence's count, which no main loop visits.
template <typename T>
struct UnusedKeysKernel {
    using Tiles = row_tile_kernel<UnusedKeysKernel>;

    sequence_rows used;
    tiled_tensor<T> d_k, d_v;

    CK_TILE_DEVICE void run(const head_tile& tile) const {
        const index_t first = used.of(tile.batch).count;
        const auto clear = [&](const tiled_tensor<T>& x) {
            for (index_t column = 0; column < x.matrix.width; column += Tiles::kColumns) {
                store_tile(Tiles::window(x, tile, column, first),
                           static_distributed_tensor<T, typename Tiles::Halves>{});
            }
        };
        clear(d_k);
        clear(d_v);
    }
};

/// A block sums the gradient of one head's sink, in a fixed order.
template <typename T, typename F>
struct SinkGradientKernel {
    static constexpr index_t kBlockSize = 256;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;

    CK_TILE_DEVICE void operator()(index_t head, const attention_rules<T, F>& rules,
                                   const query_slots& slots, float* d_sinks) const {
        const float sink = load_element(rules.sinks, head);
        float sum = 0;
        for (index_t batch = 0; batch < rules.batch && sink != -numeric<float>::infinity();
             ++batch) {
            const row_range rows = rules.queries.of(batch);
            for (index_t query = get_thread_id(); query < rows.count; query += kBlockSize) {
                const slot_row at = slots.place(rules, batch, head, rows, query);
                const float lse =
                    load_element(rules.lse, rules.lse_offset(batch, head) + rows.first + query);
                sum += __builtin_expf(sink - lse) *
                       load_element(slots.terms_of(at.slot, query_slots::deltas), at.row);
            }
        }
        sum = group_reduce(sum, 0.0F, ReduceOp::Add{}, kBlockSize);
        if (get_thread_id() == 0) {
            ragged_run<float>(d_sinks + head, 1).set(0, sum / (1 - rules.dropout.rate));
        }
    }
};

} // namespace ck_tile::attention_impl
