// The allocations and LDS arrays that one host thread's blocks can reach.
#pragma once

#include "ck_tile/emulator/access.hpp"
#include "ck_tile/emulator/check/lds_arrays.hpp"
#include "ck_tile/emulator/runtime.hpp"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>

namespace ck_tile::detail::emulator {

class memory_map {
  public:
    /// Each block finds this in its LDS, which shows the bytes that no plain pointer has written
    /// either. It is a NaN in the 16-bit and 32-bit floats.
    static unsigned char unwritten(std::uintptr_t address) {
        return address % 2 == 0 ? 0xA5 : 0xFF;
    }

    explicit memory_map(region dynamic_lds) : dynamic_(dynamic_lds), arrays_(find_lds_arrays()) {
        wipe(dynamic_);
        for (const region& array : arrays_) {
            wipe(array);
        }
    }

    void wipe_used_lds() const {
        for (const region& each : used_) {
            wipe(each);
        }
    }

    /// The region that holds the view's pointer, or else the access. Empty if there is none.
    region home_of(const access& made) {
        for (const region& each : used_) {
            if (each.holds(made.view)) {
                return each;
            }
        }
        region home = find(made.view);
        if (home.end == 0 && !is_local(made.view) && !is_static(made.view)) {
            // A library that was loaded late gets its thread-local storage on first use.
            arrays_ = find_lds_arrays();
            home = find(made.view);
        }
        if (home.end == 0) {
            return find(made.begin);
        }
        used_.push_back(home);
        return home;
    }

    /// Whether it belongs to a variable of the program, which may be a __device__ one.
    static bool is_static(std::uintptr_t address) {
        Dl_info module;
        return dladdr(reinterpret_cast<const void*>(address), &module) != 0;
    }

    /// Whether it lies on the calling thread's stack.
    static bool is_local(std::uintptr_t address) {
        return address - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < stack_bytes;
    }

  private:
    /// Writes two bytes, and then doubles them.
    static void wipe(const region& array) {
        auto* const bytes = reinterpret_cast<unsigned char*>(array.begin);
        const std::size_t size = array.is_array ? array.end - array.begin : 0;
        for (std::size_t done = 0; done < size; done += done < 2 ? 1 : done) {
            if (done < 2) {
                bytes[done] = unwritten(array.begin + done);
            } else {
                std::memcpy(bytes + done, bytes, std::min(done, size - done));
            }
        }
    }

    region find(std::uintptr_t address) const {
        if (address - dynamic_.begin < lds_bytes) {
            return dynamic_;
        }
        for (const region& array : arrays_) {
            if (array.holds(address)) {
                return array;
            }
        }
        return allocations::live().holding(address);
    }

    region dynamic_; ///< The part of `lds_bytes` that the launch asked for.
    std::vector<region> arrays_, used_;
};

} // namespace ck_tile::detail::emulator
