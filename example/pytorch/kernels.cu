#include "dispatch.hpp"

#include "add/add.hpp"
#include "ck_tile/ops/batched_transpose.hpp"

namespace example::pytorch {

void launch_add(element type, const void* a, const void* b, void* y, std::int64_t count,
                void* stream) {
    with_element(type, [&]<typename T>(T) {
        add(static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(y), count,
            static_cast<hipStream_t>(stream));
    });
}

void launch_transpose(std::int64_t element_bytes, const void* x, void* y, std::int64_t batch,
                      std::int64_t height, std::int64_t width, void* stream) {
    with_bits(element_bytes, [&]<typename T>(T) {
        batched_transpose(static_cast<const T*>(x), static_cast<T*>(y), batch, height, width,
                          static_cast<hipStream_t>(stream));
    });
}

} // namespace example::pytorch
