// Arithmetic on the two 16-bit floats in a register. Not part of core.hpp.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/container/array.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile::detail::arch {

/// Whether add_pairs and multiply_pairs are one instruction each. AMD has none for bf16.
template <typename T>
inline constexpr bool has_packed_math = std::is_same_v<T, fp16_t> || CK_TILE_DETAIL_NVIDIA_LAYER;

/// Returns (x & mask) | bits. nvcc makes two instructions of that if it has two constants.
CK_TILE_DEVICE std::uint32_t and_or(std::uint32_t x, std::uint32_t mask, std::uint32_t bits) {
#if CK_TILE_BACKEND_NVIDIA
    asm("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(x) : "r"(mask), "r"(bits));
    return x;
#else
    return (x & mask) | bits;
#endif
}

#if CK_TILE_BACKEND_NVIDIA
/// bf16 has only the fused instruction before sm_90.
template <typename T>
CK_TILE_DEVICE std::uint32_t fma_pairs(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    if constexpr (std::is_same_v<T, fp16_t>) {
        asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(x) : "r"(y), "r"(z));
    } else {
        asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(x) : "r"(y), "r"(z));
    }
    return x;
}
template <typename T>
CK_TILE_DEVICE std::uint32_t add_pairs(std::uint32_t x, std::uint32_t y) {
    constexpr std::uint32_t ones = std::is_same_v<T, fp16_t> ? 0x3C003C00 : 0x3F803F80;
    return fma_pairs<T>(x, ones, y);
}
template <typename T>
CK_TILE_DEVICE std::uint32_t multiply_pairs(std::uint32_t x, std::uint32_t y) {
    constexpr std::uint32_t minus_zeros = 0x80008000;
    return fma_pairs<T>(x, y, minus_zeros);
}
#elif CK_TILE_BACKEND_AMD
using native_pair = _Float16 __attribute__((ext_vector_type(2)));
template <typename T>
CK_TILE_DEVICE std::uint32_t add_pairs(std::uint32_t x, std::uint32_t y) {
    static_assert(has_packed_math<T>);
    return bit_cast<std::uint32_t>(bit_cast<native_pair>(x) + bit_cast<native_pair>(y));
}
template <typename T>
CK_TILE_DEVICE std::uint32_t multiply_pairs(std::uint32_t x, std::uint32_t y) {
    static_assert(has_packed_math<T>);
    return bit_cast<std::uint32_t>(bit_cast<native_pair>(x) * bit_cast<native_pair>(y));
}
#else
template <typename T, typename Operation>
std::uint32_t on_pairs(std::uint32_t x, std::uint32_t y, Operation operation) {
    static_assert(has_packed_math<T>);
    const auto left = bit_cast<array<T, 2>>(x), right = bit_cast<array<T, 2>>(y);
    const auto half = [&](index_t i) {
        return type_convert<T>(
            operation(type_convert<float>(left[i]), type_convert<float>(right[i])));
    };
    return bit_cast<std::uint32_t>(array<T, 2>{half(0), half(1)});
}
template <typename T>
std::uint32_t add_pairs(std::uint32_t x, std::uint32_t y) {
    return on_pairs<T>(x, y, [](float a, float b) { return a + b; });
}
template <typename T>
std::uint32_t multiply_pairs(std::uint32_t x, std::uint32_t y) {
    return on_pairs<T>(x, y, [](float a, float b) { return a * b; });
}
#endif

} // namespace ck_tile::detail::arch
