// Attention on the host, a query at a time, from the definition. It shares no code with the kernels
// but the dropout's hash.
#pragma once

#include "ck_tile/ops/attention/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ck_tile {

/// Takes valid arguments whose pointers lead to host memory. It computes in double, and rounds the
/// scores, the weights and the output to Rounded. With a Rounded of T it so has the error of a
/// plain attention in that type.
template <typename T, typename F = keep_score, typename Rounded = double>
class reference_attention {
  public:
    /// A sequence's rows of a tensor.
    struct rows {
        long_index_t first, count;
    };
    /// What one query gives.
    struct result {
        std::vector<double> output;
        double lse;
        /// For each key of the sequence: the derivative of its score by the product of Q and K, its
        /// share of the softmax, and what dropout multiplies that by.
        std::vector<double> derivatives, shares, dropout;
    };

    explicit reference_attention(const attention_args<T, F>& args) : a_(args) {
        a_.kv_heads = a_.kv_heads == -1 ? a_.heads : a_.kv_heads;
        a_.v_head_size = a_.v_head_size == -1 ? a_.head_size : a_.v_head_size;
        a_.scale = a_.scale.value_or(1 / std::sqrt(static_cast<float>(a_.head_size)));
        if (a_.dropout.state != nullptr) {
            a_.dropout.seed += a_.dropout.state[0];
            a_.dropout.offset += a_.dropout.state[1];
        }
    }

    /// The arguments, with their default sizes and scale filled in.
    const attention_args<T, F>& args() const { return a_; }

    rows queries_of(index_t batch) const { return rows_of(a_.query_packing, a_.queries, batch); }
    rows keys_of(index_t batch) const {
        rows own = rows_of(a_.key_packing, a_.keys, batch);
        if (a_.key_counts != nullptr) {
            own.count = std::clamp<long_index_t>(a_.key_counts[batch], 0, own.count);
        }
        return own;
    }
    index_t kv_head_of(index_t head) const {
        return static_cast<index_t>(head / (a_.heads / a_.kv_heads));
    }

    /// Returns a query's row of a tensor that is shaped like Q, with this many columns.
    template <typename U>
    U* query_row(const attention_tensor<U>& x, long_index_t columns, index_t batch, index_t head,
                 long_index_t query) const {
        return row_of(x, {a_.queries, a_.heads, columns},
                      a_.query_packing.starts != nullptr ? 0 : batch, head,
                      queries_of(batch).first + query);
    }
    /// The same for a key, in a tensor that is shaped like K.
    template <typename U>
    U* key_row(const attention_tensor<U>& x, long_index_t columns, index_t batch, index_t kv_head,
               long_index_t key) const {
        return row_of(x, {a_.keys, a_.kv_heads, columns},
                      a_.key_packing.starts != nullptr ? 0 : batch, kv_head,
                      keys_of(batch).first + key);
    }
    long_index_t lse_offset(index_t batch, index_t head, long_index_t query) const {
        return a_.query_packing.starts != nullptr
                   ? head * a_.query_packing.rows + queries_of(batch).first + query
                   : (batch * a_.heads + head) * a_.queries + query;
    }

    result operator()(index_t batch, index_t head, index_t query) const {
        const auto keys = static_cast<index_t>(keys_of(batch).count);
        const std::vector<double> zeros(keys);
        result r{std::vector<double>(a_.v_head_size), 0, zeros, zeros, zeros};
        const double sink = a_.sinks != nullptr ? a_.sinks[head] : -HUGE_VAL;
        double top = sink;
        for (index_t key = 0; key < keys; ++key) {
            r.shares[key] = score({batch, head, query, key}, r.derivatives[key]);
            top = std::fmax(top, r.shares[key]);
        }
        top = top == -HUGE_VAL ? 0 : top;
        double sum = std::exp(sink - top);
        for (double& share : r.shares) {
            sum += share = std::exp(share - top);
        }
        r.lse = top + std::log(sum);

        for (index_t key = 0; key < keys; ++key) {
            r.shares[key] = sum == 0 ? 0 : rounded(r.shares[key] / sum);
            const bool is_kept = a_.dropout.keeps({batch, head, query, key});
            r.dropout[key] = is_kept ? 1 / (1.0 - a_.dropout.rate) : 0;
            const double weight = rounded(r.shares[key] * r.dropout[key]);
            const T* const v = key_row(a_.v, a_.v_head_size, batch, kv_head_of(head), key);
            for (index_t d = 0; weight != 0 && d < a_.v_head_size; ++d) {
                r.output[d] += weight * type_convert<float>(v[d]);
            }
        }
        std::transform(r.output.begin(), r.output.end(), r.output.begin(), rounded);
        return r;
    }

