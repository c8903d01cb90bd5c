// Attention's backward pass at the head sizes whose assembly script/check-asm holds.
#include "ck_tile/ops/attention_backward.hpp"

using namespace ck_tile;

template <typename T, index_t HeadSize>
void launch(const attention_args<T>& args, const attention_gradients<T>& gradients) {
    attention_backward_up_to<HeadSize>(args, gradients, nullptr, {});
}
template void launch<bf16_t, 64>(const attention_args<bf16_t>&, const attention_gradients<bf16_t>&);
template void launch<bf16_t, 128>(const attention_args<bf16_t>&,
                                  const attention_gradients<bf16_t>&);
template void launch<fp16_t, 128>(const attention_args<fp16_t>&,
                                  const attention_gradients<fp16_t>&);
