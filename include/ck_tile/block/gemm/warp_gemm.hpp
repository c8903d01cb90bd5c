// A warp GEMM is an instruction and three encodings: C (kM x kN) += A (kM x kK) * B (kN x kK)^T.
#pragma once

#include "ck_tile/core.hpp"
#include "ck_tile/core/arch/matrix.hpp"

namespace ck_tile {

/// `Atom` has the element types, the encodings, and multiply(c, a, b, site) on a lane's elements.
template <typename Atom>
struct WarpGemm : Atom {
    using CDataType = detail::sum_of<typename Atom::ADataType>;
    using AWarpDstr = tile_distribution<typename Atom::AWarpDstrEncoding>;
    using BWarpDstr = tile_distribution<typename Atom::BWarpDstrEncoding>;
    using CWarpDstr = tile_distribution<typename Atom::CWarpDstrEncoding>;
    using AWarpTensor = static_distributed_tensor<typename Atom::ADataType, AWarpDstr>;
    using BWarpTensor = static_distributed_tensor<typename Atom::BDataType, BWarpDstr>;
    using CWarpTensor = static_distributed_tensor<CDataType, CWarpDstr>;

    static constexpr index_t kM =
        detail::table_of<typename Atom::AWarpDstrEncoding>.x_lengths.at[0];
    static constexpr index_t kN =
        detail::table_of<typename Atom::BWarpDstrEncoding>.x_lengths.at[0];
    static constexpr index_t kK =
        detail::table_of<typename Atom::AWarpDstrEncoding>.x_lengths.at[1];
    /// The elements of A that a lane holds.
    static constexpr index_t kKPerThread =
        detail::table_of<typename Atom::AWarpDstrEncoding>.buffer_size;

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

/// Two 8-bit floats, or twice the same 16-bit one, or twice int8.
template <typename A, typename B = A>
inline constexpr bool are_gemm_inputs =
    (narrow_float<A> && narrow_float<B> && (std::is_same_v<A, B> || sizeof(A) + sizeof(B) == 2)) ||
    (std::is_same_v<A, std::int8_t> && std::is_same_v<B, std::int8_t>);

/// Only AMD's gfx9 multiplies floats exactly on its matrix cores.
template <typename A, typename B = A>
inline constexpr bool are_mfma_inputs =
    are_gemm_inputs<A, B> || (std::is_same_v<A, float> && std::is_same_v<B, float>);

/// Adds the products of the elements to `sum`, one after another. Integers wrap round, as they do
/// in the matrix instructions.
template <typename Sum, index_t N>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add_products(Sum& sum, const thread_buffer<Sum, N>& a,
                                                      const thread_buffer<Sum, N>& b) {
    using Term = std::conditional_t<std::is_integral_v<Sum>, std::uint32_t, Sum>;
    CK_TILE_UNROLL
    for (index_t k = 0; k < N; ++k) {
        sum = static_cast<Sum>(static_cast<Term>(sum) +
                               static_cast<Term>(a[k]) * static_cast<Term>(b[k]));
    }
}

/// The 16-bit type in which 8-bit floats go to a chip that has no instruction for them. Each of
/// their values is a normal number of it, so it does not matter whether the chip flushes
/// subnormals.
template <typename A, typename B>
using widened_input =
    std::conditional_t<format_of_t<A>::mantissa_bits == 3 && format_of_t<B>::mantissa_bits == 3,
                       fp16_t, bf16_t>;

} // namespace detail
} // namespace ck_tile
