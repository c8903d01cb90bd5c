# Sets ck_tile_backend and ck_tile_targets from CK_TILE_BACKEND, GPU_TARGETS and the GPU present.

function(ck_tile_backend_of target result)
    if(target MATCHES "^gfx(9|1[0-9])[0-9][0-9a-f](:[a-z]+[+-])*$")
        set(${result} hip PARENT_SCOPE)
    elseif(target MATCHES "^sm_([89]|1[0-9])[0-9]a?$")
        set(${result} cuda PARENT_SCOPE)
    elseif(target STREQUAL "cpu")
        set(${result} cpu PARENT_SCOPE)
    else()
        message(FATAL_ERROR "Unknown target '${target}': name an AMD chip (gfx90a, gfx942, gfx1100), "
                            "an NVIDIA one from sm_80 up (sm_80, sm_90), or cpu.")
    endif()
endfunction()

if(NOT CK_TILE_BACKEND MATCHES "^(hip|cuda|cpu|)$")
    message(FATAL_ERROR "Unknown CK_TILE_BACKEND '${CK_TILE_BACKEND}': choose hip, cuda or cpu.")
endif()

set(ck_tile_backend "${CK_TILE_BACKEND}")
set(ck_tile_targets "${GPU_TARGETS}")

if(ck_tile_targets STREQUAL "")
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/script/detect-target" ${ck_tile_backend}
                    OUTPUT_VARIABLE ck_tile_targets OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
endif()

foreach(target IN LISTS ck_tile_targets)
    ck_tile_backend_of("${target}" backend)
    if(NOT ck_tile_backend)
        set(ck_tile_backend ${backend})
    elseif(NOT backend STREQUAL ck_tile_backend)
        message(FATAL_ERROR "Target '${target}' does not belong to the ${ck_tile_backend} back end.")
    endif()
endforeach()

message(STATUS "ck_tile: ${ck_tile_backend} back end for ${ck_tile_targets}")
