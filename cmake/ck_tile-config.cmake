# Installed in <prefix>/share/ck_tile/cmake.

include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")
get_filename_component(ck_tile_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
ck_tile_add_target("${ck_tile_INCLUDE_DIR}" ck_tile_NOT_FOUND_MESSAGE)
if(ck_tile_NOT_FOUND_MESSAGE)
    set(ck_tile_FOUND FALSE)
endif()
