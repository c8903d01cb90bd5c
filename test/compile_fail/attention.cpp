// Misuse of attention and of its pieces, which must not compile.
#include "ck_tile/ops/attention.hpp"

using namespace ck_tile;

template <index_t NWarp>
using Scores = typename DefaultBlockGemm<fp16_t, 128, 64, 128, NWarp>::CTile;

__global__ void kernel() {
    [[maybe_unused]] __shared__ lds_tile<fp16_t, 64, 64> lds;
#if CASE == 0
    online_softmax<Scores<1>> softmax(1);
    lds.leading<64, 48>();
#elif CASE == 1 // CASE 1: give its block GEMM an NWarp of 1
    online_softmax<Scores<2>> softmax(1);
#elif CASE == 2 // CASE 2: the leading part of an lds_tile must lie inside it
    lds.leading<64, 80>();
#elif CASE == 3 // CASE 3: a packed_tile holds a multiple of 4 bytes in each thread
    packed_tile<static_distributed_tensor<fp16_t, tile_layout<tile_dim<by::step<3>>>>> odd;
#endif
}

struct ScoreOnly {
    CK_TILE_HOST_DEVICE float operator()(float score) const { return score; }
};

void host() {
#if CASE == 4 // CASE 4: attention takes fp16 or bf16
    attention_up_to<64>(attention_args<float>{});
#elif CASE == 5 // CASE 5: attention's head sizes are from 1 to 256
    attention_up_to<512>(attention_args<fp16_t>{});
#elif CASE == 6 // CASE 6: a score functor is called as f(float, attention_position) const
    attention_up_to<64>(attention_args<fp16_t, ScoreOnly>{});
#elif CASE == 7 // CASE 7: and its ReservedBytes and residents, must fit
    using Large = lds_tile<fp16_t, 256, 256>;
    block_ring<lds_tile<fp16_t, 64, 64>, 128, 1, ring_copies::best, 0, resident_stages<Large, 2>>
        ring;
#endif
}
