// A call's arguments, checked and in the form that the kernels take.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/ops/attention/kernel/score_rule.hpp"

namespace ck_tile::attention_impl {

inline constexpr index_t max_head_size = 256;

/// An attention_tensor with its lengths and all of its strides.
template <typename T>
struct head_tensor {
    T* data;
    ragged_layout::dimension batch, heads, rows;
    index_t columns;

    CK_TILE_HOST strided_tensor memory() const {
        return strided_tensor(data, {{batch.length, batch.stride},
                                     {heads.length, heads.stride},
                                     {rows.length, rows.stride},
                                     {columns, 1}});
    }
    CK_TILE_HOST ragged_layout layout(index_t tile_rows) const {
        return {tile_rows, batch, heads, rows};
    }
    CK_TILE_DEVICE long_index_t offset(index_t batch_number, index_t head, index_t row) const {
        return batch_number * batch.stride + head * heads.stride + row * rows.stride;
    }
};

/// Checks a tensor of these lengths, and fills in its dense strides.
template <typename U>
CK_TILE_HOST head_tensor<U> resolved(const argument_checker& check, const char* name,
                                     const attention_tensor<U>& x, long_index_t batch,
                                     long_index_t rows, long_index_t heads, long_index_t columns) {
    check.count_elements(name, {batch, rows, heads, columns}, sizeof(U));
    const auto dimension = [&](long_index_t length, long_index_t stride, long_index_t dense) {
        const long_index_t used = stride == -1 || length <= 1 ? dense : stride;
        check.require(used >= 0, name, " has a negative stride");
        check.require(used * sizeof(U) % 16 == 0, name,
                      " must have strides that are multiples of 16 bytes");
        return ragged_layout::dimension{length, used};
    };
    const long_index_t row = max(heads, 1) * columns;
    const head_tensor<U> tensor{x.data, dimension(batch, x.batch_stride, rows * row),
                                dimension(heads, x.head_stride, columns),
                                dimension(rows, x.row_stride, row), static_cast<index_t>(columns)};
    check.require(reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0, name,
                  " must start at a multiple of 16 bytes");
    check.require(tensor.rows.stride >= columns && tensor.rows.stride <= 1 << 22, name,
                  " must have a row_stride from its head size up to 2^22");
    return tensor;
}

/// What every attention kernel needs beside the tensors.
template <typename T, typename F>
struct attention_rules {
    index_t batch, heads;
    fast_divisor group; ///< The query heads of one KV head.
    sequence_rows queries, keys;
    mask_rule mask;
    score_rule<T, F> scores;
    attention_dropout dropout;
    const float* sinks;
    float* lse;

    /// Where the LSE of a head's first row is, or any other value of a tensor of that shape.
    CK_TILE_DEVICE long_index_t lse_offset(index_t batch_number, index_t head) const {
        const long_index_t earlier = queries.starts != nullptr ? 0 : batch_number;
        return (earlier * heads + head) * queries.rows;
    }
    CK_TILE_HOST long_index_t lse_count() const {
        return long_index_t{queries.starts != nullptr ? 1 : batch} * heads * queries.rows;
    }
};

/// The shape of K and V if they are a pool of pages, whose batch dimension then counts pages.
struct key_pages {
    long_index_t pages = 0, page_size = 0;

    CK_TILE_HOST explicit operator bool() const { return page_size != 0; }
};

/// Checks all that the operators share, but for the tensors' overlap, which `require_apart` checks.
template <typename T, typename F, typename KV = T>
class attention_job {
    static_assert(is_any_of<T, fp16_t, bf16_t>::value, "attention takes fp16 or bf16");
    using Args = attention_args<T, F, KV>;

  public:
    argument_checker check;
    attention_rules<T, F> rules;
    key_pages paging;
    head_tensor<const T> q;
    head_tensor<const KV> k, v;
    head_tensor<T> o;

    CK_TILE_HOST attention_job(const char* name, const Args& a, key_pages pages = {})
        : check(name), rules(checked_rules(a)), paging(pages),
          q(like_queries("q", a.q, a.head_size)), k(like_keys("k", a.k, a.head_size)),
          v(like_keys("v", a.v, v_head_size(a))), o(like_queries("o", a.o, v_head_size(a))) {}

    CK_TILE_HOST bool has_queries() const {
        return rules.lse_count() > 0 && rules.batch > 0 && rules.queries.longest > 0;
    }

    /// Returns a tensor with a row for each query, or for each key.
    template <typename U>
    CK_TILE_HOST head_tensor<U> like_queries(const char* name, const attention_tensor<U>& x,
                                             long_index_t columns) const {
        return resolved(check, name, x, tensors_of(rules.queries), rules.queries.rows, rules.heads,
                        columns);
    }
    template <typename U>
    CK_TILE_HOST head_tensor<U> like_keys(const char* name, const attention_tensor<U>& x,
                                          long_index_t columns) const {
        return resolved(check, name, x, paging ? paging.pages : tensors_of(rules.keys),
                        paging ? paging.page_size : rules.keys.rows, rules.heads / rules.group,
                        columns);
    }

