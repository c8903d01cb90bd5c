// Turns the q and k of a packed QKV, and stores k and v to a paged cache.
#include "ck_tile/ops/rope.hpp"
#include "ck_tile/ops/rope/reference.hpp"
#include "rows/row_driver.hpp"

#include <numeric>
#include <random>

namespace example {
namespace {

struct rope_sizes {
    explicit rope_sizes(const ArgParser& flags)
        : tokens(flags.get_checked_int("t", 1, 1'000'000'000)),
          heads(flags.get_checked_int("h", 1, 16384)),
          kv_heads(flags.get_checked_int("h_k", 1, 16384)),
          head_size(flags.get_checked_int("d", 1, 16384)),
          rotary_size(flags.get_checked_int("rotary_dim", -1, head_size)),
          page_size(flags.get_checked_int("page_block_size", 0, 1 << 20)),
          is_interleaved(flags.get_checked_int("rotary_interleaved", 0, 1) == 1) {
        rotary_size = rotary_size == -1 ? head_size : rotary_size;
        if (rotary_size % 2 != 0 || rotary_size == 0) {
            refuse(flags, flags.get_str("rotary_dim") == "-1" ? "d" : "rotary_dim",
                   "an even number of elements must turn, and at least two");
        }
    }
    long_index_t width() const { return (heads + 2 * kv_heads) * head_size; }
    long_index_t pages() const {
        return page_size == 0 ? 0 : ck_tile::integer_divide_ceil(tokens, page_size);
    }

    static constexpr long_index_t positions = 2048;
    long_index_t tokens, heads, kv_heads, head_size, rotary_size, page_size;
    bool is_interleaved;
};

/// The memory of one side: the host's or the device's.
template <typename T, typename KV>
struct rope_memory {
    T* qkv;
    const float* table;
    const std::int64_t *positions, *slots;
    KV* cache; ///< Each slot has its k, and then its v.

    ck_tile::rope_args<T, float> args(const rope_sizes& s) const {
        T* const k = qkv + s.heads * s.head_size;
        return {.q = {qkv, s.width()},
                .k = {k, s.width()},
                .v = {s.page_size == 0 ? nullptr : k + s.kv_heads * s.head_size, s.width()},
                .positions = positions,
                .table = table,
                .table_rows = rope_sizes::positions,
                .tokens = s.tokens,
                .heads = s.heads,
                .kv_heads = s.kv_heads,
                .head_size = s.head_size,
                .rotary_size = s.rotary_size,
                .style = s.is_interleaved ? ck_tile::rope_style::interleaved
                                          : ck_tile::rope_style::neox};
    }
    ck_tile::rope_cache<KV> pages(const rope_sizes& s) const {
        const long_index_t half = s.kv_heads * s.head_size;
        return s.page_size == 0 ? ck_tile::rope_cache<KV>{}
                                : ck_tile::rope_cache<KV>{{cache, -1, 2 * half},
                                                          {cache + half, -1, 2 * half},
                                                          slots,
                                                          s.page_size,
                                                          s.pages()};
    }
};

template <typename T, typename KV>
bool run_rope(const ArgParser& flags) {
    const rope_sizes s(flags);
    const settings run(flags);
    open_device("-t=" + flags.get_str("t") + " with these heads ",
                1.0 * sizeof(T) * (s.tokens + s.page_size) * s.width(), 2);

    const long_index_t slot_count = std::max<long_index_t>(s.pages() * s.page_size, 1),
                       slot_size = 2 * s.kv_heads * s.head_size;
    HostTensor<T> qkv = random_rows<T>(s.tokens, s.width(), s.width(), run.seed, false);
    HostTensor<KV> cache({slot_count, slot_size});
    HostTensor<float> table({rope_sizes::positions, s.rotary_size});
    table.mData = ck_tile::rope_table<float>(rope_sizes::positions, s.rotary_size);
    HostTensor<std::int64_t> positions({s.tokens}), slots({slot_count});
    std::mt19937_64 random(run.seed);
    std::generate(positions.begin(), positions.end(),
                  [&] { return random() % rope_sizes::positions; });
    std::iota(slots.begin(), slots.end(), 0);
    std::shuffle(slots.begin(), slots.end(), random);

    const device_rows<T> qkv_device("qkv", s.tokens, s.width(), s.width(), run.offset_in);
    const device_rows<KV> cache_device("cache", slot_count, slot_size, slot_size, run.offset_out);
    const device_input<float> table_device(table, 0);
    const device_input<std::int64_t> positions_device(positions, 0), slots_device(slots, 0);
    const rope_memory<T, KV> device{qkv_device.data(), table_device.data(), positions_device.data(),
                                    slots_device.data(), cache_device.data()};
    const auto reset = [&] {
        HIP_CHECK_ERROR(
            hipMemcpy(device.qkv, qkv.data(), qkv.size() * sizeof(T), hipMemcpyHostToDevice));
        HIP_CHECK_ERROR(hipMemset(device.cache, 0, cache.size() * sizeof(KV)));
    };
    const auto launch = [&](hipStream_t stream) {
        s.page_size == 0 ? ck_tile::rope(device.args(s), stream)
                         : ck_tile::rope(device.args(s), device.pages(s), stream);
    };

    const double turned =
        2.0 * sizeof(T) * (s.heads + s.kv_heads) * s.rotary_size + 4.0 * s.rotary_size;
    const double cached =
        1.0 * s.kv_heads *
        (sizeof(T) * (2 * s.head_size - s.rotary_size) + 2 * sizeof(KV) * s.head_size);
    reset();
    measure(run, s.tokens * (turned + (s.page_size == 0 ? 0 : cached)), launch);
    return run.report([&] {
        // Each timed launch has turned q and k further.
        reset();
        launch(nullptr);
        const rope_memory<T, KV> host{qkv.data(), table.data(), positions.data(), slots.data(),
                                      cache.data()};
        ck_tile::reference_rope(host.args(s), host.pages(s));
        return qkv_device.matches(qkv, {0, float_error}) &&
               cache_device.matches(cache, {0, float_error});
    });
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("t", ck_tile::is_emulated() ? "50" : "8192", "tokens")
        .insert("h", "32", "heads of q")
        .insert("h_k", "8", "heads of k and v")
        .insert("d", "128", "head size")
        .insert("rotary_dim", "-1", "the elements of a head that turn; -1 means all")
        .insert("rotary_interleaved", "0", "1 turns neighbours together, 0 the two halves")
        .insert("page_block_size", "16", "rows of a page of the cache; 0 means no cache")
        .insert("prec_kv", "auto", "the cache's type: auto for that of -prec, or fp8");
    example::add_common_flags(flags, "fp16, bf16 or fp32", "5", "20");
    return example::row_main(flags, argc, argv, [&]<typename T>(T) {
        return flags.get_choice("prec_kv", {"auto", "fp8"}) == "fp8"
                   ? example::run_rope<T, ck_tile::fp8_t>(flags)
                   : example::run_rope<T, T>(flags);
    });
}
