// The boundary between PyTorch's headers and ck_tile's. It names neither, so the GPU compiler never
// parses PyTorch and the host compiler never sees a kernel.
#pragma once

#include <cstdint>

namespace example::pytorch {

enum class element { fp16, bf16, fp32 };

// Both queue their work on `stream`, a hipStream_t or cudaStream_t of the current device.
void launch_add(element type, const void* a, const void* b, void* y, std::int64_t count,
                void* stream);
void launch_transpose(std::int64_t element_bytes, const void* x, void* y, std::int64_t batch,
                      std::int64_t height, std::int64_t width, void* stream);

} // namespace example::pytorch
