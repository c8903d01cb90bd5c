// Kernels whose AMD assembly script/check-asm reads.
#include "ck/wrapper/operations/copy.hpp"
#include "ck_tile/core.hpp"

// Unless the barrier stops the compiler, it drops the first store as dead or merges the two.
extern "C" __global__ void stores_around_barrier(int* out, int first, int second) {
    __shared__ int lds[256];
    lds[threadIdx.x] = first;
    ck_tile::block_sync_lds();
    lds[threadIdx.x] = second;
    out[threadIdx.x] = lds[threadIdx.x ^ 1];
}

namespace {

using namespace ck_tile;
using Layout = tile_layout<tile_dim<by::step<2>, by::warp<4>, by::lane<64>, by::step<2>>>;

template <memory_operation_enum Op = memory_operation_enum::set, typename T>
CK_TILE_DEVICE auto window_on(T* data, index_t length) {
    return make_tile_window(make_naive_tensor_view<address_space_enum::global, Op>(
                                data, make_tuple(length), make_tuple(1), number<2>{}, number<1>{}),
                            Layout::get_lengths(), {0}, Layout{});
}

} // namespace

extern "C" __global__ void async_forms(half_t* data, index_t length) {
    alignas(16) __shared__ half_t lds[1024];
    const auto staged = make_tile_window(
        make_naive_tensor_view_packed<address_space_enum::lds>(lds, Layout::get_lengths()),
        Layout::get_lengths(), {0}, Layout{});
    async_load_tile(staged, window_on(data, length));
    async_load_fence();
    store_tile(window_on(data + length, length), load_tile(staged));
}

extern "C" __global__ void atomic_updates(float* sums, half_t* halves, int* peaks, index_t length) {
    using op = memory_operation_enum;
    const auto tile = load_tile(window_on(sums + length, length));
    update_tile(window_on<op::atomic_add>(sums, length), tile);
    update_tile(window_on<op::atomic_add>(halves, length), cast_tile<half_t>(tile));
    update_tile(window_on<op::atomic_max>(peaks, length), cast_tile<int>(tile));
}

// The compiler cannot merge scalar accesses here, since it does not know that `step` is 1.
extern "C" __global__ void wrapper_copy(float* data, index_t pitch, index_t step) {
    using namespace ck::wrapper;
    const auto shape = make_tuple(number<4>{}, number<8>{});
    const auto rows = make_layout(shape, make_tuple(pitch, step));
    auto registers = make_register_tensor<MemoryTypeEnum::Vgpr, float>(rows);
    using Order = tuple<number<0>, number<1>>;
    copy<Order, 1, 8>(make_tensor<MemoryTypeEnum::Global>(data + threadIdx.x, rows), registers);
    copy<Order, 1, 8>(registers, make_tensor<MemoryTypeEnum::Global>(data - threadIdx.x, rows));
}
