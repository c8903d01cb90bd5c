# The kernels that script/bench loads and times.
add_library(ck_tile_bench SHARED EXCLUDE_FROM_ALL)
ck_tile_kernel_sources(ck_tile_bench attention.cpp attention_backward.cpp attention_backward_narrow.cpp
                       attention_wide.cpp decode.cpp fused_rows.cpp gemm.cpp gemm_grouped.cpp gemm_int4.cpp gemm_scaled.cpp
                       library.cpp moves.cpp permute.cpp rows.cpp)
