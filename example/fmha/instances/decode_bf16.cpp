#include "ck_tile/ops/attention_decode.hpp"
#include "fmha/kernels.hpp"

const char* fmha::decode(const attention_args<bf16_t>& args, const attention_cache& cache,
                         hipStream_t stream, device_workspace workspace) {
    return attention_decode(args, cache, stream, workspace);
}
