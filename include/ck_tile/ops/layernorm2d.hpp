#pragma once

#include "ck_tile/ops/common.hpp"
#include "ck_tile/ops/rows/norm.hpp"

namespace ck_tile {
namespace detail {

/// The mean is pivot + rest, where the pivot follows it as closely as a float can. Distances are
/// taken from the pivot, so a large mean costs no precision.
struct alignas(16) centred_moments {
    static constexpr bool is_centred = true;
    float count, pivot, rest, squares;

    CK_TILE_DEVICE centred_moments merge(centred_moments other) const {
        const float total = count + other.count;
        const float distance = (other.pivot - pivot) + (other.rest - rest);
        const float shift = distance * other.count * arch::quick_reciprocal(total);
        return count == 0 ? other
                          : centred_moments{total, pivot, rest + shift,
                                            squares + other.squares + shift * count * distance};
    }

    template <index_t N, typename Valid>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void take(const thread_buffer<float, N>& values,
                                                         Valid valid) {
        float first = 0, taken = 0;
        CK_TILE_DETAIL_UNROLL
        for (index_t i = N - 1; i >= 0; --i) {
            first = valid(i) ? values[i] : first;
            taken += valid(i) ? 1 : 0;
        }
        const float next = count == 0 ? first : pivot + rest;
        rest = count == 0 ? 0 : rest - (next - pivot);
        pivot = next;

        float sum = count * rest, square_sum = sum * rest;
        CK_TILE_DETAIL_UNROLL
        for (index_t i = 0; i < N; ++i) {
            const float distance = valid(i) ? values[i] - pivot : 0;
            sum += distance;
            square_sum += distance * distance;
        }
        count += taken;
        rest = sum * arch::quick_reciprocal(count);
        squares += square_sum - sum * rest;
    }
};

} // namespace detail

/// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta for each row, computed in float.
template <typename T>
CK_TILE_HOST const char* layernorm(const norm_args<T>& args, hipStream_t stream = nullptr,
                                   device_workspace workspace = {}) {
    return detail::launch_norm<detail::centred_moments>("layernorm", args, stream, workspace);
}

} // namespace ck_tile
