// A seeded problem with the gradients of its tensors, and the check of its backward pass.
#pragma once

#include "ck_tile/ops/attention/backward/backward.hpp"
#include "ck_tile/ops/attention/backward/reference.hpp"
#include "fmha/problem.hpp"

namespace fmha {

struct AskAboutSubnormals {
    CK_TILE_DEVICE void operator()(int* answer) const {
        *answer = target::flushes_matrix_subnormals ? 1 : 0;
    }
};
/// Only device code knows it.
inline bool flushes_matrix_subnormals() {
    Mirrored<int> answer{{0}, {}};
    answer.upload();
    launch_kernel(stream_config{},
                  make_kernel(AskAboutSubnormals{}, 1, 1, 0, answer.on(Side::device)));
    answer.download();
    return answer.host[0] != 0;
}

/// Run the forward pass on args(), and then the backward on args(), gradients() and workspace().
template <typename T, typename F = keep_score>
class BackwardProblem : public Problem<T, F> {
  public:
    using Problem<T, F>::options, Problem<T, F>::args;
    Tensor<T> d_o, d_q, d_k, d_v;
    Mirrored<float> d_sinks;
    const bool deterministic;

    /// dO is uniform between -2 and 2. Call d_o.upload() after changing it.
    explicit BackwardProblem(const Options& given, bool is_deterministic = false, F functor = {})
        : Problem<T, F>(with_lse(given), functor), d_o(this->like_queries(given.v_head_size)),
          d_q(this->like_queries(given.head_size)), d_k(this->like_keys(given.head_size)),
          d_v(this->like_keys(given.v_head_size)), deterministic(is_deterministic) {
        const Rows rows(args(Side::host));
        for (index_t b = 0; b < options.batch; ++b) {
            this->fill_queries(rows, d_o, options.v_head_size, b);
        }
        d_sinks.host.assign(this->sinks.host.size(), numeric<float>::quiet_NaN());
        const auto upload = [](auto&... arrays) { (arrays.upload(), ...); };
        upload(d_o, d_q, d_k, d_v, d_sinks);
        workspace_.Realloc(attention_backward_workspace_bytes(args(), gradients()));
        workspace_.SetValue(std::uint32_t{0xFFFFFFFF});
    }

    attention_gradients<T> gradients(Side side = Side::device) {
        return {d_o.template tensor<const T>(side),
                d_q.tensor(side),
                d_k.tensor(side),
                d_v.tensor(side),
                d_sinks.on(side),
                deterministic};
    }
    device_workspace workspace() const {
        return {workspace_.GetDeviceBuffer(), workspace_.GetBufferSize()};
    }

    /// Zeroes dO for all but about one query in `step`. The check is then that much faster, and
    /// still covers every element of every gradient.
    void thin_out(long_index_t step) {
        const Rows rows(args(Side::host));
        long_index_t number = 0;
        for (index_t b = 0; b < options.batch; ++b) {
            for (long_index_t i = 0; i < rows.queries_of(b).count * options.heads; ++i) {
                if (!is_sampled(number++, step)) {
                    std::fill_n(rows.query_row(d_o.tensor(Side::host), options.v_head_size, b,
                                               i % options.heads, i / options.heads),
                                options.v_head_size, type_convert<T>(0.0F));
                }
            }
        }
        d_o.upload();
    }

    /// Fetches the gradients, and returns what is wrong with them, or nothing. Each may have three
    /// times the error of a plain attention in the type in which the device multiplies gradients.
    std::string check_backward() {
        if constexpr (std::is_same_v<T, fp16_t>) {
            if (flushes_matrix_subnormals()) {
                return check_against<bf16_t>();
            }
        }
        return check_against<T>();
    }

  private:
    using Rows = reference_attention<T, F>;

