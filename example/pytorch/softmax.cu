#include "dispatch.hpp"

#include "ck_tile/ops/softmax.hpp"

namespace example::pytorch {

void launch_softmax(const rows& job) {
    with_element(job.type, [&]<typename T>(T) {
        ck_tile::softmax(static_cast<const T*>(job.x), static_cast<T*>(job.y), job.m, job.n, -1, -1,
                         static_cast<hipStream_t>(job.stream),
                         {job.workspace, job.workspace_bytes});
    });
}

} // namespace example::pytorch
