// The kernels that gemm chooses among, for a program that times each beside the rule's choice.
#pragma once

#include "ck_tile/ops/gemm/gemm.hpp"

#include <string_view>
#include <vector>

namespace ck_tile {
namespace gemm_impl {

CK_TILE_HOST bool is_same_kernel(const gemm_variant& x, const gemm_variant& y) {
    return std::string_view(x.pipeline) == y.pipeline && x.tile_m == y.tile_m &&
           x.tile_n == y.tile_n && x.is_swapped == y.is_swapped;
}

} // namespace gemm_impl

/// Returns the kernels that can run this GEMM on the current device, each with the columns and the
/// split-K that the rule gives it. `is_chosen` marks the one that gemm takes with a full workspace.
/// An empty C has none. It launches nothing, and throws as gemm does.
template <typename T, typename C, typename F, typename... Options>
CK_TILE_HOST std::vector<gemm_variant> gemm_variants(const gemm_args<T, C, F, Options...>& args) {
    using Call = gemm_impl::gemm_call<gemm_args<T, C, F, Options...>>;
    Call best(args);
    best.run_best();
    std::vector<gemm_variant> all;
    Call::for_each_pipeline([&]<typename Pipeline>(Pipeline) {
        Call call(args);
        if (call.template try_to_run<Pipeline>() &&
            (all.empty() || !gemm_impl::is_same_kernel(all.back(), call.variant()))) {
            all.push_back(call.variant());
            all.back().is_chosen = gemm_impl::is_same_kernel(call.variant(), best.variant());
        }
    });
    return all;
}

/// Queues the GEMM through one of gemm_variants(args), whose split_k replaces that of the
/// arguments. It throws std::invalid_argument if the variant does not suit them, the workspace or
/// the device.
template <typename T, typename C, typename F, typename... Options>
CK_TILE_HOST void gemm_with(const gemm_variant& variant, gemm_args<T, C, F, Options...> args,
                            hipStream_t stream = nullptr, device_workspace workspace = {}) {
    args.split_k = variant.split_k;
    gemm_impl::gemm_call call(args, stream, workspace);
    bool has_run = false;
    call.for_each_pipeline([&]<typename Pipeline>(Pipeline) {
        if (!has_run && std::string_view(variant.pipeline) == Pipeline::kName) {
            has_run = call.template try_to_run<Pipeline>(&variant);
        }
    });
    gemm_impl::gemm_check.require(has_run,
                                  "the variant cannot take these arguments on this device: "
                                  "use one of gemm_variants, with its workspace_bytes");
}

} // namespace ck_tile
