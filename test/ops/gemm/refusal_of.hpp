#pragma once

#include "ck_tile/ops/gemm/checks.hpp"

#include <string>

namespace ck_tile::test {

/// Returns the message with which gemm would refuse the arguments. It compiles no kernel.
template <typename Args>
std::string refusal_of(const Args& args, device_workspace workspace = {}) {
    try {
        const gemm_impl::checked_gemm checked(args, workspace);
        return "accepted";
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
}

} // namespace ck_tile::test
