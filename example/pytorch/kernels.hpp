// The boundary between PyTorch's headers and ck_tile's. It names neither, so the GPU compiler never
// parses PyTorch and the host compiler never sees a kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace example::pytorch {

enum class element { fp16, bf16, fp32 };

// All queue their work on `stream`, a hipStream_t or cudaStream_t of the current device.
void launch_add(element type, const void* a, const void* b, void* y, std::int64_t count,
                void* stream);
void launch_transpose(std::int64_t element_bytes, const void* x, void* y, std::int64_t batch,
                      std::int64_t height, std::int64_t width, void* stream);
void launch_permute(std::int64_t element_bytes, const void* x, void* y,
                    const std::vector<std::int64_t>& shape, const std::vector<std::int32_t>& order,
                    void* stream);

/// A job on the rows of a dense m x n matrix.
struct rows {
    element type;
    const void* x;
    void* y;
    std::int64_t m, n;
    void* workspace;
    std::size_t workspace_bytes;
    void* stream;
};

std::size_t workspace_bytes(std::int64_t m, std::int64_t n);
void launch_row_sum(const rows& job);
void launch_softmax(const rows& job);
// The weight and the bias may be null.
void launch_layer_norm(const rows& job, const void* weight, const void* bias, float epsilon);
void launch_rms_norm(const rows& job, const void* weight, float epsilon);

/// Strides are in elements.
struct operand {
    const void* data;
    bool column_major;
    std::int64_t stride, batch_stride;
};

/// c = activation(a * b + bias), where c is dense and the bias may be null.
struct product {
    element type; ///< Not fp32.
    operand a, b;
    void* c;
    std::int64_t m, n, k, batch;
    const void* bias;
    int activation; ///< none, relu, gelu or silu.
};

/// Gives so many bytes of workspace.
using allocator = std::function<void*(std::size_t)>;
void launch_gemm(const product& job, const allocator& allocate, void* stream);

} // namespace example::pytorch
