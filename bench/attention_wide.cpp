#include "attention.hpp"
#include "ck_tile/ops/attention.hpp"

namespace bench {

void attend_above_128(const forward_args& a, hipStream_t stream) {
    a.head_size <= 192 ? attention_up_to<192>(a, stream) : attention_up_to<256>(a, stream);
}

} // namespace bench
