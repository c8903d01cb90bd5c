// How launch_rows deals rows out to threads and blocks.
#pragma once

#include "ck_tile/block/rows/row_team.hpp"
#include "ck_tile/host/rows/kernel_matrices.hpp"

namespace ck_tile {
namespace detail {

/// They were chosen by timing on Hopper, and serve the other chips too.
namespace row_tuning {

inline constexpr index_t most_threads = 512;
/// The block of teams that are at most a warp.
inline constexpr index_t shared_block = 128;
/// Four vectors are two whole sectors.
inline constexpr index_t fewest_threads = 4;
/// A part of a row that is cut has so many threads.
inline constexpr index_t threads_of_part = 128;
/// With fewer threads for each multiprocessor, rows get more of them, and fewer steps.
inline constexpr index_t busy_threads = 256;
/// From this length on, a misaligned row's pieces start at a multiple of two vectors, so that each
/// warp writes whole sectors.
inline constexpr index_t sector_columns = 1024;

/// The most steps before a cluster shares a row, if no multiprocessor is idle. A block then has
/// 128 KiB. One that reads two matrices twice takes half, or the L2 cache would not hold its rows.
inline constexpr index_t steps_before_cluster = 16;
/// The dynamic LDS that every chip grants without being asked: half of AMD's 64 KiB.
inline constexpr index_t certain_lds_bytes = 32768;
/// A team of a warp or more asks the L2 cache for the row that lies so many bytes of input ahead.
/// That does not pay for a longer row than the second figure, or a smaller job than the third.
inline constexpr index_t ahead_bytes = 2 << 20, longest_ahead = 64 << 10,
                         least_job_ahead = 32 << 20;
/// A thread of a kernel with kAnyWidth holds so many single elements of a misaligned row. With sums
/// of columns it has so many registers that only shorter rows leave room for several teams.
inline constexpr index_t element_steps = 16, most_summed_elements = 2048;

/// A kernel that only reduces gains from fewer threads that live longer. These are its block, the
/// steps that it aims for, and the most before a cluster shares the row.
inline constexpr index_t reducing_threads = 512, reducing_steps = 16, most_reducing_steps = 32;

/// A few rows are split by way of the workspace once a thread would have more steps than this.
inline constexpr index_t steps_before_split = 32;
/// Shorter rows ask for no workspace, since no plan would split them.
inline constexpr index_t split_columns = 8192;
/// The first launch aims for so many blocks in all, of at least so many steps.
inline constexpr index_t split_blocks = 2048, split_steps = 8;
/// The steps of the last launch.
inline constexpr index_t finishing_steps = 16;

} // namespace row_tuning

/// What the plan needs to know of a kernel, and of the device that it runs on.
struct row_kernel_facts {
    index_t steps, width;
    index_t kept_bytes = 0; ///< Of LDS for each column.
    bool only_reduces = false, takes_elements = false, may_split = false, sums_columns = false;
    index_t inputs = 1; ///< The matrices that are read, and whose rows differ.
    piece_fit fit = piece_fit::aligned;
    bool is_shifted = false; ///< Whether the pieces may start at another column than 0.
    index_t units = 1;       ///< Multiprocessors.
    index_t cluster = 1;     ///< The most blocks of one.
    std::size_t lds_bytes = row_tuning::certain_lds_bytes;
};

/// Thread t of part p takes the row's vectors (p * steps + s) * threads + t, for s below steps.
struct row_plan {
    team_shape team;
    fast_divisor threads;
    fast_divisor fastest; ///< The length of the faster digit of a block's number.
    fast_divisor m;
    index_t parts = 1, teams_of_block = 1;
    index_t shift_mask = 0; ///< A row starts up to so many columns into its first piece.
    index_t rows;
    index_t ahead = 0;          ///< Rows, for the prefetch.
    long_index_t first_row = 0; ///< Rows past kMostRows take several launches.

    CK_TILE_HOST row_plan(const row_launch& launch, const row_kernel_facts& kernel)
        : m(static_cast<index_t>(max(launch.shape.m, 1))),
          rows(static_cast<index_t>(launch.shape.rows())) {
        using namespace row_tuning;
        team.n = launch.shape.n;
        team.prefetches = true;
        shift_mask = kernel.is_shifted ? kernel.width - 1 : 0;
        if (launch.may_cut) {
            const index_t aim = steps_to_aim_for(kernel, kernel.steps);
            choose_threads(min(vectors(kernel), threads_of_part * aim), aim, launch.least_threads,
                           threads_of_part, kernel.width);
            deal(kernel, integer_divide_ceil(vectors(kernel), team.threads * aim));
        } else {
            deal_whole_rows(kernel, launch.least_threads);
        }
        if (launch.workspace.data != nullptr && team.steps > steps_before_split &&
            2.0 * rows * parts < split_blocks) {
            split(kernel, launch.workspace);
        }
        argument_checker("launch_rows")
            .require(long_index_t{team.steps} * team.threads * kernel.width <= 1 << 30,
                     "without a workspace, a block's share of a row is limited to 2^30 elements");
        if (kernel.kept_bytes > 0 && team.pass == row_pass::only) {
            // LDS has whole parts, unless it has all.
            const auto room =
                static_cast<index_t>(kernel.lds_bytes / (teams_of_block * team.threads *
                                                         kernel.width * kernel.kept_bytes));
            const index_t wanted = max(team.steps - kernel.steps, 0);
            team.kept_steps = wanted <= room ? wanted : room / kernel.steps * kernel.steps;
        }
    }

