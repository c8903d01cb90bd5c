// What the tests of the forward pass share.
#pragma once

#include "ck_tile/ops/attention.hpp"
#include "fmha/problem.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {

using AttentionForward = DeviceTest;

/// The main loop that the chip under test ought to get.
inline std::string forward_loop() { return has_tma_gemm() ? "hopper" : "portable"; }
/// A kernel's name without its tile.
inline std::string loop_of(const std::string& kernel) { return kernel.substr(0, kernel.find(',')); }

/// The largest errors against double. The LSE's is relative, for one above 1. NaN counts as
/// infinite.
struct forward_errors {
    double output = 0, lse = 0;
};

/// Fetches the results of a call with the device's twin of `on_host`, and compares them. Unlike
/// Problem::check_forward it makes no allowance for what a plain attention would lose, and it
/// passes over the sequence `skipped`.
template <typename T, typename F>
forward_errors errors_of(fmha::Problem<T, F>& problem, const attention_args<T, F>& on_host,
                         index_t skipped = -1) {
    problem.o.download();
    problem.lse.download();
    const auto note = [](double& largest, double got, double exact, double unit) {
        const double error = got == exact ? 0 : std::abs(got - exact) / unit;
        largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
    };
    const reference_attention<T, F> exact(on_host);
    const auto heads = static_cast<index_t>(on_host.heads);
    forward_errors errors;
    for (index_t b = 0; b < on_host.batch; ++b) {
        for (index_t i = 0; b != skipped && i < exact.queries_of(b).count * heads; ++i) {
            const auto want = exact(b, i % heads, i / heads);
            const T* got = exact.query_row(on_host.o, on_host.v_head_size, b, i % heads, i / heads);
            for (const double value : want.output) {
                note(errors.output, type_convert<float>(*got++), value, 1);
            }
            if (on_host.lse != nullptr) {
                note(errors.lse, on_host.lse[exact.lse_offset(b, i % heads, i / heads)], want.lse,
                     std::max(std::abs(want.lse), 1.0));
            }
        }
    }
    return errors;
}

/// Runs a problem with heads of up to 64, after edit(args), and expects only the errors of rounding
/// the weights and O.
template <typename F, typename Edit = std::identity>
void expect_rounding_only(fmha::Problem<bf16_t, F>& problem, Edit edit = {}, index_t skipped = -1) {
    problem.upload();
    auto on_device = problem.args(), on_host = problem.args(fmha::Side::host);
    static_cast<void>(edit(on_device));
    static_cast<void>(edit(on_host));
    EXPECT_EQ(loop_of(attention_up_to<64>(on_device)), forward_loop());
    const forward_errors errors = errors_of(problem, on_host, skipped);
    EXPECT_LE(errors.output, 0x1p-6);
    EXPECT_LE(errors.lse, 1e-4);
}

/// Small heads keep the reference quick.
inline fmha::Options narrow_options(index_t batch, index_t queries, index_t keys) {
    return {.batch = batch,
            .queries = queries,
            .keys = keys,
            .head_size = 8,
            .v_head_size = 8,
            .has_lse = true};
}

} // namespace ck_tile::test
