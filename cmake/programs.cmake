# What the project's own examples, tests and benchmarks share.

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
