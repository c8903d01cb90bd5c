// Lists of integers carried in a type.
#pragma once

#include "ck_tile/core/numeric/integral_constant.hpp"
#include "ck_tile/core/utility/call.hpp"
#include "ck_tile/core/utility/rules.hpp"

#include <type_traits>
#include <utility>

namespace ck_tile {

template <index_t... Is>
struct sequence;

namespace detail {

template <index_t Begin, index_t Step, typename Counter>
struct stepped;
template <index_t Begin, index_t Step, index_t... Is>
struct stepped<Begin, Step, std::integer_sequence<index_t, Is...>> {
    using type = sequence<(Begin + Is * Step)...>;
};

/// Count values from Begin, Step apart.
template <index_t Count, index_t Begin = 0, index_t Step = 1>
using iota = typename stepped<Begin, Step, std::make_integer_sequence<index_t, Count>>::type;

} // namespace detail

template <index_t... Is>
struct sequence {
    using type = sequence;
    using value_type = index_t;

    CK_TILE_HOST_DEVICE static constexpr index_t size() { return sizeof...(Is); }
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return true; }

    CK_TILE_HOST_DEVICE static constexpr index_t at(index_t i) {
        const index_t values[] = {Is..., 0};
        return values[i];
    }
    template <index_t I>
    CK_TILE_HOST_DEVICE static constexpr auto at(number<I> = {}) {
        return number<at(detail::valid_index<I, size()>::value)>{};
    }
    CK_TILE_HOST_DEVICE static constexpr index_t get(index_t i) { return at(i); }
    template <index_t I>
    CK_TILE_HOST_DEVICE static constexpr auto get(number<I> = {}) {
        return at<I>();
    }
    template <typename I>
    CK_TILE_HOST_DEVICE constexpr auto operator[](I i) const {
        return at(i);
    }

    CK_TILE_HOST_DEVICE static constexpr auto front() { return at<0>(); }
    CK_TILE_HOST_DEVICE static constexpr auto back() { return at<size() - 1>(); }

    template <index_t... Ks>
    CK_TILE_HOST_DEVICE static constexpr auto extract(sequence<Ks...>) {
        static_assert((detail::check_index<Ks, size()>::checked && ...));
        return sequence<at(Ks)...>{};
    }
    template <index_t... Ks>
    CK_TILE_HOST_DEVICE static constexpr auto extract(number<Ks>...) {
        return extract(sequence<Ks...>{});
    }
    CK_TILE_HOST_DEVICE static constexpr auto reverse() {
        return extract(detail::iota<size(), size() - 1, -1>{});
    }
    CK_TILE_HOST_DEVICE static constexpr auto pop_front() {
        return extract(detail::iota<size() - 1, 1>{});
    }
    CK_TILE_HOST_DEVICE static constexpr auto pop_back() {
        return extract(detail::iota<size() - 1>{});
    }

    template <index_t... Xs>
    CK_TILE_HOST_DEVICE static constexpr auto push_front(sequence<Xs...>) {
        return sequence<Xs..., Is...>{};
    }
    template <index_t... Xs>
    CK_TILE_HOST_DEVICE static constexpr auto push_front(number<Xs>...) {
        return sequence<Xs..., Is...>{};
    }
    template <index_t... Xs>
    CK_TILE_HOST_DEVICE static constexpr auto push_back(sequence<Xs...>) {
        return sequence<Is..., Xs...>{};
    }
    template <index_t... Xs>
    CK_TILE_HOST_DEVICE static constexpr auto push_back(number<Xs>...) {
        return sequence<Is..., Xs...>{};
    }

    /// The same list with X at position I.
    template <index_t I, index_t X>
    CK_TILE_HOST_DEVICE static constexpr auto modify(number<I>, number<X> x) {
        return extract(detail::iota<I>{})
            .push_back(x)
            .push_back(extract(detail::iota<size() - I - 1, I + 1>{}));
    }
};

