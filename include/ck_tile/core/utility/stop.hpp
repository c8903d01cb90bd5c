#pragma once

#include "ck_tile/core/config.hpp"

#include <stdexcept>

namespace ck_tile::detail {

/// Refuses to go on past a limit. A GPU traps; the host and the emulator throw the reason.
[[noreturn]] CK_TILE_HOST_DEVICE void stop([[maybe_unused]] const char* reason) {
#if !CK_TILE_DETAIL_DEVICE_PASS
    throw std::length_error(reason);
#elif defined(__CUDA_ARCH_FEAT_SM90_ALL)
    // Where a `trap` can be reached, ptxas 13.0 leaves the registers from setmaxnreg unused. The
    // store to null ends the kernel if the breakpoint does not.
    asm volatile("{AGAIN: brkpt; st.volatile.global.u8 [%0], 0; bra AGAIN;}" : : "l"(0LL));
    __builtin_unreachable();
#elif CK_TILE_BACKEND_NVIDIA
    __trap();
    __builtin_unreachable();
#else
    __builtin_trap();
#endif
}

/// Stops unless the condition holds, in a check that is often inside a loop.
CK_TILE_HOST_DEVICE constexpr void require_in_loop(bool holds,
                                                   [[maybe_unused]] const char* reason) {
#if CK_TILE_BACKEND_AMD && CK_TILE_DETAIL_DEVICE_PASS
    if (!holds) {
        // Clang restructures a loop with a second exit at great cost, so it is not shown one.
        asm volatile("s_trap 2\n\ts_endpgm");
    }
    __builtin_assume(holds); // Windows that move together then share one check.
#else
    if (!holds) {
        stop(reason);
    }
#endif
}

} // namespace ck_tile::detail

namespace ck_tile {

/// Ends the kernel with an error, for input that only the device can find to be bad. A GPU traps,
/// and the next wait for the device fails. The emulator throws std::length_error with the reason.
[[noreturn]] CK_TILE_HOST_DEVICE void stop_kernel(const char* reason) { detail::stop(reason); }

} // namespace ck_tile
