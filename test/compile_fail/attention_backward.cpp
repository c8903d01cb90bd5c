// Calls of attention's backward pass that must not compile.
#include "ck_tile/ops/attention_backward.hpp"

using namespace ck_tile;

struct Halve {
    CK_TILE_HOST_DEVICE float operator()(float score, attention_position) const {
        return score / 2;
    }
#if CASE != 1 // CASE 1: attention_backward needs the score functor to have a member
    CK_TILE_HOST_DEVICE float derivative(float, attention_position) const { return 0.5F; }
#endif
};

void call(const attention_args<bf16_t, Halve>& args, const attention_gradients<bf16_t>& gradients) {
#if CASE == 2 // CASE 2: attention's head sizes are from 1 to 256
    attention_backward_up_to<264>(args, gradients, nullptr, {});
#else
    attention_backward_up_to<64>(args, gradients, nullptr, {});
#endif
}
