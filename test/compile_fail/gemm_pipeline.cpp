// Pipelines of the GEMM operator that do not exist, and must not compile.
#include "ck_tile/ops/gemm/tuning.hpp"

using namespace ck_tile;

#if CASE == 0
GemmPipelinePrefetch<fp16_t, true, 256> largest;
#elif CASE == 1 // CASE 1: Side is 64 or 128, or if it is Aligned also 256 | 96>
GemmPipelinePrefetch<fp16_t, true, 96> between;
#elif CASE == 2 // CASE 2: Side is 64 or 128, or if it is Aligned also 256 | false, 256>
GemmPipelinePrefetch<fp16_t, false, 256> unaligned;
#endif
