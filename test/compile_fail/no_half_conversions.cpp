// PyTorch's builds switch off the conversions and operators of the vendors' half types. Ours must
// not depend on them. There is only CASE 0.
#define __HIP_NO_HALF_CONVERSIONS__ 1
#define __HIP_NO_HALF_OPERATORS__ 1
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF2_OPERATORS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__

#if defined(__HIP__)
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#elif defined(__CUDACC__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include "ck_tile/core.hpp"
#include "ck_tile/host.hpp"

using namespace ck_tile;

template <typename T>
struct Arithmetic {
    CK_TILE_DEVICE void operator()(T* values) const {
        T x = values[0] * T{2} + 1;
        x += type_convert<T>(0.5f);
        values[0] = ++x < values[1] ? ck_tile::sqrt(x) : ck_tile::max(-x, numeric<T>::lowest());
    }
};

template <typename T>
bool run() {
    HostTensor<T> host({2});
    FillUniformDistribution<T>{}(host);
    const DeviceMem device(host);
    launch_kernel(stream_config{},
                  make_kernel(Arithmetic<T>{}, 1, 1, 0, static_cast<T*>(device.GetDeviceBuffer())));
    return check_err(device.ToHost<T>(), host);
}

template bool run<fp16_t>();
template bool run<bf16_t>();
template bool run<fp8_t>();
