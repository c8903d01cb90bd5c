#include "ck_tile/ops/attention.hpp"
#include "fmha/kernels.hpp"

const char* fmha::forward(const attention_args<bf16_t>& args, hipStream_t stream) {
    return attention(args, stream);
}
