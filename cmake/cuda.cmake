# NVIDIA: nvcc as CMake's CUDA language, with the runtime linked statically (CMake's default).

if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
    if(NOT CMAKE_CUDA_COMPILER)
        message(FATAL_ERROR "The cuda back end needs nvcc: install the CUDA toolkit, or set CUDACXX.")
    endif()
endif()

# The architecture and standard are plain flags, because older CMake knows neither 90a nor C++20.
set(CMAKE_CUDA_ARCHITECTURES OFF)
enable_language(CXX CUDA)

set(flags ${ck_tile_targets})
list(TRANSFORM flags REPLACE "^sm_90$" sm_90a)
list(TRANSFORM flags REPLACE "^sm_(.+)$" "-gencode=arch=compute_\\1,code=sm_\\1")
target_compile_options(ck_tile INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;${flags}>")

list(GET flags 0 first_target)
set(ck_tile_language CUDA)
set(ck_tile_warnings -Xcompiler=-Wall,-Wextra)
set(ck_tile_check_command "${CMAKE_CUDA_COMPILER}" -std=c++20 -x cu ${first_target} -ptx -o /dev/null)
set(ck_tile_other_warp_size 64)
