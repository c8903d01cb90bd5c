// A team's sums down the columns of the rows that it takes one after another.
#pragma once

#include "ck_tile/block/rows/row_team.hpp"

namespace ck_tile {

/// Count sums for each column. Those of the pieces that are held stay in registers until the team
/// ends. The others are kept in the team's own rows of a workspace.
template <index_t Count, detail::team_form Form>
class column_sums {
    using Floats = thread_buffer<float, Form.width>;

  public:
    /// `partials` has Count rows, `stride` floats apart, or is null if nobody wants the sums.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE column_sums(const row_team<Form>& team, float* partials,
                                                    long_index_t stride)
        : team_(team), partials_(partials), stride_(stride) {
        team_.for_each([&]<typename Piece>(const Piece& at) CK_TILE_FORCE_INLINE {
            for (index_t which = 0; !Piece::kIsHeld && which < Count; ++which) {
                at.store(row(which), Floats{});
            }
        });
    }

    /// Adds a vector to sum number Which of the piece's columns.
    template <index_t Which, typename Piece, typename Vector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add(number<Which>, const Piece& at,
                                                 const Vector& values) {
        static_assert(0 <= Which && Which < Count, "the kernel has fewer kColumnSums");
        if constexpr (!Piece::kIsHeld) {
            at.store(row(Which), map_elements(plus<float>{}, at.load(row(Which)), values));
        } else if (at.exists()) {
            held_[at.step][Which] = map_elements(plus<float>{}, held_[at.step][Which], values);
        }
    }

    /// For the launcher, after the last row.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store() const {
        team_.for_each_held([&](const auto& at) CK_TILE_FORCE_INLINE {
            CK_TILE_UNROLL
            for (index_t which = 0; which < Count; ++which) {
                at.store(row(which), held_[at.step][which]);
            }
        });
    }

  private:
    CK_TILE_DEVICE float* row(index_t which) const {
        return partials_ == nullptr ? nullptr : partials_ + which * stride_;
    }

    row_team<Form> team_;
    float* partials_;
    long_index_t stride_;
    Floats held_[Form.held_steps][Count] = {};
};

} // namespace ck_tile
