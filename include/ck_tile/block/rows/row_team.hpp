// The threads that work on one row of a length that is known only at run time.
//
// They take its vectors in turn, so a thread has one *piece* of the row in each step. What a kernel
// loads or computes for the first steps stays in registers. A longer row's other pieces are loaded
// or computed again at each use, unless the kernel keeps them.
#pragma once

#include "ck_tile/block/reduce/group_reduce.hpp"
#include "ck_tile/block/rows/kept_row.hpp"
#include "ck_tile/block/rows/row_piece.hpp"
#include "ck_tile/block/rows/team_place.hpp"

namespace ck_tile {
namespace detail {

/// What row_team::hold returns. Calling it with a piece gives that piece's vector.
template <typename Vector, index_t Steps, typename Make>
struct held_row {
    Vector vectors[max(Steps, 1)];
    Make make;

    template <typename Piece>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto operator()(const Piece& at) const {
        if constexpr (Piece::kIsHeld) {
            return vectors[at.step];
        } else {
            return make(at);
        }
    }
    /// Replaces the vector of a piece that is held.
    template <typename Piece>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void set(const Piece& at, const Vector& values) {
        static_assert(Piece::kIsHeld, "only a piece that is held can be set");
        vectors[at.step] = values;
    }
};

} // namespace detail

/// What launch_rows gives a kernel. All threads of a block make each call, in the same order.
template <detail::team_form Form>
class row_team {
    static constexpr index_t Steps = Form.held_steps, Width = Form.width;
    using fit = detail::piece_fit;
    using pass = detail::row_pass;
    static constexpr bool Aligned = Form.fit == fit::aligned;
    using Held = row_piece<true, Form.fit, Width>;
    using Later = row_piece<false, Form.fit, Width>;
    /// Whether the team has a row's loose elements. Its parts do not.
    static constexpr bool has_loose = Form.fit == fit::whole && Form.has_more_steps;

  public:
    /// Whether the code is for teams that hold all their pieces, and for whole, aligned vectors.
    static constexpr bool kHoldsAll = !Form.has_more_steps, kIsAligned = Aligned;
    static constexpr index_t kWidth = Width;
    template <typename T>
    using vector = row_vector<T, Width>;

    CK_TILE_DEVICE row_team(const detail::team_shape& shape, const detail::team_place& place)
        : shape_(shape), place_(place),
          end_(Aligned
                   ? min(static_cast<index_t>(place.length), shape.steps * pitch())
                   : static_cast<index_t>(min(place.length, long_index_t{shape.steps} * pitch()))) {
    }

    /// The row's number, counted through all batches.
    CK_TILE_DEVICE long_index_t number() const { return place_.row; }
    /// True in one thread of each row.
    CK_TILE_DEVICE bool leads() const {
        return place_.thread == 0 && place_.part == 0 && exists() && !is_in(pass::finish);
    }
    /// False for a team past the last row, which is there only to fill its block. It loads and
    /// stores nothing, and its number is 0.
    CK_TILE_DEVICE bool exists() const { return place_.exists; }

