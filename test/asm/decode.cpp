// Decode at the head sizes and cache types whose assembly script/check-asm holds.
#include "ck_tile/ops/attention_decode.hpp"

using namespace ck_tile;

void launch_each(const attention_args<bf16_t>& args,
                 const attention_args<bf16_t, keep_score, fp8_fnuz_t>& quantised,
                 const attention_cache& cache, const merge_attention_args<bf16_t>& merged,
                 const attention_parts<float>& parts) {
    attention_decode(args, cache);
    attention_decode_up_to<128>(quantised, cache);
    merge_attention(merged, parts);
}
