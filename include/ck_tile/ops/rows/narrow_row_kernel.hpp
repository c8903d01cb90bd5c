// Dense rows that are short and not whole vectors. A block copies a run of them to LDS in aligned
// vectors, works on them there, and copies the run out.
#pragma once

#include "ck_tile/ops/reduce/group_reduce.hpp"
#include "ck_tile/ops/rows/row_job.hpp"
#include "ck_tile/ops/rows/row_vector.hpp"

namespace ck_tile::detail {

template <typename T, typename Op>
struct NarrowRowKernel {
    static constexpr index_t kBlockSize = 256;
    static constexpr index_t vector = 16 / sizeof(T);
    static constexpr index_t capacity = 4 * kBlockSize * vector;
    static constexpr index_t most_columns = capacity / 16;

    /// `threads` to a row, and `rows` to a block.
    struct plan {
        index_t threads = 1, rows;

        CK_TILE_HOST explicit plan(index_t n) {
            while (kBlockSize / threads * n > capacity - vector) {
                threads *= 2;
            }
            rows = (capacity - vector) / n / (kBlockSize / threads) * (kBlockSize / threads);
        }
    };

    CK_TILE_DEVICE void operator()(index_t tile, const row_job<T>& job, const Op& op,
                                   plan by) const {
        using Run = tile_layout<tile_dim<by::step<4>, by::warp<kBlockSize / get_warp_size()>,
                                         by::lane<get_warp_size()>, by::step<vector>>>;
        constexpr auto lengths = Run::get_lengths();
        const auto n = static_cast<index_t>(job.n);
        const long_index_t first = long_index_t{tile} * by.rows;
        const auto rows = static_cast<index_t>(min(job.m - first, by.rows));
        const index_t lead =
            misalignment<vector>((Op::writes_rows ? job.y.data : job.x.data) + first * n);
        const auto run_of = [&](auto* data) {
            const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
                data + first * n, make_tuple(rows * n), number<vector>{});
            return make_tile_window(with_bounds_check<bounds_check::per_element>(view), lengths,
                                    {-lead}, Run{});
        };

        alignas(16) __shared__ T lds[capacity];
        const auto whole =
            make_naive_tensor_view_packed<address_space_enum::lds>(lds, lengths, number<vector>{});
        const auto staged =
            make_tile_window(with_bounds_check<bounds_check::trusted>(whole), lengths, {0}, Run{});
        store_tile(staged, load_tile(run_of(job.x.data)));
        block_sync_lds();

        const index_t thread = get_thread_id() & (by.threads - 1),
                      at_once = kBlockSize / by.threads;
        const index_t local = get_thread_id() / by.threads;
        CK_TILE_DETAIL_NO_UNROLL
        for (index_t row = local; row - local < rows; row += at_once) {
            work_on(lds + lead + row * n, row < rows ? n : 0, first + row, op, thread, by.threads);
        }
        if constexpr (Op::writes_rows) {
            block_sync_lds();
            store_tile(run_of(job.y.data), load_tile(staged));
        }
    }

  private:
    static constexpr index_t width = 4;
    using Vector = static_distributed_tensor<T, own_vector<width>>;
    using State = typename Op::State;

    /// Lanes differ in how long they loop, so these are each thread's own accesses, not a warp's.
    CK_TILE_DEVICE static void work_on(T* data, index_t n, long_index_t row, const Op& op,
                                       index_t thread, index_t threads) {
        const auto view =
            make_naive_tensor_view_packed<address_space_enum::lds>(data, make_tuple(n));
        const auto at = [&](index_t column) {
            return make_tensor_coordinate(view.desc_, {column});
        };
        const auto read = [&](index_t column) {
            Vector values;
            static_for<0, width, 1>{}([&](index_t i) {
                if (column + i < n) {
                    values.get_thread_buffer()[i] =
                        view.template get_vectorized_elements<T>(at(column + i));
                }
            });
            return values;
        };

        State state = op.identity();
        CK_TILE_DETAIL_NO_UNROLL
        for (index_t column = thread * width; column < n; column += threads * width) {
            op.take(state, cast_tile<float>(read(column)).get_thread_buffer(),
                    [=](index_t i) { return i == 0 || column + i < n; });
        }
        state = butterfly(state, [&](State a, State b) { return op.merge(a, b); }, threads, here());

        if constexpr (Op::writes_rows) {
            const auto result = op.finish(state, row, thread == 0 && n > 0);
            CK_TILE_DETAIL_NO_UNROLL
            for (index_t column = thread * width; column < n; column += threads * width) {
                const Vector values =
                    cast_tile<T>(op.apply(result, read(column), [&](const T* columns) {
                        return packed_vector<T, width>(load_tile(vector_window<width, 1>(
                            make_buffer_view<address_space_enum::global>(columns, long_index_t{n}),
                            column)));
                    }));
                static_for<0, width, 1>{}([&](index_t i) {
                    if (column + i < n) {
                        view.set_vectorized_elements(at(column + i), values.get_thread_buffer()[i]);
                    }
                });
            }
        } else {
            op.finish(state, row, thread == 0 && n > 0);
        }
    }
};

} // namespace ck_tile::detail
