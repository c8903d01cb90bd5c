# The kernels that script/bench loads and times.
add_library(ck_tile_bench SHARED EXCLUDE_FROM_ALL)
ck_tile_kernel_sources(ck_tile_bench attention.cpp attention_backward.cpp attention_backward_narrow.cpp
                       attention_wide.cpp decode.cpp gemm.cpp library.cpp moves.cpp permute.cpp rows.cpp)
