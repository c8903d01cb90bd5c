# AMD: a HIP-capable clang or hipcc as the C++ compiler. CMake's HIP language refuses hipcc.

ck_tile_find_rocm(rocm)
if(rocm AND NOT DEFINED ENV{CXX})
    find_program(CMAKE_CXX_COMPILER NAMES clang++ amdclang++ HINTS "${rocm}"
                 PATH_SUFFIXES llvm/bin lib/llvm/bin bin NO_DEFAULT_PATH REQUIRED)
endif()
enable_language(CXX)

list(GET GPU_TARGETS 0 first_target)
ck_tile_cxx_as_hip_flags(${first_target} flags)
set(ck_tile_language CXX)
set(ck_tile_warnings -Wall -Wextra)
set(ck_tile_check_command "${CMAKE_CXX_COMPILER}" -std=c++20 ${flags} --cuda-device-only -fsyntax-only)
set(ck_tile_other_warp_size "")
