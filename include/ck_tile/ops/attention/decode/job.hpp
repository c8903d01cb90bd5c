// The arguments of attention_decode, checked.
#pragma once

#include "ck_tile/ops/attention/decode/kernel/cache.hpp"

namespace ck_tile::attention_impl {

template <typename T, typename F, typename KV>
class decode_job : public attention_job<T, F, KV> {
    static_assert(std::is_same_v<KV, T> || (is_narrow_float_v<KV> && sizeof(KV) == 1),
                  "attention_decode takes a cache of the queries' type, or of an 8-bit float");
    static constexpr const char* name = "attention_decode";

  public:
    cache_reader<KV> cache;
    index_t splits;

    CK_TILE_HOST decode_job(const attention_args<T, F, KV>& args, const attention_cache& given)
        : attention_job<T, F, KV>(name, args, pages_of(args, given)),
          cache{this->k,
                this->v,
                given.page_table,
                given.table_stride,
                fast_divisor(this->paging ? static_cast<index_t>(given.page_size) : 2 * max_length),
                given.k_descale,
                given.v_descale},
          splits(static_cast<index_t>(given.splits)) {
        const argument_checker check(name);
        check.require(args.dropout.rate == 0, "dropout.rate must be 0");
        check.require(given.splits >= 0 && given.splits <= 1 << 16,
                      "cache.splits must be from 0 to 65536");
        check.require(sizeof(KV) == 1 ||
                          (given.k_descale.data == nullptr && given.v_descale.data == nullptr),
                      "cache.k_descale and cache.v_descale are only for an 8-bit cache");
        check.require(args.queries * index_t{this->rules.group} <= max_length,
                      "queries times the heads of one KV head is limited to 2^29");
        // Without keys nothing is used, but a gathered_copy needs some address.
        if (this->k.memory().is_empty()) {
            cache.k.data = cache.v.data = reinterpret_cast<const KV*>(args.q.data);
        }
        cache.table_stride = given.table_stride == -1 ? table_width() : given.table_stride;
        check.require(!this->paging || given.table_stride == -1 || given.table_stride == 0 ||
                          given.table_stride >= table_width(),
                      "cache.table_stride must be 0, or at least the pages that `keys` keys fill");
    }

    CK_TILE_HOST index_t kv_heads() const { return this->rules.heads / this->rules.group; }
    /// The most rows that a sequence has for each KV head.
    CK_TILE_HOST index_t rows() const { return this->rules.queries.longest * this->rules.group; }

    /// Checks the pointers, and that nothing overlaps what is written.
    CK_TILE_HOST void check_memory(device_workspace workspace) const {
        const index_t batch = this->rules.batch;
        const auto factors = [&](const char* title, const attention_descale& x) {
            return reads(title, strided_tensor(
                                    x.data, {{batch, x.batch_stride}, {kv_heads(), x.head_stride}}))
                .optional();
        };
        const strided_tensor table(cache.table, {{batch, cache.table_stride}, {table_width(), 1}});
        this->require_apart(reads("cache.page_table", table).optional(),
                            factors("cache.k_descale", cache.k_descale),
                            factors("cache.v_descale", cache.v_descale),
                            writes("o", this->o.memory()),
                            writes("lse", this->lse_memory()).optional(), writes(workspace));
    }

  private:
    CK_TILE_HOST index_t table_width() const {
        return integer_divide_ceil(this->rules.keys.longest, index_t{cache.page_size});
    }

    CK_TILE_HOST static key_pages pages_of(const attention_args<T, F, KV>& args,
                                           const attention_cache& given) {
        const argument_checker check(name);
        if (given.page_table == nullptr) {
            // A table with no entries may be null.
            check.require((given.page_size == 0 && given.pages == 0) || args.batch == 0 ||
                              args.keys == 0,
                          "cache has a page_size or pages, but no page_table");
            return {};
        }
        check.require(given.page_size >= 1 && given.page_size <= max_length,
                      "cache.page_size must be from 1 to 2^29");
        check.require(given.pages >= 1 && given.pages <= INT32_MAX,
                      "cache.pages must be from 1 to 2^31 - 1");
        check.require(args.key_packing.starts == nullptr,
                      "key_packing does not go with a page table: pass key_counts");
        return key_pages{given.pages, given.page_size};
    }
};

} // namespace ck_tile::attention_impl
