// Kernels on a ring, for its tests and for the mutation test.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_ring.hpp"

namespace ck_tile::test {

/// Copies the tiles of a matrix through a ring by hand, one stage ahead. It writes each tile whole,
/// so the output shows what lay beyond the edges.
template <typename Tile, index_t Threads, ring_copies Copies = ring_copies::best,
          tile_access Access = tile_access::aligned>
struct CopyThroughRing {
    using T = typename Tile::DataType;
    struct Stage {
        Tile tile;
    };
    using Ring = block_ring<Stage, Threads, 2, Copies>;

    tile_source<Tile, Access> from;
    T* to; ///< For each batch and row of tiles, `across` tiles one after another.
    index_t down, across;

    template <typename End>
    CK_TILE_DEVICE void operator()(End& ring) const {
        const index_t row = get_block_id() % down * Tile::kRows, batch = get_block_id() / down;
        const auto fill = [&](index_t i) {
            ring.copy(ring.acquire().tile, from, {row, i * Tile::kColumns, batch});
            ring.commit();
        };
        fill(0);
        for (index_t i = 0; i < across; ++i) {
            if (i + 1 < across) {
                fill(i + 1);
            }
            if constexpr (End::consumes) {
                const auto view = ring.wait().tile.window().get_bottom_tensor_view();
                constexpr index_t size = Tile::kRows * Tile::kColumns;
                for (index_t k = Threads - 1 - get_thread_id(); k < size; k += Threads) {
                    const auto at = make_tensor_coordinate(
                        view.get_tensor_descriptor(), {k / Tile::kColumns, k % Tile::kColumns});
                    to[(get_block_id() * across + i) * size + k] =
                        view.template get_vectorized_elements<T>(at);
                }
                ring.release();
            }
        }
    }
};

/// c = a * b^T, and d = the same plus the number of the last warp, which the warps work out
/// through LDS.
template <typename C, index_t M, index_t N, matrix_order BOrder, bool Overlaps,
          ring_copies Copies = ring_copies::best>
struct TwoProducts {
    static constexpr index_t threads = 128, depth = 64, warps = threads / get_warp_size();
    using Multiply = DefaultBlockGemm<fp16_t, M, N, threads>;
    struct Stage {
        lds_tile<fp16_t, M, depth> a;
        lds_tile<fp16_t, N, depth, BOrder> b;
    };
    using Ring = block_ring<Stage, threads, 1, Copies, 64>;

    tile_source<decltype(Stage::a)> a;
    tile_source<decltype(Stage::b)> b;
    tile_sink<C> c;
    tile_sink<C, tile_access::any> d;

    CK_TILE_DEVICE void fill(auto& copy, Stage& stage, const gemm_tile& tile, index_t step) const {
        copy(stage.a, a, {tile.row, step * depth, tile.batch, tile.shares_a});
        copy(stage.b, b, {tile.column, step * depth, tile.batch, tile.shares_b});
    }

    CK_TILE_DEVICE void consume(auto& loop, const gemm_tile& tile) const {
        auto sums = Multiply::MakeCBlockTile();
        const auto use = [&](Stage& stage, index_t) {
            Multiply::start(sums, stage.a, stage.b, already_fenced);
        };
        if constexpr (Overlaps) {
            loop.for_each_step(use, sums);
        } else {
            loop.for_each_step(use);
        }
        loop.store(c, sums, {tile.row, tile.column, tile.batch});

        __shared__ float numbers[warps];
        const lds_run<float> of_warps(numbers, warps);
        of_warps.set(get_warp_id(), static_cast<float>(get_warp_id()));
        loop.sync();
        const float all = of_warps.get(warps - 1 - get_warp_id()) + get_warp_id();
        loop.sync();
        tile_elementwise_inout([=](float& sum) { sum += all; }, sums);
        loop.store(d, sums, {tile.row, tile.column, tile.batch});
    }
};

/// c = a * b^T in tiles of 64 x Columns, by blocks that take half a multiprocessor.
template <index_t Columns>
struct NarrowProduct {
    using Multiply = DefaultBlockGemm<fp16_t, 64, 64, 128>;
    struct Stage {
        lds_tile<fp16_t, 64, 64> a, b;
    };
    using Ring = half_block_ring<Stage, 128>;

    tile_source<decltype(Stage::a)> a, b;
    tile_sink<float> c;
    ring_depth depth = Ring::depth(Columns % 16 == 0 ? 1 : 2, sizeof(Stage::a) + b.written_bytes());

