#include "attention.hpp"
#include "ck_tile/ops/attention_backward.hpp"

namespace bench {

const char* backward_up_to_64(const forward_args& a, const attention_gradients<bf16_t>& gradients,
                              hipStream_t stream, device_workspace workspace) {
    return attention_backward_up_to<64>(a, gradients, stream, workspace);
}

} // namespace bench
