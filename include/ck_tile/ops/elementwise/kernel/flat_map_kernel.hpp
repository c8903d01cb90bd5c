// y = f(xs...) for a dense output whose rows are not whole vectors, such as one with a bias for
// each of 3 channels. Vectors run on from row to row. An input that is laid out and aligned like
// the output moves as a vector, and the others an element at a time.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/elementwise/kernel/strided_map_kernel.hpp"

namespace ck_tile::elementwise_impl {

template <typename F, typename Y, typename... Xs>
struct FlatMapKernel {
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t kBlockSize = tuning::block_size;
    static constexpr index_t operands = 1 + sizeof...(Xs);
    static constexpr index_t vector = StridedMapKernel<F, Y, Xs...>::vector;

    struct plan {
        fast_divisor columns, rows;
        array<array<index_t, 3>, operands> strides;
        /// AMD would read a byte of the arguments with a vector load, and wait for it.
        array<std::conditional_t<target::has_buffer_loads, index_t, bool>, operands> is_dense;
        array<index_t, operands> spans;
        index_t count, lead;
    };

    /// Returns false for a job that is not of this kind. Every span must be at most 2^30.
    CK_TILE_HOST static bool launch(hipStream_t stream, const shared_shape<operands>& shape,
                                    const F& f, Y* y, const Xs*... xs) {
        if (shape.rank < 2 || shape.rank > 3 || shape.dims[0].length % vector == 0) {
            return false;
        }
        plan by{fast_divisor(as_index(shape.dims[0].length)),
                fast_divisor(as_index(shape.dims[1].length)),
                {},
                {},
                {},
                1,
                misalignment<vector>(y)};
        for (index_t i = 0; i < operands; ++i) {
            by.is_dense[i] = true;
            by.spans[i] = as_index(shape.span(i));
            by.count = 1;
            for (index_t d = 0; d < shape.rank; ++d) {
                by.strides[i][d] = as_index(shape.dims[d].strides[i]);
                by.is_dense[i] = by.is_dense[i] && by.strides[i][d] == by.count;
                by.count *= as_index(shape.dims[d].length);
            }
            if (!by.is_dense[0] || by.strides[i][0] > 1) {
                return false;
            }
        }
        launch_tiles<FlatMapKernel>(
            stream, integer_divide_ceil(by.count + by.lead, tuning::steps * kBlockSize * vector),
            by, f, y, xs...);
        return true;
    }

    CK_TILE_DEVICE void operator()(index_t tile, const plan& by, const F& f, Y* y,
                                   const Xs*... xs) const {
        run(tile, by, f, y, make_index_sequence<sizeof...(Xs)>{}, xs...);
    }

  private:
    template <typename T>
    using values = thread_buffer<T, vector>;
    template <typename T>
    using packed = packed_vector<T, vector>;

    template <index_t... Is>
    CK_TILE_DEVICE static void run(index_t tile, const plan& by, const F& f, Y* y, sequence<Is...>,
                                   [[maybe_unused]] const Xs*... xs) {
        const auto start = [&](index_t s) {
            return ((tile * tuning::steps + s) * kBlockSize + get_thread_id()) * vector - by.lead;
        };
        [[maybe_unused]] tuple<packed<Xs>...> inputs[tuning::steps];
        if constexpr (tuning::loads_vectors_first) {
            CK_TILE_UNROLL
            for (index_t s = 0; s < tuning::steps; ++s) {
                ((inputs[s][number<Is>{}] = read_vector(by, Is + 1, xs, start(s))), ...);
            }
        }
        CK_TILE_UNROLL
        for (index_t s = 0; s < tuning::steps; ++s) {
            if (start(s) < by.count) {
                ((inputs[s][number<Is>{}] =
                      read(by, Is + 1, xs, start(s), inputs[s][number<Is>{}])),
                 ...);
            }
        }
        const ragged_run<Y, index_t> memory(y, by.count);
        CK_TILE_UNROLL
        for (index_t s = 0; s < tuning::steps; ++s) {
            if (const index_t first = start(s); first < by.count) {
                const bool is_whole = first >= 0 && first + vector <= by.count;
                values<Y> result = old_output<vector>(y, first, is_whole, [&](index_t k) {
                    return min(max(first + k, 0), by.count - 1);
                });
                CK_TILE_UNROLL
                for (index_t k = 0; k < vector; ++k) {
                    f(result[k], inputs[s][number<Is>{}].elements()[k]...);
                }
                memory.store_or_scatter(
                    is_whole, first, result, [&](index_t k) { return first + k; },
                    [&](index_t k) { return is_below(first + k, by.count); });
            }
        }
    }

    template <typename X>
    CK_TILE_DEVICE static bool is_vector(const plan& by, index_t operand, const X* x,
                                         index_t first) {
        return by.is_dense[operand] && first >= 0 && first + vector <= by.count &&
               misalignment<vector>(x + first) == 0;
    }
    template <typename X>
    CK_TILE_DEVICE static packed<X> read_vector(const plan& by, index_t operand, const X* x,
                                                index_t first) {
        return ragged_run<const X, index_t>(x, by.spans[operand])
            .template load_aligned_if<vector>(is_vector(by, operand, x, first), first);
    }

    /// In place of an element that does not exist it reads the nearest one, so the functor sees
    /// only real data. With loads_vectors_first, `early` is what read_vector gave.
    template <typename X>
    CK_TILE_DEVICE static packed<X> read(const plan& by, index_t operand, const X* x, index_t first,
                                         const packed<X>& early) {
        const auto& strides = by.strides[operand];
        const ragged_run<const X, index_t> memory(x, by.spans[operand]);
        if (is_vector(by, operand, x, first)) {
            return tuning::loads_vectors_first ? early
                                               : memory.template load_aligned<vector>(first);
        }
        index_t row = by.columns.divide(max(first, 0)), column = max(first, 0) - row * by.columns;
        index_t matrix = by.rows.divide(row);
        row -= matrix * by.rows;
        return memory.template gather<vector>([&](index_t k) {
            const index_t at = column * strides[0] + row * strides[1] + matrix * strides[2];
            column += is_below(first + k, by.count - 1) ? 1 : 0;
            row += column == by.columns ? 1 : 0;
            column = column == by.columns ? 0 : column;
            matrix += row == by.rows ? 1 : 0;
            row = row == by.rows ? 0 : row;
            return at;
        });
    }
};

} // namespace ck_tile::elementwise_impl
