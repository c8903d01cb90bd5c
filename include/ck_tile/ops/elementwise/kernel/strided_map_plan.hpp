// How the elementwise kernel walks its operands. Operand 0 is the output.
#pragma once

#include "ck_tile/ops/elementwise/arguments.hpp"
#include "ck_tile/ops/elementwise/kernel/flat_memory.hpp"

namespace ck_tile::detail {

/// The dimensions that N operands share, with the output's fastest first.
template <index_t N>
struct map_shape {
    struct dimension {
        long_index_t length = 1;
        array<long_index_t, N> strides;
    };
    array<dimension, max_operand_rank> dims;
    index_t rank = 0;

    /// Keeps the order, and drops a length of one.
    CK_TILE_HOST void insert(const dimension& dim) {
        if (dim.length > 1) {
            index_t d = rank++;
            for (; d > 0 && dims[d - 1].strides[0] > dim.strides[0]; --d) {
                dims[d] = dims[d - 1];
            }
            dims[d] = dim;
        }
    }

    /// Joins the neighbours that are one dimension to every operand. At least one is left.
    CK_TILE_HOST void merge() {
        index_t last = 0;
        for (index_t d = 1; d < rank; ++d) {
            bool joins = true;
            for (index_t i = 0; i < N; ++i) {
                joins = joins && dims[d].strides[i] == dims[last].strides[i] * dims[last].length;
            }
            if (joins) {
                dims[last].length *= dims[d].length;
            } else {
                dims[++last] = dims[d];
            }
        }
        rank = last + 1;
    }

    /// The distance from an operand's first element to just past its last.
    CK_TILE_HOST long_index_t span(index_t operand) const {
        long_index_t last = 0;
        for (index_t d = 0; d < rank; ++d) {
            last += (dims[d].length - 1) * dims[d].strides[operand];
        }
        return last + 1;
    }
};

/// Rows lie along dimension 0, and are cut into vectors at the output's aligned addresses. An item
/// is one vector. Its low bits count within a chunk of a row, and its other digits are listed.
template <index_t N>
struct map_plan {
    struct digit {
        fast_divisor length;
        index_t vectors = 0; ///< The step along the row.
        array<long_index_t, N> strides;
    };
    digit_list<digit> digits;
    array<long_index_t, N> steps, spans;
    long_index_t items = 1;
    index_t columns = 0, chunk_bits = 0;

    CK_TILE_HOST map_plan(const map_shape<N>& shape, index_t vector, bool starts_aligned)
        : steps(shape.dims[0].strides), columns(static_cast<index_t>(shape.dims[0].length)) {
        // Where an input runs across the rows, neighbouring lanes take neighbouring rows.
        index_t across = 0;
        for (index_t i = 0; i < N; ++i) {
            spans[i] = shape.span(i);
            for (index_t d = 1; d < shape.rank; ++d) {
                across = steps[i] > 1 && shape.dims[d].strides[i] == 1 ? d : across;
                starts_aligned = starts_aligned && shape.dims[d].strides[0] % vector == 0;
            }
        }
        const long_index_t slide = starts_aligned || steps[0] != 1 ? 0 : vector - 1;
        const long_index_t vectors = integer_divide_ceil(shape.dims[0].length + slide, vector);
        const auto push = [&](long_index_t length, index_t along, array<long_index_t, N> strides) {
            digits.push(
                {fast_divisor(static_cast<index_t>(min(length, INT32_MAX))), along, strides});
            items *= length;
        };
        if (across > 0) {
            chunk_bits = integer_log2_floor(static_cast<index_t>(min(vectors, 4)));
            push(shape.dims[across].length, 0, shape.dims[across].strides);
        }
        push(integer_divide_ceil(vectors, 1 << chunk_bits), 1 << chunk_bits, {});
        for (index_t d = 1; d < shape.rank; ++d) {
            if (d != across) {
                push(shape.dims[d].length, 0, shape.dims[d].strides);
            }
        }
        items <<= chunk_bits;
    }
};

} // namespace ck_tile::detail
