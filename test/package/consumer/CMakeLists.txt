# A user's project. LANGUAGE compiles the kernels. ck_tile comes from the git repository GIT_URL, from
# the directory CHECKOUT, or else from an installed package.
cmake_minimum_required(VERSION 3.22)
set(LANGUAGE CXX CACHE STRING "CXX, CUDA or HIP")
project(consumer LANGUAGES ${LANGUAGE})
enable_testing()

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(ck_tile GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(ck_tile)
elseif(CHECKOUT)
    add_subdirectory("${CHECKOUT}" ck_tile)
else()
    find_package(ck_tile 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp doubled.cpp)
set_source_files_properties(main.cpp doubled.cpp PROPERTIES LANGUAGE ${LANGUAGE})
target_link_libraries(consumer PRIVATE ck_tile::ck_tile)

if(LANGUAGE STREQUAL "CUDA")
    target_compile_options(consumer PRIVATE -Xcompiler=-Wall,-Wextra,-Werror -Werror=all-warnings)
else()
    target_compile_options(consumer PRIVATE -Wall -Wextra -Werror)
endif()
# As PyTorch defines them.
target_compile_definitions(consumer PRIVATE
                           __HIP_NO_HALF_OPERATORS__=1 __HIP_NO_HALF_CONVERSIONS__=1
                           __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__
                           __CUDA_NO_HALF2_OPERATORS__ __CUDA_NO_BFLOAT16_CONVERSIONS__)
