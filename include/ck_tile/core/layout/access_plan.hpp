// The memory instructions by which one thread moves its share of a tile.
#pragma once

#include "ck_tile/core/container/thread_buffer.hpp"
#include "ck_tile/core/layout/distribution.hpp"
#include "ck_tile/core/layout/index_math.hpp"

namespace ck_tile::detail {

/// One instruction. A logical vector wider than an instruction is several pieces.
template <index_t Dims>
struct piece {
    index_t access = 0; ///< The number of its logical vector.
    index_t lead = 0;   ///< The elements of that vector before it.
    index_t slot = 0;   ///< The buffer slot of its first element.
    /// The vector's element part is near + far, where far is a whole number of periods. So
    /// offset(thread + near + far) = offset(thread + near) + offset(far) - offset(0), and pieces
    /// with equal `near` share an address register.
    index_t near[Dims] = {};
    index_t far[Dims] = {};
};

struct vector_choice {
    index_t y = -1, dim = 0, length = 1, slot_step = 1;
};

/// The widest Y that is the last factor of a dimension with vectors; the first on a tie.
CK_TILE_HOST_DEVICE constexpr vector_choice choose_vector(const distribution_table& table,
                                                          const dim_facts* facts) {
    vector_choice best;
    for (index_t y = 0; y < table.y_factors.size; ++y) {
        const index_t i = table.y_factors.at[y];
        const factor& f = table.factors[i];
        const bool last = i + 1 == table.count || table.factors[i + 1].dim != f.dim;
        const index_t length = last ? gcd(facts[f.dim].vector_length, f.length) : 1;
        if (length > best.length) {
            best = {y, f.dim, length, f.step};
        }
    }
    return best;
}

/// Accesses are numbered row-major over the Ys, with the vector Y counted in vectors.
template <index_t Dims, index_t Count>
CK_TILE_HOST_DEVICE constexpr auto list_pieces(const distribution_table& table,
                                               const dim_facts* facts, vector_choice vector,
                                               index_t width) {
    array<piece<Dims>, Count> pieces;
    const index_t per_vector = vector.length / width;
    for (index_t k = 0; k < Count; ++k) {
        piece<Dims>& p = pieces.data[k];
        p.access = k / per_vector;
        p.lead = k % per_vector * width;
        const index_t inner = p.access % vector.slot_step;
        const index_t first = (p.access - inner) * vector.length + inner;
        p.slot = first + p.lead * vector.slot_step;
        for (index_t dim = 0; dim < Dims; ++dim) {
            const index_t x = table.x_of_slot(first, dim);
            p.near[dim] = facts[dim].period == 0 ? x : x % facts[dim].period;
            p.far[dim] = x - p.near[dim];
        }
    }
    return pieces;
}

template <typename Encoding, typename Descriptor, std::size_t ElementBytes>
struct access_plan {
    static constexpr index_t dims = Encoding::NDimX;
    static_assert(check_dimensions<dims, Descriptor::get_num_of_dimension()>::checked);

    static constexpr vector_choice vector =
        choose_vector(table_of<Encoding>, Descriptor::facts.data);
    static constexpr index_t vector_dim = vector.dim;
    static constexpr index_t slot_step = vector.slot_step;
    static constexpr index_t num_accesses = table_of<Encoding>.buffer_size / vector.length;

    /// Elements per instruction.
    static constexpr index_t width = widest_access(vector.length * ElementBytes) / ElementBytes;
    static constexpr index_t piece_bytes = width * ElementBytes;
    static constexpr index_t num_pieces = table_of<Encoding>.buffer_size / width;
    static constexpr auto pieces =
        list_pieces<dims, num_pieces>(table_of<Encoding>, Descriptor::facts.data, vector, width);
};

} // namespace ck_tile::detail
