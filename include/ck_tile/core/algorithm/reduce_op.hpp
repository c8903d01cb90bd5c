// Reductions. op(acc, x) takes in an element, from GetIdentityValue<T>(). Two partial results join
// by op.combine(a, b) if there is one, and else by op(a, b). A NaN wins, except in
// FastMax.
#pragma once

#include "ck_tile/core/numeric/math.hpp"
#include "ck_tile/core/numeric/numeric.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/core/utility/call.hpp"

namespace ck_tile {
namespace ReduceOp {

struct Add {
    template <typename T>
    CK_TILE_HOST_DEVICE static constexpr T GetIdentityValue() {
        return type_convert<T>(0);
    }
    template <typename T, typename X>
    CK_TILE_HOST_DEVICE constexpr T operator()(T acc, X x) const {
        return static_cast<T>(acc + type_convert<T>(x));
    }
};

struct SquareAdd : Add {
    template <typename T, typename X>
    CK_TILE_HOST_DEVICE constexpr T operator()(T acc, X x) const {
        return static_cast<T>(acc + type_convert<T>(x) * type_convert<T>(x));
    }
    template <typename T>
    CK_TILE_HOST_DEVICE constexpr T combine(T a, T b) const {
        return static_cast<T>(a + b);
    }
};

struct Max {
    /// Minus infinity where the type has one, so that a row of that gives it back.
    template <typename T>
    CK_TILE_HOST_DEVICE static constexpr T GetIdentityValue() {
        if constexpr (detail::any_float<T> && sizeof(T) > 1) {
            return -numeric<T>::infinity();
        } else {
            return numeric<T>::lowest();
        }
    }
    template <typename T, typename X>
    CK_TILE_HOST_DEVICE constexpr T operator()(T acc, X x) const {
        const T next = type_convert<T>(x);
        return acc >= next || acc != acc ? acc : next; // NOLINT(misc-redundant-expression): NaN
    }
};

/// The maximum in one instruction, where Max takes three. A NaN loses to any number.
struct FastMax : Max {
    template <typename T, typename X>
    CK_TILE_HOST_DEVICE constexpr T operator()(T acc, X x) const {
        return ck_tile::max(acc, type_convert<T>(x));
    }
};

struct AbsMax : Add {
    template <typename T, typename X>
    CK_TILE_HOST_DEVICE constexpr T operator()(T acc, X x) const {
        return Max{}(acc, ck_tile::abs(type_convert<T>(x)));
    }
};

} // namespace ReduceOp

/// Joins two partial results of a reduction: op.combine(a, b) if there is one, or else op(a, b).
template <typename Op, typename T>
CK_TILE_HOST_DEVICE constexpr T combine_partials(const Op& op, T a, T b) {
    if constexpr (requires { op.combine(a, b); }) {
        return op.combine(a, b);
    } else {
        return CK_TILE_DETAIL_CALL(op, a, b);
    }
}

} // namespace ck_tile
