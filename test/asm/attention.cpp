// Attention at the head sizes whose assembly script/check-asm holds.
#include "ck_tile/ops/attention.hpp"

void launch_each(const ck_tile::attention_args<ck_tile::bf16_t>& args) {
    ck_tile::attention_up_to<64>(args);
    ck_tile::attention_up_to<128>(args);
    ck_tile::attention_up_to<256>(args);
}
