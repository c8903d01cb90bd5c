# The kernels that script/bench loads and times.
add_library(ck_tile_bench SHARED)
ck_tile_kernel_sources(ck_tile_bench kernels.cpp)
if(ck_tile_backend STREQUAL "cpu")
    set_target_properties(ck_tile_bench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
