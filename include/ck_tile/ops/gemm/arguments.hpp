// The arguments of gemm.
#pragma once

#include "ck_tile/ops/gemm/options.hpp"

namespace ck_tile {
namespace gemm_impl {

template <typename... Options>
struct option_set : Options... {};

} // namespace gemm_impl

/// c (m x n) = epilogue(a (m x k) * b (k x n), position), for each batch.
template <typename T, typename C = T, typename F = KeepSum, typename... Options>
struct gemm_args {
    static_assert((is_any_of<Options, gemm_scales, gemm_block_scales, gemm_alpha_beta<C>, gemm_gate,
                             gemm_groups, gemm_gather, int4_weights>::value &&
                   ...),
                  "a GEMM's options are gemm_scales, gemm_block_scales, gemm_alpha_beta of C's "
                  "type, gemm_gate, gemm_groups, gemm_gather and int4_weights");

    gemm_matrix<const T> a = {}, b = {};
    gemm_matrix<C> c = {};
    long_index_t m = 0, n = 0, k = 0, batch = 1;
    F epilogue = {};
    /// The blocks that share a tile's sum. 0 chooses by rule, and more than 1 needs the workspace.
    index_t split_k = 0;
    /// Launches only as many blocks as can run at once. The TMA pipeline always does.
    bool persistent = false;
    gemm_impl::option_set<Options...> options = {};

    /// Returns the same GEMM with more options, in any order and at most one of each kind.
    template <typename... More>
    [[nodiscard]] CK_TILE_HOST gemm_args<T, C, F, Options..., More...>
    with(const More&... more) const {
        return {a,
                b,
                c,
                m,
                n,
                k,
                batch,
                epilogue,
                split_k,
                persistent,
                {static_cast<const Options&>(options)..., more...}};
    }
};

namespace gemm_impl {

/// What the type of a GEMM's arguments says about its kernels.
template <typename Args>
struct form_of;
template <typename T, typename C, typename F, typename... Options>
struct form_of<gemm_args<T, C, F, Options...>> {
    using Element = T;
    using Output = C;
    using Functor = F;

    template <typename Option>
    static constexpr bool has = (std::is_same_v<Option, Options> || ...);
    static constexpr bool has_scales = has<gemm_scales>, has_block_scales = has<gemm_block_scales>;
    static constexpr bool has_alpha_beta = has<gemm_alpha_beta<C>>, has_gate = has<gemm_gate>;
    static constexpr bool has_groups = has<gemm_groups>, has_gather = has<gemm_gather>;
    static constexpr bool has_int4 = has<int4_weights>;

    /// The tiles of B in a step, each with sums of its own.
    static constexpr index_t sides = has_gate ? 2 : 1;
    /// Whether the operands may change places, and C be cut anywhere.
    static constexpr bool is_symmetric =
        !(has_block_scales || has_gate || has_groups || has_gather || has_int4);

    static_assert(is_any_of<T, fp16_t, bf16_t, float, std::int8_t, fp8_ocp_t, bf8_ocp_t, fp8_fnuz_t,
                            bf8_fnuz_t>::value,
                  "gemm takes fp16, bf16, fp32, fp8, bf8 or int8 inputs");
    static_assert(is_any_of<C, fp16_t, bf16_t, float>::value, "gemm gives fp16, bf16 or fp32");
    static_assert(!has_block_scales || (sizeof(T) == 1 && !has_scales),
                  "gemm_block_scales needs 8-bit inputs, and takes the place of gemm_scales");
    static_assert(!has_int4 || sizeof(T) == 2, "int4_weights needs an A of fp16 or bf16");
    static_assert(!(has_gate && has_alpha_beta), "gemm_gate does not go with gemm_alpha_beta");
};

} // namespace gemm_impl
} // namespace ck_tile
