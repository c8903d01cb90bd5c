// What the narrow kernel needs of an operator, and how it applies that to a vector. It has
//   State, identity(), merge(a, b)    a partial result of 4, 8 or 16 bytes;
//   take(state, floats)               which adds a vector's values to it;
//   across(state, lane_group)         optional, as for thread_group::reduce;
//   finish(state, row, is_first)      the row's result; one thread of the row is its first;
//   writes_rows                       whether it has `apply`;
//   apply(result, x, gamma, beta)     the output for one element;
//   columns                           how many of the pointers gamma and beta it has;
//   is_in_range(state)                optional: false sends the row, still unwritten, to
//   redo(number, lds_run)             which takes the place of `finish` and `apply`.
#pragma once

#include "ck_tile/block/reduce/group_reduce.hpp"
#include "ck_tile/block/run/ragged_run.hpp"

namespace ck_tile::rows_impl {

template <typename Op>
concept redoes_rows = requires { &Op::is_in_range; };

/// Where gamma and beta are read. One that is null borrows the other's address, so that no branch
/// stands between the two loads.
template <typename T>
struct column_source {
    const T *gamma = nullptr, *beta = nullptr;
    bool exists = false;

    template <typename Op>
    CK_TILE_DEVICE explicit column_source([[maybe_unused]] const Op& op) {
        if constexpr (Op::columns > 0) {
            exists = op.gamma != nullptr || op.beta != nullptr;
            gamma = pin_address(op.gamma != nullptr ? op.gamma : op.beta);
            beta = pin_address(op.beta != nullptr ? op.beta : op.gamma);
        }
    }
};

/// The pieces of gamma and beta that match a vector.
template <typename Op, typename Vector>
struct column_values {
    Vector gamma = {}, beta = {};

    column_values() = default;
    /// load(pointer) reads the piece of one tensor.
    template <typename T, typename Load>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE column_values(const column_source<T>& from, Load load) {
        if (Op::columns > 0 && from.exists) {
            gamma = load(from.gamma);
            beta = Op::columns > 1 ? load(from.beta) : beta;
        }
    }

    template <typename Result>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Vector apply(const Op& op, const Result& result,
                                                     Vector x) const {
        auto values = x.floats();
        constexpr index_t count = Vector::size();
        thread_buffer<float, count> factors{}, offsets{};
        if constexpr (Op::columns > 0) {
            factors = (op.gamma != nullptr ? Vector(gamma) : Vector::from_floats(1)).floats();
            offsets = (op.beta != nullptr ? Vector(beta) : Vector{}).floats();
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < count; ++i) {
            values[i] = op.apply(result, values[i], factors[i], offsets[i]);
        }
        return Vector::from_floats(values);
    }
};

} // namespace ck_tile::rows_impl
