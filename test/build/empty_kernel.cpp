// The baseline of script/compile-time.
#include <hip/hip_runtime.h>

__global__ void empty() {}
