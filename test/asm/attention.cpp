// Attention at the head sizes whose assembly script/check-asm holds.
#include "ck_tile/ops/attention.hpp"
#include "tutorial/attention.hpp"

auto* tutorial_kernel = tutorial::attend;

template <typename Args>
void launch_each(const Args& args) {
    ck_tile::attention_up_to<64>(args);
    ck_tile::attention_up_to<96>(args);
    ck_tile::attention_up_to<128>(args);
    // RDNA's registers do not hold wider heads.
    if constexpr (ck_tile::get_warp_size() == 64) {
        ck_tile::attention_up_to<256>(args);
    }
}
template void launch_each(const ck_tile::attention_args<ck_tile::bf16_t>&);
