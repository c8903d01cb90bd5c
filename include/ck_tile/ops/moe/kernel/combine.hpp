// The weighted sum of a token's results from its experts.
#pragma once

#include "ck_tile/ops/moe/arguments.hpp"

namespace ck_tile::moe_impl {

/// A thread has one piece of a token's row, and the loads of several choices in flight.
template <typename T>
struct CombineKernel {
    static constexpr index_t kSteps = 1, together = 4;
    const T* x;
    long_index_t stride;
    const float* weights;
    const index_t* places;
    index_t k, rows;

    template <typename Row>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(const Row& row, T* y) const {
        const long_index_t own = row.number() * k;
        const ragged_run<const float> own_weights(weights + own, k);
        const ragged_run<const index_t> own_places(places + own, k);
        row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            thread_buffer<float, row_vector_size> sums{};
            CK_TILE_NO_UNROLL
            for (index_t first = 0; first < k; first += together) {
                const T* starts[together];
                float factors[together];
                CK_TILE_UNROLL
                for (index_t i = 0; i < together; ++i) {
                    const index_t choice = min(first + i, k - 1), place = own_places.get(choice);
                    const float weight = own_weights.get(choice);
                    const bool counts = first + i < k && 0 <= place && place < rows;
                    starts[i] = counts ? x + place * stride : nullptr;
                    factors[i] = counts ? weight : 0;
                }
                row_vector<T> vectors[together];
                CK_TILE_UNROLL
                for (index_t i = 0; i < together; ++i) {
                    vectors[i] = at.load(starts[i]);
                }
                CK_TILE_UNROLL
                for (index_t i = 0; i < together; ++i) {
                    sums = map_elements(
                        [&](float sum, float value) { return sum + factors[i] * value; }, sums,
                        vectors[i]);
                }
            }
            at.store(y, sums);
        });
    }
};

} // namespace ck_tile::moe_impl
