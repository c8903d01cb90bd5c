cmake_minimum_required(VERSION 3.22)

# No language yet: the back end decides which compiler to use.
project(ck_tile LANGUAGES NONE)

set(CK_TILE_BACKEND "" CACHE STRING "hip, cuda or cpu; empty follows GPU_TARGETS or the GPU present")
set(GPU_TARGETS "" CACHE STRING "Chips to compile for, such as gfx90a;gfx942 or sm_90")
option(CK_TILE_UNITY_TESTS "Compile each test executable as one translation unit" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_library(ck_tile INTERFACE)
add_library(ck_tile::ck_tile ALIAS ck_tile)
target_include_directories(ck_tile INTERFACE "${PROJECT_SOURCE_DIR}/include")

include(cmake/select_backend.cmake)

# Each back end's file completes the ck_tile target and sets, for the project's own programs:
#   ck_tile_language         the CMake language of a source file that holds kernels
#   ck_tile_warnings         warning flags
#   ck_tile_check_command    the cheapest command that diagnoses a source file
#   ck_tile_other_warp_size  the second warp size that the back end can run, if any
include(cmake/${ck_tile_backend}.cmake)
target_compile_features(ck_tile INTERFACE cxx_std_20)

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/programs.cmake)
    enable_testing()
    add_subdirectory(example)
    add_subdirectory(bench)
    add_subdirectory(test)
endif()
