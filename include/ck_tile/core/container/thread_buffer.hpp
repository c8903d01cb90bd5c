#pragma once

#include "ck_tile/core/container/array.hpp"

namespace ck_tile {
namespace detail {

/// The largest power of two, up to the 16 bytes of the widest instruction, that divides `bytes`.
CK_TILE_HOST_DEVICE constexpr index_t widest_access(std::size_t bytes) {
    return bytes % 16 == 0 ? 16 : static_cast<index_t>(bytes & (~bytes + 1));
}

} // namespace detail

/// An array meant for registers, whose bytes can also be seen as another element type.
template <typename T, index_t N>
struct alignas(T) alignas(detail::widest_access(sizeof(array<T, N>))) thread_buffer : array<T, N> {
    using array<T, N>::array;

    template <typename V>
    CK_TILE_HOST_DEVICE auto& get_as() {
        return *reinterpret_cast<seen_as<V>*>(this);
    }
    template <typename V>
    CK_TILE_HOST_DEVICE const auto& get_as() const {
        return *reinterpret_cast<const seen_as<V>*>(this);
    }

    template <typename V, index_t I>
    CK_TILE_HOST_DEVICE V get_as(number<I>) const {
        V value;
        __builtin_memcpy(&value, reinterpret_cast<const char*>(this) + position<V, I>(), sizeof(V));
        return value;
    }
    template <typename V, index_t I>
    CK_TILE_HOST_DEVICE void set_as(number<I>, const V& value) {
        __builtin_memcpy(reinterpret_cast<char*>(this) + position<V, I>(), &value, sizeof(V));
    }

  private:
    template <typename V>
    using seen_as = array<V, static_cast<index_t>(N * sizeof(T) / sizeof(V))>;

    template <typename V, index_t I>
    CK_TILE_HOST_DEVICE static constexpr std::size_t position() {
        static_assert(0 <= I && I < seen_as<V>::size(), "the index is outside the buffer");
        return I * sizeof(V);
    }
};

} // namespace ck_tile
