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

/// Estimates the forward pass's time with a tile of tuning.hpp, from a sequence of the mean length
/// and the keys that its middle queries see.
template <typename Shape, typename T, typename F>
CK_TILE_HOST double forward_time(const attention_rules<T, F>& rules, index_t blocks) {
    const auto mean = [&](const sequence_rows& rows) {
        return rows.starts != nullptr ? min(rows.rows / rules.batch, rows.longest) : rows.longest;
    };
    const index_t queries = max(mean(rules.queries), 1), keys = mean(rules.keys);
    const index_t rows = min(queries, index_t{Shape::kQueries}), first = (queries - rows) / 2;
    const key_window window = rules.mask.of(queries, keys);
    const index_t seen = clamp(window.end_key(first + rows - 1), 0, keys) - window.first_key(first);
    const double tiles =
        1.0 * rules.batch * rules.heads * integer_divide_ceil(queries, Shape::kQueries);
    const index_t steps = integer_divide_ceil(max(seen, 1), Shape::kKeys);
    return __builtin_ceil(tiles / blocks) * (Shape::kTileTime + steps * Shape::kStepTime);
}

} // namespace ck_tile::attention_impl
