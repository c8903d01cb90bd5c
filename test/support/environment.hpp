#pragma once

#include <cstdlib>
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

} // namespace ck_tile::test
