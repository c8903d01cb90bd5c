// Rotary position embedding, and the write to a paged KV cache.
#pragma once

#include "ck_tile/ops/rope/kernel/rope.hpp"

namespace ck_tile {
namespace rope_impl {

inline constexpr argument_checker check("rope");
/// The elements of a vector, where every head allows it.
inline constexpr index_t wide = 8;

/// Returns the stride of a dimension. -1 stands for `count` steps of the next one.
CK_TILE_HOST long_index_t stride_of(long_index_t given, long_index_t count, long_index_t next) {
    return given != -1 ? given : dense_stride(count, next);
}

/// Checks the sizes, and fills in the strides.
template <typename T, typename Table, typename KV>
class checked_rope {
  public:
    rope_args<T, Table> args;
    rope_cache<KV> cache;

    CK_TILE_HOST checked_rope(const rope_args<T, Table>& given, const rope_cache<KV>& to,
                              bool has_cache)
        : args(given), cache(to) {
        args.rotary_size = args.rotary_size == -1 ? args.head_size : args.rotary_size;
        check.length("table_rows", args.table_rows);
        check.require(0 <= args.tokens && args.tokens <= 2'000'000'000,
                      "tokens must be 0 to 2000000000");
        check.require(min(args.heads, args.kv_heads, args.head_size) >= 0 &&
                          max(args.heads, args.kv_heads, args.head_size) <= 16384,
                      "heads, kv_heads and head_size must be 0 to 16384");
        check.require(0 <= args.rotary_size && args.rotary_size <= args.head_size &&
                          args.rotary_size % 2 == 0,
                      "rotary_size must be even, and at most head_size");
        check.require(min(cache.pages, cache.page_size) >= 0 &&
                          1.0 * cache.pages * cache.page_size <= INT32_MAX,
                      "pages * page_size must be 0 to 2147483647");
        check.require(has_cache || args.v.data == nullptr, "v needs a cache");
        check.require((args.k.data == nullptr || args.kv_heads > 0) &&
                          (args.q.data == nullptr || args.heads > 0),
                      "q needs heads, and k needs kv_heads");

        tensor_argument keys = writes("k", resolve(args.k, args.kv_heads)),
                        values = reads("v", resolve(args.v, args.kv_heads));
        keys.is_optional = values.is_optional = !has_cache;
        const auto per_token = [&](const std::int64_t* data, bool is_read) {
            return dense_tensor(data, is_read ? args.tokens : 0);
        };
        check.tensors(
            {writes("q", resolve(args.q, args.heads)).optional(), keys, values,
             reads("positions", per_token(args.positions, args.rotary_size > 0)),
             reads("table", strided_tensor(args.table, {{args.table_rows, args.rotary_size},
                                                        {args.rotary_size, 1}})),
             writes("cache.k", resolve(cache.k)), writes("cache.v", resolve(cache.v)),
             reads("cache.slots", per_token(cache.slots, has_cache)),
             reads("cache.k.scale", scales_of(cache.k)).optional(),
             reads("cache.v.scale", scales_of(cache.v)).optional()});
    }

    /// Whether every unit is two whole, aligned vectors.
    CK_TILE_HOST bool is_wide() const {
        const auto fits = []<typename U>(const U* data, long_index_t strides) {
            constexpr index_t each = min(wide, index_t{16 / sizeof(U)});
            return data == nullptr || (misalignment<each>(data) == 0 && strides % each == 0);
        };
        const auto heads_fit = [&](const auto& x) {
            return fits(x.data, x.token_stride | x.head_stride);
        };
        const auto pages_fit = [&](const auto& x) {
            return fits(x.data, x.page_stride | x.row_stride | x.head_stride);
        };
        return args.head_size % wide == 0 && args.rotary_size % (2 * wide) == 0 &&
               fits(args.table, 0) && heads_fit(args.q) && heads_fit(args.k) && heads_fit(args.v) &&
               pages_fit(cache.k) && pages_fit(cache.v);
    }

