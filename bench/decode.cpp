// Attention of one query on a cache of shuffled pages. The shape ends with the page size, the job's
// type is the cache's, and the workspace starts with the page table and the lengths.
#include "attention.hpp"
#include "ck_tile/ops/attention_decode.hpp"

#include <random>

namespace bench {
namespace {

template <typename KV>
struct decode_call {
    attention_args<bf16_t, keep_score, KV> a{};
    attention_cache cache;
    std::size_t own_bytes;

    /// `table` is where the workspace starts.
    decode_call(const job& j, const void* table) {
        a.batch = j.shape[0];
        a.heads = j.shape[1];
        a.kv_heads = j.shape[2];
        a.queries = 1;
        a.keys = j.shape[3];
        a.head_size = j.shape[4];
        cache = {static_cast<const index_t*>(table), j.shape[5],
                 a.batch * integer_divide_ceil(a.keys, j.shape[5])};
        a.key_counts = cache.page_table + cache.pages;
        a.q.data = static_cast<const bf16_t*>(j.a);
        a.k.data = static_cast<const KV*>(j.b);
        a.v.data = a.k.data + cache.pages * cache.page_size * a.kv_heads * a.head_size;
        a.o.data = static_cast<bf16_t*>(j.y);
        own_bytes = padded((cache.pages + a.batch) * sizeof(index_t));
    }

    head_rows<KV> rows_of(const KV* data) const {
        return {data, a.keys, a.kv_heads, a.head_size, cache.page_table, cache.page_size};
    }
};

template <typename KV>
std::size_t workspace_bytes(const job& j) {
    const decode_call<KV> call(j, j.b); // The table must not be null, but it is not read.
    return call.own_bytes + attention_decode_workspace_bytes(call.a, call.cache);
}

template <typename KV>
void run_on(const job& j, bool verifies) {
    const decode_call<KV> call(j, j.workspace);
    const auto& a = call.a;
    if (verifies) {
        std::vector<index_t> numbers(call.cache.pages);
        std::iota(numbers.begin(), numbers.end(), 0);
        std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
        numbers.resize(numbers.size() + a.batch, static_cast<index_t>(a.keys));
        HIP_CHECK_ERROR(hipMemcpy(j.workspace, numbers.data(), numbers.size() * sizeof(index_t),
                                  hipMemcpyHostToDevice));
    }
    const auto launch = [&] {
        attention_decode_up_to<128>(a, call.cache, j.stream, rest_of_workspace(j, call.own_bytes));
    };
    checked<IsNumber>(verifies, launch, a.o.data, a.batch * a.heads * a.head_size);
    if (verifies) {
        check_rows({a.q, {}, {}, a.o, a.batch, a.heads, 1, a.keys, a.head_size, a.kv_heads},
                   call.rows_of(a.k.data), call.rows_of(a.v.data));
    }
}

} // namespace

std::size_t decode_workspace_bytes(const job& j) {
    return (j.is_fp8() ? workspace_bytes<fp8_t> : workspace_bytes<bf16_t>)(j);
}

void run_decode(const job& j, bool verifies) {
    (j.is_fp8() ? run_on<fp8_t> : run_on<bf16_t>)(j, verifies);
}

} // namespace bench
