// The threads that work on one row of a length that is known only at run time.
//
// They take its vectors in turn, so a thread has one *piece* of the row in each step. What a kernel
// loads or computes for the first Steps stays in registers. For a longer row's other pieces, it is
// loaded or computed again at each use.
#pragma once

#include "ck_tile/block/reduce/group_reduce.hpp"
#include "ck_tile/block/rows/row_vector.hpp"

namespace ck_tile {

/// A thread's vector in one step. It may lie partly or wholly past the row's end.
template <bool IsHeld, bool Aligned>
struct row_piece {
    static constexpr bool kIsHeld = IsHeld;
    index_t step;
    index_t column; ///< Of its first element.
    index_t end;    ///< The column at which the team's work ends.

    /// Whether element i is part of the row.
    CK_TILE_DEVICE bool has(index_t i = 0) const { return column + (Aligned ? 0 : i) < end; }

    /// Returns the piece of the row that starts at `row`, or `fill` if that is null. Elements past
    /// the end have no meaning.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE row_vector<T>
    load(const T* row, float fill = 0, detail::call_site site = detail::here()) const {
        row_vector<T> vector{thread_buffer<float, row_vector_size>(fill)};
        if (row != nullptr && has()) {
            vector.template load<Aligned>({row, end}, column, site);
        }
        return vector;
    }
    /// Stores floats, rounded to T, or a row_vector of T. Nothing is written past the end, or to a
    /// row that is null.
    template <typename T, typename Values>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(T* row, const Values& values,
                                                   detail::call_site site = detail::here()) const {
        if (row != nullptr && has()) {
            row_vector<T>(values).template store<Aligned>({row, end}, column, site);
        }
    }

    /// Returns `sum` after sum = op(sum, element) for each of the vector's elements in the row.
    template <typename Sum, typename Vector, typename Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Sum fold(Sum sum, const Vector& vector,
                                                 const Op& op) const {
        const auto values = detail::unpacked(vector);
        Sum all = sum;
        CK_TILE_UNROLL
        for (index_t i = 0; i < row_vector_size; ++i) {
            all = Aligned || has(i) ? op(all, values[i]) : all;
        }
        return has() ? all : sum;
    }
};

namespace detail {

/// What row_team::hold returns. Calling it with a piece gives that piece's vector.
template <typename Vector, index_t Steps, typename Make>
struct held_row {
    Vector vectors[max(Steps, 1)];
    Make make;

    template <typename Piece>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Vector operator()(const Piece& at) const {
        if constexpr (Piece::kIsHeld) {
            return vectors[at.step];
        } else {
            return make(at);
        }
    }
};

template <typename T>
struct piece_loader {
    const T* row;
    float fill;
    call_site site;

    template <typename Piece>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE row_vector<T> operator()(const Piece& at) const {
        return at.load(row, fill, site);
    }
};

/// A thread's place in its team, and the team's in the launch.
struct team_place {
    index_t row, thread, threads, steps;
    index_t begin, end; ///< The team's columns. Past the last row there are none.
};

} // namespace detail

/// What launch_rows gives a kernel. All threads of a block make each call, in the same order.
template <index_t Steps, bool Aligned>
class row_team {
    using Held = row_piece<true, Aligned>;
    using Later = row_piece<false, Aligned>;

  public:
    CK_TILE_DEVICE explicit row_team(const detail::team_place& place) : place_(place) {}

    /// The row's number, counted through all batches.
    CK_TILE_DEVICE index_t number() const { return place_.row; }
    /// True in one thread of each row.
    CK_TILE_DEVICE bool leads() const {
        return place_.thread == 0 && place_.begin == 0 && exists();
    }
    /// False for a team past the last row, which is there only to fill its block. It loads and
    /// stores nothing, and its number is 0.
    CK_TILE_DEVICE bool exists() const { return place_.end > 0; }

