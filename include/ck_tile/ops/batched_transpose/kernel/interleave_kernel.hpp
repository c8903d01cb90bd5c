// The transpose of a few long, aligned rows, such as the planes of a colour image. With the height
// known at compile time, each thread interleaves one vector of every row in its registers.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/batched_transpose/plan.hpp"

namespace ck_tile::transpose_impl {

template <typename T, index_t Height>
struct InterleaveKernel {
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t kBlockSize = tuning::interleave_block_size;
    static constexpr index_t vector = 16 / sizeof(T);
    static constexpr index_t tile_columns = kBlockSize * vector;

    /// Whether the job is aligned, is within reach of 32-bit offsets, and fills enough of its
    /// tiles.
    CK_TILE_HOST static bool suits(const transpose_job<T>& job) {
        return job.height == Height && job.width % vector == 0 &&
               misalignment<vector>(job.input) == 0 && misalignment<vector>(job.output) == 0 &&
               job.width * Height <= CK_TILE_MAX_VIEW_BYTES / long_index_t{sizeof(T)} &&
               4 * job.width >=
                   tuning::least_filled_quarters * integer_least_multiple(job.width, tile_columns);
    }

    CK_TILE_HOST static tile_grid grid(const transpose_job<T>& job) {
        return {job.batch, 1, integer_divide_ceil(job.width, tile_columns)};
    }

    CK_TILE_DEVICE void operator()(index_t tile, const transpose_job<T>& job,
                                   const tile_grid& grid) const {
        using warps = by::warp<kBlockSize / get_warp_size()>;
        using lanes = by::lane<get_warp_size()>;
        using rows = tile_dim<by::step<Height>>;
        using columns = tile_dim<warps, lanes, by::step<vector>>;
        using as_interleaved = tile_layout<tile_dim<warps, lanes, by::step<vector * Height>>>;
        using as_stored = tile_layout<tile_dim<warps, by::step<Height>, lanes, by::step<vector>>>;

        const auto width = static_cast<index_t>(job.width);
        const tile_position at = grid.position(tile);
        const long_index_t matrix = long_index_t{at.batch} * (Height * width);
        const index_t column = at.column * tile_columns;

        auto planes = load_tile(window_on(job.input + matrix, make_tuple(number<Height>{}, width),
                                          {0, column}, tile_layout<rows, columns>{},
                                          sequence<false, true>{}));
        pin_loaded(planes); // Or AMD's compiler starts to interleave before the last load.
        auto pixels = make_static_distributed_tensor<T>(tile_layout<columns, rows>{});
        transpose_tile2d(pixels, planes);

        // Each warp deals its own run out again through LDS, so that its stores are contiguous.
        alignas(16) __shared__ T lds[Height * tile_columns];
        constexpr auto length = as_stored::get_lengths();
        const auto staged =
            make_tile_window(with_bounds_check<bounds_check::trusted>(
                                 make_naive_tensor_view_packed<address_space_enum::lds>(
                                     lds, length, number<vector>{})),
                             length, {0});
        store_tile(staged,
                   make_static_distributed_tensor<T>(as_interleaved{}, pixels.get_thread_buffer()));
        store_tile(window_on(job.output + matrix, make_tuple(Height * width), {Height * column},
                             as_stored{}, sequence<true>{}),
                   load_tile(make_tile_window(staged, as_stored{})));
    }

  private:
    template <typename Element, typename Lengths, typename Layout, typename Pads>
    CK_TILE_DEVICE static auto window_on(Element* data, Lengths lengths,
                                         multi_index<Lengths::size()> origin, Layout layout,
                                         Pads pads) {
        const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
            data, lengths, number<vector>{});
        return make_tile_window(with_bounds_check<bounds_check::trusted>(
                                    pad_tensor_view(view, layout.get_lengths(), pads)),
                                layout.get_lengths(), origin, layout);
    }
};

} // namespace ck_tile::transpose_impl
