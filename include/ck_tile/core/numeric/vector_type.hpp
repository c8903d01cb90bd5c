// Short vectors. They are one aggregate on every back end, because nvcc has no vector extension
// and clang's cannot hold a class; bit_cast gives a native vector where a builtin needs one.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile {
namespace detail {

/// The largest power of two that divides the size, up to the widest memory instruction.
template <std::size_t Bytes>
inline constexpr std::size_t vector_alignment = Bytes % 16 == 0 ? 16 : Bytes & (~Bytes + 1);

/// Like a native vector, it may be laid over storage of any type.
template <typename T, index_t N>
struct [[gnu::may_alias]] alignas(vector_alignment<sizeof(T) * N>) short_vector {
    T elements[N];

    CK_TILE_HOST_DEVICE constexpr T& operator[](index_t i) { return elements[i]; }
    CK_TILE_HOST_DEVICE constexpr const T& operator[](index_t i) const { return elements[i]; }
};

} // namespace detail

template <typename T, index_t N>
using ext_vector_t = detail::short_vector<std::remove_cv_t<T>, N>;

/// The element type and count of a vector. A scalar counts as a vector of one.
template <typename T>
struct vector_traits {
    using scalar_type = T;
    static constexpr index_t vector_size = 1;
};
template <typename T, index_t N>
struct vector_traits<detail::short_vector<T, N>> {
    using scalar_type = T;
    static constexpr index_t vector_size = N;
};

#define CK_TILE_DETAIL_VECTORS(NAME, T)                                                            \
    using NAME##x2_t = ext_vector_t<T, 2>;                                                         \
    using NAME##x4_t = ext_vector_t<T, 4>;                                                         \
    using NAME##x8_t = ext_vector_t<T, 8>;                                                         \
    using NAME##x16_t = ext_vector_t<T, 16>;                                                       \
    using NAME##x32_t = ext_vector_t<T, 32>;                                                       \
    using NAME##x64_t = ext_vector_t<T, 64>;

CK_TILE_DETAIL_VECTORS(fp64, fp64_t)
CK_TILE_DETAIL_VECTORS(fp32, fp32_t)
CK_TILE_DETAIL_VECTORS(fp16, fp16_t)
CK_TILE_DETAIL_VECTORS(bf16, bf16_t)
CK_TILE_DETAIL_VECTORS(fp8, fp8_t)
CK_TILE_DETAIL_VECTORS(bf8, bf8_t)
CK_TILE_DETAIL_VECTORS(int32, std::int32_t)
CK_TILE_DETAIL_VECTORS(int16, std::int16_t)
CK_TILE_DETAIL_VECTORS(int8, std::int8_t)
CK_TILE_DETAIL_VECTORS(uint32, std::uint32_t)
CK_TILE_DETAIL_VECTORS(uint16, std::uint16_t)
CK_TILE_DETAIL_VECTORS(uint8, std::uint8_t)

#undef CK_TILE_DETAIL_VECTORS

} // namespace ck_tile
