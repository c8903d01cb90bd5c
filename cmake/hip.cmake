# AMD: a HIP-capable clang or hipcc as the C++ compiler. CMake's HIP language refuses hipcc.

find_path(CK_TILE_ROCM include/hip/hip_runtime.h HINTS ENV ROCM_PATH PATHS /opt/rocm NO_DEFAULT_PATH
          DOC "The ROCm installation")

# hipcc knows its own installation; clang has to be told.
set(flags "")
if(NOT "${CMAKE_CXX_COMPILER};$ENV{CXX}" MATCHES "hipcc(;|$)")
    if(NOT CK_TILE_ROCM)
        execute_process(COMMAND "${PROJECT_SOURCE_DIR}/script/rocm-prefix" "${PROJECT_BINARY_DIR}/rocm"
                        RESULT_VARIABLE failed)
        if(failed)
            message(FATAL_ERROR "The hip back end needs ROCm in /opt/rocm or $ROCM_PATH, or Debian's "
                                "HIP packages: run script/install-deps gfx942.")
        endif()
        set(CK_TILE_ROCM "${PROJECT_BINARY_DIR}/rocm")
    endif()
    if(NOT DEFINED ENV{CXX})
        find_program(CMAKE_CXX_COMPILER NAMES clang++ amdclang++ HINTS "${CK_TILE_ROCM}"
                     PATH_SUFFIXES llvm/bin lib/llvm/bin bin NO_DEFAULT_PATH REQUIRED)
    endif()
    set(flags "--rocm-path=${CK_TILE_ROCM}")
endif()
enable_language(CXX)

if(ck_tile_targets MATCHES "gfx1")
    if(ck_tile_targets MATCHES "gfx9")
        message(FATAL_ERROR "'${ck_tile_targets}' mixes 64-lane and 32-lane chips: build them apart.")
    endif()
    list(APPEND flags -DCK_TILE_WARP_SIZE=32)
endif()

list(TRANSFORM ck_tile_targets PREPEND --offload-arch= OUTPUT_VARIABLE architectures)
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -x hip ${flags} ${architectures} -fsyntax-only
                        "${PROJECT_SOURCE_DIR}/test/build/empty.cpp"
                RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE reason)
if(failed)
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} cannot compile HIP for '${ck_tile_targets}'. (To change "
                        "compiler, configure an empty build directory.)\n${reason}")
endif()

find_library(CK_TILE_HIP_RUNTIME amdhip64 HINTS "${CK_TILE_ROCM}/lib" REQUIRED)
target_compile_options(ck_tile INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-xhip;${flags};${architectures}>")
target_link_libraries(ck_tile INTERFACE "${CK_TILE_HIP_RUNTIME}")

list(GET architectures 0 first_target)
set(ck_tile_language CXX)
set(ck_tile_warnings -Wall -Wextra)
set(ck_tile_check_command "${CMAKE_CXX_COMPILER}" -std=c++20 -x hip ${flags} ${first_target}
                          --cuda-device-only -fsyntax-only)
set(ck_tile_other_warp_size "")
