// The default block GEMM at each type, for script/check-asm.
#include "ck_tile/block/gemm/block_gemm.hpp"

using namespace ck_tile;

namespace {

template <typename Gemm, typename T = typename Gemm::WarpGemm::ADataType>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(T* from, typename Gemm::CTile* to) {
    __shared__ lds_tile<T, Gemm::kM, 128 / sizeof(T)> a, b;
    a.data[threadIdx.x] = b.data[threadIdx.x] = from[threadIdx.x];
    block_sync_lds();
    to[threadIdx.x] = Gemm{}(a, b);
}

template <typename T>
using Default = DefaultBlockGemm<T, 64, 64, 4 * get_warp_size()>;
template <typename T, index_t Size, index_t K>
using Named = BlockGemm<WarpGemmMfma<T, T, Size, K>, 64, 64, 2, 2>;

} // namespace

#define KERNEL(NAME, ...)                                                                          \
    extern "C" __global__ void __launch_bounds__(256)                                              \
        NAME(__VA_ARGS__::WarpGemm::ADataType* from, __VA_ARGS__::CTile* to) {                     \
        multiply<__VA_ARGS__>(from, to);                                                           \
    }
KERNEL(default_f16, Default<fp16_t>)
KERNEL(default_bf16, Default<bf16_t>)
KERNEL(default_i8, Default<std::int8_t>)
KERNEL(default_fp8, Default<fp8_t>)
KERNEL(narrow_f16, DefaultBlockGemm<fp16_t, 48, 48, get_warp_size()>)
#if CK_TILE_WARP_SIZE == 64
KERNEL(small_bf16, Named<bf16_t, 16, 32>)
KERNEL(small_i8, Named<std::int8_t, 16, 64>)
KERNEL(deep_fp8, Named<fp8_t, 32, 64>)
#endif