    /// Checks the inputs together with the operator's `others`.
    template <std::same_as<tensor_argument>... Others>
    CK_TILE_HOST void require_apart(const Others&... others) const {
        const auto list = [](const char* name, const auto* data, long_index_t count) {
            return reads(name, dense_tensor(data, count)).optional();
        };
        const auto& scores = rules.scores;
        const strided_tensor slopes(scores.slopes,
                                    {{rules.batch, scores.slope_batch_stride}, {rules.heads, 1}});
        const strided_tensor bias(scores.bias.data,
                                  {{rules.batch, scores.bias.batch_stride},
                                   {rules.heads, scores.bias.head_stride},
                                   {rules.queries.longest, scores.bias.query_stride},
                                   {rules.keys.longest, 1}});
        check.tensors({reads("q", q.memory()), reads("k", k.memory()), reads("v", v.memory()),
                       list("query_packing.starts", rules.queries.starts, rules.batch + 1),
                       list("key_packing.starts", rules.keys.starts, rules.batch + 1),
                       list("key_counts", rules.keys.counts, rules.batch),
                       reads("alibi_slopes", slopes).optional(), reads("bias", bias).optional(),
                       list("sinks", rules.sinks, rules.heads),
                       list("dropout.state", rules.dropout.state, 2), others...});
    }
    CK_TILE_HOST strided_tensor lse_memory() const {
        return dense_tensor(rules.lse, rules.lse_count());
    }

  private:
    CK_TILE_HOST static long_index_t v_head_size(const Args& a) {
        return a.v_head_size == -1 ? a.head_size : a.v_head_size;
    }

    CK_TILE_HOST index_t length(const char* name, long_index_t value) const {
        check.length(name, value);
        check.require(value <= max_length, name, " is limited to 2^29");
        return static_cast<index_t>(value);
    }

    CK_TILE_HOST attention_rules<T, F> checked_rules(const Args& a) const {
        const index_t batch = length("batch", a.batch), heads = length("heads", a.heads);
        const index_t kv_heads = length("kv_heads", a.kv_heads == -1 ? heads : a.kv_heads);
        check.require(heads == 0 || (kv_heads > 0 && heads % kv_heads == 0),
                      "kv_heads must divide heads");
        const auto is_head_size = [](long_index_t size) {
            return size > 0 && size <= max_head_size && size % 8 == 0;
        };
        check.require(is_head_size(a.head_size), "head_size must be a multiple of 8 from 8 to 256");
        check.require(is_head_size(v_head_size(a)),
                      "v_head_size must be a multiple of 8 from 8 to 256");
        check.require(a.dropout.rate >= 0 && a.dropout.rate < 1,
                      "dropout.rate must be at least 0 and below 1");

        const sequence_rows queries = rows_of("queries", a.queries, a.query_packing, nullptr);
        const sequence_rows keys = rows_of("keys", a.keys, a.key_packing, a.key_counts);
        check.require(1.0 * (queries.starts != nullptr ? 1 : batch) * heads * queries.rows <=
                          max_tensor_bytes,
                      "q is limited to 1 TiB");
        const auto bound = [&](long_index_t distance) {
            check.require(distance >= -1, "mask.left and mask.right must be at least -1");
            return static_cast<index_t>(distance == -1 ? 2 * max_length
                                                       : min(distance, 2 * max_length));
        };
        return {
            batch,
            heads,
            fast_divisor(heads == 0 ? 1 : heads / kv_heads),
            queries,
            keys,
            {bound(a.mask.left), bound(a.mask.right), a.mask.alignment == mask_alignment::top_left},
            checked_scores(a),
            a.dropout,
            a.sinks,
            a.lse};
    }

    CK_TILE_HOST sequence_rows rows_of(const char* name, long_index_t longest,
                                       const attention_packing& packing,
                                       const index_t* counts) const {
        check.require(packing.starts != nullptr || packing.rows == 0, name,
                      " have a packing with rows but no starts");
        const index_t most = length(name, longest);
        return {packing.starts, counts, most,
                packing.starts != nullptr ? length("a packing's rows", packing.rows) : most};
    }

    CK_TILE_HOST score_rule<T, F> checked_scores(const Args& a) const {
        const float scale = a.scale.value_or(1 / __builtin_sqrtf(static_cast<float>(a.head_size)));
        check.require(__builtin_isfinite(scale), "scale must be finite");
        check.require(a.softcap >= 0 && __builtin_isfinite(a.softcap),
                      "softcap must be finite, and not negative");
        attention_bias<T> bias{};
        if (a.bias.data != nullptr) {
            const bool has_dense = min(a.bias.batch_stride, a.bias.head_stride) == -1;
            check.require(!has_dense || 1.0 * a.heads * a.queries * a.keys <= max_tensor_bytes,
                          "bias is limited to 1 TiB");
            bias = a.bias;
            bias.query_stride = bias.query_stride == -1 ? a.keys : bias.query_stride;
            bias.head_stride = bias.head_stride == -1 ? a.queries * a.keys : bias.head_stride;
            bias.batch_stride =
                bias.batch_stride == -1 ? a.heads * a.queries * a.keys : bias.batch_stride;
        }
        // The softmax takes a scale that is positive and far from a float's limits.
        const bool changes_scores = score_rule<T, F>::has_functor || a.softcap > 0 ||
                                    a.alibi_slopes != nullptr || bias.data != nullptr ||
                                    scale < 0x1p-60F || scale > 0x1p60F;
        return {changes_scores,       scale, a.softcap, a.alibi_slopes,
                a.alibi_batch_stride, bias,  a.score};
    }

    CK_TILE_HOST long_index_t tensors_of(const sequence_rows& rows) const {
        return rows.starts != nullptr ? 1 : rules.batch;
    }
};

} // namespace ck_tile::attention_impl
