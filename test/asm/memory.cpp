// Accesses that are right or wrong only in AMD's assembly, which script/check-asm reads.
#include "ck_tile/core.hpp"

namespace {

using namespace ck_tile;
constexpr auto global = address_space_enum::global;

/// Copies Count neighbours a lane, in vectors of Vector, from any origin.
template <index_t Count, index_t Vector, typename T>
CK_TILE_DEVICE void copy_from(const T* from, T* to, index_t length, index_t origin) {
    using Layout = tile_layout<tile_dim<by::lane<get_warp_size()>, by::step<Count>>>;
    const auto window = [&](auto* data) {
        return make_tile_window(
            make_naive_tensor_view_packed<global>(data, make_tuple(length), number<Vector>{}),
            Layout::get_lengths(), {origin}, Layout{});
    };
    store_tile(window(to), load_tile(window(from)));
}

/// All lanes load the same 8 halves, from any origin.
template <address_space_enum Space, bounds_check Bounds,
          auto Coherence = amd_buffer_coherence_enum::coherence_default, typename Length>
CK_TILE_DEVICE void broadcast(const half_t* from, half_t* to, Length length, index_t origin) {
    using Layout = tile_layout<tile_replicas<by::lane<get_warp_size()>>, tile_dim<by::step<8>>>;
    const auto view =
        make_naive_tensor_view_packed<Space, Coherence>(from, make_tuple(length), number<8>{});
    const auto tile = load_tile(make_tile_window(with_bounds_check<Bounds>(view),
                                                 Layout::get_lengths(), {origin}, Layout{}));
    reinterpret_cast<fp16x8_t*>(to)[threadIdx.x] = bit_cast<fp16x8_t>(tile.get_thread_buffer());
}

} // namespace

extern "C" __global__ void unmerged_dwords(const float* from, float* to, index_t n, index_t at) {
    copy_from<4, 1>(from, to, n, at);
}
extern "C" __global__ void unmerged_pairs(const float* from, float* to, index_t n, index_t at) {
    copy_from<4, 2>(from, to, n, at);
}
extern "C" __global__ void odd_halves(const half_t* from, half_t* to, index_t n, index_t at) {
    copy_from<16, 8>(from, to, n, at);
}

extern "C" __global__ void uniform_generic(const half_t* from, half_t* to, index_t n, index_t at) {
    broadcast<address_space_enum::generic, bounds_check::standard>(from, to, n, at);
}
extern "C" __global__ void uniform_wide(const half_t* from, half_t* to, long_index_t n,
                                        index_t at) {
    broadcast<global, bounds_check::standard>(from, to, n, at);
}
extern "C" __global__ void uniform_streaming(const half_t* from, half_t* to, long_index_t n,
                                             index_t at) {
    broadcast<global, bounds_check::standard, amd_buffer_coherence_enum::slc>(from, to, n, at);
}
extern "C" __global__ void uniform_per_element(const half_t* from, half_t* to, long_index_t n,
                                               index_t at) {
    broadcast<global, bounds_check::per_element>(from, to, n, at);
}
extern "C" __global__ void uniform_unaligned(const half_t* from, half_t* to, long_index_t n,
                                             index_t at) {
    broadcast<global, bounds_check::trusted_unaligned>(from, to, n, at);
}

namespace {

using Matrix = tile_layout<tile_dim<by::step<256 / get_warp_size()>, by::lane<get_warp_size() / 8>>,
                           tile_dim<by::lane<8>, by::step<8>>>;

/// A tile of 32 x 64 of an unpadded matrix, for each block of one warp.
template <memory_operation_enum Op = memory_operation_enum::set, typename T, typename Stride>
CK_TILE_DEVICE auto window_on(T* data, index_t m, index_t n, Stride stride) {
    const auto view = make_naive_tensor_view<global, Op>(
        data, make_tuple(m, n), make_tuple(stride, 1), number<8>{}, number<1>{});
    return make_tile_window(view, Matrix::get_lengths(), {get_block_id() * 32, 0}, Matrix{});
}

template <typename T>
CK_TILE_DEVICE void add_atomically(const T* from, T* to, index_t m, index_t n) {
    const auto dense = make_naive_tensor_view_packed(from, Matrix::get_lengths(), number<8>{});
    const auto tile = load_tile(make_tile_window(dense, Matrix::get_lengths(), {0, 0}, Matrix{}));
    update_tile(window_on<memory_operation_enum::atomic_add>(to, m, n, n), tile);
}

} // namespace

extern "C" __global__ void atomic_fp16(const half_t* from, half_t* to, index_t m, index_t n) {
    add_atomically(from, to, m, n);
}
extern "C" __global__ void atomic_bf16(const bf16_t* from, bf16_t* to, index_t m, index_t n) {
    add_atomically(from, to, m, n);
}
extern "C" __global__ void wide_copy(const half_t* from, half_t* to, index_t m, index_t n,
                                     long_index_t stride) {
    store_tile(window_on(to, m, n, stride), load_tile(window_on(from, m, n, stride)));
}
extern "C" __global__ void padded_copy(const float* from, float* to, index_t m, index_t n) {
    const auto window = [&](auto* data) {
        return make_padded_window(data, {m, n}, n, {get_block_id() * 32, 0}, Matrix{});
    };
    store_tile(window(to), load_tile(window(from)));
}