    CK_TILE_DEVICE void fill(auto& copy, Stage& stage, const gemm_tile& tile, index_t step) const {
        copy(stage.a, a, {tile.row, step * 64, tile.batch, tile.shares_a});
        copy(stage.b, b, {tile.column, step * 64, tile.batch, tile.shares_b});
    }

    CK_TILE_DEVICE void consume(auto& loop, const gemm_tile& tile) const {
        auto sums = Multiply::MakeCBlockTile();
        loop.for_each_step(
            [&](Stage& stage, index_t) {
                Multiply::template start_columns<Columns>(sums, stage.a, stage.b);
            },
            sums);
        loop.store(c, sums,
                   bounded_origin{{tile.row, tile.column, tile.batch},
                                  {0, INT32_MAX, tile.column, tile.column + Columns}});
    }
};

/// c = a * b^T, and d = its transpose, on as many stages as fit.
struct ProductAndTranspose {
    using Multiply = DefaultBlockGemm<fp16_t, 128, 64, 256>;
    struct Stage {
        lds_tile<fp16_t, 128, 64> a;
        lds_tile<fp16_t, 64, 64> b;
    };
    using Ring = block_ring<Stage, 256>;

    tile_source<decltype(Stage::a)> a;
    tile_source<decltype(Stage::b)> b;
    tile_sink<fp16_t> c;
    tile_sink<fp16_t, tile_access::any> d;
    ring_depth depth = Ring::depth(1);

    CK_TILE_DEVICE void fill(auto& copy, Stage& stage, const gemm_tile& tile, index_t step) const {
        copy(stage.a, a, {tile.row, step * 64, tile.batch});
        copy(stage.b, b, {tile.column, step * 64, tile.batch});
    }

    CK_TILE_DEVICE void consume(auto& loop, const gemm_tile& tile) const {
        auto sums = Multiply::MakeCBlockTile();
        loop.for_each_step([&](Stage& stage, index_t) { Multiply::start(sums, stage.a, stage.b); },
                           sums);
        loop.store(c, sums, {tile.row, tile.column, tile.batch});
        loop.store(d, transposed_tile(sums), {tile.column, tile.row, tile.batch});
    }
};

/// Passes over every tile but the one at `row`. For that, `out` gets the sums of the columns of
/// a * a^T. Then c is filled with sevens, and its last row is read back into `out`.
template <bool CopiesSource = false>
struct SumAndReadBack {
    static constexpr index_t threads = 256;
    using Multiply = DefaultBlockGemm<fp16_t, 64, 64, threads>;
    using Stage = lds_tile<fp16_t, 64, 64>;
    using Ring = block_ring<Stage, threads, 1, ring_copies::best, 4096>;

    tile_source<Stage> a;
    tile_sink<float> c;
    const float* last_row;
    float* out;
    index_t row;

    CK_TILE_DEVICE void fill(auto& copy, Stage& stage, const gemm_tile& tile, index_t step) const {
        const std::conditional_t<CopiesSource, tile_source<Stage>, const tile_source<Stage>&> from =
            a;
        copy(stage, from, {tile.row, step * 64});
    }

    CK_TILE_DEVICE void consume(auto& loop, const gemm_tile& tile) const {
        if (tile.row != row) {
            return;
        }
        auto sums = Multiply::MakeCBlockTile();
        loop.for_each_step([&](Stage& stage, index_t) { Multiply{}(sums, stage, stage); });
        store_vector(reduce_tile<0>(sums, ReduceOp::Add{}, loop.consumers), out, 0, 64);

        // Rows in wgmma's order go through TMA.
        using ByRows = DefaultBlockGemm<fp16_t, 256, 64, threads, 1>;
        auto sevens = ByRows::MakeCBlockTile();
        set_tile(sevens, 7.0F);
        loop.store(c, sevens, {0, 0});
        loop.sync();
        if (get_thread_id() < 64) {
            out[64 + get_thread_id()] = ragged_run<const float>(last_row, 64).get(get_thread_id());
        }
    }
};

/// One block takes more tiles than a ring has stages.
struct TenTiles {
    CK_TILE_HOST static index_t count() { return 1; }
    CK_TILE_DEVICE static void for_each(auto f) {
        for (index_t i = 0; i < 10; ++i) {
            f(gemm_tile{0, 64 * i, 0, 0, 0, 2});
        }
    }
};

} // namespace ck_tile::test
