// Unless the barrier stops the compiler, it drops the first store as dead or merges the two.
#include "ck_tile/core.hpp"

extern "C" __global__ void stores_around_barrier(int* out, int first, int second) {
    __shared__ int lds[256];
    lds[threadIdx.x] = first;
    ck_tile::block_sync_lds();
    lds[threadIdx.x] = second;
    out[threadIdx.x] = lds[threadIdx.x ^ 1];
}
