// Both translation units include the library and launch this kernel, so a definition that is not
// inline fails to link.
#pragma once

#include "ck/host_utility/kernel_launch.hpp"
#include "ck/library/utility/check_err.hpp"
#include "ck/library/utility/device_memory.hpp"
#include "ck/wrapper/operations/copy.hpp"
#include "ck_tile/core.hpp"
#include "ck_tile/host.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/elementwise.hpp"

namespace consumer {

using namespace ck_tile;

struct Scale {
    static constexpr index_t kBlockSize = get_warp_size();
    using Run = flat_run<kBlockSize, 1>;

    CK_TILE_DEVICE void operator()(index_t tile, half_t* x, float factor, Run run) const {
        const auto window = run.window(x, tile, tile_layout<tile_dim<by::lane<kBlockSize>>>{});
        const auto scaled = [=](half_t v) { return type_convert<float>(v) * factor; };
        store_tile(window, cast_tile<half_t>(tile_elementwise_in(scaled, load_tile(window))));
    }
};

inline void scale(half_t* x, index_t count, float factor) {
    const Scale::Run run(x, count);
    launch_tiles<Scale>(nullptr, run.num_tiles(), x, factor, run);
}

void doubled(half_t* x, index_t count);

} // namespace consumer
