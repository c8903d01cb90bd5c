// The operators at every head size. Each of these has a file of its own in instances/, so that they
// compile side by side.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/ops/attention/backward/arguments.hpp"
#include "ck_tile/ops/attention/decode/arguments.hpp"

namespace fmha {

using namespace ck_tile;

const char* forward(const attention_args<fp16_t>&, hipStream_t);
const char* forward(const attention_args<bf16_t>&, hipStream_t);

const char* decode(const attention_args<fp16_t>&, const attention_cache&, hipStream_t,
                   device_workspace);
const char* decode(const attention_args<bf16_t>&, const attention_cache&, hipStream_t,
                   device_workspace);

const char* backward(const attention_args<fp16_t>&, const attention_gradients<fp16_t>&, hipStream_t,
                     device_workspace);
const char* backward(const attention_args<bf16_t>&, const attention_gradients<bf16_t>&, hipStream_t,
                     device_workspace);

} // namespace fmha
