# The GPU compilers' flags for a list of chips.

function(ck_tile_cuda_flags targets result)
    list(TRANSFORM targets REPLACE "^sm_90$" sm_90a)
    list(TRANSFORM targets REPLACE "^sm_(.+)$" "-gencode=arch=compute_\\1,code=sm_\\1")
    set(${result} "${targets}" PARENT_SCOPE)
endfunction()

function(ck_tile_hip_flags targets result)
    list(TRANSFORM targets PREPEND --offload-arch= OUTPUT_VARIABLE flags)
    if(targets MATCHES "gfx1")
        if(targets MATCHES "gfx9")
            message(FATAL_ERROR "'${targets}' mixes 64-lane and 32-lane chips: build them apart.")
        endif()
        list(APPEND flags -DCK_TILE_WARP_SIZE=32)
    endif()
    set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# The ROCm installation that the C++ compiler is the clang of; empty if there is none.
function(ck_tile_rocm_of_compiler result)
    string(REGEX REPLACE "(/lib)?/llvm/bin/(amd)?clang\\+\\+$|/bin/amdclang\\+\\+$" "" prefix
           "${CMAKE_CXX_COMPILER}")
    if(NOT prefix OR NOT EXISTS "${prefix}/include/hip/hip_runtime.h")
        set(prefix "")
    endif()
    set(${result} "${prefix}" PARENT_SCOPE)
endfunction()

# The ROCm installation for clang. hipcc knows its own, and gets an empty result.
function(ck_tile_find_rocm result)
    ck_tile_rocm_of_compiler(own)
    find_path(CK_TILE_ROCM include/hip/hip_runtime.h HINTS ${own} ENV ROCM_PATH PATHS /opt/rocm
              NO_DEFAULT_PATH DOC "The ROCm installation")
    if("${CMAKE_CXX_COMPILER};$ENV{CXX}" MATCHES "hipcc(;|$)")
        set(${result} "" PARENT_SCOPE)
    elseif(CK_TILE_ROCM)
        set(${result} "${CK_TILE_ROCM}" PARENT_SCOPE)
    else()
        execute_process(COMMAND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../script/rocm-prefix"
                                "${PROJECT_BINARY_DIR}/rocm" RESULT_VARIABLE failed)
        if(failed)
            message(FATAL_ERROR "The hip back end needs ROCm in /opt/rocm or $ROCM_PATH, or Debian's "
                                "HIP packages: run script/install-deps gfx942.")
        endif()
        set(${result} "${PROJECT_BINARY_DIR}/rocm" PARENT_SCOPE)
    endif()
endfunction()

# What makes the C++ compiler, hipcc or clang, compile HIP for `targets`.
function(ck_tile_cxx_as_hip_flags targets result)
    ck_tile_hip_flags("${targets}" flags)
    ck_tile_find_rocm(rocm)
    list(TRANSFORM rocm PREPEND --rocm-path=)
    set(${result} -xhip ${rocm} ${flags} PARENT_SCOPE)
endfunction()