    static double rounded(double x) { return type_convert<double>(type_convert<Rounded>(x)); }

  private:
    struct dense_shape {
        long_index_t rows, heads, columns;
    };

    static long_index_t or_dense(long_index_t stride, long_index_t dense) {
        return stride == -1 ? dense : stride;
    }
    template <typename U>
    static U* row_of(const attention_tensor<U>& x, dense_shape dense, index_t batch, index_t head,
                     long_index_t row) {
        return x.data + batch * or_dense(x.batch_stride, dense.rows * dense.heads * dense.columns) +
               row * or_dense(x.row_stride, dense.heads * dense.columns) +
               head * or_dense(x.head_stride, dense.columns);
    }
    static rows rows_of(const attention_packing& packing, long_index_t most, index_t batch) {
        if (packing.starts == nullptr) {
            return {0, most};
        }
        const auto start = [&](index_t b) {
            return std::clamp<long_index_t>(packing.starts[b], 0, packing.rows);
        };
        return {start(batch), std::clamp<long_index_t>(start(batch + 1) - start(batch), 0, most)};
    }

    double score(attention_position at, double& derivative) const {
        const long_index_t shift = a_.mask.alignment == mask_alignment::top_left
                                       ? 0
                                       : keys_of(at.batch).count - queries_of(at.batch).count;
        const long_index_t ahead = at.key - (at.query + shift);
        if ((a_.mask.left >= 0 && -ahead > a_.mask.left) ||
            (a_.mask.right >= 0 && ahead > a_.mask.right)) {
            return -HUGE_VAL;
        }
        const T* const q = query_row(a_.q, a_.head_size, at.batch, at.head, at.query);
        const T* const k = key_row(a_.k, a_.head_size, at.batch, kv_head_of(at.head), at.key);
        double s = 0;
        for (index_t d = 0; d < a_.head_size; ++d) {
            s += double{type_convert<float>(q[d])} * type_convert<float>(k[d]);
        }
        s = rounded(s * a_.scale.value_or(1));
        derivative = a_.scale.value_or(1);
        if (a_.softcap > 0) {
            const double t = std::tanh(s / a_.softcap);
            derivative *= 1 - t * t;
            s = rounded(a_.softcap * t);
        }
        if (a_.alibi_slopes != nullptr) {
            const double slope = a_.alibi_slopes[at.batch * a_.alibi_batch_stride + at.head];
            s = rounded(s - slope * static_cast<double>(std::abs(ahead)));
        }
        if (const attention_bias<T>& b = a_.bias; b.data != nullptr) {
            const long_index_t matrix = a_.queries * a_.keys;
            s = rounded(s + type_convert<float>(
                                b.data[at.batch * or_dense(b.batch_stride, a_.heads * matrix) +
                                       at.head * or_dense(b.head_stride, matrix) +
                                       at.query * or_dense(b.query_stride, a_.keys) + at.key]));
        }
        if constexpr (requires { a_.score.derivative(0.0F, at); }) {
            derivative *= a_.score.derivative(static_cast<float>(s), at);
        }
        if constexpr (!std::is_same_v<F, keep_score>) {
            s = rounded(a_.score(static_cast<float>(s), at));
        }
        return s;
    }

    attention_args<T, F> a_;
};

} // namespace ck_tile
