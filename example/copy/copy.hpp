// Three copies, each from DRAM through LDS to DRAM.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/common.hpp"

namespace example {

using namespace ck_tile;

/// All warps copy one tile of a contiguous run, 16 bytes per lane.
template <typename T>
struct VectorCopyKernel {
    static constexpr index_t kBlockSize = 256;
    static constexpr index_t vector = 16 / sizeof(T);
    static constexpr index_t length = kBlockSize * vector;

    using Run = flat_run<length, vector>;
    using Layout = tile_layout<tile_dim<by::warp<kBlockSize / get_warp_size()>,
                                        by::lane<get_warp_size()>, by::step<vector>>>;

    CK_TILE_DEVICE void operator()(index_t tile, const T* x, T* y, Run run) const {
        alignas(16) __shared__ T lds[length];

        // Each thread reads back what it wrote, so no barrier is needed.
        store_tile(window_on(lds), load_tile(run.window(x, tile, Layout{})));
        store_tile(run.window(y, tile, Layout{}), load_tile(window_on(lds)));
    }

    CK_TILE_DEVICE static auto window_on(T* lds) {
        const auto view = make_naive_tensor_view_packed<address_space_enum::lds>(
            lds, Layout::get_lengths(), number<vector>{});
        return make_tile_window(with_bounds_check<bounds_check::trusted>(view),
                                Layout::get_lengths(), {0}, Layout{});
    }
};

/// A block copies several such tiles through two LDS buffers: one fills asynchronously while the
/// other is written out.
template <typename T>
struct AsyncCopyKernel {
    using Tile = VectorCopyKernel<T>;
    using Layout = typename Tile::Layout;
    static constexpr index_t kBlockSize = Tile::kBlockSize;
    static constexpr index_t stages = 4;

    CK_TILE_DEVICE void operator()(index_t block, const T* x, T* y, typename Tile::Run run) const {
        alignas(16) __shared__ T even[Tile::length];
        alignas(16) __shared__ T odd[Tile::length];
        const auto buffer = [&](index_t i) { return Tile::window_on(i % 2 == 0 ? even : odd); };
        const auto source = [&](index_t i) { return run.window(x, block * stages + i, Layout{}); };

        async_load_tile(buffer(0), source(0));
        async_commit();
        static_for<0, stages, 1>{}([&](index_t i) {
            if (i + 1 < stages) {
                async_load_tile(buffer(i + 1), source(i + 1));
                async_commit();
                async_wait<1, decltype(source(0))>();
            } else {
                async_wait<0>();
            }
            store_tile(run.window(y, block * stages + i, Layout{}), load_tile(buffer(i)));
        });
    }
};

/// One of a block's two warps copies 64 rows of a panel, 8 columns at a time, while the other
/// idles.
template <typename T>
struct WarpCopyKernel {
    static constexpr index_t kBlockSize = 2 * get_warp_size();
    static constexpr index_t rows = 64, columns = 8, panel = 512;

    // The warps are replicas, so either of them holds the whole tile.
    using Layout =
        tile_layout<tile_replicas<by::warp<2>>,
                    tile_dim<by::step<rows / get_warp_size()>, by::lane<get_warp_size()>>,
                    tile_dim<by::step<columns>>>;

    CK_TILE_DEVICE void operator()(index_t tile, const T* x, T* y, long_index_t m, long_index_t n,
                                   index_t warp) const {
        if (get_warp_id() != warp) {
            return;
        }
        const long_index_t panels = integer_divide_ceil(n, panel);
        const long_index_t row = tile / panels * rows;
        const long_index_t column = tile % panels * panel;
        const auto lengths = make_tuple(min(m - row, rows), min(n - column, panel));

        const auto window_on = [&](auto* matrix) {
            const auto view = make_naive_tensor_view<address_space_enum::global>(
                matrix + row * n + column, lengths, make_tuple(n, 1), number<columns>{},
                number<1>{});
            const auto padded =
                pad_tensor_view(view, Layout::get_lengths(), sequence<true, true>{});
            return make_tile_window(with_bounds_check<bounds_check::per_element>(padded),
                                    Layout::get_lengths(), {0, 0}, Layout{});
        };
        auto source = window_on(x);
        auto target = window_on(y);

        alignas(16) __shared__ T lds[rows * columns];
        const auto staged = make_tile_window(make_naive_tensor_view_packed<address_space_enum::lds>(
                                                 lds, Layout::get_lengths(), number<columns>{}),
                                             Layout::get_lengths(), {0, 0}, Layout{});

        for (index_t done = 0; done < lengths[number<1>{}]; done += columns) {
            store_tile(staged, load_tile(source));
            store_tile(target, load_tile(staged));
            move_tile_window(source, {0, columns});
            move_tile_window(target, {0, columns});
        }
    }
};

/// Copies a dense m x n matrix with warp 0 or 1 of each block, or with all warps if `warp` is -1.
template <typename T>
void copy(const T* x, T* y, long_index_t m, long_index_t n, index_t warp, hipStream_t stream) {
    if (warp < 0) {
        const typename VectorCopyKernel<T>::Run run(y, m * n);
        launch_tiles<VectorCopyKernel<T>>(stream, run.num_tiles(), x, y, run);
    } else {
        using Kernel = WarpCopyKernel<T>;
        const long_index_t tiles =
            integer_divide_ceil(m, Kernel::rows) * integer_divide_ceil(n, Kernel::panel);
        launch_tiles<Kernel>(stream, tiles, x, y, m, n, warp);
    }
}

template <typename T>
void async_copy(const T* x, T* y, long_index_t count, hipStream_t stream) {
    using Kernel = AsyncCopyKernel<T>;
    const typename Kernel::Tile::Run run(y, count);
    launch_tiles<Kernel>(stream, integer_divide_ceil(run.num_tiles(), Kernel::stages), x, y, run);
}

} // namespace example