#define CK_TILE_DETAIL_ELEMENTWISE(OP)                                                             \
    template <index_t... Xs, index_t... Ys>                                                        \
    CK_TILE_HOST_DEVICE constexpr auto operator OP(sequence<Xs...>, sequence<Ys...>) {             \
        static_assert(sizeof...(Xs) == sizeof...(Ys), "the two sequences differ in length");       \
        return sequence<(Xs OP Ys)...>{};                                                          \
    }                                                                                              \
    template <index_t... Xs, index_t Y>                                                            \
    CK_TILE_HOST_DEVICE constexpr auto operator OP(sequence<Xs...>, number<Y>) {                   \
        return sequence<(Xs OP Y)...>{};                                                           \
    }                                                                                              \
    template <index_t X, index_t... Ys>                                                            \
    CK_TILE_HOST_DEVICE constexpr auto operator OP(number<X>, sequence<Ys...>) {                   \
        return sequence<(X OP Ys)...>{};                                                           \
    }
CK_TILE_DETAIL_ELEMENTWISE(+)
CK_TILE_DETAIL_ELEMENTWISE(-)
CK_TILE_DETAIL_ELEMENTWISE(*)
CK_TILE_DETAIL_ELEMENTWISE(/)
CK_TILE_DETAIL_ELEMENTWISE(%)
#undef CK_TILE_DETAIL_ELEMENTWISE

template <index_t... Xs, index_t... Ys>
CK_TILE_HOST_DEVICE constexpr bool operator==(sequence<Xs...>, sequence<Ys...>) {
    return std::is_same_v<sequence<Xs...>, sequence<Ys...>>;
}

template <index_t Begin, index_t End, index_t Step>
struct arithmetic_sequence_gen {
    static_assert(Step != 0, "an arithmetic sequence needs a step other than 0");
    static constexpr index_t count = (End - Begin + Step + (Step > 0 ? -1 : 1)) / Step;
    using type = detail::iota<(count > 0 ? count : 0), Begin, Step>;
};

template <index_t N>
using make_index_sequence = detail::iota<N>;

template <index_t N, index_t Value>
using uniform_sequence_gen_t = detail::iota<N, Value, 0>;
template <index_t N, index_t Value>
struct uniform_sequence_gen {
    using type = uniform_sequence_gen_t<N, Value>;
};

template <typename... Sequences>
struct sequence_merge {
    using type = sequence<>;
};
template <typename Only>
struct sequence_merge<Only> {
    using type = Only;
};
template <index_t... Xs, index_t... Ys, typename... Rest>
struct sequence_merge<sequence<Xs...>, sequence<Ys...>, Rest...>
    : sequence_merge<sequence<Xs..., Ys...>, Rest...> {};

template <typename... Sequences>
CK_TILE_HOST_DEVICE constexpr auto merge_sequences(Sequences...) {
    return typename sequence_merge<Sequences...>::type{};
}

/// f(...f(f(Init, first), second)..., last).
template <index_t... Is, typename F, index_t Init>
CK_TILE_HOST_DEVICE constexpr index_t reduce_on_sequence(sequence<Is...>, [[maybe_unused]] F f,
                                                         number<Init>) {
    index_t result = Init;
    ((result = CK_TILE_DETAIL_CALL(f, result, Is)), ...);
    return result;
}

namespace detail {

template <typename F, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto generate_sequence([[maybe_unused]] F f, sequence<Is...>) {
    return sequence<decltype(f(number<Is>{}))::value...>{};
}

/// Whether the values are 0 to size - 1 in some order.
template <index_t... Is>
CK_TILE_HOST_DEVICE constexpr bool is_permutation(sequence<Is...>) {
    for (index_t i = 0; i < sequence<Is...>::size(); ++i) {
        if (((Is != i) && ...)) {
            return false;
        }
    }
    return true;
}

} // namespace detail

/// f takes number<i> and returns a constant.
template <typename F, index_t N>
CK_TILE_HOST_DEVICE constexpr auto generate_sequence_v2(F f, number<N>) {
    return detail::generate_sequence(f, detail::iota<N>{});
}

} // namespace ck_tile
