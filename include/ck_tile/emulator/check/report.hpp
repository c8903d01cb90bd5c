// How the checker says what it found.
#pragma once

#include "ck_tile/emulator/access.hpp"
#include "ck_tile/emulator/check/history.hpp"
#include "ck_tile/emulator/runtime.hpp"

#include <mutex>
#include <stdexcept>
#include <vector>

namespace ck_tile::detail::emulator {

/// A launch's grid and source lines, which turn a stamp back into words.
class reporter {
  public:
    explicit reporter(dim3 grid) : grid_(grid) {}

    struct operation {
        call_site site;
        const char* name;
        bool operator==(const operation& other) const {
            return site.line == other.site.line && site.file == other.site.file &&
                   name == other.name;
        }
    };

    [[gnu::cold]] std::uint16_t number_of(const operation& wanted) {
        const std::lock_guard lock(mutex_);
        std::size_t number = 0;
        while (number < operations_.size() && operations_[number] != wanted) {
            ++number;
        }
        if (number == operations_.size()) {
            operations_.push_back(wanted);
        }
        return static_cast<std::uint16_t>(number);
    }

    /// One line: the source line, the operation and the thread.
    [[gnu::cold]] std::string describe(const stamp& made) {
        const std::lock_guard lock(mutex_);
        const operation& done = operations_.at(made.site);
        std::string block = std::to_string(made.block % grid_.x);
        if (grid_.y > 1 || grid_.z > 1) {
            block = '(' + block + ", " + std::to_string(made.block / grid_.x % grid_.y) + ", " +
                    std::to_string(made.block / grid_.x / grid_.y) + ')';
        }
        return "\n  " + name_of(done.site) + ": " + done.name + " by block " + block + ", warp " +
               std::to_string(made.warp()) + ", lane " +
               std::to_string(made.thread % CK_TILE_WARP_SIZE);
    }

    [[noreturn]] static void fail(const std::string& finding) {
        throw std::runtime_error("ck_tile check: " + finding);
    }

  private:
    dim3 grid_;
    std::mutex mutex_;
    std::vector<operation> operations_;
};

} // namespace ck_tile::detail::emulator
