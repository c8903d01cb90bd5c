// A seeded attention problem on the host and on the device, and the check of its forward pass.
#pragma once

#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/ops/attention/reference.hpp"

#include <random>
#include <string>

namespace fmha {

using namespace ck_tile;

struct Options {
    index_t batch = 1, heads = 1, kv_heads = 1, queries = 1, keys = 1;
    index_t head_size = 64, v_head_size = 64;
    attention_mask mask{};
    bool is_packed = false;       ///< Each sequence has a seeded length up to `queries` and `keys`.
    bool has_key_counts = false;  ///< Seeded ones. The keys and values past them are NaN.
    bool has_heads_first = false; ///< (batch, head, row, column), with a gap after each row.
    bool has_lse = false, has_alibi = false, has_bias = false, has_sinks = false;
    float softcap = 0, dropout = 0;
    std::optional<float> scale{};
    std::uint32_t seed = 1;
};

enum class Side { host, device };

/// An array with a copy on the device. An empty one has null pointers.
template <typename T>
struct Mirrored {
    std::vector<T> host;
    DeviceMem device;

    T* on(Side side) {
        return host.empty()         ? nullptr
               : side == Side::host ? host.data()
                                    : static_cast<T*>(device.GetDeviceBuffer());
    }
    void upload() {
        device.Realloc(host.size() * sizeof(T));
        device.ToDevice(host.data());
    }
    void download() { device.FromDevice(host.data()); }
};

/// A tensor of (batch, row, head, column), which starts as NaN.
template <typename T>
struct Tensor : Mirrored<T> {
    attention_tensor<T> strides{};

    Tensor(long_index_t batch, long_index_t rows, long_index_t heads, long_index_t columns,
           bool has_heads_first) {
        const long_index_t pitch = columns + (has_heads_first ? 8 : 0);
        if (has_heads_first) {
            strides = {nullptr, heads * rows * pitch, pitch, rows * pitch};
        }
        this->host.assign(batch * rows * heads * pitch, numeric<T>::quiet_NaN());
    }
    template <typename U = T>
    attention_tensor<U> tensor(Side side) {
        return {this->on(side), strides.batch_stride, strides.row_stride, strides.head_stride};
    }
};

/// Picks about one number in `step`, and 0 always. They keep no distance that rows could share.
inline bool is_sampled(long_index_t number, long_index_t step) {
    return static_cast<std::uint64_t>(number) * 0x9E3779B97F4A7C15 <= UINT64_MAX / step;
}

/// The largest errors of a result and of a plain attention in its type, against double. The first
/// may be `factor` times the second, or else what rounding the largest value and its weight costs.
class Errors {
  public:
    void add(double got, double plain, double exact) {
        const double error = got == exact ? 0 : std::abs(got - exact);
        ours_ = std::isnan(error) ? HUGE_VAL : std::max(ours_, error);
        if (std::isfinite(exact)) {
            plain_ = std::isfinite(plain) ? std::max(plain_, std::abs(plain - exact)) : plain_;
            largest_ = std::max(largest_, std::abs(exact));
        }
    }
    /// Returns what is wrong, or nothing.
    std::string verdict(const std::string& name, double factor, double epsilon) const {
        const double allowed = std::max(factor * plain_, epsilon * largest_);
        return ours_ <= allowed ? ""
                                : name + " is off by " + std::to_string(ours_) + ", but at most " +
                                      std::to_string(allowed) + " is allowed. ";
    }

  private:
    double ours_ = 0, plain_ = 0, largest_ = 0;
};

template <typename T, typename F = keep_score>
class Problem {
    std::mt19937 random_;

  public:
    const Options options;
    F score;
    Mirrored<index_t> query_starts, key_starts, key_counts;
    Tensor<T> q, k, v, o;
    Mirrored<T> bias;
    Mirrored<float> slopes, sinks, lse;

    /// Q, K and V are uniform between -2 and 2. Call `upload` after changing one.
    explicit Problem(const Options& given, F functor = {})
        : random_(given.seed), options(given), score(functor),
          query_starts{starts(given.queries), {}}, key_starts{starts(given.keys), {}},
          q(like_queries(given.head_size)), k(like_keys(given.head_size)),
          v(like_keys(given.v_head_size)), o(like_queries(given.v_head_size)) {
        const long_index_t heads = options.heads, all_heads = heads * options.batch;
        for (index_t b = 0; options.has_key_counts && b < options.batch; ++b) {
            key_counts.host.push_back(up_to(options.keys));
        }
        fill(bias.host, options.has_bias ? heads * options.queries * options.keys : 0, -2, 2);
        fill(slopes.host, options.has_alibi ? all_heads : 0, 0, 0.1F);
        fill(sinks.host, options.has_sinks ? heads : 0, -2, 6);
        lse.host.assign(options.has_lse ? tensors() * heads * query_rows() : 0,
                        numeric<float>::quiet_NaN());
        const reference_attention<T, F> rows(args(Side::host));
        for (index_t b = 0; b < options.batch; ++b) {
            fill_queries(rows, q, options.head_size, b);
            fill_keys(rows, k, options.head_size, b);
            fill_keys(rows, v, options.v_head_size, b);
        }
        upload();
    }

