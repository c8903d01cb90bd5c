// The checker and the profiler of the calling host thread, if the environment asks for them.
#pragma once

#include "ck_tile/emulator/check/checker.hpp"
#include "ck_tile/emulator/profile.hpp"

#include <optional>

namespace ck_tile::detail::emulator {

inline bool is_switched_on(const char* variable) {
    const char* const value = std::getenv(variable);
    const auto is = [=](const char* off) { return strcasecmp(value, off) == 0; };
    return value != nullptr && !(is("") || is("0") || is("off") || is("no") || is("false"));
}

/// What the environment asks of one launch.
struct observed_launch {
    [[gnu::cold, gnu::noinline]] explicit observed_launch(dim3 grid)
        : profiles(is_switched_on("CK_TILE_PROFILE")) {
        if (is_switched_on("CK_TILE_CHECK")) {
            checks.emplace(grid);
        }
    }

    std::optional<checked_launch> checks;
    bool profiles;
};

/// Null or a checker, and null or a profiler. Both are null outside a kernel.
inline constinit thread_local checker* active_checker = nullptr;
inline constinit thread_local profiler* active_profiler = nullptr;

class observer {
  public:
    [[gnu::cold, gnu::noinline]] observer(observed_launch& launch, std::size_t threads,
                                          region dynamic_lds) {
        if (launch.checks) {
            active_checker = &checker_.emplace(*launch.checks, threads, dynamic_lds);
        }
        if (launch.profiles) {
            active_profiler = &profiler_;
        }
    }
    observer(const observer&) = delete;
    [[gnu::cold, gnu::noinline]] ~observer() {
        active_checker = nullptr;
        active_profiler = nullptr;
    }

  private:
    std::optional<checker> checker_;
    profiler profiler_;
};

} // namespace ck_tile::detail::emulator
