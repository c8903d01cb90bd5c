// RoPE on the host, in double. The arguments are the operator's, with pointers to host memory.
#pragma once

#include "ck_tile/ops/rope/rope.hpp"

#include <cmath>
#include <vector>

namespace ck_tile {

/// Returns the usual table: the angles of a position are position * base^(-2 i / rotary_size).
template <typename Table>
std::vector<Table> rope_table(long_index_t positions, long_index_t rotary_size,
                              double base = 10000) {
    std::vector<Table> table(positions * rotary_size);
    for (long_index_t position = 0; position < positions; ++position) {
        for (long_index_t i = 0; i < rotary_size / 2; ++i) {
            const double angle = 1.0 * position * std::pow(base, -2.0 * i / rotary_size);
            table[position * rotary_size + i] = type_convert<Table>(std::cos(angle));
            table[position * rotary_size + rotary_size / 2 + i] =
                type_convert<Table>(std::sin(angle));
        }
    }
    return table;
}

/// With no slots, there is no cache.
template <typename T, typename Table, typename KV = T>
void reference_rope(const rope_args<T, Table>& given, const rope_cache<KV>& given_cache = {}) {
    const rope_impl::checked_rope<T, Table, KV> checked(given, given_cache,
                                                        given_cache.slots != nullptr);
    const rope_args<T, Table>& args = checked.args;
    const rope_cache<KV>& cache = checked.cache;
    const long_index_t half = args.rotary_size / 2;
    const auto turn = [&](const token_heads<T>& x, long_index_t token, long_index_t heads) {
        for (long_index_t i = 0; x.data != nullptr && i < heads * half; ++i) {
            T* const head = x.data + token * x.token_stride + i / half * x.head_stride;
            const Table* const angle =
                args.table + args.positions[token] * args.rotary_size + i % half;
            const bool is_neox = args.style == rope_style::neox;
            T &first = head[is_neox ? i % half : i % half * 2],
              &second = (&first)[is_neox ? half : 1];
            const double a = type_convert<float>(first), b = type_convert<float>(second);
            const double cosine = type_convert<float>(angle[0]),
                         sine = type_convert<float>(angle[half]) * (args.is_inverse ? -1 : 1);
            first = type_convert<T>(a * cosine - b * sine);
            second = type_convert<T>(b * cosine + a * sine);
        }
    };
    const auto store = [&](const auto& from, const paged_heads<KV>& to, long_index_t token) {
        const long_index_t slot = cache.slots[token];
        for (long_index_t i = 0; slot >= 0 && i < args.kv_heads * args.head_size; ++i) {
            const long_index_t head = i / args.head_size, column = i % args.head_size;
            const double value = type_convert<float>(
                from.data[token * from.token_stride + head * from.head_stride + column]);
            to.data[slot / cache.page_size * to.page_stride +
                    slot % cache.page_size * to.row_stride + head * to.head_stride + column] =
                type_convert<KV>(value /
                                 (to.scale != nullptr ? to.scale[head * to.scale_stride] : 1));
        }
    };
    for (long_index_t token = 0; token < args.tokens; ++token) {
        turn(args.q, token, args.heads);
        turn(args.k, token, args.kv_heads);
        if (cache.slots != nullptr) {
            store(args.k, cache.k, token);
            store(args.v, cache.v, token);
        }
    }
}

} // namespace ck_tile
