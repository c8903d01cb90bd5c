// Short vectors. Under clang, those of built-in element types are its native vectors, which AMD's
// builtins and inline assembly take. The rest are an aggregate of the same size, because nvcc and
// g++ lack that extension and it cannot hold a class.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile {

/// The element type and count of a vector. A scalar counts as a vector of one.
template <typename T>
struct vector_traits {
    using scalar_type = T;
    static constexpr index_t vector_size = 1;
};

namespace detail {

/// The largest power of two that divides the size, up to the widest memory instruction.
template <std::size_t Bytes>
inline constexpr std::size_t vector_alignment = Bytes % 16 == 0 ? 16 : Bytes & (~Bytes + 1);

/// A vector has room for a power of two of elements.
template <index_t N>
inline constexpr index_t vector_slots = 2 * vector_slots<(N + 1) / 2>;
template <>
inline constexpr index_t vector_slots<1> = 1;

#if CK_TILE_BACKEND_AMD
/// Whether V is a native vector of N elements of 2 bytes, other than fp16. That is how AMD's
/// builtins take bf16.
template <typename V, index_t N>
concept holds_bf16_bits = requires(V v) {
    __builtin_convertvector(v, V);
    requires sizeof(v[0]) == 2 && sizeof(V) == std::size_t{2} * N;
    requires !any_float<std::remove_reference_t<decltype(v[0])>>;
};
#endif

/// Like a native vector, it may be laid over storage of any type.
template <typename T, index_t N>
struct [[gnu::may_alias]] alignas(vector_alignment<sizeof(T) * vector_slots<N>>) short_vector {
    T elements[vector_slots<N>];

    CK_TILE_HOST_DEVICE constexpr T& operator[](index_t i) { return elements[i]; }
    CK_TILE_HOST_DEVICE constexpr const T& operator[](index_t i) const { return elements[i]; }

#if CK_TILE_BACKEND_AMD
    /// The bits of a bf16 vector, as an operand of a builtin. Because this is a template, the
    /// built-in operators do not find it, and so never do arithmetic on those bits.
    template <holds_bf16_bits<N> V>
    CK_TILE_HOST_DEVICE operator V() const
        requires std::is_same_v<T, bf16_t>
    {
        return __builtin_bit_cast(V, *this);
    }
#endif
};

template <typename T, index_t N>
struct vector_of {
    using type = short_vector<T, N>;
};

} // namespace detail

template <typename T, index_t N>
struct vector_traits<detail::short_vector<T, N>> {
    using scalar_type = T;
    static constexpr index_t vector_size = N;
};

#if defined(__clang__) && !CK_TILE_BACKEND_NVIDIA
namespace detail {
/// A native vector of bool would pack its elements into bits.
template <typename T>
inline constexpr bool is_native_element = !__is_class(T) && !__is_same(T, bool) && any_number<T>;
template <typename T>
concept has_native_vectors = is_native_element<T>;
} // namespace detail

template <detail::has_native_vectors T, index_t N>
struct detail::vector_of<T, N> {
    using type = T __attribute__((ext_vector_type(N)));
};

template <typename T, index_t N>
struct vector_traits<T __attribute__((ext_vector_type(N)))> {
    using scalar_type = T;
    static constexpr index_t vector_size = N;
};
#endif

/// N elements of T. With every compiler it is built from a brace list and indexed with [].
template <typename T, index_t N>
using ext_vector_t = typename detail::vector_of<std::remove_cv_t<T>, N>::type;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are no expressions
#define CK_TILE_DETAIL_VECTORS(NAME, T, ATTRIBUTE)                                                 \
    using NAME##x2_t ATTRIBUTE = ext_vector_t<T, 2>;                                               \
    using NAME##x4_t ATTRIBUTE = ext_vector_t<T, 4>;                                               \
    using NAME##x8_t ATTRIBUTE = ext_vector_t<T, 8>;                                               \
    using NAME##x16_t ATTRIBUTE = ext_vector_t<T, 16>;                                             \
    using NAME##x32_t ATTRIBUTE = ext_vector_t<T, 32>;                                             \
    using NAME##x64_t ATTRIBUTE = ext_vector_t<T, 64>;
// NOLINTEND(bugprone-macro-parentheses)

CK_TILE_DETAIL_VECTORS(fp64, fp64_t, )
CK_TILE_DETAIL_VECTORS(fp32, fp32_t, )
CK_TILE_DETAIL_VECTORS(fp16, fp16_t, )
CK_TILE_DETAIL_VECTORS(bf16, bf16_t, )
CK_TILE_DETAIL_VECTORS(fp8, detail::chosen_fp8, CK_TILE_DETAIL_NEEDS_FP8_FORMAT)
CK_TILE_DETAIL_VECTORS(bf8, detail::chosen_bf8, CK_TILE_DETAIL_NEEDS_FP8_FORMAT)
CK_TILE_DETAIL_VECTORS(int32, std::int32_t, )
CK_TILE_DETAIL_VECTORS(int16, std::int16_t, )
CK_TILE_DETAIL_VECTORS(int8, std::int8_t, )
CK_TILE_DETAIL_VECTORS(uint32, std::uint32_t, )
CK_TILE_DETAIL_VECTORS(uint16, std::uint16_t, )
CK_TILE_DETAIL_VECTORS(uint8, std::uint8_t, )

#undef CK_TILE_DETAIL_VECTORS

} // namespace ck_tile
