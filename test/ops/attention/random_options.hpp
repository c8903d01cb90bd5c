// Seeded mixes of attention's shapes and options.
#pragma once

#include "fmha/problem.hpp"

namespace ck_tile::test {

/// The lengths reach past two tiles, and the head sizes go up to the given ones.
inline fmha::Options random_options(std::uint32_t seed, index_t head_size, index_t v_head_size) {
    std::mt19937 random(seed);
    const auto below = [&](index_t end) { return static_cast<index_t>(random() % end); };
    const auto one_in = [&](index_t n) { return below(n) == 0; };
    const auto length = [&] { return one_in(4) ? below(20) : below(420); };
    const auto size = [&](index_t most) { return one_in(2) ? most : most - 8 * below(most / 8); };

    fmha::Options options;
    options.seed = seed;
    options.batch = 1 + below(3);
    options.kv_heads = 1 + below(2);
    options.heads = options.kv_heads * (1 + below(2));
    options.queries = length();
    options.keys = length();
    options.head_size = size(head_size);
    options.v_head_size = size(v_head_size);
    options.mask.left = one_in(3) ? below(200) : -1;
    options.mask.right = one_in(3) ? -1 : one_in(2) ? 0 : below(100);
    options.mask.alignment = one_in(2) ? mask_alignment::top_left : mask_alignment::bottom_right;
    options.is_packed = one_in(3);
    options.has_key_counts = one_in(4);
    options.has_heads_first = one_in(2);
    options.has_lse = !one_in(4);
    options.has_alibi = one_in(5);
    options.has_bias = one_in(5);
    options.has_sinks = one_in(4);
    options.softcap = one_in(5) ? 3 : 0;
    options.dropout = one_in(5) ? 0.3F : 0;
    if (one_in(4)) {
        options.scale = one_in(3) ? -0.2F : 1.5F; // Large scores move the softmax's peaks often.
    }
    return options;
}

} // namespace ck_tile::test
