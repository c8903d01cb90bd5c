#include "dispatch.hpp"

#include "ck_tile/ops/permute.hpp"

namespace example::pytorch {

void launch_permute(std::int64_t element_bytes, const void* x, void* y,
                    const std::vector<std::int64_t>& shape, const std::vector<std::int32_t>& order,
                    void* stream) {
    with_bits(element_bytes, [&]<typename T>(T) {
        ck_tile::permute(static_cast<const T*>(x), static_cast<T*>(y), shape, order,
                         static_cast<hipStream_t>(stream));
    });
}

} // namespace example::pytorch
