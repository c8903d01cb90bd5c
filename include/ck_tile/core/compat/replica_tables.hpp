// An encoding's nested type `detail`, from which CK Tile's reductions learn which lanes and warps
// hold the same elements.
#pragma once

#include "ck_tile/core/layout/distribution.hpp"

namespace ck_tile::detail {

/// For each partition index p and replication factor r, the place value of r's digit in p, as a T.
/// It is 0 where p does not own r.
template <typename T, typename Encoding>
CK_TILE_HOST_DEVICE constexpr auto replica_steps() {
    array<array<T, Encoding::NDimR>, Encoding::NDimP> steps;
    constexpr distribution_table table = table_of<Encoding>;
    for (index_t r = 0; r != Encoding::NDimR; ++r) {
        if (const factor& f = table.factors[r]; f.p >= 0) {
            steps[f.p][r] = static_cast<T>(f.step);
        }
    }
    return steps;
}

template <typename Encoding>
struct replica_tables {
    /// Both are indexed [p][r].
    static constexpr auto does_p_own_r_ = replica_steps<bool, Encoding>();
    static constexpr auto ps_over_rs_derivative_ = replica_steps<index_t, Encoding>();

    /// A thread's digit in each replication factor, which is 0 in one that has no owner.
    CK_TILE_HOST_DEVICE static constexpr multi_index<Encoding::NDimR>
    digits(const multi_index<Encoding::NDimP>& partition_index) {
        return digits(partition_index, iota<Encoding::NDimR>{});
    }

  private:
    template <index_t R>
    static constexpr factor replica = table_of<Encoding>.factors[R];

    template <index_t... Rs>
    CK_TILE_HOST_DEVICE static constexpr multi_index<Encoding::NDimR>
    digits([[maybe_unused]] const multi_index<Encoding::NDimP>& ps, sequence<Rs...>) {
        multi_index<Encoding::NDimR> rs;
        (add_thread_part<Rs, replica<Rs>.p, replica<Rs>.step, replica<Rs>.length, 1, false>(
             ps.data, rs.data),
         ...);
        return rs;
    }
};

} // namespace ck_tile::detail
