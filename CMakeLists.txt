cmake_minimum_required(VERSION 3.22)

# No language yet: the back end decides which compiler to use, and the package needs none.
project(ck_tile VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Header-only tile library for AMD and NVIDIA GPU kernels, with a CPU emulator")

include(cmake/target.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
    ck_tile_add_target("${PROJECT_SOURCE_DIR}/include" ck_tile_error)
    if(ck_tile_error)
        message(FATAL_ERROR "${ck_tile_error}")
    endif()
    return()
endif()

include(cmake/package.cmake)

option(CK_TILE_BUILD_PROGRAMS "Build the examples, tests and benchmark; the package needs none" ON)
if(CK_TILE_BUILD_PROGRAMS)
    include(cmake/programs.cmake)
    enable_testing()
    add_subdirectory(example)
    add_subdirectory(bench)
    add_subdirectory(test)
endif()
