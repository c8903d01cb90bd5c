#pragma once

#include "ck_tile/core/arch/runtime.hpp"

#include <gtest/gtest.h>

namespace ck_tile::test {

/// Base of every test that touches the device: skips where there is none.
class DeviceTest : public ::testing::Test {
  protected:
    void SetUp() override {
        int count = 0;
        if (hipGetDeviceCount(&count) != hipSuccess || count == 0) {
            GTEST_SKIP() << "no GPU";
        }
    }
};

} // namespace ck_tile::test
