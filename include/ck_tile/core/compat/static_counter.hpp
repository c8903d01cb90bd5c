// A counter that advances while a kernel is being compiled. Its state is the set of friend
// functions that have been given a body so far.
#pragma once

#include "ck_tile/core/numeric/integral_constant.hpp"

/// Makes a counter that starts at 0: `constexpr auto counter = MAKE_SC();`.
#define MAKE_SC() ::ck_tile::detail::make_static_counter([] {})
/// The counter's next value, as a constant expression. Each place in the source draws one value for
/// each constant `i`, so in a static_for, pass the loop's index.
#define NEXT_SCI(counter, i)                                                                       \
    (decltype(::ck_tile::detail::draw<decltype(counter),                                           \
                                      ::ck_tile::detail::counter_use<__COUNTER__, (i)>>())::value)

namespace ck_tile::detail {

template <typename Tag>
struct static_counter {};
template <index_t Place, index_t I>
struct counter_use {};

/// The tag is a lambda, whose type is new in each instantiation of the function that holds it.
template <typename Tag>
CK_TILE_HOST_DEVICE constexpr static_counter<Tag> make_static_counter(Tag) {
    return {};
}

// g++ and nvcc suspect that a friend which is no template is a mistake.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
#if CK_TILE_BACKEND_NVIDIA
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1301
#endif
template <typename Counter, index_t Value>
struct counter_value {
    friend constexpr auto is_drawn(counter_value);
};
#if CK_TILE_BACKEND_NVIDIA
#pragma nv_diagnostic pop
#endif
#pragma GCC diagnostic pop

template <typename Counter, index_t Value>
struct drawn_value : number<Value> {
    friend constexpr auto is_drawn(counter_value<Counter, Value>) { return true; }
};

/// Draws the first free value from Value on. Each Use is a new instantiation, and so looks afresh.
template <typename Counter, typename Use, index_t Value = 0>
CK_TILE_HOST_DEVICE constexpr auto draw() {
    if constexpr (requires { Use{}, is_drawn(counter_value<Counter, Value>{}); }) {
        return draw<Counter, Use, Value + 1>();
    } else {
        return drawn_value<Counter, Value>{};
    }
}

} // namespace ck_tile::detail
