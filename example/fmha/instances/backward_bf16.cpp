#include "ck_tile/ops/attention_backward.hpp"
#include "fmha/kernels.hpp"

const char* fmha::backward(const attention_args<bf16_t>& args,
                           const attention_gradients<bf16_t>& gradients, hipStream_t stream,
                           device_workspace workspace) {
    return attention_backward(args, gradients, stream, workspace);
}
