// The rules that choose attention's kernels.
#pragma once

#include "ck_tile/ops/attention/job.hpp"

namespace ck_tile::attention_impl {

/// The smallest head sizes that have kernels, and hold those of Q and K and of V.
constexpr index_t kernel_head_size(index_t d, index_t dv) {
    const index_t most = max(d, dv);
    return max(integer_least_multiple(most, most <= 128 ? 32 : 64), 64);
}
constexpr index_t kernel_v_head_size(index_t d, index_t dv) {
    return kernel_head_size(d, dv) == 192 && dv <= 128 ? 128 : kernel_head_size(d, dv);
}

/// Calls f(number<D>, number<Dv>) with them.
template <typename Call>
CK_TILE_HOST auto with_head_sizes(index_t d, index_t dv, const Call& f) {
    const index_t size = kernel_head_size(d, dv);
    return size == 64                         ? f(number<64>{}, number<64>{})
           : size == 96                       ? f(number<96>{}, number<96>{})
           : size == 128                      ? f(number<128>{}, number<128>{})
           : size == 256                      ? f(number<256>{}, number<256>{})
           : kernel_v_head_size(d, dv) == 128 ? f(number<192>{}, number<128>{})
                                              : f(number<192>{}, number<192>{});
}

/// Estimates the forward pass's time with a tile of tuning.hpp, from a few of the tiles of a
/// sequence of the mean length.
template <typename Shape, typename T, typename F>
CK_TILE_HOST double forward_time(const attention_rules<T, F>& rules, index_t blocks) {
    const auto mean = [&](const sequence_rows& rows) {
        return rows.starts != nullptr ? min(rows.rows / rules.batch, rows.longest) : rows.longest;
    };
    const index_t queries = max(mean(rules.queries), 1), keys = mean(rules.keys);
    const index_t tiles = integer_divide_ceil(queries, Shape::kQueries), samples = min(tiles, 8);
    const key_window window = rules.mask.of(queries, keys);
    double steps = 0;
    for (index_t i = 0; i < samples; ++i) {
        const index_t row = queries - ((2 * i + 1) * tiles / (2 * samples) + 1) * Shape::kQueries;
        steps += window.steps_of<Shape::kQueries, Shape::kKeys>(row, keys).count;
    }
    return __builtin_ceil(1.0 * rules.batch * rules.heads * tiles / blocks) *
           (Shape::kTileTime + steps / samples * Shape::kStepTime);
}

} // namespace ck_tile::attention_impl
