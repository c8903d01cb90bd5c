#include "dispatch.hpp"

#include "ck_tile/ops/reduce.hpp"

namespace example::pytorch {

std::size_t workspace_bytes(std::int64_t m, std::int64_t n) {
    return ck_tile::row_workspace_bytes(m, n);
}

void launch_row_sum(const rows& job) {
    with_element(job.type, [&]<typename T>(T) {
        ck_tile::reduce_rows(static_cast<const T*>(job.x), static_cast<T*>(job.y), job.m, job.n, -1,
                             ck_tile::ReduceOp::Add{}, static_cast<hipStream_t>(job.stream),
                             {job.workspace, job.workspace_bytes});
    });
}

} // namespace example::pytorch