    /// Calls f(piece) for each step.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each(const F& f) const {
        if constexpr (Steps > 0) {
            CK_TILE_UNROLL
            for (index_t step = 0; step < Steps; ++step) {
                if (step < place_.steps) {
                    f(Held{step, column_of(step), place_.end});
                }
            }
        }
        CK_TILE_NO_UNROLL
        for (index_t step = Steps; step < place_.steps; ++step) {
            f(Later{step, column_of(step), place_.end});
        }
    }

    /// Starts all the loads of a row that can be held, and returns it as `hold` does.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto load(const T* row, float fill = 0,
                                                  detail::call_site site = detail::here()) const {
        detail::held_row<row_vector<T>, Steps, detail::piece_loader<T>> held{{}, {row, fill, site}};
        if constexpr (Aligned && target::has_buffer_loads) {
            // AMD has no predicated load, and clang waits for each that has a branch of its own.
            // So they share one, and a piece past the end repeats the thread's first.
            const bool loads = row != nullptr && column_of(0) < place_.end;
            CK_TILE_UNROLL
            for (index_t step = 0; step < Steps; ++step) {
                held.vectors[step] = row_vector<T>{thread_buffer<float, row_vector_size>(fill)};
            }
            if (loads) {
                CK_TILE_UNROLL
                for (index_t step = 0; step < Steps; ++step) {
                    const index_t at = column_of(column_of(step) < place_.end ? step : 0);
                    held.vectors[step].template load<true>({row, place_.end}, at, site);
                }
            }
        } else {
            CK_TILE_UNROLL
            for (index_t step = 0; step < Steps; ++step) {
                held.vectors[step] = held.make(Held{step, column_of(step), place_.end});
            }
        }
        return held;
    }

    /// Returns a function of a piece that gives make(piece), and has computed it once for each
    /// piece that can be held. `make` must give the same vector each time, and be valid as long.
    template <typename Make>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto hold(const Make& make) const {
        detail::held_row<decltype(make(Later{})), Steps, Make> held{{}, make};
        if constexpr (Steps > 0) {
            CK_TILE_UNROLL
            for (index_t step = 0; step < Steps; ++step) {
                if (step < place_.steps) {
                    held.vectors[step] = make(Held{step, column_of(step), place_.end});
                }
            }
        }
        return held;
    }

    /// Gives each thread the reduction of the row whose pieces are values(piece). `op` is as for
    /// reduce_tile, and Sum has 4, 8 or 16 bytes. The order is fixed, so results repeat.
    template <typename Values, typename Op, typename Sum>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Sum reduce(const Values& values, const Op& op, Sum identity,
                                                   detail::call_site site = detail::here()) const {
        Sum sum = identity;
        for_each([&](const auto& at) CK_TILE_FORCE_INLINE { sum = at.fold(sum, values(at), op); });
        const auto merge = [&](Sum a, Sum b) { return combine_partials(op, a, b); };
        return thread_group{place_.threads}.reduce(
            sum, simple_reduction<Sum, decltype(merge)>{identity, merge}, site);
    }
    /// The same in float, by a ReduceOp.
    template <typename Values, typename Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE float
    reduce(const Values& values, const Op& op, detail::call_site site = detail::here()) const {
        return reduce(values, op, Op::template GetIdentityValue<float>(), site);
    }

    /// For a condition that is the same in all of a row's threads: whether it holds for any row of
    /// the warp. A branch on that may hold reductions.
    CK_TILE_DEVICE bool any(bool holds, detail::call_site site = detail::here()) const {
        const index_t own = holds && exists() ? 1 : 0;
        return (place_.threads >= get_warp_size()
                    ? own
                    : lane_group(get_warp_size(), site).sum(own)) != 0;
    }

    /// Returns the same team, holding nothing. A rare path takes few registers and little code on
    /// it.
    CK_TILE_DEVICE row_team<0, Aligned> unheld() const { return row_team<0, Aligned>(place_); }

  private:
    CK_TILE_DEVICE index_t column_of(index_t step) const {
        return place_.begin + (step * place_.threads + place_.thread) * row_vector_size;
    }

    detail::team_place place_;
};

} // namespace ck_tile
