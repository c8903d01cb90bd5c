// y = f(xs...) for any strides. An operand moves as a vector wherever it is contiguous and aligned,
// and an element at a time elsewhere.
#pragma once

#include "ck_tile/block/run/ragged_run.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/elementwise/plan.hpp"

namespace ck_tile::elementwise_impl {

/// What N elements of the output hold before the functor runs: the aligned vector at y[first] if
/// `is_vector`, and otherwise each y[offset(k)]. These are plain loads, which the compiler drops
/// when the functor ignores y, and which the emulator's profile therefore does not count.
template <index_t N, typename Y, typename Offset>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<Y, N> old_output(const Y* y, index_t first,
                                                                   bool is_vector, Offset offset) {
    if (is_vector) {
        const packed_vector<Y, N> loaded = *reinterpret_cast<const packed_vector<Y, N>*>(y + first);
        return loaded.elements();
    }
    thread_buffer<Y, N> values;
    CK_TILE_UNROLL
    for (index_t k = 0; k < N; ++k) {
        values[k] = y[offset(k)];
    }
    return values;
}

template <typename F, typename Y, typename... Xs>
struct StridedMapKernel {
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t kBlockSize = tuning::block_size;
    static constexpr index_t operands = 1 + sizeof...(Xs);
    static constexpr index_t vector = 16 / max(sizeof(Y), sizeof(Y), sizeof(Xs)...);
    using Plan = map_plan<operands>;

    /// Halves the job until 32-bit offsets reach all of it. Each piece is first offered to the
    /// `Others`, whose `launch` returns whether it took it.
    template <typename... Others>
    CK_TILE_HOST static void launch(hipStream_t stream, shared_shape<operands> shape, const F& f,
                                    Y* y, const Xs*... xs) {
        index_t widest = 0;
        for (index_t i = 1; i < operands; ++i) {
            widest = shape.span(i) > shape.span(widest) ? i : widest;
        }
        if (shape.span(widest) <= CK_TILE_MAX_VIEW_BYTES / 32 * vector) {
            if ((Others::launch(stream, shape, f, y, xs...) || ...)) {
                return;
            }
            const Plan plan(shape, vector, misalignment<vector>(y) == 0);
            launch_tiles<StridedMapKernel>(
                stream, integer_divide_ceil(plan.items, kBlockSize * tuning::steps), plan, f, y,
                xs...);
            return;
        }
        const auto reach = [&](const auto& dim) { return (dim.length - 1) * dim.strides[widest]; };
        auto* longest = shape.dims.begin();
        for (index_t d = 1; d < shape.rank; ++d) {
            longest = reach(shape.dims[d]) > reach(*longest) ? &shape.dims[d] : longest;
        }
        const long_index_t length = longest->length;
        const long_index_t half = long_index_t{1} << (63 - __builtin_clzll(length - 1));
        longest->length = half;
        launch<Others...>(stream, shape.squeezed(), f, y, xs...);
        longest->length = length - half;
        index_t i = 0;
        static_cast<void>(((xs += half * longest->strides[++i]), ..., i));
        launch<Others...>(stream, shape.squeezed(), f, y + half * longest->strides[0], xs...);
    }

    CK_TILE_DEVICE void operator()(index_t tile, const Plan& plan, const F& f, Y* y,
                                   const Xs*... xs) const {
        run(tile, plan, f, y, make_index_sequence<sizeof...(Xs)>{}, xs...);
    }

  private:
    template <typename T>
    using values = thread_buffer<T, vector>;

    /// Loaded values stay one word until they are used, or the next load would wait for them.
    template <typename T>
    using packed = packed_vector<T, vector>;

    /// Where one vector lies: each operand's row, and its first column, which may be negative.
    struct place {
        array<index_t, operands> rows;
        index_t column;
        bool exists, whole; ///< Whether some of its elements are in the tensor, and all of them.
    };

