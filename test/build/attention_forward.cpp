// Attention's forward pass at one type and head size, with every option, for script/compile-time.
#include "ck_tile/ops/attention.hpp"

void launch(const ck_tile::attention_args<ck_tile::bf16_t>& args) {
    ck_tile::attention_up_to<128>(args);
}
