// Attention's backward pass. `a` holds Q and then dO, and `y` gets dQ, dK and dV. The workspace
// starts with O and the LSE.
#include "ck_tile/ops/attention_backward.hpp"
#include "attention.hpp"
#include "ck_tile/ops/attention/backward/reference.hpp"

namespace bench {
namespace {

struct backward_call {
    forward_args a;
    attention_gradients<bf16_t> gradients;
    std::size_t own_bytes;

    explicit backward_call(const job& j) : a(attention_of(j)) {
        bf16_t* const d_q = a.o.data;
        bf16_t* const d_k = d_q + query_elements(a);
        gradients = {{a.q.data + query_elements(a)}, {d_q}, {d_k}, {d_k + key_elements(a)}};
        own_bytes = padded(query_elements(a) * sizeof(bf16_t) +
                           a.batch * a.heads * a.queries * sizeof(float));
    }

    /// Runs on dO as it is given.
    void launch(const job& j, const bf16_t* d_o) const {
        attention_gradients<bf16_t> given = gradients;
        given.d_o.data = d_o;
        (a.head_size <= 64
             ? backward_up_to_64
             : attention_backward_up_to<128, 128, bf16_t, keep_score>)(a, given, j.stream,
                                                                       rest_of_workspace(
                                                                           j, own_bytes));
    }
};

/// Copies dO, but for about six rows of each head it writes zeros, which the reference skips.
struct ThinOut {
    CK_TILE_DEVICE void operator()(long_index_t i, bf16_t* thin, const bf16_t* d_o,
                                   long_index_t rows, long_index_t width) const {
        const bool is_kept = (rows - 1 - i / width % rows) % (rows / 6 + 1) == 0;
        thin[i] = is_kept ? d_o[i] : type_convert<bf16_t>(0.0F);
    }
};

/// Compares all gradients of the first and the last KV head with the reference's, for a thin dO.
void check_gradients(const job& j, const backward_call& call) {
    const forward_args& a = call.a;
    const long_index_t rows = a.queries, d = a.head_size, group = a.heads / a.kv_heads;
    const DeviceMem memory(query_elements(a) * sizeof(bf16_t));
    auto* const thin = static_cast<bf16_t*>(memory.GetDeviceBuffer());
    for_each_index<ThinOut>(query_elements(a), thin, call.gradients.d_o.data, rows, a.heads * d);
    call.launch(j, thin);

    for (const long_index_t number : spread(a.batch * a.kv_heads, 2)) {
        const long_index_t batch = number / a.kv_heads, kv_head = number % a.kv_heads;
        // Returns the `count` heads that belong to the KV head, one after another.
        const auto fetch = [&](const bf16_t* data, long_index_t count) {
            std::vector<bf16_t> all;
            for (long_index_t i = 0; i < count; ++i) {
                const auto head = head_rows<bf16_t>{data, rows, count * a.kv_heads, d}.fetch(
                    batch, kv_head * count + i);
                all.insert(all.end(), head.begin(), head.end());
            }
            return all;
        };
        const auto q = fetch(a.q.data, group), d_o = fetch(thin, group);
        const auto k = fetch(a.k.data, 1), v = fetch(a.v.data, 1);
        forward_args one{
            {q.data(), 0, d, rows * d}, {k.data()}, {v.data()}, {}, 1, group, rows, rows, d, 1};
        one.mask = a.mask;
        const auto wanted =
            reference_attention_backward<bf16_t>(one, {d_o.data(), 0, d, rows * d})(0, 0);
        require_close(fetch(call.gradients.d_q.data, group).data(), wanted.d_q, "dQ");
        require_close(fetch(call.gradients.d_k.data, 1).data(), wanted.d_k, "dK");
        require_close(fetch(call.gradients.d_v.data, 1).data(), wanted.d_v, "dV");
    }
}

} // namespace

std::size_t backward_workspace_bytes(const job& j) {
    const backward_call call(j);
    return call.own_bytes + attention_backward_workspace_bytes(call.a, call.gradients);
}

void run_attention_backward(const job& j, bool verifies) {
    backward_call call(j);
    forward_args& a = call.a;
    a.o.data = static_cast<bf16_t*>(j.workspace);
    a.lse = reinterpret_cast<float*>(a.o.data + query_elements(a));
    if (verifies) {
        attend_up_to_128(a, nullptr);
        check_gradients(j, call);
    }
    checked<IsNumber>(
        verifies, [&] { call.launch(j, call.gradients.d_o.data); }, call.gradients.d_q.data,
        query_elements(a) + 2 * key_elements(a));
}

} // namespace bench