    /// Calls f(piece) for each step that is held, and then for the others.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(const F& f) const {
        for_each_held(f);
        if constexpr (Form.has_more_steps) {
            CK_TILE_NO_UNROLL
            for (index_t step = Steps; step < shape_.steps; ++step) {
                f(later(step));
            }
        }
        for_each_loose([&](const auto& part, index_t) CK_TILE_FORCE_INLINE { f(part.later(0)); });
    }
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_held([[maybe_unused]] const F& f) const {
        if constexpr (Steps > 0) {
            CK_TILE_UNROLL
            for (index_t step = 0; step < Steps; ++step) {
                if (has_step(step)) {
                    f(held(step));
                }
            }
        }
    }
    /// Calls f(part) for each few steps of the row, and for each loose element. A part is a team
    /// that holds all its pieces, and has no reductions.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_part(const F& f) const {
        CK_TILE_NO_UNROLL
        for (index_t step = 0; step < shape_.steps; step += Steps) {
            f(part_from(step));
        }
        for_each_loose([&](const auto& part, index_t) CK_TILE_FORCE_INLINE { f(part); });
    }

    /// Starts all the loads of a row that can be held, and returns it as `hold` does.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto load(const T* row, float fill = 0,
                                                  detail::call_site site = detail::here()) const {
        detail::held_row<vector<T>, Steps, from_memory<T>> all{{}, {row, fill, ahead(), site}};
        if constexpr (Steps > 0) {
            for (vector<T>& values : all.vectors) {
                values = vector<T>{thread_buffer<float, Width>(fill)};
            }
            if (row != nullptr) {
                load_held(all.vectors, row, site);
                if (shape_.prefetches && Form.has_more_steps && shape_.steps > Steps) {
                    for_each_held([&](const auto& at)
                                      CK_TILE_FORCE_INLINE { at.prefetch(row, ahead()); });
                } else if (!Form.has_more_steps && shape_.prefetches && Steps == 1) {
                    Held at = held(0);
                    at.end = static_cast<index_t>(place_.length + (Aligned ? place_.origin : 0));
                    at.prefetch(row, ahead());
                }
            }
        }
        return all;
    }

    /// The same in fewer registers, for a team that holds all. The result must be called once for
    /// each piece that exists, in their order, and then starts the load of the next.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto
    load_in_turn(const T* row, float fill = 0, detail::call_site site = detail::here()) const {
        static_assert(kHoldsAll, "load_in_turn is for a part, or a team that holds all its pieces");
        return one_ahead<T>{{row, fill, 0, site}, pitch(), held(0).load(row, fill, site)};
    }

    /// For a kernel that passes over a row twice. read(part) returns what `load`
    /// gives for a part, perhaps changed by `set`. This calls first(part, values) for each, and
    /// returns a kept_row.
    template <typename Read, typename First>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto keep(const Read& read, const First& first,
                                                  detail::call_site site = detail::here()) const {
        return detail::kept_row<row_team, Form, Read>(*this, read, first, site);
    }

    /// Starts to bring the team's share of each row into the L2 cache, or on some chips only the
    /// pieces that can be held.
    template <typename... Ts>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void prefetch(const Ts*... rows) const {
        if (target::has_bulk_prefetch && shape_.threads >= get_warp_size()) {
            if (place_.thread == 0) {
                const index_t count = min(end_ - place_.first, 1 << 20);
                ((rows != nullptr
                      ? prefetch_global(rows + place_.origin + place_.first, count * sizeof(Ts))
                      : void()),
                 ...);
            }
        } else if constexpr (Width == 1) {
            // A thread's share of the row is about a sector.
            (held(0).prefetch(rows, place_.thread * (shape_.steps - 1)), ...);
        } else {
            for_each_held([&](const auto& at) CK_TILE_FORCE_INLINE { (at.prefetch(rows), ...); });
        }
    }

    /// Returns a function of a piece that gives make(piece), and has computed it once for each
    /// piece that can be held. `make` must give the same vector each time, and be valid as long.
    template <typename Make>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto hold(const Make& make) const {
        detail::held_row<decltype(make(Later{})), Steps, Make> all{{}, make};
        for_each_held([&](const auto& at)
                          CK_TILE_FORCE_INLINE { all.vectors[at.step] = make(at); });
        return all;
    }

    /// Gives each thread the reduction of the row whose pieces are values(piece). `op` is as for
    /// reduce_tile, and Sum has 4, 8 or 16 bytes. The order is fixed, so results repeat.
    template <typename Values, typename Op, typename Sum>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Sum reduce(const Values& values, const Op& op, Sum identity,
                                                   detail::call_site site = detail::here()) const {
        Sum sum = identity;
        for_each([&](const auto& at) CK_TILE_FORCE_INLINE { sum = at.fold(sum, values(at), op); });
        const auto merge = [&](Sum a, Sum b) { return combine_partials(op, a, b); };
        return group().reduce(sum, simple_reduction<Sum, decltype(merge)>{identity, merge}, site);
    }
    /// The same in float, by a ReduceOp.
    template <typename Values, typename Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE float
    reduce(const Values& values, const Op& op, detail::call_site site = detail::here()) const {
        return reduce(values, op, Op::template GetIdentityValue<float>(), site);
    }

    /// Replaces each thread's `state` by the row's, under a reduction object as thread_group takes.
    /// A kernel with no other reduction may be launched with a workspace. If the row is then split,
    /// this returns false in the first launch, and the kernel must return.
    template <typename State, typename Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool
    combine(State& state, const Op& op, detail::call_site site = detail::here()) const {
        const auto slot = [&](index_t i) {
            const long_index_t at = number() * (shape_.partials + 1) + i;
            return ragged_run<State>(
                reinterpret_cast<State*>(shape_.workspace + at * shape_.bytes_of_partial), 1);
        };
        if (is_in(pass::finish)) {
            state = slot(shape_.partials).get(0, site);
            return true;
        }
        if (is_in(pass::merge) || is_in(pass::resume)) {
            state = is_in(pass::resume) ? op.identity() : state;
            CK_TILE_NO_UNROLL
            for (index_t i = place_.thread; i < shape_.partials; i += shape_.threads) {
                state = op.merge(state, slot(i).get(0, site));
            }
        }
        state = group().reduce(state, op, site);
        if ((is_in(pass::reduce) || is_in(pass::merge)) && place_.thread == 0 && exists()) {
            slot(is_in(pass::merge) ? shape_.partials : place_.part).set(0, state, site);
        }
        return !is_in(pass::reduce);
    }

    /// For a condition that is the same in all of a row's threads: whether it holds for any row of
    /// the warp. A branch on that may hold reductions.
    CK_TILE_DEVICE bool any(bool holds, detail::call_site site = detail::here()) const {
        const index_t own = holds && exists() ? 1 : 0;
        return (shape_.threads >= get_warp_size()
                    ? own
                    : lane_group(get_warp_size(), site).sum(own)) != 0;
    }

    /// Returns a team of the same threads that holds nothing, and has pieces of NewWidth. A rare
    /// path takes few registers and little code on it. Of the launches for a row that is split, the
    /// second gives it the whole row, before anything has been written, and the third nothing.
    template <index_t NewWidth = Width>
    CK_TILE_DEVICE auto unheld() const {
        static_assert(Width % NewWidth == 0, "an unheld team's width must divide the kernel's");
        constexpr detail::team_form form{NewWidth, 0, true, Aligned ? fit::aligned : fit::masked, 0,
                                         !Aligned};
        detail::team_shape shape{shape_.threads, group().blocks, shape_.steps * (Width / NewWidth)};
        detail::team_place place = place_;
        if constexpr (has_loose) {
            // Its pieces start at column 0, and take the loose elements too.
            shape.steps += shape_.threads >= most_loose ? 1 : most_loose;
            place.origin = long_index_t{place_.part} * shape.steps * shape.threads * NewWidth;
            place.length = exists() ? max(shape_.n - place.origin, 0) : 0;
        }
        if (is_in(pass::merge)) {
            shape.steps = static_cast<index_t>(
                min(place.length / (shape.threads_of_split * NewWidth) + 1, INT32_MAX));
        } else if (is_in(pass::finish)) {
            shape.steps = 0;
            place.exists = false;
        }
        return row_team<form>(shape, place);
    }

  private:
    template <detail::team_form>
    friend class row_team;
    template <typename, detail::team_form, typename>
    friend class detail::kept_row;

    /// Two vectors may stand before the first piece, and two after the last.
    static constexpr index_t most_loose = 4 * Width;

    template <typename T>
    struct from_memory {
        const T* row;
        float fill;
        index_t ahead;
        detail::call_site site;

        template <typename Piece>
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto operator()(const Piece& at) const {
            // Steps that are not held load one at a time, so each should find its piece in the L2.
            if (!Piece::kIsHeld && ahead > 0) {
                at.prefetch(row, ahead);
            }
            return at.load(row, fill, site);
        }
    };

    template <typename T>
    struct one_ahead {
        from_memory<T> load;
        index_t pitch;
        mutable vector<T> next;

        CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<T> operator()(Held at) const {
            const vector<T> values = next;
            if (at.step + 1 < Steps) {
                at.offset += pitch;
                next = load(at);
            }
            return values;
        }
    };

    /// The inner pieces come first, so that all their loads are in flight when one is waited for.
    template <typename T, std::size_t Count>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_held(vector<T> (&vectors)[Count], const T* row,
                                                       detail::call_site site) const {
        if (Aligned || (target::needs_aligned_vectors && held(0).is_aligned(row))) {
            load_inner<true>(vectors, row, site);
        } else {
            load_inner<false>(vectors, row, site);
        }
        CK_TILE_UNROLL
        for (index_t step = 0; step < Steps; ++step) {
            if (!held(step).is_inner(row)) {
                held(step).load_edge(vectors[step], row, site);
            }
        }
    }

    template <bool IsAligned, typename T, std::size_t Count>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_inner(vector<T> (&vectors)[Count], const T* row,
                                                        detail::call_site site) const {
        if constexpr (target::has_buffer_loads) {
            // AMD has no predicated load, and clang waits for each that has a branch of its own. So
            // they share one, and a piece that is not inner repeats one that is.
            const Held spare = held(Form.fit != fit::masked || held(0).is_inner(row) ? 0 : 1);
            if (spare.is_inner(row)) {
                CK_TILE_UNROLL
                for (index_t step = 0; step < Steps; ++step) {
                    Held at = held(step);
                    at.offset = at.is_inner(row) ? at.offset : spare.offset;
                    at.template load_inner<IsAligned>(vectors[step], row, site);
                }
            }
        } else {
            CK_TILE_UNROLL
            for (index_t step = 0; step < Steps; ++step) {
                if ((Width > 1 || has_step(step)) && held(step).is_inner(row)) {
                    held(step).template load_inner<IsAligned>(vectors[step], row, site);
                }
            }
        }
    }

    /// Only a row with more steps than can be held is shared by several blocks.
    CK_TILE_DEVICE thread_group group() const {
        return {shape_.threads, Form.has_more_steps ? shape_.blocks : 1};
    }
    CK_TILE_DEVICE bool is_in(pass which) const {
        return Form.has_more_steps && shape_.pass == which;
    }
    /// Single elements are too little work for a branch each, so most of those go in fours.
    CK_TILE_DEVICE bool has_step(index_t step) const {
        return (Width > 1 || step < 2 ? step : step < 4 ? 2 : step & -4) < shape_.steps;
    }
    CK_TILE_DEVICE index_t ahead() const { return shape_.prefetches ? 4 * pitch() : 0; }
    /// The columns from one step to the next.
    CK_TILE_DEVICE index_t pitch() const { return shape_.threads * Width; }

    /// Aligned rows have at most 2^30 columns. Theirs count from 0, which makes addresses cheap.
    template <typename Piece>
    CK_TILE_DEVICE Piece piece(index_t step) const {
        const index_t offset = step * pitch() + place_.thread * Width;
        if constexpr (Aligned) {
            const auto origin = static_cast<index_t>(place_.origin);
            return {step, 0, origin + offset, 0, origin + end_};
        } else {
            return {step, place_.origin, offset, place_.first, end_};
        }
    }
    CK_TILE_DEVICE Held held(index_t step) const { return piece<Held>(step); }
    CK_TILE_DEVICE Later later(index_t step) const {
        if constexpr (Form.may_be_huge) {
            const long_index_t before = long_index_t{step} * pitch();
            return {step, place_.origin + before, place_.thread * Width,
                    static_cast<index_t>(max(place_.first - before, 0)),
                    static_cast<index_t>(clamp(place_.length - before, 0, pitch()))};
        } else {
            return piece<Later>(step);
        }
    }
    /// Up to Count steps, from `step` on.
    template <index_t Count = Steps>
    CK_TILE_DEVICE auto part_from(index_t step) const {
        if constexpr (kHoldsAll) {
            return *this;
        } else {
            detail::team_place place = place_;
            place.origin += step * pitch();
            place.first = step == 0 ? place_.first : 0;
            place.length = end_ - step * pitch();
            return row_team<detail::team_form{Width, Count, false, Form.fit}>(
                {.threads = shape_.threads,
                 .steps = min(shape_.steps - step, Count),
                 .prefetches = Count == 1 && shape_.prefetches},
                place);
        }
    }
    /// The part whose only piece is loose element i, if there are so many.
    CK_TILE_DEVICE auto loose_part(index_t i) const {
        const long_index_t column = i < place_.head ? i : shape_.n - place_.loose + i;
        return row_team<detail::team_form{1, 1, false, fit::whole}>(
            {1, 1, 1}, {number(), 0, 0, true, column, 0, i < place_.loose ? 1 : 0});
    }
    /// Calls f(part, i) for each of the thread's.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_loose([[maybe_unused]] const F& f) const {
        if constexpr (has_loose) {
            CK_TILE_NO_UNROLL
            for (index_t i = place_.thread; i < place_.loose; i += shape_.threads) {
                f(loose_part(i), i);
            }
        }
    }

    detail::team_shape shape_;
    detail::team_place place_;
    index_t end_; ///< From the origin to the end of the team's work.
};

} // namespace ck_tile
