// The allocations and LDS arrays that one host thread's blocks can reach.
#pragma once

#include "ck_tile/emulator/access.hpp"
#include "ck_tile/emulator/check/lds_arrays.hpp"

#include <dlfcn.h>

namespace ck_tile::detail::emulator {

class memory_map {
  public:
    /// Each block finds this in its LDS, which shows the bytes that no plain pointer has written
    /// either. It is a NaN in the 16-bit and 32-bit floats.
    static unsigned char unwritten(std::uintptr_t address) {
        return address % 2 == 0 ? 0xA5 : 0xFF;
    }

    explicit memory_map(region dynamic_lds) : arrays_(find_lds_arrays()) {
        arrays_.push_back(dynamic_lds);
        for (const region& array : arrays_) {
            wipe(array);
        }
    }

    void wipe_used_lds() const {
        for (const region& each : used_) {
            if (each.name != nullptr) {
                wipe(each);
            }
        }
    }

    /// The region that holds the view's pointer, or else the access. Empty if there is none.
    region home_of(const access& made) {
        for (const region& each : used_) {
            if (each.holds(made.view)) {
                return each;
            }
        }
        const region home = find(made.view);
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

  private:
    static void wipe(const region& array) {
        for (std::uintptr_t address = array.begin; address < array.end; ++address) {
            *reinterpret_cast<unsigned char*>(address) = unwritten(address);
        }
    }

    region find(std::uintptr_t address) const {
        for (const region& array : arrays_) {
            if (array.holds(address)) {
                return array;
            }
        }
        return allocations::live().holding(address);
    }

    std::vector<region> arrays_, used_;
};

} // namespace ck_tile::detail::emulator
