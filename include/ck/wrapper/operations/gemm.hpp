// The wrapper's GEMM is not provided. Its names exist so that a call says so.
#pragma once

#include "ck/wrapper/tensor.hpp"

namespace ck::wrapper {

struct BlockwisGemmXdlTraits_32x32Xdl_2x2XdlPerWave_4K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_2x2XdlPerWave_8K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_2x2XdlPerWave_16K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_4x2XdlPerWave_4K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_4x2XdlPerWave_8K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_4x2XdlPerWave_16K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_2x4XdlPerWave_4K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_2x4XdlPerWave_8K1 {};
struct BlockwisGemmXdlTraits_32x32Xdl_2x4XdlPerWave_16K1 {};

namespace detail {

template <typename T>
CK_TILE_HOST_DEVICE constexpr auto no_gemm() {
    static_assert(core::dependent_false<T>, "the GEMM functions of ck::wrapper are not provided");
}

} // namespace detail

template <typename T, index_t BlockSize, typename Traits, typename A, typename B, typename C>
CK_TILE_HOST_DEVICE auto blockwise_gemm_xdl(const A&, const B&, const C&) {
    return detail::no_gemm<T>();
}

template <typename T, typename ALayout, typename BLayout, index_t BlockSize, typename Traits>
CK_TILE_HOST_DEVICE constexpr auto make_blockwise_gemm_xdl_c_vgpr() {
    return detail::no_gemm<T>();
}

template <typename T, typename ALayout, typename BLayout, index_t BlockSize, typename Traits,
          typename C>
CK_TILE_HOST_DEVICE constexpr auto make_blockwise_gemm_xdl_c_local_partition(const C&) {
    return detail::no_gemm<T>();
}

} // namespace ck::wrapper
