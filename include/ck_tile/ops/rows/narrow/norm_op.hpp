// Either norm, as the narrow kernel takes it.
#pragma once

#include "ck_tile/ops/rows/kernel/moments.hpp"

namespace ck_tile::rows_impl {

template <typename T, bool Centred>
struct norm_op : norm_statistics<Centred> {
    using Statistics = norm_statistics<Centred>;
    static constexpr bool writes_rows = true;
    static constexpr index_t columns = Centred ? 2 : 1;

    const T *gamma, *beta;

    template <typename Values>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void take(typename Statistics::State& state,
                                                  const Values& values) const {
        state.start(values[0]);
        state.take(values, Values::size());
    }

    CK_TILE_DEVICE float apply(typename Statistics::scaling scaled, float x, float factor,
                               float offset) const {
        return Centred ? scaled(x) * factor + offset : scaled(x) * factor;
    }

    /// One thread normalises the row in double, in place.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void redo(long_index_t number, lds_run<T> row) const {
        const auto element = [&](index_t column) -> double {
            return type_convert<float>(row.get(column));
        };
        const double pivot = Centred ? element(0) : 0;
        double sum = 0, squares = 0;
        CK_TILE_NO_UNROLL
        for (index_t column = 0; column < row.size(); ++column) {
            const double distance = element(column) - pivot;
            sum += Centred ? distance : 0;
            squares += distance * distance;
        }
        const Statistics& statistics = *this;
        const auto scaled = statistics.finish(pivot, sum, squares, number, true);
        CK_TILE_NO_UNROLL
        for (index_t column = 0; column < row.size(); ++column) {
            const auto read_or = [&](const T* data, float otherwise) {
                return data != nullptr ? type_convert<float>(load_element(data, column))
                                       : otherwise;
            };
            const float y = scaled(element(column)) * read_or(gamma, 1);
            row.set(column, type_convert<T>(Centred ? y + read_or(beta, 0) : y));
        }
    }
};

} // namespace ck_tile::rows_impl
