// y = a + b. The shape says how big a tile is, the problem adds the types, the policy says which
// thread holds which element, and the kernel does the work.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/common.hpp"

namespace example {

using namespace ck_tile;

/// Each of BlockSize threads takes Steps vectors of Vector elements.
template <index_t BlockSize, index_t Steps, index_t Vector>
struct AddShape {
    static constexpr index_t kBlockSize = BlockSize;
    static constexpr index_t kSteps = Steps;
    static constexpr index_t kVector = Vector;
    static constexpr index_t kTileLength = BlockSize * Steps * Vector;
};

template <typename Data, typename Compute, typename Shape>
struct AddProblem {
    using DataType = Data;
    using ComputeType = Compute;
    using BlockShape = Shape;
};

struct AddDefaultPolicy {
    /// Neighbouring lanes hold neighbouring vectors, so each access is contiguous across the block.
    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto MakeDistribution() {
        using S = typename Problem::BlockShape;
        return tile_layout<tile_dim<by::step<S::kSteps>, by::warp<S::kBlockSize / get_warp_size()>,
                                    by::lane<get_warp_size()>, by::step<S::kVector>>>{};
    }
};

template <typename Problem, typename Policy = AddDefaultPolicy>
struct Add {
    using T = typename Problem::DataType;
    using Compute = typename Problem::ComputeType;
    using Shape = typename Problem::BlockShape;
    using Run = flat_run<Shape::kTileLength, Shape::kVector>;
    static constexpr index_t kBlockSize = Shape::kBlockSize;

    CK_TILE_DEVICE void operator()(index_t tile, const T* a, const T* b, T* y, Run run) const {
        constexpr auto distribution = Policy::template MakeDistribution<Problem>();
        const auto a_tile = load_tile(run.window(a, tile, distribution));
        const auto b_tile = load_tile(run.window(b, tile, distribution));
        const auto sum = tile_elementwise_in(
            [](T p, T q) { return type_convert<Compute>(p) + type_convert<Compute>(q); }, a_tile,
            b_tile);
        store_tile(run.window(y, tile, distribution), cast_tile<T>(sum));
    }
};

/// Dense matrices add as one run of `count` elements, whatever their shape. y may be a or b.
template <typename T>
void add(const T* a, const T* b, T* y, long_index_t count, hipStream_t stream) {
    using Kernel = Add<AddProblem<T, float, AddShape<256, 1, 16 / sizeof(T)>>>;
    const typename Kernel::Run run(y, count);
    launch_tiles<Kernel>(stream, run.num_tiles(), a, b, y, run);
}

} // namespace example
