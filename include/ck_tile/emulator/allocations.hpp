// The live allocations of the emulated device.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

namespace ck_tile::detail::emulator {

/// An allocation, an LDS array or a part of one.
struct region {
    std::uintptr_t begin = 0, end = 0;
    const char* name = nullptr; ///< Only LDS has one.
    bool is_array = false;      ///< All of it is LDS.

    bool holds(std::uintptr_t address) const { return begin <= address && address < end; }
    bool overlaps(const region& other) const { return begin < other.end && other.begin < end; }
    void cover(const region& other) {
        begin = end == 0 || other.begin < begin ? other.begin : begin;
        end = other.end > end ? other.end : end;
    }
};

class allocations {
  public:
    /// Never destroyed, because static objects may free device memory.
    static allocations& live() {
        static auto* const all = new allocations;
        return *all;
    }

    void add(const void* memory, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        const auto begin = reinterpret_cast<std::uintptr_t>(memory);
        begins_[begin + bytes] = begin;
    }
    /// Whether it was the start of an allocation.
    bool remove(const void* memory) {
        const std::lock_guard lock(mutex_);
        const auto begin = reinterpret_cast<std::uintptr_t>(memory);
        const auto found = begins_.upper_bound(begin);
        return found != begins_.end() && found->second == begin && begins_.erase(found->first) == 1;
    }

    /// Empty if no allocation holds the address.
    region holding(std::uintptr_t address) {
        const std::lock_guard lock(mutex_);
        const auto found = begins_.upper_bound(address);
        return found != begins_.end() && found->second <= address
                   ? region{found->second, found->first}
                   : region{};
    }

  private:
    std::mutex mutex_;
    std::map<std::uintptr_t, std::uintptr_t> begins_; ///< By their ends.
};

} // namespace ck_tile::detail::emulator