    template <index_t... Is>
    CK_TILE_DEVICE static void run(index_t tile, const Plan& plan, const F& f, Y* y,
                                   sequence<Is...>, [[maybe_unused]] const Xs*... xs) {
        const index_t item = tile * tuning::steps * kBlockSize + get_thread_id();
        place places[tuning::steps];
        [[maybe_unused]] tuple<packed<Xs>...> inputs[tuning::steps];
        CK_TILE_UNROLL
        for (index_t s = 0; s < tuning::steps; ++s) {
            places[s] = locate(item + s * kBlockSize, plan, y);
            ((inputs[s][number<Is>{}] = read_first(plan, Is + 1, xs, places[s])), ...);
        }
        if constexpr (tuning::loads_vectors_first) {
            CK_TILE_UNROLL
            for (index_t s = 0; s < tuning::steps; ++s) {
                ((inputs[s][number<Is>{}] =
                      read(plan, Is + 1, xs, places[s], inputs[s][number<Is>{}])),
                 ...);
            }
        }
        CK_TILE_UNROLL
        for (index_t s = 0; s < tuning::steps; ++s) {
            if (places[s].exists) {
                values<Y> result = read_output(plan, y, places[s]);
                CK_TILE_UNROLL
                for (index_t k = 0; k < vector; ++k) {
                    f(result[k], inputs[s][number<Is>{}].elements()[k]...);
                }
                write(plan, y, places[s], result);
            }
        }
    }

    CK_TILE_DEVICE static place locate(index_t item, const Plan& plan, const Y* y) {
        place at{};
        index_t slot = item & ((1 << plan.chunk_bits) - 1);
        plan.digits.split(item >> plan.chunk_bits, [&](const auto& digit, index_t value) {
            slot += value * digit.vectors;
            CK_TILE_UNROLL
            for (index_t i = 0; i < operands; ++i) {
                at.rows[i] += value * digit.strides[i];
            }
        });
        at.column = slot * vector - (plan.steps[0] == 1 ? misalignment<vector>(y + at.rows[0]) : 0);
        at.exists = item < plan.items && at.column < plan.columns;
        at.whole = item < plan.items && at.column >= 0 && at.column + vector <= plan.columns;
        return at;
    }

    template <typename X>
    CK_TILE_DEVICE static bool is_vector(const Plan& plan, index_t operand, const X* x,
                                         const place& at) {
        return at.whole && plan.steps[operand] == 1 &&
               misalignment<vector>(x + at.rows[operand] + at.column) == 0;
    }

    /// Reads an input, or with loads_vectors_first only one that is a vector.
    template <typename X>
    CK_TILE_DEVICE static packed<X> read_first(const Plan& plan, index_t operand, const X* x,
                                               const place& at) {
        if constexpr (tuning::loads_vectors_first) {
            return ragged_run<const X, index_t>(x, plan.spans[operand])
                .template load_aligned_if<vector>(is_vector(plan, operand, x, at),
                                                  at.rows[operand] + at.column);
        } else {
            return read(plan, operand, x, at, {});
        }
    }

    /// In place of an element that does not exist it reads the nearest of the vector. So the
    /// functor sees only real data, and no thread reads what another writes. With
    /// loads_vectors_first, `early` is what read_first gave.
    template <typename X>
    CK_TILE_DEVICE static packed<X> read(const Plan& plan, index_t operand, const X* x,
                                         const place& at, const packed<X>& early) {
        const ragged_run<const X, index_t> memory(x, plan.spans[operand]);
        const index_t row = at.rows[operand];
        const index_t step = plan.steps[operand];
        if (is_vector(plan, operand, x, at)) {
            return tuning::loads_vectors_first
                       ? early
                       : memory.template load_aligned<vector>(row + at.column);
        }
        if (!at.exists) {
            return {};
        }
        if (step == 0) {
            return values<X>(memory.get(row));
        }
        return memory.template gather<vector>(
            [&](index_t k) { return row + nearest_column(plan, at, k) * step; });
    }

    CK_TILE_DEVICE static index_t nearest_column(const Plan& plan, const place& at, index_t k) {
        return min(max(at.column + k, 0), plan.columns - 1);
    }

    CK_TILE_DEVICE static values<Y> read_output(const Plan& plan, const Y* y, const place& at) {
        return old_output<vector>(
            y + at.rows[0], at.column, at.whole && plan.steps[0] == 1,
            [&](index_t k) { return nearest_column(plan, at, k) * plan.steps[0]; });
    }

    CK_TILE_DEVICE static void write(const Plan& plan, Y* y, const place& at,
                                     const values<Y>& result) {
        const ragged_run<Y, index_t> memory(y, plan.spans[0]);
        memory.store_or_scatter(
            at.whole && plan.steps[0] == 1, at.rows[0] + at.column, result,
            [&](index_t k) { return at.rows[0] + (at.column + k) * plan.steps[0]; },
            [&](index_t k) { return at.column + k >= 0 && at.column + k < plan.columns; });
    }
};

} // namespace ck_tile::elementwise_impl