    /// Sets `ahead`, for a kernel that reads so many bytes of each row.
    CK_TILE_HOST void look_ahead(long_index_t bytes) {
        using namespace row_tuning;
        if (team.threads >= get_warp_size() && bytes <= longest_ahead &&
            bytes * rows >= least_job_ahead) {
            ahead = static_cast<index_t>(ahead_bytes / bytes);
        }
    }

    /// The plans of the two launches that follow one whose pass is `reduce`.
    CK_TILE_HOST row_plan for_merge() const {
        row_plan plan = *this;
        plan.team.pass = row_pass::merge;
        plan.team.steps = 0;
        plan.parts = 1;
        plan.fastest = fast_divisor(1);
        return plan;
    }
    /// Here the rows are the faster digit, so blocks that run together need the same weights.
    CK_TILE_HOST row_plan for_finish(const row_kernel_facts& kernel) const {
        row_plan plan = *this;
        plan.team.pass = row_pass::finish;
        plan.deal(kernel,
                  integer_divide_ceil(vectors(kernel), team.threads * row_tuning::finishing_steps));
        plan.fastest = fast_divisor(rows);
        return plan;
    }

    CK_TILE_HOST tile_launch blocks(index_t bytes_of_step) const {
        return {long_index_t{parts} * integer_divide_ceil(rows, teams_of_block),
                teams_of_block * team.threads,
                static_cast<std::size_t>(team.kept_steps * teams_of_block * team.threads *
                                         bytes_of_step),
                team.blocks};
    }

    /// Which row and part the calling thread works on. Its columns are left to `enter`.
    template <team_form Form>
    CK_TILE_DEVICE team_place place_of(index_t block) const {
        const index_t slow = fastest.divide(block), fast = block - slow * fastest;
        const index_t local = threads.divide(get_thread_id());
        const bool by_column = Form.has_more_steps && team.pass == row_pass::finish;
        const index_t row = (by_column ? fast : slow) * teams_of_block + local;
        return {.row = row < rows ? row : 0,
                .part = by_column ? slow : fast,
                .thread = get_thread_id() - local * threads,
                .exists = row < rows};
    }
    CK_TILE_DEVICE row_index index_of(long_index_t row) const {
        const index_t batch = m.divide(static_cast<index_t>(row));
        return {static_cast<std::uint32_t>(batch), static_cast<std::uint32_t>(row - batch * m)};
    }
    /// Sets the columns, for a row that starts `lead` elements past a multiple of two vectors.
    template <team_form Form>
    CK_TILE_DEVICE void enter(team_place& place, index_t lead) const {
        constexpr index_t width = Form.width;
        using Column = std::conditional_t<Form.fit == piece_fit::aligned, index_t, long_index_t>;
        Column origin = Column{place.part} * (team.steps * team.threads * width);
        auto end = static_cast<Column>(team.n);
        if constexpr (Form.fit == piece_fit::masked) {
            origin -= lead & shift_mask;
            place.first = place.part == 0 ? lead & shift_mask : 0;
        } else if constexpr (Form.fit == piece_fit::whole) {
            // The last vector is left loose, as the margin that misaligned loads need.
            place.head = -lead & shift_mask;
            const Column body = max(team.n - place.head - width, 0) & -width;
            const bool has_loose = place.exists && place.part == 0 && team.pass != row_pass::merge;
            place.loose = has_loose ? static_cast<index_t>(team.n - body) : 0;
            origin += place.head;
            end = place.head + body;
        }
        place.origin = origin;
        place.length = place.exists ? max(end - origin, 0) : 0;
    }

  protected:
    CK_TILE_HOST long_index_t vectors(const row_kernel_facts& kernel) const {
        return max(kernel.fit == piece_fit::whole
                       ? team.n / kernel.width - 1
                       : integer_divide_ceil(team.n + shift_mask, kernel.width),
                   1);
    }

    /// A small job gives each thread fewer steps, so that it has more threads.
    CK_TILE_HOST index_t steps_to_aim_for(const row_kernel_facts& kernel, index_t most) const {
        const long_index_t busy = long_index_t{row_tuning::busy_threads} * kernel.units;
        return static_cast<index_t>(clamp(rows * vectors(kernel) / busy, 1, most));
    }

