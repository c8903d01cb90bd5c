// Attention's gradients on the host, from the definition.
#pragma once

#include "ck_tile/ops/attention/backward/arguments.hpp"
#include "ck_tile/ops/attention/reference.hpp"

#include <numeric>

namespace ck_tile {

/// Takes valid arguments whose pointers lead to host memory, and reads neither O nor the LSE. It
/// computes in double, and rounds each matrix of the chain rule to Rounded. With a Rounded of T it
/// so has the error of a plain attention in that type.
template <typename T, typename F = keep_score, typename Rounded = double>
class reference_attention_backward {
    using Forward = reference_attention<T, F, Rounded>;

  public:
    /// The gradients that belong to one KV head of one sequence, and to the query heads of its
    /// group.
    struct result {
        std::vector<double> d_q;      ///< (head of the group, query, column)
        std::vector<double> d_k, d_v; ///< (key, column)
        std::vector<double> d_sinks;  ///< (head of the group, query): the terms of the sums.
    };

    reference_attention_backward(const attention_args<T, F>& args, attention_tensor<const T> d_o)
        : forward_(args), d_o_(d_o) {}

    result operator()(index_t batch, index_t kv_head) const {
        const attention_args<T, F>& a = forward_.args();
        const long_index_t queries = forward_.queries_of(batch).count;
        const long_index_t keys = forward_.keys_of(batch).count, group = a.heads / a.kv_heads;
        using list = std::vector<double>;
        result r{list(group * queries * a.head_size), list(keys * a.head_size),
                 list(keys * a.v_head_size), list(group * queries)};
        const list k = keys_of(a.k, a.head_size, batch, kv_head);
        const list v = keys_of(a.v, a.v_head_size, batch, kv_head);
        for (long_index_t row = 0; row < group * queries; ++row) {
            const auto head = static_cast<index_t>(kv_head * group + row / queries);
            const auto query = static_cast<index_t>(row % queries);
            const list q =
                widened(forward_.query_row(a.q, a.head_size, batch, head, query), a.head_size);
            const list d_o =
                widened(forward_.query_row(d_o_, a.v_head_size, batch, head, query), a.v_head_size);
            if (std::all_of(d_o.begin(), d_o.end(), [](double x) { return x == 0; })) {
                continue;
            }

            const auto forward = forward_(batch, head, query);
            list d_shares(keys);
            double mean = 0;
            for (index_t key = 0; key < keys; ++key) {
                const double weight = Forward::rounded(forward.shares[key] * forward.dropout[key]);
                if (weight != 0) {
                    const double* const value = &v[key * a.v_head_size];
                    const double d_weight = std::inner_product(d_o.begin(), d_o.end(), value, 0.0);
                    d_shares[key] =
                        Forward::rounded(Forward::rounded(d_weight) * forward.dropout[key]);
                    mean += forward.shares[key] * d_shares[key];
                    add_multiple(&r.d_v[key * a.v_head_size], weight, d_o.data(), a.v_head_size);
                }
            }
            for (index_t key = 0; key < keys; ++key) {
                if (forward.shares[key] != 0) {
                    const double d_score =
                        Forward::rounded(forward.shares[key] * (d_shares[key] - mean));
                    const double d_product = Forward::rounded(d_score * forward.derivatives[key]);
                    add_multiple(&r.d_q[row * a.head_size], d_product, &k[key * a.head_size],
                                 a.head_size);
                    add_multiple(&r.d_k[key * a.head_size], d_product, q.data(), a.head_size);
                }
            }
            if (a.sinks != nullptr && forward.lse != -HUGE_VAL) {
                r.d_sinks[row] = -Forward::rounded(std::exp(a.sinks[head] - forward.lse)) * mean;
            }
        }
        for (list* gradient : {&r.d_q, &r.d_k, &r.d_v}) {
            std::transform(gradient->begin(), gradient->end(), gradient->begin(), Forward::rounded);
        }
        return r;
    }

  private:
    static std::vector<double> widened(const T* row, long_index_t columns) {
        std::vector<double> wide(columns);
        std::transform(row, row + columns, wide.begin(),
                       [](T x) { return type_convert<float>(x); });
        return wide;
    }
    std::vector<double> keys_of(const attention_tensor<const T>& x, long_index_t columns,
                                index_t batch, index_t kv_head) const {
        std::vector<double> all;
        for (index_t key = 0; key < forward_.keys_of(batch).count; ++key) {
            const auto row = widened(forward_.key_row(x, columns, batch, kv_head, key), columns);
            all.insert(all.end(), row.begin(), row.end());
        }
        return all;
    }
    static void add_multiple(double* sums, double factor, const double* row, long_index_t columns) {
        for (long_index_t i = 0; i < columns; ++i) {
            sums[i] += factor * row[i];
        }
    }

    Forward forward_;
    attention_tensor<const T> d_o_;
};

} // namespace ck_tile
