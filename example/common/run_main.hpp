// How every example reports errors and exits.
#pragma once

#include "ck_tile/host/arg_parser.hpp"

#include <cstdio>
#include <exception>
#include <new>

namespace example {

inline constexpr int exit_refused = -1;
inline constexpr int exit_wrong_result = -2;

/// The whole of main. `body()` returns whether its result was right.
template <typename Body>
int run_main(ck_tile::ArgParser& flags, int argc, const char* const* argv, Body body) {
    try {
        return !flags.parse_or_throw(argc, argv) || body() ? 0 : exit_wrong_result;
    } catch (const std::bad_alloc&) {
        std::fprintf(stderr, "error: out of host memory\n");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
    }
    return exit_refused;
}

} // namespace example
