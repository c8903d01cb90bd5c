// HIP clang 15 crashes if it first checks std::pair's assignment constraints while declaring an
// implicit member, as happens inside GoogleTest's std::map. It remembers an answer found earlier.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <type_traits>
#include <utility>

namespace ck_tile::test {

using registered_test = std::pair<const std::string, testing::internal::CodeLocation>;
static_assert(!std::is_copy_assignable_v<registered_test> &&
              !std::is_move_assignable_v<registered_test>);

} // namespace ck_tile::test
