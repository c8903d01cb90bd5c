#include "kernels.hpp"

#include "add/add.hpp"
#include "ck_tile/ops/batched_transpose.hpp"

#include <stdexcept>

namespace example::pytorch {

void launch_add(element type, const void* a, const void* b, void* y, std::int64_t count,
                void* stream) {
    const auto launch = [&]<typename T>(T) {
        add(static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(y), count,
            static_cast<hipStream_t>(stream));
    };
    switch (type) {
    case element::fp16:
        return launch(fp16_t{});
    case element::bf16:
        return launch(bf16_t{});
    case element::fp32:
        return launch(fp32_t{});
    }
}

void launch_transpose(std::int64_t element_bytes, const void* x, void* y, std::int64_t batch,
                      std::int64_t height, std::int64_t width, void* stream) {
    const auto launch = [&]<typename T>(T) {
        batched_transpose(static_cast<const T*>(x), static_cast<T*>(y), batch, height, width,
                          static_cast<hipStream_t>(stream));
    };
    switch (element_bytes) {
    case 1:
        return launch(std::uint8_t{});
    case 2:
        return launch(std::uint16_t{});
    case 4:
        return launch(std::uint32_t{});
    case 8:
        return launch(std::uint64_t{});
    default:
        throw std::invalid_argument("batched_transpose: elements must have 1, 2, 4 or 8 bytes");
    }
}

} // namespace example::pytorch
