// Converting a thread's elements together, by the fastest means that the target has.
#pragma once

#include "ck_tile/core/container/thread_buffer.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/core/numeric/vector_type.hpp"

#if CK_TILE_DETAIL_NVIDIA_LAYER
#include "ck_tile/core/arch/nvidia/conversions.hpp"
#else
#include "ck_tile/core/arch/amd/conversions.hpp"
#endif

namespace ck_tile::detail {

template <typename To, typename From>
concept widens_bf16 = std::is_same_v<To, float> && std::is_same_v<From, bf16_t>;

/// Whether `converted` is faster than a type_convert of each element.
template <typename To, typename From>
concept converts_together = widens_bf16<To, From> || arch::converts_in_fours<To, From>;

/// Returns type_convert<To> of each of N values. Only the bits of a NaN may differ from that.
template <typename To, index_t N, typename From>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<To, N> converted(const From* values) {
    constexpr index_t in_fours = arch::converts_in_fours<To, From> ? N / 4 * 4 : 0;
    thread_buffer<To, N> result;
    if constexpr (in_fours > 0) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < in_fours; i += 4) {
            arch::convert_four(result.data + i, values + i);
        }
    }
    CK_TILE_UNROLL
    for (index_t i = in_fours; i < N; ++i) {
        result.data[i] = type_convert<To>(values[i]);
    }
    return result;
}

/// Does the same for a whole buffer.
template <typename To, typename From, index_t N>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<To, N>
converted(const thread_buffer<From, N>& values) {
    if constexpr (widens_bf16<To, From> && N % 2 == 0) {
        // Compilers do not see that the upper half of a pair needs only a mask.
        const auto pairs = bit_cast<array<std::uint32_t, N / 2>>(values);
        thread_buffer<float, N> result;
        CK_TILE_UNROLL
        for (index_t i = 0; i < N / 2; ++i) {
            result.data[2 * i] = bit_cast<float>(pairs[i] << 16);
            result.data[2 * i + 1] = bit_cast<float>(pairs[i] & 0xFFFF0000);
        }
        return result;
    } else {
        return converted<To, N>(values.data);
    }
}

/// Converts the elements that a word holds to 16 bytes of To. nvcc would take 8-bit elements apart
/// and join them again, at five times the cost of their conversion.
template <typename To, typename From, typename Word>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE dwords<4> widened_vector(Word word) {
#if CK_TILE_DETAIL_NVIDIA_LAYER
    if constexpr (arch::widens_in_pairs<To, From>) {
        const dwords<2> low = arch::widen_word<To, From>(word.at[0]);
        const dwords<2> high = arch::widen_word<To, From>(word.at[1]);
        return {{low.at[0], low.at[1], high.at[0], high.at[1]}};
    } else
#endif
    {
        return bit_cast<dwords<4>>(
            converted<To>(bit_cast<thread_buffer<From, 16 / sizeof(To)>>(word)));
    }
}

} // namespace ck_tile::detail
