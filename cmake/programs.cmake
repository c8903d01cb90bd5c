# What the project's own examples, tests and benchmarks share.

set(CK_TILE_BACKEND "" CACHE STRING "hip, cuda or cpu; empty follows GPU_TARGETS or the GPU present")
set(GPU_TARGETS "" CACHE STRING "Chips to compile for, such as gfx90a;gfx942 or sm_90")
option(CK_TILE_UNITY_TESTS "Compile each test executable as one translation unit" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(NOT GPU_TARGETS)
    ck_tile_detect_targets("${CK_TILE_BACKEND}" GPU_TARGETS)
endif()
ck_tile_requested_backend(ck_tile_backend)

# Each back end's file enables its compiler and sets:
#   ck_tile_language         the CMake language of a source file that holds kernels
#   ck_tile_warnings         warning flags
#   ck_tile_check_command    the cheapest command that diagnoses a source file
#   ck_tile_other_warp_size  the second warp size that the back end can run, if any
include(cmake/${ck_tile_backend}.cmake)
ck_tile_add_target("${PROJECT_SOURCE_DIR}/include" ck_tile_error)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Compiles the remaining arguments into `target` with the back end's compiler.
function(ck_tile_kernel_sources target)
    target_sources(${target} PRIVATE ${ARGN})
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${ck_tile_language})
    target_link_libraries(${target} PRIVATE ck_tile::ck_tile)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/example")
    target_compile_options(${target} PRIVATE ${ck_tile_warnings})
endfunction()

# Adds a test whose command reports a missing GPU with exit status 77.
function(ck_tile_add_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    if(NOT ck_tile_backend STREQUAL "cpu")
        set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endfunction()