    template <typename Plain>
    std::string check_against() {
        const auto download = [](auto&... arrays) { (arrays.download(), ...); };
        download(d_q, d_k, d_v, d_sinks);
        const Rows rows(args(Side::host));
        const attention_gradients<T> got = gradients(Side::host);
        const reference_attention_backward<T, F> exact(args(Side::host), got.d_o);
        const reference_attention_backward<T, F, Plain> plain(args(Side::host), got.d_o);
        const index_t group = options.heads / max(options.kv_heads, 1);
        Tally of_q{options.head_size}, of_k{options.head_size}, of_v{options.v_head_size};
        std::vector<double> sinks(options.heads), sink_errors(options.heads);
        for (index_t pair = 0; pair < options.batch * options.kv_heads; ++pair) {
            const index_t b = pair / options.kv_heads, kv_head = pair % options.kv_heads;
            const auto want = exact(b, kv_head);
            const auto rough = plain(b, kv_head);
            const long_index_t queries = rows.queries_of(b).count;
            for (long_index_t i = 0; i < group * queries; ++i) {
                const auto head = static_cast<index_t>(kv_head * group + i / queries);
                of_q.add(rows.query_row(got.d_q, of_q.columns, b, head, i % queries), i, rough.d_q,
                         want.d_q);
                sinks[head] += want.d_sinks[i];
                sink_errors[head] += std::abs(rough.d_sinks[i] - want.d_sinks[i]);
            }
            for (long_index_t i = 0; i < keys_with_unused(b); ++i) {
                of_k.add(rows.key_row(got.d_k, of_k.columns, b, kv_head, i), i, rough.d_k,
                         want.d_k);
                of_v.add(rows.key_row(got.d_v, of_v.columns, b, kv_head, i), i, rough.d_v,
                         want.d_v);
            }
        }
        Errors of_sinks;
        for (std::size_t h = 0; h < d_sinks.host.size(); ++h) {
            of_sinks.add(d_sinks.host[h], sinks[h] + sink_errors[h], sinks[h]);
        }
        const double epsilon = type_convert<float>(numeric<Plain>::epsilon()) / 2;
        // If each query has all its weight on one key, dQ and dK vanish, and a plain attention has
        // no error. But the sum of dO * O keeps the rounding of O.
        if (of_q.largest < 1e-9 * of_v.largest) {
            const double rounding = epsilon * of_v.largest *
                                    std::abs(rows.args().scale.value_or(1)) * options.v_head_size;
            of_q.errors.add(0, rounding / 3, 0);
            of_k.errors.add(0, rounding / 3, 0);
        }
        return of_q.verdict("dQ", d_q, epsilon) + of_k.verdict("dK", d_k, epsilon) +
               of_v.verdict("dV", d_v, epsilon) +
               of_sinks.verdict("The sinks' gradient", 3, epsilon);
    }

    struct Tally {
        index_t columns;
        Errors errors{};
        long_index_t elements = 0;
        double largest = 0;

        /// A row past those of the references must be 0.
        void add(const T* got, long_index_t row, const std::vector<double>& plain,
                 const std::vector<double>& exact) {
            for (std::size_t i = row * columns, d = 0; d < std::size_t(columns);
                 ++i, ++d, ++elements) {
                const bool is_used = i < exact.size();
                largest = std::max(largest, is_used ? std::abs(exact[i]) : 0);
                errors.add(type_convert<float>(got[d]), is_used ? plain[i] : 0,
                           is_used ? exact[i] : 0);
            }
        }
        std::string verdict(const std::string& name, const Tensor<T>& all, double epsilon) const {
            const auto written = std::count_if(all.host.begin(), all.host.end(),
                                               [](T x) { return !ck_tile::isnan(x); });
            return errors.verdict(name, 3, epsilon) +
                   (written == elements ? "" : name + " has NaN, or its gaps do not. ");
        }
    };

    static Options with_lse(Options given) {
        given.has_lse = true;
        return given;
    }
    long_index_t keys_with_unused(index_t batch) const {
        const std::vector<index_t>& starts = this->key_starts.host;
        return options.is_packed ? starts[batch + 1] - starts[batch] : options.keys;
    }

    DeviceMem workspace_;
};

} // namespace fmha
