#include "dispatch.hpp"

#include "ck_tile/ops/rmsnorm2d.hpp"

namespace example::pytorch {

void launch_rms_norm(const rows& job, const void* weight, float epsilon) {
    with_element(job.type, [&]<typename T>(T) {
        ck_tile::rmsnorm<T>({static_cast<const T*>(job.x), static_cast<T*>(job.y), job.m, job.n,
                             static_cast<const T*>(weight), nullptr, epsilon},
                            static_cast<hipStream_t>(job.stream),
                            {job.workspace, job.workspace_bytes});
    });
}

} // namespace example::pytorch
