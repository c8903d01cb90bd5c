// C (m x n) = A (m x k) * B (n x k)^T. All are dense, row-major and below 2 GiB, and n and k are
// multiples of 8.
#pragma once

#include "ck_tile/ops/gemm.hpp"

namespace tutorial {

using namespace ck_tile;

struct Gemm {
    static constexpr index_t kBlockSize = 256, kMinBlocks = 2;
    static constexpr index_t side = 128, depth = 64, lanes = get_warp_size();

    using Multiply = DefaultBlockGemm<bf16_t, side, side, kBlockSize>;
    using Slab =
        tile_layout<tile_dim<by::step<4>, by::warp<kBlockSize / lanes>, by::lane<lanes / 8>>,
                    tile_dim<by::lane<8>, by::step<8>>>;

    template <typename Layout, typename T>
    CK_TILE_DEVICE static auto window(T* data, index_t rows, index_t columns,
                                      multi_index<2> origin) {
        const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
            data, make_tuple(rows, columns), number<8>{});
        const auto padded = pad_tensor_view(view, Layout::get_lengths(), sequence<true, true>{});
        return make_tile_window(with_bounds_check<bounds_check::trusted>(padded),
                                Layout::get_lengths(), origin, Layout{});
    }

    CK_TILE_DEVICE void operator()(index_t block, GemmTileScheduler tiles, const bf16_t* a,
                                   const bf16_t* b, bf16_t* c, index_t m, index_t n,
                                   index_t k) const {
        __shared__ gemm_lds<bf16_t, side, depth> a_lds, b_lds;
        const gemm_tile tile = tiles[tiles.number_of(block)];
        auto a_window = window<Slab>(a, m, k, {tile.row, 0});
        auto b_window = window<Slab>(b, n, k, {tile.column, 0});

        auto sums = Multiply::MakeCBlockTile();
        auto a_next = load_tile(a_window);
        auto b_next = load_tile(b_window);
        for (index_t step = 0; step < tile.steps; ++step) {
            store_tile(a_lds.window(), a_next);
            store_tile(b_lds.window(), b_next);
            block_sync_lds();

            a_window.move({0, depth});
            b_window.move({0, depth});
            a_next = load_tile(a_window);
            b_next = load_tile(b_window);
            Multiply{}(sums, a_lds, b_lds);
            block_sync_lds();
        }
        store_tile(window<Multiply::CDistribution>(c, m, n, {tile.row, tile.column}),
                   cast_tile<bf16_t>(sums));
    }
};

inline void multiply(const bf16_t* a, const bf16_t* b, bf16_t* c, index_t m, index_t n, index_t k) {
    const index_t steps = integer_divide_ceil(k, Gemm::depth);
    const GemmTileScheduler tiles(1, m, n, Gemm::side, Gemm::side, steps);
    launch_tiles<Gemm>(nullptr, tiles.count(), tiles, a, b, c, m, n, k);
}

} // namespace tutorial
