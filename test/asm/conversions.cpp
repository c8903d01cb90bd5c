// Copies of 8 elements a lane, plain and converting, for script/check-asm.
#include "ck_tile/block/run/packed_vector.hpp"

namespace {

using namespace ck_tile;
using Layout = tile_layout<tile_dim<by::lane<get_warp_size()>, by::step<8>>>;

template <typename T>
CK_TILE_DEVICE auto window_on(T* data) {
    return make_tile_window(with_bounds_check<bounds_check::trusted>(
                                make_naive_tensor_view_packed<address_space_enum::global>(
                                    data, Layout::get_lengths(), number<8>{})),
                            Layout::get_lengths(), {0}, Layout{});
}

} // namespace

#define CAST(NAME, FROM, TO)                                                                       \
    extern "C" __global__ void NAME(FROM* from, TO* to) {                                          \
        store_tile(window_on(to), cast_tile<TO>(load_tile(window_on(from))));                      \
    }
CAST(plain_copy, float, float)
CAST(to_fp8, float, fp8_t)
CAST(to_bf8, float, bf8_t)
CAST(from_fp8, fp8_t, float)
CAST(from_bf8, bf8_t, float)
CAST(to_bf16, float, bf16_t)
CAST(fp8_as_fp16, fp8_t, fp16_t)

extern "C" __global__ void to_fp8_vector(float* from, fp8_t* to) {
    const auto bytes =
        packed_vector<fp8_t, 8>::from_floats(load_tile(window_on(from)).get_thread_buffer());
    store_tile(window_on(to), static_distributed_tensor<fp8_t, Layout>{bytes.elements()});
}
extern "C" __global__ void from_fp8_vector(fp8_t* from, float* to) {
    const packed_vector<fp8_t, 8> bytes = load_tile(window_on(from)).get_thread_buffer();
    store_tile(window_on(to), static_distributed_tensor<float, Layout>{bytes.floats()});
}
extern "C" __global__ void one_fp8(float* floats, fp8_t* bytes) {
    const float next = bytes[threadIdx.x];
    bytes[threadIdx.x] = floats[threadIdx.x];
    floats[threadIdx.x] = next;
}