  private:
    template <typename U>
    CK_TILE_HOST strided_tensor resolve(token_heads<U>& x, long_index_t heads) const {
        x.head_stride = stride_of(x.head_stride, args.head_size, 1);
        x.token_stride = stride_of(x.token_stride, heads, x.head_stride);
        return strided_tensor(
            x.data, {{args.tokens, x.token_stride}, {heads, x.head_stride}, {args.head_size, 1}});
    }
    CK_TILE_HOST strided_tensor resolve(paged_heads<KV>& x) const {
        x.head_stride = stride_of(x.head_stride, args.head_size, 1);
        x.row_stride = stride_of(x.row_stride, args.kv_heads, x.head_stride);
        x.page_stride = stride_of(x.page_stride, cache.page_size, x.row_stride);
        return strided_tensor(x.data, {{cache.pages, x.page_stride},
                                       {cache.page_size, x.row_stride},
                                       {args.kv_heads, x.head_stride},
                                       {args.head_size, 1}});
    }
    CK_TILE_HOST strided_tensor scales_of(const paged_heads<KV>& x) const {
        return strided_tensor(x.scale, {{args.kv_heads, x.scale_stride}});
    }
};

template <index_t Width, typename T, typename Table, typename KV>
CK_TILE_HOST void launch_units(const rope_args<T, Table>& args, const rope_cache<KV>& cache,
                               hipStream_t stream) {
    using Kernel = RopeKernel<T, Table, KV, Width>;
    const auto heads_of = [](const auto& x, long_index_t count) {
        return static_cast<index_t>(x.data != nullptr ? count : 0);
    };
    const index_t q_heads = heads_of(args.q, args.heads), k_heads = heads_of(args.k, args.kv_heads);
    // Without a cache, the elements that do not turn are left alone.
    const auto columns =
        static_cast<index_t>(cache.slots != nullptr ? args.head_size : args.rotary_size);
    const index_t of_head = integer_divide_ceil(columns, 2 * Width);
    const index_t of_token = (q_heads + k_heads + heads_of(args.v, args.kv_heads)) * of_head;
    if (of_token == 0) {
        return;
    }
    const index_t tokens_of_block = max(Kernel::kBlockSize / of_token, 1);
    const index_t blocks_of_group = integer_divide_ceil(of_token, Kernel::kBlockSize);
    launch_tiles<Kernel>(stream,
                         integer_divide_ceil(args.tokens, tokens_of_block) * blocks_of_group,
                         rope_job<T, Table, KV>{args, cache, q_heads, k_heads,
                                                fast_divisor(of_head), fast_divisor(of_token),
                                                fast_divisor(blocks_of_group), tokens_of_block});
}

template <typename T, typename Table, typename KV>
CK_TILE_HOST void launch_rope(const rope_args<T, Table>& args, const rope_cache<KV>& cache,
                              bool has_cache, hipStream_t stream) {
    static_assert(is_any_of<T, fp16_t, bf16_t, float>::value && is_any_of<Table, T, float>::value,
                  "rope takes fp16, bf16 or fp32, with a table of that type or of float");
    static_assert(is_any_of<KV, T, fp8_ocp_t, bf8_ocp_t, fp8_fnuz_t, bf8_fnuz_t>::value,
                  "a cache has the type of q and k, or is of 8-bit floats");
    const checked_rope<T, Table, KV> checked(args, cache, has_cache);
    checked.is_wide() ? launch_units<wide>(checked.args, checked.cache, stream)
                      : launch_units<1>(checked.args, checked.cache, stream);
}

} // namespace rope_impl

/// Queues the turn of q and k: a pair (x, y) becomes (x cos - y sin, y cos + x sin), computed in
/// float. A position that is no row of the table stops the kernel.
template <typename T, typename Table>
CK_TILE_HOST void rope(const rope_args<T, Table>& args, hipStream_t stream = nullptr) {
    rope_impl::launch_rope(args, rope_cache<T>{}, false, stream);
}

/// The same, and in the same kernel stores the turned k, and v, to each token's slot. An 8-bit
/// cache saturates. A slot past the cache stops the kernel, and two tokens must not share one.
template <typename T, typename Table, typename KV>
CK_TILE_HOST void rope(const rope_args<T, Table>& args, const rope_cache<KV>& cache,
                       hipStream_t stream = nullptr) {
    rope_impl::launch_rope(args, cache, true, stream);
}

} // namespace ck_tile
