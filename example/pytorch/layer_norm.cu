#include "dispatch.hpp"

#include "ck_tile/ops/layernorm2d.hpp"

namespace example::pytorch {

void launch_layer_norm(const rows& job, const void* weight, const void* bias, float epsilon) {
    with_element(job.type, [&]<typename T>(T) {
        ck_tile::layernorm<T>({static_cast<const T*>(job.x), static_cast<T*>(job.y), job.m, job.n,
                               static_cast<const T*>(weight), static_cast<const T*>(bias), epsilon},
                              static_cast<hipStream_t>(job.stream),
                              {job.workspace, job.workspace_bytes});
    });
}

} // namespace example::pytorch
