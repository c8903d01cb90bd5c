# NVIDIA: nvcc as CMake's CUDA language, with the runtime linked statically (CMake's default).

if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
    if(NOT CMAKE_CUDA_COMPILER)
        message(FATAL_ERROR "The cuda back end needs nvcc: install the CUDA toolkit, or set CUDACXX.")
    endif()
endif()

# The target carries the chips as plain flags, because older CMake does not know 90a.
set(CMAKE_CUDA_ARCHITECTURES OFF)
enable_language(CXX CUDA)

list(GET GPU_TARGETS 0 first_target)
ck_tile_cuda_flags(${first_target} flags)
set(ck_tile_language CUDA)
set(ck_tile_warnings -Xcompiler=-Wall,-Wextra)
set(ck_tile_check_command "${CMAKE_CUDA_COMPILER}" -std=c++20 -x cu ${flags} -ptx -o /dev/null)
set(ck_tile_other_warp_size 64)