    void upload() {
        const auto all = [](auto&... arrays) { (arrays.upload(), ...); };
        all(query_starts, key_starts, key_counts, q, k, v, o, bias, slopes, sinks, lse);
    }

    attention_args<T, F> args(Side side = Side::device) {
        const auto packing = [&](Mirrored<index_t>& list) {
            return attention_packing{list.on(side), list.host.empty() ? 0 : list.host.back()};
        };
        return {.q = q.template tensor<const T>(side),
                .k = k.template tensor<const T>(side),
                .v = v.template tensor<const T>(side),
                .o = o.tensor(side),
                .batch = options.batch,
                .heads = options.heads,
                .queries = options.queries,
                .keys = options.keys,
                .head_size = options.head_size,
                .kv_heads = options.kv_heads,
                .v_head_size = options.v_head_size,
                .scale = options.scale,
                .mask = options.mask,
                .query_packing = packing(query_starts),
                .key_packing = packing(key_starts),
                .key_counts = key_counts.on(side),
                .softcap = options.softcap,
                .alibi_slopes = slopes.on(side),
                .alibi_batch_stride = options.heads,
                .bias = {.data = bias.on(side), .batch_stride = 0},
                .score = score,
                .sinks = sinks.on(side),
                .dropout = {options.dropout, options.seed, 7},
                .lse = lse.on(side)};
    }

    /// Returns tensors with a row for each query, or for each key.
    Tensor<T> like_queries(index_t columns) const {
        return {tensors(), query_rows(), options.heads, columns, options.has_heads_first};
    }
    Tensor<T> like_keys(index_t columns) const {
        return {tensors(), options.is_packed ? key_starts.host.back() : options.keys,
                options.kv_heads, columns, options.has_heads_first};
    }
    /// Gives a sequence's rows of such a tensor random values.
    void fill_queries(const reference_attention<T, F>& rows, Tensor<T>& x, index_t columns,
                      index_t batch) {
        for (long_index_t i = 0; i < rows.queries_of(batch).count * options.heads; ++i) {
            fill(rows.query_row(x.tensor(Side::host), columns, batch, i % options.heads,
                                i / options.heads),
                 columns, -2, 2);
        }
    }

    /// Fetches O and the LSE, and returns what is wrong with them, or nothing. It checks one
    /// query in `step`, and that nothing was written between the rows.
    std::string check_forward(long_index_t step = 1) {
        o.download();
        lse.download();
        const reference_attention<T, F> exact(args(Side::host));
        const reference_attention<T, F, T> plain(args(Side::host));
        Errors outputs, logs;
        long_index_t number = 0;
        for (index_t b = 0; b < options.batch; ++b) {
            for (long_index_t i = 0; i < exact.queries_of(b).count * options.heads; ++i) {
                if (!is_sampled(number++, step)) {
                    continue;
                }
                const auto head = static_cast<index_t>(i / exact.queries_of(b).count);
                const auto query = static_cast<index_t>(i % exact.queries_of(b).count);
                const auto want = exact(b, head, query);
                const auto rough = plain(b, head, query);
                const T* const got =
                    exact.query_row(o.tensor(Side::host), options.v_head_size, b, head, query);
                for (index_t d = 0; d < options.v_head_size; ++d) {
                    outputs.add(type_convert<float>(got[d]), rough.output[d], want.output[d]);
                }
                if (options.has_lse) {
                    logs.add(lse.host[exact.lse_offset(b, head, query)], want.lse, want.lse);
                }
            }
        }
        const auto written =
            std::count_if(o.host.begin(), o.host.end(), [](T x) { return !ck_tile::isnan(x); });
        return outputs.verdict("O", 2, type_convert<float>(numeric<T>::epsilon()) / 2) +
               logs.verdict("The LSE", 0, options.softcap > 0 ? 2e-3 : 1e-4) +
               (written == number * options.v_head_size ? "" : "O has NaN, or its gaps do not. ");
    }

  private:
    long_index_t tensors() const { return options.is_packed ? 1 : options.batch; }
    long_index_t query_rows() const {
        return options.is_packed ? query_starts.host.back() : options.queries;
    }
    index_t up_to(index_t most) { return static_cast<index_t>(random_() % (most + 1U)); }

    std::vector<index_t> starts(index_t longest) {
        std::vector<index_t> list(options.is_packed ? options.batch + 1 : 0);
        for (std::size_t b = 1; b < list.size(); ++b) {
            list[b] = list[b - 1] + up_to(longest);
        }
        return list;
    }

    template <typename U>
    void fill(U* data, long_index_t count, float low, float high) {
        std::generate_n(data, count, [&] {
            return type_convert<U>(low + (high - low) * 0x1p-32F * static_cast<float>(random_()));
        });
    }
    template <typename U>
    void fill(std::vector<U>& list, long_index_t count, float low, float high) {
        list.resize(count);
        fill(list.data(), count, low, high);
    }
    void fill_keys(const reference_attention<T, F>& rows, Tensor<T>& x, index_t columns,
                   index_t batch) {
        for (long_index_t i = 0; i < rows.keys_of(batch).count * options.kv_heads; ++i) {
            fill(rows.key_row(x.tensor(Side::host), columns, batch, i % options.kv_heads,
                              i / options.kv_heads),
                 columns, -2, 2);
        }
    }
};

} // namespace fmha
