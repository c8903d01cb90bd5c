#include "kernels.hpp"

#include "ck_tile/ops/gemm.hpp"

namespace example::pytorch {
namespace {

template <typename T>
ck_tile::gemm_matrix<const T> matrix_of(const operand& x) {
    using layout = ck_tile::matrix_layout;
    return {static_cast<const T*>(x.data),
            x.column_major ? layout::column_major : layout::row_major, x.stride, x.batch_stride};
}

template <typename T>
void launch(const product& job, const allocator& allocate, void* stream) {
    const ck_tile::gemm_args<T, T, ck_tile::BiasActivation<T>> args{
        matrix_of<T>(job.a),
        matrix_of<T>(job.b),
        {static_cast<T*>(job.c)},
        job.m,
        job.n,
        job.k,
        job.batch,
        {static_cast<const T*>(job.bias), static_cast<ck_tile::gemm_activation>(job.activation)}};
    const std::size_t bytes = ck_tile::gemm_workspace_bytes(args);
    ck_tile::gemm(args, static_cast<hipStream_t>(stream), {allocate(bytes), bytes});
}

} // namespace

void launch_gemm(const product& job, const allocator& allocate, void* stream) {
    (job.type == element::fp16 ? launch<ck_tile::fp16_t> : launch<ck_tile::bf16_t>)(job, allocate,
                                                                                    stream);
}

} // namespace example::pytorch
