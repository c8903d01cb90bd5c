#pragma once

#include "ck_tile/core/config.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace ck_tile::test {

/// Sets an environment variable for its lifetime.
class ScopedVariable {
  public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        const char* const before = std::getenv(name);
        before_ = before != nullptr ? before : "";
        setenv(name, value, 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ~ScopedVariable() { setenv(name_, before_.c_str(), 1); }

  private:
    const char* name_;
    std::string before_;
};

/// Runs a test of what a deliberate mistake does. On the emulator, the checker must also find it.
template <typename Test>
void with_mistake(const std::string& finding, Test test) {
    if (CK_TILE_BACKEND_EMULATOR) {
        const ScopedVariable checked("CK_TILE_CHECK", "1");
        try {
            test();
            ADD_FAILURE() << "the checker missed: " << finding;
        } catch (const std::runtime_error& error) {
            EXPECT_NE(std::string(error.what()).find(finding), std::string::npos) << error.what();
        }
    }
    const ScopedVariable unchecked("CK_TILE_CHECK", "0");
    test();
}

} // namespace ck_tile::test
