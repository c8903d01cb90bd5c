// Causal attention on dense tensors of (batch, row, head, column), with heads of 128 columns. K and
// V may have fewer heads than Q and O, and are below 2 GiB for each sequence.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_ring.hpp"

namespace tutorial {

using namespace ck_tile;

struct QueryTile {
    index_t batch, head, row, steps;
};

struct Attention {
    static constexpr index_t size = 128, queries = 128;
    static constexpr index_t threads = queries / DefaultWarpGemm<bf16_t>::kM * get_warp_size();
    static constexpr index_t keys = target::may_have_warpgroups ? 128 : get_warp_size();

    using ScoreGemm = DefaultBlockGemm<bf16_t, queries, keys, threads, 1>;
    using OutputGemm = DefaultBlockGemm<bf16_t, queries, size, threads, 1>;
    struct Stage {
        lds_tile<bf16_t, keys, size> k;
        lds_tile<bf16_t, size, keys, matrix_order::column_major> v;
    };
    using Ring = block_ring<Stage, threads>;

    const bf16_t* q;
    tile_source<decltype(Stage::k)> k;
    tile_source<decltype(Stage::v)> v;
    tile_sink<bf16_t> o;
    index_t length, width, group;

    CK_TILE_DEVICE void fill(auto& copy, Stage& stage, const QueryTile& tile, index_t step) const {
        const index_t column = tile.head / group * size;
        copy(stage.k, k, {step * keys, column, tile.batch});
        copy(stage.v, v, {column, step * keys, tile.batch});
    }

    CK_TILE_DEVICE void consume(auto& loop, const QueryTile& tile) const {
        const bf16_t* first = q + (long_index_t{tile.batch} * length + tile.row) * width;
        const auto query = load_tile(make_padded_window<bounds_check::trusted>(
            first + tile.head * size, {min(length - tile.row, queries), size}, width, {0, 0},
            ScoreGemm::ADistribution<size>{}));
        online_softmax<ScoreGemm::CTile> softmax(fast_rsqrt(size));
        auto out = OutputGemm::MakeCBlockTile();

        loop.for_each_step([&](Stage& stage, index_t step) {
            auto scores = ScoreGemm{}(query, stage.k, already_fenced);
            if (step * keys >= tile.row) {
                mask_from(scores, {tile.row, step * keys}, -numeric<float>::infinity(),
                          [](index_t row) { return row + 1; });
            }
            softmax.weigh(scores);
            softmax.rescale(out);
            OutputGemm{}(out, cast_tile<bf16_t>(scores), stage.v, already_fenced);
        });

        map_rows(out, multiplies{}, softmax.totals().factors);
        loop.store(o, out, {tile.row, tile.head * size, tile.batch});
    }
};

/// A tile's work grows with its row. So a block takes the tiles of a head in pairs, one from each
/// end, and all pairs cost the same.
struct FromBothEnds {
    index_t batch, heads, tiles;

    CK_TILE_HOST_DEVICE index_t count() const { return batch * heads * ((tiles + 1) / 2); }

    CK_TILE_DEVICE void for_each(auto f) const {
        for (index_t pair = get_block_id(); pair < count(); pair += get_grid_size()) {
            const index_t head = pair / ((tiles + 1) / 2), early = pair % ((tiles + 1) / 2);
            const index_t late = tiles - 1 - early;
            CK_TILE_NO_UNROLL
            for (index_t i = late; i >= early; i -= max(late - early, 1)) {
                const index_t row = i * Attention::queries;
                f(QueryTile{head / heads, head % heads, row,
                            (row + Attention::queries) / Attention::keys});
            }
        }
    }
};

/// `kv_heads` divides `heads`, and no size is 0.
inline void attend(const bf16_t* q, const bf16_t* k, const bf16_t* v, bf16_t* o, index_t batch,
                   index_t heads, index_t kv_heads, index_t length, hipStream_t stream = nullptr) {
    const index_t width = heads * Attention::size, kv_width = kv_heads * Attention::size;
    const auto each = [&](auto matrix) { return matrix.batched(batch, matrix.span()); };
    const Attention kernel{q,
                           each(row_major_matrix(k, length, kv_width)),
                           each(column_major_matrix(v, kv_width, length)),
                           each(row_major_matrix(o, length, width)),
                           length,
                           width,
                           heads / kv_heads};
    const index_t tiles = integer_divide_ceil(length, Attention::queries);
    launch_main_loop(stream, kernel, FromBothEnds{batch, heads, tiles});
}

} // namespace tutorial
