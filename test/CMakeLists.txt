foreach(name cli cli_rows cli_permute cli_gemm cli_fmha)
    ck_tile_add_test(example/${name} python3 "${CMAKE_CURRENT_SOURCE_DIR}/example/test_${name}.py"
                     "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()

add_test(NAME script/check_layers
         COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/script/test_check_layers.py")
add_test(NAME compat/header_paths
         COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/compat/test_header_paths.py")
add_test(NAME script/report COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/script/test_report.py")

# Tests that only run the compiler carry the label `compile`.
set(check ${ck_tile_check_command} "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/example"
          "-I${CMAKE_CURRENT_SOURCE_DIR}")
function(ck_tile_add_compile_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS compile)
endfunction()

# Each header that users include by name compiles on its own. The rest compile as parts of these.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/*.hpp")
set(named
    "^ck/[^/]+/[^/]+$" "^ck/(library|wrapper)/(utility|utils|operations)/" "^ck_tile/(ops/)?[^/]+$"
    "/(config|arch|integer|integral_constant|math|coordinate_transform|container_helper)\\.hpp"
    "/(type_traits|load_tile|store_tile|tile_window|tile_window_linear|null_.*|tensor_layout)\\.hpp"
    "/host/(hip_check_error|kernel_launch|host_tensor|stream_config|device_memory|arg_parser)\\.hpp"
    "/host/(check_err|fill|explain|reference/reference_.*)\\.hpp" "/batched_transpose_[^/]+$")
list(JOIN named "|" named)
list(FILTER headers INCLUDE REGEX "${named}")
# Those of include/compat only forward, and to these.
list(FILTER headers EXCLUDE REGEX "^compat/")
list(APPEND headers ck_tile/block/gemm/block_gemm_names.hpp ck_tile/block/reduce/block_reduce.hpp
     ck_tile/block/reduce/block_reduce2d.hpp)
foreach(header IN LISTS headers)
    ck_tile_add_compile_test(header/${header} ${check} -include ${header}
                             "${CMAKE_CURRENT_SOURCE_DIR}/build/empty.cpp")
endforeach()

# Each `// CASE n: text` must fail to compile with that text, and case 0 must compile.
file(GLOB sources CONFIGURE_DEPENDS compile_fail/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    ck_tile_add_compile_test(compile_fail/${name}/0 ${check} -DCASE=0 "${source}")
    file(READ "${source}" text)
    string(REGEX MATCHALL "// CASE [1-9][0-9]*:" cases "${text}")
    list(TRANSFORM cases REPLACE "[^0-9]" "")
    foreach(case IN LISTS cases)
        ck_tile_add_compile_test(compile_fail/${name}/${case}
                                 "${CMAKE_CURRENT_SOURCE_DIR}/build/expect-error" "${source}" ${case} ${check})
    endforeach()
endforeach()

find_package(GTest QUIET)
if(NOT GTest_FOUND)
    # The examples still build, but ctest must not pass.
    set(advice "The tests need GoogleTest: run script/install-deps test, then configure again.")
    message(WARNING "${advice}")
    add_test(NAME googletest COMMAND sh -c "echo '${advice}'; exit 1")
    return()
endif()

add_library(test_main OBJECT build/main.cpp)
target_compile_features(test_main PRIVATE cxx_std_20)
target_compile_options(test_main PRIVATE -Wall -Wextra)
target_include_directories(test_main INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_main PUBLIC GTest::gtest)
if(ck_tile_backend STREQUAL "hip" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    target_compile_options(test_main PUBLIC
                           "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/support/clang15_gtest.hpp")
endif()

function(ck_tile_add_googletest target)
    set(sources ${ARGN})
    # CMake's own unity builds leave out CUDA before 3.31.
    if(CK_TILE_UNITY_TESTS)
        list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
        string(JOIN "" text ${sources})
        set(sources "${CMAKE_CURRENT_BINARY_DIR}/unity/${target}.cpp")
        file(CONFIGURE OUTPUT "${sources}" CONTENT "${text}")
    endif()
    add_executable(${target})
    ck_tile_kernel_sources(${target} ${sources})
    target_link_libraries(${target} PRIVATE test_main)
    ck_tile_add_test(${target} ${target})
endfunction()

# One executable per directory. test_limits.cpp lowers a library macro, so it links alone.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" test_*.cpp)
set(targets "")
foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH target)
    string(REPLACE "/" "_" target "${target}")
    if(source STREQUAL "test/ops/test_limits.cpp")
        set(target test_ops_limits)
    endif()
    list(APPEND targets ${target})
    list(APPEND ${target}_sources "${PROJECT_SOURCE_DIR}/${source}")
endforeach()
list(REMOVE_DUPLICATES targets)

# NVIDIA's instructions have warps of 32 lanes, and the emulator runs them as sm_90a.
list(REMOVE_ITEM targets test_core_arch_nvidia)
if(NOT ck_tile_backend STREQUAL "hip")
    ck_tile_add_googletest(test_core_arch_nvidia ${test_core_arch_nvidia_sources})
    target_compile_definitions(test_core_arch_nvidia PRIVATE CK_TILE_EMULATED_SM=90)
endif()

if(NOT ck_tile_backend STREQUAL "cpu")
    list(REMOVE_ITEM targets test_emulator test_emulator_pointers)
endif()

foreach(target IN LISTS targets)
    ck_tile_add_googletest(${target} ${${target}_sources})
    # With 64 lanes NVIDIA multiplies by FMAs, and nvcc takes minutes over attention's tests.
    if(target MATCHES "^test_ops_attention" AND ck_tile_other_warp_size EQUAL 64)
        continue()
    endif()
    # The emulator runs these with 32 lanes as sm_90a, below, and a case of each kernel as gfx1100.
    if(target MATCHES "^test_(block_rows|ops_(attention.*|gemm|moe|rope|rows.*))$"
       AND ck_tile_backend STREQUAL "cpu" AND NOT CK_TILE_TEST_EVERY_CHIP)
        continue()
    endif()
    if(ck_tile_other_warp_size AND target MATCHES "^test_(core_arch|core_tensor|block|ops|compat)")
        set(other ${target}_warp${ck_tile_other_warp_size})
        ck_tile_add_googletest(${other} ${${target}_sources})
        target_compile_definitions(${other} PRIVATE CK_TILE_WARP_SIZE=${ck_tile_other_warp_size})
    endif()
endforeach()

# The samples of README.md and docs/.
include(docs/samples.cmake)
set(samples "${CMAKE_CURRENT_BINARY_DIR}/samples")
ck_tile_extract_samples("${PROJECT_SOURCE_DIR}" "${samples}" programs untested)
target_include_directories(test_docs PRIVATE "${samples}")
foreach(program IN LISTS programs)
    cmake_path(GET program STEM name)
    add_executable(sample_${name})
    ck_tile_kernel_sources(sample_${name} "${program}")
    # A sample has no exit status for a missing GPU.
    if(ck_tile_backend STREQUAL "cpu")
        add_test(NAME sample_${name} COMMAND sample_${name})
    endif()
endforeach()
if(untested)
    list(JOIN untested ". " untested)
    add_test(NAME docs/every_sample_is_run COMMAND sh -c "echo '${untested}'; exit 1")
endif()

if(ck_tile_backend STREQUAL "cpu")
    if(NOT CK_TILE_CHECK_POINTERS)
        ck_tile_pointer_check_flags(flags)
        target_compile_options(test_emulator_pointers PRIVATE ${flags})
    endif()
    # The porting page has users of CK Tile's warp GEMMs define this on the emulator.
    target_compile_definitions(test_compat PRIVATE __gfx94__)

    # One program for each AMD chip runs every operator. The chips that no test above emulates also
    # get the tests of the code that differs between chips.
    option(CK_TILE_TEST_EVERY_CHIP "Also test the operators as each AMD chip that can be emulated" OFF)
    if(CK_TILE_TEST_EVERY_CHIP)
        foreach(chip IN ITEMS 90a 942 950 1100 1201)
            set(sources "${CMAKE_CURRENT_SOURCE_DIR}/ops/every_operator.cpp")
            if(NOT chip MATCHES "942|1100")
                list(APPEND sources ${test_block_gemm_sources}
                     "${CMAKE_CURRENT_SOURCE_DIR}/core/tensor/test_cast.cpp")
            endif()
            if(chip STREQUAL "950")
                list(APPEND sources "${CMAKE_CURRENT_SOURCE_DIR}/core/tensor/test_async.cpp"
                     "${CMAKE_CURRENT_SOURCE_DIR}/core/tensor/test_ragged_tiles.cpp")
            endif()
            ck_tile_add_googletest(test_as_gfx${chip} ${sources})
            string(REPLACE a "" number ${chip})
            target_compile_definitions(test_as_gfx${chip} PRIVATE CK_TILE_EMULATED_GFX=${number})
        endforeach()
    endif()

    list(FILTER targets INCLUDE REGEX "^test_(core_arch|core_tensor|emulator(_hip)?|block.*|ops_(gemm|attention.*|moe|rope|rows|rows_fused)|compat)$")
    foreach(target IN LISTS targets)
        ck_tile_add_googletest(${target}_sm90 ${${target}_sources})
        target_compile_definitions(${target}_sm90 PRIVATE CK_TILE_EMULATED_SM=90)
    endforeach()
endif()
