// y = f(xs...) for any strides. An operand moves as a vector wherever it is contiguous and aligned,
// and an element at a time elsewhere.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/elementwise/kernel/strided_map_plan.hpp"

namespace ck_tile::detail {

template <index_t Steps, typename F, typename Y, typename... Xs>
struct StridedMapKernel {
    static constexpr index_t kBlockSize = 256;
    static constexpr index_t operands = 1 + sizeof...(Xs);
    static constexpr index_t vector = 16 / max(sizeof(Y), sizeof(Y), sizeof(Xs)...);
    using Plan = map_plan<operands>;

    /// Halves the job until an index_t can count it.
    CK_TILE_HOST static void launch(hipStream_t stream, map_shape<operands> shape, const F& f, Y* y,
                                    const Xs*... xs) {
        const Plan plan(shape, vector, misalignment<vector>(y) == 0);
        if (plan.items * vector <= CK_TILE_MAX_VIEW_BYTES / 2) {
            launch_tiles<StridedMapKernel>(
                stream, integer_divide_ceil(plan.items, kBlockSize * Steps), plan, f, y, xs...);
            return;
        }
        auto* longest = shape.dims.begin();
        for (index_t d = 1; d < shape.rank; ++d) {
            longest = shape.dims[d].length > longest->length ? &shape.dims[d] : longest;
        }
        const long_index_t length = longest->length;
        const long_index_t half = long_index_t{1} << (63 - __builtin_clzll(length - 1));
        longest->length = half;
        launch(stream, shape, f, y, xs...);
        longest->length = length - half;
        index_t i = 0;
        static_cast<void>(((xs += half * longest->strides[++i]), ..., i));
        launch(stream, shape, f, y + half * longest->strides[0], xs...);
    }

    CK_TILE_DEVICE void operator()(index_t tile, const Plan& plan, const F& f, Y* y,
                                   const Xs*... xs) const {
        run(tile, plan, f, y, iota<sizeof...(Xs)>{}, xs...);
    }

  private:
    template <typename T>
    using values = thread_buffer<T, vector>;

    /// Where one vector lies. Its elements from `first` up to `end` exist.
    struct place {
        array<long_index_t, operands> offsets;
        index_t first, end;

        CK_TILE_DEVICE bool is_vector(const Plan& plan, index_t operand, const auto* data) const {
            return first <= 0 && end >= vector && plan.steps[operand] == 1 &&
                   misalignment<vector>(data + offsets[operand]) == 0;
        }
    };

    template <index_t... Is>
    CK_TILE_DEVICE static void run(index_t tile, const Plan& plan, const F& f, Y* y,
                                   sequence<Is...>, [[maybe_unused]] const Xs*... xs) {
        const index_t item = tile * Steps * kBlockSize + get_thread_id();
        const index_t last = static_cast<index_t>(plan.items) - 1;
        place places[Steps];
        [[maybe_unused]] tuple<values<Xs>...> inputs[Steps];
        CK_TILE_DETAIL_UNROLL
        for (index_t s = 0; s < Steps; ++s) {
            places[s] = locate(min(item + s * kBlockSize, last), plan, y);
            ((inputs[s][number<Is>{}] = read(plan, Is + 1, xs, places[s])), ...);
        }
        CK_TILE_DETAIL_UNROLL
        for (index_t s = 0; s < Steps; ++s) {
            values<Y> result;
            CK_TILE_DETAIL_UNROLL
            for (index_t k = 0; k < vector; ++k) {
                f(result[k], inputs[s][number<Is>{}][k]...);
            }
            if (item + s * kBlockSize <= last) {
                write(plan, y, places[s], result);
            }
        }
    }

    CK_TILE_DEVICE static place locate(index_t item, const Plan& plan, const Y* y) {
        place at{};
        index_t slot = item & ((1 << plan.chunk_bits) - 1);
        plan.digits.split(item >> plan.chunk_bits, [&](const auto& digit, index_t value) {
            slot += value * digit.vectors;
            CK_TILE_DETAIL_UNROLL
            for (index_t i = 0; i < operands; ++i) {
                at.offsets[i] += static_cast<std::uint32_t>(value) * digit.strides[i];
            }
        });
        const index_t lead = plan.steps[0] == 1 ? misalignment<vector>(y + at.offsets[0]) : 0;
        const index_t column = slot * vector - lead;
        CK_TILE_DETAIL_UNROLL
        for (index_t i = 0; i < operands; ++i) {
            at.offsets[i] += column * plan.steps[i];
        }
        at.first = -column;
        at.end = plan.columns - column;
        return at;
    }

    /// In place of an element that does not exist it reads the nearest of the row, so the functor
    /// sees only real data.
    template <typename X>
    CK_TILE_DEVICE static values<X> read(const Plan& plan, index_t operand, const X* x,
                                         const place& at) {
        const flat_global<const X> memory(x, plan.spans[operand]);
        const long_index_t offset = at.offsets[operand];
        if (at.is_vector(plan, operand, x)) {
            return memory.template load<values<X>>(offset);
        }
        if (plan.steps[operand] == 0) {
            return values<X>(memory.load(offset));
        }
        values<X> result;
        CK_TILE_DETAIL_UNROLL
        for (index_t k = 0; k < vector; ++k) {
            const index_t nearest = min(max(k, at.first), at.end - 1);
            result[k] = memory.load(offset + nearest * plan.steps[operand]);
        }
        return result;
    }

    CK_TILE_DEVICE static void write(const Plan& plan, Y* y, const place& at,
                                     const values<Y>& result) {
        const flat_global<Y> memory(y, plan.spans[0]);
        if (at.is_vector(plan, 0, y)) {
            memory.store(at.offsets[0], result);
            return;
        }
        CK_TILE_DETAIL_UNROLL
        for (index_t k = 0; k < vector; ++k) {
            if (at.first <= k && k < at.end) {
                memory.store(at.offsets[0] + k * plan.steps[0], result[k]);
            }
        }
    }
};

/// Vectors per thread.
inline constexpr index_t map_steps = 2;

} // namespace ck_tile::detail