    CK_TILE_HOST void deal_whole_rows(const row_kernel_facts& kernel, index_t least_threads) {
        using namespace row_tuning;
        const index_t most = kernel.only_reduces ? reducing_threads : most_threads;
        // The vectors that a block takes before a cluster shares them, which is sooner if there are
        // idle multiprocessors. Clusters whose size is no power of two fill a chip badly.
        const auto share = [&] {
            const bool has_idle = rows <= kernel.units / (2 * team.blocks);
            const bool rereads_two = kernel.kept_bytes == 0 && kernel.inputs > 1;
            return most * (kernel.only_reduces ? most_reducing_steps
                           : has_idle          ? kernel.steps
                                               : steps_before_cluster / (rereads_two ? 2 : 1));
        };
        while (2 * team.blocks <= kernel.cluster && vectors(kernel) > team.blocks * share()) {
            team.blocks *= 2;
        }
        const long_index_t count = integer_divide_ceil(vectors(kernel), team.blocks);
        const index_t aim =
            steps_to_aim_for(kernel, kernel.only_reduces ? reducing_steps : kernel.steps);
        const bool is_busy = kernel.kept_bytes > 0 && aim == kernel.steps;
        choose_threads(count, aim, least_threads,
                       is_busy ? max(keeping_threads(count, aim), least_threads) : most,
                       kernel.width);
        deal(kernel, team.blocks);
    }

    /// With LDS behind the registers, a power of two of threads with more steps is faster than more
    /// threads: they fill a multiprocessor, and share out a row's fixed costs.
    CK_TILE_HOST static index_t keeping_threads(long_index_t count, index_t held) {
        using namespace row_tuning;
        const long_index_t wanted = clamp(count / held * 9 / 8, fewest_threads, most_threads);
        const index_t threads = 1 << integer_log2_floor(wanted);
        // A part and a half, or less, is too little work for those costs.
        const long_index_t steps = integer_divide_ceil(count, threads);
        return threads > get_warp_size() && 2 * steps <= 3 * held ? threads / 2 : threads;
    }

    CK_TILE_HOST void split(const row_kernel_facts& kernel, device_workspace workspace) {
        using namespace row_tuning;
        constexpr index_t count = team_shape::threads_of_split;
        team = {.n = team.n,
                .pass = row_pass::reduce,
                .workspace = static_cast<std::byte*>(workspace.data)};
        choose_threads(count, 1, 1, count, kernel.width);
        deal(kernel, min(long_index_t{split_blocks / rows}, vectors(kernel) / count / split_steps));
        team.partials = parts;
    }

    /// A team is whole warps, or a power of two below one.
    CK_TILE_HOST void choose_threads(long_index_t count, index_t aim, index_t least, index_t most,
                                     index_t width) {
        constexpr index_t lanes = get_warp_size();
        const long_index_t steps = max(aim, integer_divide_ceil(count, most));
        // Single elements need no sectors of their own, and it takes more threads to fill a block.
        const index_t fewest = width == 1 ? 1 : row_tuning::fewest_threads;
        const index_t block = row_tuning::shared_block * (width == 1 ? 2 : 1);
        const auto wanted =
            static_cast<index_t>(max(integer_divide_ceil(count, steps), min(count, fewest), least));
        team.threads =
            wanted > lanes ? integer_least_multiple(wanted, lanes) : next_power_of_two(wanted);
        threads = fast_divisor(team.threads);
        teams_of_block = team.threads > lanes ? 1 : block / team.threads;
    }

    CK_TILE_HOST void deal(const row_kernel_facts& kernel, long_index_t count) {
        shift_mask &= kernel.width - 1;
        const auto steps = [&] {
            return integer_divide_ceil(vectors(kernel), team.threads * count);
        };
        // With one step of masked pieces, a wider shift could leave the first thread with no
        // element.
        if (const long_index_t before = steps(); kernel.is_shifted &&
                                                 team.n >= row_tuning::sector_columns &&
                                                 (before > 1 || kernel.fit == piece_fit::whole)) {
            const index_t narrow = std::exchange(shift_mask, 2 * kernel.width - 1);
            shift_mask = steps() == before ? shift_mask : narrow;
        }
        // Both are far past what a launch accepts.
        team.steps = static_cast<index_t>(min(steps(), INT32_MAX));
        parts = static_cast<index_t>(min(count, INT32_MAX));
        fastest = fast_divisor(parts);
    }
};

} // namespace detail

/// Returns the workspace that speeds up a row kernel on a few very long rows: at most 48 KiB. Only
/// a row past 2^30 elements can need it.
CK_TILE_HOST std::size_t row_workspace_bytes(long_index_t m, long_index_t n) {
    using namespace detail::row_tuning;
    return m > 0 && m < split_blocks / 2 && n >= split_columns
               ? detail::team_shape::bytes_of_partial * (split_blocks + m)
               : 0;
}

} // namespace ck_tile
