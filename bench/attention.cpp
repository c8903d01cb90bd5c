// Attention's forward pass, by the operator and by the tutorial's kernel.
#include "attention.hpp"
#include "ck_tile/ops/attention.hpp"
#include "tutorial/attention.hpp"

namespace bench {

void attend_up_to_128(const forward_args& a, hipStream_t stream) {
    a.head_size <= 64   ? attention_up_to<64>(a, stream)
    : a.head_size <= 96 ? attention_up_to<96>(a, stream)
                        : attention_up_to<128>(a, stream);
}

void run_attention(const job& j, bool verifies) {
    const forward_args a = attention_of(j);
    const auto launch = [&] {
        if (j.is("tutorial_attention")) {
            tutorial::attend(a.q.data, a.k.data, a.v.data, a.o.data, a.batch, a.heads, a.kv_heads,
                             a.keys, j.stream);
        } else {
            (a.head_size <= 128 ? attend_up_to_128 : attend_above_128)(a, j.stream);
        }
    };
    checked<IsNumber>(verifies, launch, a.o.data, query_elements(a));
    if (verifies) {
        check_rows<bf16_t>(a, {a.k.data, a.keys, a.kv_heads, a.head_size},
                           {a.v.data, a.keys, a.kv_heads, a.head_size});
    }
}

} // namespace bench
