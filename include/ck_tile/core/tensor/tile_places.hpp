// Where the pieces of one thread's access plan lie in a descriptor. It knows nothing of the buffer,
// so a kernel's sources and destinations share one instantiation.
#pragma once

#include "ck_tile/core/container/static_loops.hpp"
#include "ck_tile/core/layout/access_plan.hpp"
#include "ck_tile/core/layout/descriptor.hpp"
#include "ck_tile/core/tensor/buffer_view.hpp"

namespace ck_tile::detail {

/// Which elements of a vector are tested against the pads.
enum class pad_test { none, first_element, each_element };

/// The pieces of one access of Plan, or of all of them if Access is -1.
template <typename Plan, index_t Access, typename Descriptor, typename Offset, pad_test Pads>
struct tile_places {
    static_assert(-1 <= Access && Access < Plan::num_accesses,
                  "the access number must be -1 or below get_num_of_access()");
    static constexpr index_t dims = Plan::dims;
    static constexpr index_t count = Plan::num_pieces / (Access < 0 ? 1 : Plan::num_accesses);
    static constexpr index_t first = Access < 0 ? 0 : Access * count;

    const Descriptor& descriptor;
    const index_t* start; ///< The index of the thread's first element.
    Offset shift;         ///< Added to each offset.

    /// Calls f(piece, k) for the kth piece. A loop would put the tile in scratch memory, so the
    /// calls are expanded.
    template <typename F, index_t... Ks>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void expand(F f, sequence<Ks...>) {
        constexpr auto pieces = Plan::pieces;
        CK_TILE_FOR_EACH(f(pieces.data[first + Ks], Ks));
    }
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void each(F f) {
        expand(f, iota<count>{});
    }

    /// The kth piece, for a k that need not be a constant. nvcc cannot compile this.
    CK_TILE_DEVICE static piece<dims> piece_at(index_t k) {
        static constexpr auto pieces = Plan::pieces;
        return pieces.data[first + k];
    }

    /// Tells a batch of vectors where each of them is, in a buffer that begins at offset `begin`.
    template <typename Batch, index_t... Ks>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void place(Batch& batch, Offset begin,
                                                   sequence<Ks...>) const {
        constexpr auto pieces = Plan::pieces;
        CK_TILE_FOR_EACH(place(batch, begin, pieces.data[first + Ks], Ks));
    }

    /// What a batch asks about element i of its vector k: a function, or nullptr if the vector's
    /// own validity says it all.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto element_validity() const {
        if constexpr (Pads == pad_test::each_element && !is_strided<Descriptor>) {
            return [this](index_t k, index_t i)
                       CK_TILE_FORCE_INLINE { return is_element_valid(piece_at(k), i); };
        } else {
            return nullptr;
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE address<Offset> address_of(const piece<dims>& p) const {
        const auto step =
            wrapping_sub(locate(p, false, true, 0).offset, locate(p, false, false, 0).offset);
        return {wrapping_add<Offset>(locate(p, true, false, 0).offset, shift),
                wrapping_add<Offset>(step, p.lead)};
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool is_element_valid(const piece<dims>& p,
                                                              index_t i) const {
        return Pads != pad_test::each_element || locate(p, true, true, p.lead + i).valid;
    }

    /// Whether the whole piece is valid.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool is_valid(const piece<dims>& p) const {
        if constexpr (Pads == pad_test::each_element) {
            return (unsigned{is_element_valid(p, 0)} &
                    unsigned{is_element_valid(p, Plan::width - 1)}) != 0;
        } else {
            return Pads == pad_test::none || locate(p, true, true, 0).valid;
        }
    }

  private:
    /// Inlining is not forced, so that the compiler simplifies this once and not for each piece.
    template <typename Batch>
    CK_TILE_DEVICE void place(Batch& batch, Offset begin, const piece<dims>& p, index_t k) const {
        const address<Offset> at = address_of(p);
        batch.place(k, wrapping_sub(at.base, begin), at.step, is_valid(p));
    }

    /// The location of start + near, of far, or of their sum, moved `along` the vector.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto locate(const piece<dims>& p, bool with_near,
                                                    bool with_far, index_t along) const {
        index_t index[dims];
        CK_TILE_UNROLL
        for (index_t d = 0; d < dims; ++d) {
            index[d] = wrapping_add(with_near ? start[d] : 0,
                                    (with_near ? p.near[d] : 0) + (with_far ? p.far[d] : 0) +
                                        (d == Plan::vector_dim ? along : 0));
        }
        return descriptor.locate(index);
    }
};

} // namespace ck_tile::detail
