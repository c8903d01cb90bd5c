// An attention problem whose keys and values lie in a cache of shuffled pages.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/ops/attention/decode/arguments.hpp"
#include "fmha/problem.hpp"

#include <numeric>

namespace fmha {

/// Its `check_forward` checks attention_decode. KV is T or an 8-bit float. Each slot of the cache
/// that holds no key is NaN, and each entry of the table that leads to none is far out of range.
template <typename T, typename KV = T, typename F = keep_score>
class PagedProblem : public Problem<T, F> {
    using Base = Problem<T, F>;

  public:
    /// With 0 the cache is contiguous, and has no table.
    const index_t page_size;
    const index_t table_width =
        page_size == 0 ? 1 : (Base::options.keys + page_size - 1) / page_size;
    const index_t pages = Base::options.batch * table_width + (page_size == 0 ? 0 : 1);
    Mirrored<index_t> table, lengths;
    Mirrored<KV> k_cache, v_cache;
    Mirrored<float> k_descales, v_descales;

    /// An 8-bit cache needs head sizes that are multiples of 16. K and V are rounded to it.
    PagedProblem(const Options& given, index_t rows_in_page, F functor = {})
        : Base(given, functor), page_size(rows_in_page) {
        std::mt19937 random(given.seed);
        table.host.resize(pages);
        std::iota(table.host.begin(), table.host.end(), 0);
        if (page_size > 0) {
            std::shuffle(table.host.begin(), table.host.end(), random);
        }
        const reference_attention<T, F> rows(Base::args(Side::host));
        for (index_t b = 0; b < given.batch; ++b) {
            lengths.host.push_back(static_cast<index_t>(rows.keys_of(b).count));
        }
        // Powers of two keep the true values exact in T.
        for (index_t i = 0; sizeof(KV) == 1 && i < given.batch * given.kv_heads; ++i) {
            k_descales.host.push_back(std::ldexp(1.0F, -static_cast<int>(random() % 6)));
            v_descales.host.push_back(std::ldexp(1.0F, -static_cast<int>(random() % 6)));
        }
        fill_cache(rows, this->k, given.head_size, k_cache, k_descales);
        fill_cache(rows, this->v, given.v_head_size, v_cache, v_descales);
        for (index_t i = 0; page_size > 0 && i < given.batch * table_width; ++i) {
            const bool is_used = i % table_width * page_size < lengths.host[i / table_width];
            table.host[i] = is_used ? table.host[i] : i % 2 == 0 ? INT32_MAX : -INT32_MAX;
        }
        const auto all = [](auto&... arrays) { (arrays.upload(), ...); };
        all(table, lengths, k_cache, v_cache, k_descales, v_descales);
    }

    attention_args<T, F, KV> decode_args() {
        const attention_args<T, F> a = Base::args();
        return {.q = a.q,
                .k = cache_tensor<const KV>(k_cache.on(Side::device), Base::options.head_size),
                .v = cache_tensor<const KV>(v_cache.on(Side::device), Base::options.v_head_size),
                .o = a.o,
                .batch = a.batch,
                .heads = a.heads,
                .queries = a.queries,
                .keys = a.keys,
                .head_size = a.head_size,
                .kv_heads = a.kv_heads,
                .v_head_size = a.v_head_size,
                .scale = a.scale,
                .mask = a.mask,
                .query_packing = a.query_packing,
                .key_counts = lengths.on(Side::device),
                .softcap = a.softcap,
                .alibi_slopes = a.alibi_slopes,
                .alibi_batch_stride = a.alibi_batch_stride,
                .bias = a.bias,
                .score = a.score,
                .sinks = a.sinks,
                .dropout = a.dropout,
                .lse = a.lse};
    }
    attention_cache cache(long_index_t splits = 0) {
        const long_index_t kv_heads = Base::options.kv_heads;
        return {.page_table = page_size > 0 ? table.on(Side::device) : nullptr,
                .page_size = page_size,
                .pages = page_size > 0 ? pages : 0,
                .k_descale = {k_descales.on(Side::device), kv_heads, 1},
                .v_descale = {v_descales.on(Side::device), kv_heads, 1},
                .splits = splits};
    }

  private:
    long_index_t rows_in_page() const { return page_size == 0 ? Base::options.keys : page_size; }

    template <typename U>
    attention_tensor<U> cache_tensor(U* data, long_index_t columns) const {
        const long_index_t heads = Base::options.kv_heads, rows = rows_in_page();
        return Base::options.has_heads_first
                   ? attention_tensor<U>{data, heads * rows * columns, columns, rows * columns}
                   : attention_tensor<U>{data, rows * heads * columns, heads * columns, columns};
    }

    void fill_cache(const reference_attention<T, F>& rows, Tensor<T>& x, index_t columns,
                    Mirrored<KV>& cache, const Mirrored<float>& descales) {
        const index_t heads = Base::options.kv_heads;
        cache.host.assign(pages * rows_in_page() * heads * columns, numeric<KV>::quiet_NaN());
        const attention_tensor<KV> stored = cache_tensor(cache.on(Side::host), columns);
        for (index_t b = 0; b < Base::options.batch; ++b) {
            for (long_index_t i = 0; i < long_index_t{lengths.host[b]} * heads; ++i) {
                const long_index_t key = i / heads;
                const auto head = static_cast<index_t>(i % heads);
                const index_t page = table.host[b * table_width + key / rows_in_page()];
                const float descale = descales.host.empty() ? 1 : descales.host[b * heads + head];
                T* const from = rows.key_row(x.tensor(Side::host), columns, b, head, key);
                KV* const to = stored.data + page * stored.batch_stride +
                               key % rows_in_page() * stored.row_stride + head * stored.head_stride;
                for (index_t d = 0; d < columns; ++d) {
                    to[d] = type_convert<KV>(type_convert<float>(from[d]) / descale);
                    from[d] = type_convert<T>(type_convert<float>(to[d]) * descale);
                }
            }
        }
    }
};

/// A workspace of these bytes, full of NaN.
class Workspace {
  public:
    explicit Workspace(std::size_t bytes) : memory_(bytes) {
        const std::vector<unsigned char> ones(bytes, 0xFF);
        memory_.ToDevice(ones.data());
    }
    operator device_workspace() const {
        return {memory_.GetDeviceBuffer(), memory_.GetBufferSize()};
    }

  private:
    DeviceMem memory_;
};

} // namespace fmha
