# The emulator: any C++20 compiler, with Boost.Context for its fibers.

enable_language(CXX)
find_package(Boost CONFIG QUIET COMPONENTS context)
if(NOT Boost_FOUND)
    message(FATAL_ERROR "The emulator needs Boost.Context: run script/install-deps cpu. To install "
                        "only the headers, configure with -DCK_TILE_BUILD_PROGRAMS=OFF.")
endif()

set(ck_tile_language CXX)
set(ck_tile_warnings -Wall -Wextra)
set(ck_tile_check_command "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only
                          -idirafter "${Boost_INCLUDE_DIRS}")
set(ck_tile_other_warp_size 32)
