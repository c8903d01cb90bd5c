// A record beside each piece of memory that a launch has touched. A page has one Cell per 16 bytes
// until a narrower access arrives, so that vectors cost one step each.
#pragma once

#include "ck_tile/emulator/access.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace ck_tile::detail::emulator {

/// The memory of one cell, and the values last written there.
struct shadow_span {
    std::uintptr_t address;
    std::size_t bytes;
    unsigned char* values;

    bool holds_values_of(const access& store) const {
        return std::memcmp(values, given_by(store), bytes) == 0;
    }
    void take_values_of(const access& store) const {
        // Constant sizes make plain moves.
        switch (bytes) {
        case 16:
            std::memcpy(values, given_by(store), 16);
            break;
        case 4:
            std::memcpy(values, given_by(store), 4);
            break;
        case 2:
            std::memcpy(values, given_by(store), 2);
            break;
        default:
            std::memcpy(values, given_by(store), bytes);
        }
    }

  private:
    const char* given_by(const access& store) const {
        return static_cast<const char*>(store.values) + (address - store.begin);
    }
};

template <typename Cell>
class shadow_memory {
  public:
    static constexpr std::uintptr_t page_bytes = 4096;

    struct page {
        std::mutex mutex;
        int shift = 4;
        std::vector<Cell> cells = std::vector<Cell>(page_bytes >> 4);
        unsigned char values[page_bytes] = {};

        [[gnu::cold, gnu::noinline]] void refine(int finer) {
            std::vector<Cell> split(page_bytes >> finer);
            for (std::size_t i = 0; i < split.size(); ++i) {
                split[i] = cells[i >> (shift - finer)];
            }
            cells.swap(split);
            shift = finer;
        }
    };

    /// One host thread's way in.
    template <bool Shared>
    class cursor {
      public:
        explicit cursor(shadow_memory& memory) : memory_(memory) {}

        /// Calls f(cell, its span) for each cell of a range.
        template <typename F>
        void visit(std::uintptr_t begin, std::uintptr_t end, F f) {
            const int shift = std::countr_zero(begin | end | 16);
            while (begin < end) {
                page& found = page_at(begin / page_bytes);
                const auto lock =
                    Shared ? std::unique_lock(found.mutex) : std::unique_lock<std::mutex>();
                if (shift < found.shift) {
                    found.refine(shift);
                }
                const std::size_t step = std::size_t{1} << found.shift;
                const std::uintptr_t stop = std::min(end, (begin | (page_bytes - 1)) + 1);
                for (; begin < stop; begin += step) {
                    const std::size_t within = begin % page_bytes;
                    f(found.cells[within >> found.shift],
                      shadow_span{begin, step, found.values + within});
                }
            }
        }

      private:
        page& page_at(std::uintptr_t number) {
            auto& [cached, found] = recent_[number % std::size(recent_)];
            if (cached != number) {
                const std::lock_guard lock(memory_.mutex_);
                found = &memory_.pages_[number];
                cached = number;
            }
            return *found;
        }

        shadow_memory& memory_;
        std::pair<std::uintptr_t, page*> recent_[509] = {};
    };

  private:
    std::mutex mutex_;
    std::unordered_map<std::uintptr_t, page> pages_;
};

} // namespace ck_tile::detail::emulator
