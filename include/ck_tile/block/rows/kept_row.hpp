// A row between a kernel's two passes over it.
#pragma once

#include "ck_tile/block/rows/row_vector.hpp"
#include "ck_tile/block/rows/team_place.hpp"

namespace ck_tile::detail {

/// What row_team::keep returns. The team's first part waits in registers, and the next few in LDS,
/// where a thread reads back only what it wrote. The others are read again.
template <typename Team, team_form Form, typename Read>
class kept_row {
    static constexpr index_t steps = Form.held_steps;
    using Values = decltype(std::declval<Read>()(std::declval<Team>().part_from(0)));
    using Loose = decltype(std::declval<Read>()(std::declval<Team>().loose_part(0)));
    using Vector = remove_cvref_t<decltype(Values::vectors[0])>;
    static_assert(Form.kept_bytes == 0 || sizeof(Vector) / Form.width <= Form.kept_bytes,
                  "the kernel's kKeptBytes must cover an element of what it keeps");

  public:
    /// The parts are read from last to first, so that the first stays in the registers.
    template <typename First>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE kept_row(const Team& team, const Read& read,
                                                 const First& first, call_site site)
        : team_(team), read_(read), site_(site) {
        if constexpr (Team::has_loose) {
            loose_ = read(team.loose_part(team.place_.thread));
        }
        // Where the row's result comes from a workspace, there is no first pass.
        const bool passes = !team.is_in(row_pass::finish);
        CK_TILE_NO_UNROLL
        for (index_t step = Team::kHoldsAll || !passes ? 0 : last_step(); step >= 0;
             step -= steps) {
            const auto part = team.part_from(step);
            values_ = read(part);
            if (is_in_lds(step)) {
                for_each_in_lds(part, step,
                                [&](const auto& place, const auto& vector)
                                    CK_TILE_FORCE_INLINE { place.store_aligned(0, vector, site); });
            }
            if (passes) {
                first(part, values_);
            }
        }
        if (passes) {
            for_each_loose(first);
        }
    }

    /// The second pass, which calls f(part, values) for each part. Call it once. A thread has only
    /// pieces that it has read itself, so f may store over the inputs.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_part(const F& f) {
        for_each_loose(f);
        CK_TILE_NO_UNROLL
        for (index_t step = 0;;) {
            f(team_.part_from(step), values_);
            if (step += steps; Team::kHoldsAll || step >= team_.shape_.steps) {
                break;
            }
            const auto part = team_.part_from(step);
            if (is_in_lds(step)) {
                for_each_in_lds(
                    part, step, [&](const auto& place, auto& vector) CK_TILE_FORCE_INLINE {
                        vector = place.template load_aligned<Vector::kAlignment>(0, site_);
                    });
            } else {
                values_ = read_(part);
            }
        }
    }

    /// For a kernel with more passes, and so no kKeptBytes: returns a piece's vector, which is read
    /// again unless it is held.
    template <typename Piece>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Vector operator()(const Piece& at) const {
        static_assert(Form.kept_bytes == 0 || Team::kHoldsAll,
                      "a kernel with kKeptBytes uses what it keeps by for_each_part");
        if constexpr (Piece::kIsHeld) {
            return values_(at);
        } else {
            const auto part = team_.template part_from<1>(at.step);
            return read_(part)(part.held(0));
        }
    }

  private:
    CK_TILE_DEVICE index_t last_step() const {
        return max(team_.shape_.steps - 1, 0) / steps * steps;
    }

    /// One unsigned comparison tests both ends of the range.
    CK_TILE_DEVICE bool is_in_lds(index_t step) const {
        return !Team::kHoldsAll && Form.kept_bytes > 0 &&
               static_cast<std::uint32_t>(step - steps) <
                   static_cast<std::uint32_t>(team_.shape_.kept_steps);
    }

    /// Calls f(its place in LDS, part of a vector) for the values of a part of the row.
    template <typename Part, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_in_lds(const Part& part, index_t step,
                                                             const F& f) {
        using T = typename Vector::Part::value_type;
        constexpr index_t each = Vector::kAlignment;
        const index_t threads = get_block_size();
        T* const own = static_cast<T*>(get_dynamic_lds()) +
                       ((step - steps) * Form.width * threads + get_thread_id() * each);
        part.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
            values_.vectors[at.step].for_each_part(
                [&](auto& vector, index_t i) CK_TILE_FORCE_INLINE {
                    f(lds_run<T>(own + (at.step * Form.width + i) * threads, each), vector);
                });
        });
    }

    /// A thread's first loose element was loaded with its first part.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_loose(const F& f) const {
        team_.for_each_loose([&](const auto& part, index_t i) CK_TILE_FORCE_INLINE {
            f(part, i == team_.place_.thread ? loose_ : read_(part));
        });
    }

    Team team_;
    Read read_;
    call_site site_;
    Values values_{};
    Loose loose_{};
};

} // namespace ck_tile::detail
