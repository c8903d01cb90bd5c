// C (m x n) = A (m x k) * B (n x k)^T. All are dense and row-major, A and B are below 2 GiB, and n
// and k are multiples of 8.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_ring.hpp"

namespace tutorial {

using namespace ck_tile;

struct Gemm {
    static constexpr index_t rows = 128, columns = 256, depth = 64, threads = 8 * get_warp_size();

    using Multiply = DefaultBlockGemm<bf16_t, rows, columns, threads>;
    struct Stage {
        lds_tile<bf16_t, rows, depth> a;
        lds_tile<bf16_t, columns, depth> b;
    };
    using Ring = block_ring<Stage, threads>;

    tile_source<decltype(Stage::a)> a;
    tile_source<decltype(Stage::b)> b;
    tile_sink<bf16_t> c;

    CK_TILE_DEVICE void fill(auto& copy, Stage& stage, const gemm_tile& tile, index_t step) const {
        copy(stage.a, a, {.row = tile.row, .column = step * depth, .is_shared = tile.shares_a});
        copy(stage.b, b, {.row = tile.column, .column = step * depth, .is_shared = tile.shares_b});
    }

    CK_TILE_DEVICE void consume(auto& loop, const gemm_tile& tile) const {
        auto sums = Multiply::MakeCBlockTile();
        loop.for_each_step([&](Stage& stage, index_t) { Multiply::start(sums, stage.a, stage.b); },
                           sums);
        loop.store(c, sums, {tile.row, tile.column});
    }
};

inline void multiply(const bf16_t* a, const bf16_t* b, bf16_t* c, index_t m, index_t n, index_t k,
                     hipStream_t stream = nullptr) {
    const Gemm kernel{row_major_matrix(a, m, k), row_major_matrix(b, n, k),
                      row_major_matrix(c, m, n)};
    const index_t steps = integer_divide_ceil(k, Gemm::depth);
    launch_main_loop(stream, kernel, GemmPairScheduler(1, m, n, Gemm::rows, Gemm::columns, steps));
}

} // namespace tutorial
