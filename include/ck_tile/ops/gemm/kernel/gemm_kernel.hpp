// The GEMM's kernel, on the block layer's main loop.
#pragma once

#include "ck_tile/ops/gemm/kernel/epilogue.hpp"
#include "ck_tile/ops/gemm/tuning.hpp"

namespace ck_tile::gemm_impl {

/// Where a launch puts its results.
template <typename C>
union gemm_output {
    tile_sink<C, tile_access::any> c;
    tile_sink<float> partial; ///< With split-K.
};

/// Whether some chip would have the pipeline widen its operands on their way into LDS.
template <typename Pipeline>
inline constexpr bool may_widen =
    target::has_buffer_loads && sizeof(typename Pipeline::DataType) == 1 &&
    Pipeline::kAccess == tile_access::aligned;

/// The tiles of such a pipeline. A stage holds half as many widened elements, so each of the steps
/// that the host has counted becomes two. Only device code knows whether it does.
template <typename T>
struct WideningScheduler : GemmTileScheduler {
    using GemmTileScheduler::GemmTileScheduler;

    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(F f) const {
        GemmTileScheduler::for_each([&](gemm_tile tile) CK_TILE_FORCE_INLINE {
            constexpr index_t parts = gemm_depth<T> / gemm_depth<gemm_input_t<T>>;
            tile.first_step *= parts;
            tile.steps *= parts;
            f(tile);
        });
    }
};

/// The operands' layouts and split-K are run-time values, so a type needs one kernel for each tile.
/// With split-K it stores the bare sums, and SumSplitsKernel does the rest.
template <typename Pipeline, typename C, typename F>
struct GemmKernel {
    using Element = typename Pipeline::DataType;
    /// What LDS holds. The kernel has the same members, of the same sizes, whichever it is.
    using T = std::conditional_t<may_widen<Pipeline>, gemm_input_t<Element>, Element>;
    static constexpr index_t depth = gemm_depth<T>;
    using Multiply = DefaultBlockGemm<T, Pipeline::kM, Pipeline::kN, Pipeline::kThreads>;

    struct Stage {
        lds_tile<T, Pipeline::kM, depth> a;
        lds_tile<T, Pipeline::kN, depth> b;
    };
    using Ring = block_ring<Stage, Pipeline::kThreads, 1, Pipeline::kCopies>;
    static constexpr index_t kMinBlocks = Pipeline::kMinBlocks;
    static constexpr bool kIsSupported =
        Pipeline::kAccess == tile_access::tma_only ? Ring::kUsesTma : !(requires {
            Pipeline::kOnlyWithoutTma;
        } && block_ring<Stage, Pipeline::kThreads>::kUsesTma);

    tile_source<decltype(Stage::a), Pipeline::kAccess, true, Element> a;
    tile_source<decltype(Stage::b), Pipeline::kAccess, true, Element> b;
    gemm_output<C> output;
    index_t splits;
    gemm_epilogue<F> epilogue;

    CK_TILE_DEVICE void prefetch() const {
        a.prefetch();
        b.prefetch();
    }

    template <typename Copy>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void fill(Copy& copy, Stage& stage, const gemm_tile& tile,
                                                  index_t step) const {
        const index_t k = (tile.first_step + step) * depth;
        copy(stage.a, a, {tile.row, k, tile.batch, tile.shares_a});
        copy(stage.b, b, {tile.column, k, tile.batch, tile.shares_b});
    }

    template <typename Loop>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void consume(Loop& loop, const gemm_tile& tile) const {
        // With a way round the loop, clang would copy the sums in each step.
        if (tile.steps <= 0) {
            __builtin_unreachable();
        }
        auto sums = Multiply::MakeCBlockTile();
        // The layouts are part of the instruction, so each pair of them has a loop of its own.
        loop.with_order(a, [&](auto a_order) CK_TILE_FORCE_INLINE {
            loop.with_order(b, [&](auto b_order) CK_TILE_FORCE_INLINE {
                multiply<decltype(a_order)::value, decltype(b_order)::value>(loop, sums);
            });
        });
        if constexpr (Ring::kUsesTma) {
            store(loop, sums, tile, {tile.row, tile.column});
        } else {
            Multiply::template for_each_part<tuning::parts_of_epilogue>(
                sums, [&](auto& part, multi_index<2> corner) CK_TILE_FORCE_INLINE {
                    store(loop, part, tile, corner + multi_index<2>{tile.row, tile.column});
                });
        }
    }

  private:
    template <typename Loop, typename Sums>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Loop& loop, Sums& sums, const gemm_tile& tile,
                                                   multi_index<2> at) const {
        if (splits > 1) {
            loop.store(output.partial, sums, {at[0], at[1], tile.batch * splits + tile.split});
        } else {
            epilogue.apply(sums, {at[0], at[1], tile.batch});
            loop.store(output.c, sums, {at[0], at[1], tile.batch});
        }
    }

    template <matrix_order AOrder, matrix_order BOrder, typename Loop>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(Loop& loop,
                                                             typename Multiply::CTile& sums) {
        const auto use = [&](Stage& stage, index_t) CK_TILE_FORCE_INLINE {
            Multiply::start(sums, stage.a.template as<AOrder>(), stage.b.template as<BOrder>(),
                            already_fenced);
        };
        // An 8-bit step has finished when `start` returns, so TMA can have its stage at once.
        if constexpr (sizeof(T) == 2 || !Ring::kUsesTma) {
            loop.for_each_step(use, sums);
        } else {
            loop.for_each_step(use);
        }
    }
};

} // namespace ck_tile::gemm_impl
