// Loops unrolled at compile time.
#pragma once

#include "ck_tile/core/container/sequence.hpp"

// Evaluates an expression for each member of a pack, in order. Clang limits a fold to 256 members.
#define CK_TILE_FOR_EACH(...)                                                                      \
    do {                                                                                           \
        [[maybe_unused]] const int in_order[] = {(static_cast<void>(__VA_ARGS__), 0)..., 0};       \
    } while (false)

namespace ck_tile {
namespace detail {

template <typename F, index_t... Is>
CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr void for_each([[maybe_unused]] F& f,
                                                                 sequence<Is...>) {
    CK_TILE_FOR_EACH(CK_TILE_DETAIL_CALL(f, number<Is>{}));
}

template <index_t... Is>
CK_TILE_HOST_DEVICE constexpr index_t product(sequence<Is...>) {
    return (Is * ... * 1);
}

/// The positions between two values of digit `dim`, counting over Lengths with the last entry of
/// Order fastest.
template <typename Lengths, typename Order>
CK_TILE_HOST_DEVICE constexpr index_t step_of(index_t dim) {
    index_t step = 1;
    for (index_t k = Order::size() - 1; Order::at(k) != dim; --k) {
        step *= Lengths::at(Order::at(k));
    }
    return step;
}
/// Digit `dim` of `flat`.
template <typename Lengths, typename Order>
CK_TILE_HOST_DEVICE constexpr index_t digit(index_t flat, index_t dim) {
    return flat / step_of<Lengths, Order>(dim) % Lengths::at(dim);
}

template <typename Lengths, typename Order, typename Dims = iota<Lengths::size()>>
struct nest;
template <typename Lengths, typename Order, index_t... Dims>
struct nest<Lengths, Order, sequence<Dims...>> {
    template <template <index_t...> class Index, index_t Flat>
    using index = Index<digit<Lengths, Order>(Flat, Dims)...>;

    /// Calls f(Index<digits...>{}) for each position.
    template <template <index_t...> class Index, typename F, index_t... Flat>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr void run([[maybe_unused]] F& f,
                                                                       sequence<Flat...>) {
        CK_TILE_FOR_EACH(CK_TILE_DETAIL_CALL(f, index<Index, Flat>{}));
    }
};

} // namespace detail

/// Calls f(number<i>{}) for i from Begin up or down to, but not including, End.
template <index_t Begin, index_t End, index_t Step>
struct static_for {
    static_assert(Step != 0 && (End - Begin) % Step == 0 && (End - Begin) / Step >= 0,
                  "static_for: the step must lead from the beginning exactly to the end");

    template <typename F>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr void operator()(F f) const {
        detail::for_each(f, detail::iota<(End - Begin) / Step, Begin, Step>{});
    }
};

/// Calls f(sequence<i, j, ...>{}) for each index below Lengths, the last entry of Order fastest.
template <typename Lengths, typename Order = detail::iota<Lengths::size()>>
struct static_ford {
    static_assert(Order::size() == Lengths::size() && detail::is_permutation(Order{}),
                  "static_ford: the order must list each dimension once");

    template <typename F>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr void operator()(F f) const {
        detail::nest<Lengths, Order>::template run<sequence>(
            f, detail::iota<detail::product(Lengths{})>{});
    }
};

} // namespace ck_tile
