// A permute's arguments, checked and brought to the fewest dimensions.
#pragma once

#include "ck_tile/ops/elementwise/kernel/strided_map_plan.hpp"

namespace ck_tile::detail {

/// Operand 0 is the output and 1 the input. Both are dense.
using permute_shape = map_shape<2>;

/// Returns the number of elements.
CK_TILE_HOST long_index_t check_permute(const void* input, const void* output,
                                        std::span<const long_index_t> shape,
                                        std::span<const index_t> perm, std::size_t element_bytes) {
    const auto require = [](bool holds, const char* rule) {
        require_argument(holds, "permute", rule);
    };
    const long_index_t count = count_elements("permute", shape, element_bytes);
    require(perm.size() == shape.size(), "perm and shape differ in length");
    array<bool, max_operand_rank> seen;
    for (const index_t d : perm) {
        require(static_cast<std::size_t>(d) < perm.size() && !seen[d],
                "perm must list each dimension once, counting from 0");
        seen[d] = true;
    }
    if (count > 0) {
        const auto from = reinterpret_cast<std::uintptr_t>(input);
        const auto to = reinterpret_cast<std::uintptr_t>(output);
        require(from != 0 && from % element_bytes == 0, "input is null or not aligned to its type");
        require(to != 0 && to % element_bytes == 0, "output is null or not aligned to its type");
        require(max(from, to) - min(from, to) >= count * element_bytes, "input and output overlap");
    }
    return count;
}

CK_TILE_HOST permute_shape merged_shape(std::span<const long_index_t> shape,
                                        std::span<const index_t> perm) {
    permute_shape merged;
    long_index_t output_stride = 1;
    for (std::size_t k = perm.size(); k-- > 0; output_stride *= shape[perm[k]]) {
        long_index_t input_stride = 1;
        for (const long_index_t length : shape.subspan(perm[k] + 1)) {
            input_stride *= length;
        }
        merged.insert({shape[perm[k]], {output_stride, input_stride}});
    }
    merged.merge();
    return merged;
}

} // namespace ck_tile::detail
