// A warp GEMM is an instruction and three encodings: C (kM x kN) += A (kM x kK) * B (kN x kK)^T.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/core/arch/matrix.hpp"

namespace ck_tile {

/// `Atom` has the element types, the encodings, and multiply(c, a, b, site) on a lane's elements.
template <typename Atom>
struct WarpGemm : Atom {
    using CDataType = float;
    using AWarpDstr = tile_distribution<typename Atom::AWarpDstrEncoding>;
    using BWarpDstr = tile_distribution<typename Atom::BWarpDstrEncoding>;
    using CWarpDstr = tile_distribution<typename Atom::CWarpDstrEncoding>;
    using AWarpTensor = static_distributed_tensor<typename Atom::ADataType, AWarpDstr>;
    using BWarpTensor = static_distributed_tensor<typename Atom::BDataType, BWarpDstr>;
    using CWarpTensor = static_distributed_tensor<float, CWarpDstr>;

    static constexpr index_t kM =
        detail::table_of<typename Atom::AWarpDstrEncoding>.x_lengths.at[0];
    static constexpr index_t kN =
        detail::table_of<typename Atom::BWarpDstrEncoding>.x_lengths.at[0];
    static constexpr index_t kK =
        detail::table_of<typename Atom::AWarpDstrEncoding>.x_lengths.at[1];

    CK_TILE_DEVICE void operator()(CWarpTensor& c, const AWarpTensor& a, const BWarpTensor& b,
                                   detail::call_site site = detail::here()) const {
        CK_TILE_DETAIL_CHECK(use_tiles(c, a, b));
        Atom::multiply(c.thread_buf_.data, a.thread_buf_.data, b.thread_buf_.data, site);
    }
    CK_TILE_DEVICE CWarpTensor operator()(const AWarpTensor& a, const BWarpTensor& b,
                                          detail::call_site site = detail::here()) const {
        CWarpTensor c{};
        (*this)(c, a, b, site);
        return c;
    }
};

namespace detail {

/// Two 8-bit floats, or twice the same 16-bit one.
template <typename A, typename B>
inline constexpr bool are_gemm_inputs =
    narrow_float<A> && narrow_float<B> && (std::is_same_v<A, B> || sizeof(A) + sizeof(B) == 2);

/// The 16-bit type in which 8-bit floats go to a chip that has no instruction for them. Each of
/// their values is a normal number of it, so it does not matter whether the chip flushes
/// subnormals.
template <typename A, typename B>
using widened_input =
    std::conditional_t<format_of_t<A>::mantissa_bits == 3 && format_of_t<B>::mantissa_bits == 3,
                       fp16_t, bf16_t>;

} // namespace detail
} // namespace ck_tile
