// Launching a row kernel that also sums down the columns, as the gradient of a norm's weights does.
//
// The kernel has kColumnSums, and `operator()(row, sums, pointers...)`, where `sums` is a
// column_sums. Each team takes many rows, and a second kernel adds up the teams in a fixed order.
// An optional `prefetch(row)` is called with the number of the team's next row.
#pragma once

#include "ck_tile/block/reduce/reduce_tile.hpp"
#include "ck_tile/block/rows/column_sums.hpp"
#include "ck_tile/block/tile_vectors.hpp"
#include "ck_tile/host/launch_rows.hpp"

namespace ck_tile {
namespace detail {

namespace row_tuning {

/// The threads that a multiprocessor is taken to run at once.
inline constexpr index_t resident_threads = 512;
/// With so many rows for each team, the partial sums add little to the traffic. But a small job
/// still gets a team for each multiprocessor.
inline constexpr index_t rows_of_team = 16;
/// The team of a part of a row that is split.
inline constexpr index_t threads_of_slab = 256;
/// More teams than this are added up in two launches.
inline constexpr index_t teams_of_slice = 1024;
/// Up to so many are added up by one thread.
inline constexpr index_t few_teams = 32;

} // namespace row_tuning

/// A row_plan with fewer teams than rows. If its rows are split, each part of them has so many.
struct summing_plan : row_plan {
    index_t teams;
    long_index_t stride;
    float* partials = nullptr; ///< For each team, a row of `stride` floats for each sum.

    CK_TILE_HOST summing_plan(const row_shape& shape, const row_kernel_facts& kernel, bool splits)
        : row_plan({shape}, kernel), stride(integer_least_multiple(shape.n, row_vector_size)) {
        using namespace row_tuning;
        if (splits) {
            choose_threads(threads_of_slab, 1, 1, threads_of_slab, kernel.width);
            deal(kernel, integer_divide_ceil(vectors(kernel), threads_of_slab * kernel.steps));
            team.pass = row_pass::reduce;
            team.partials = parts;
        }
        const long_index_t units = kernel.units;
        const long_index_t wanted = min(units * max(resident_threads / team.threads, 1) / parts,
                                        max(shape.rows() / rows_of_team, units / parts));
        // With a multiple of a vector of teams, all of a team's rows are misaligned alike.
        const index_t unit = kernel.is_shifted ? kernel.width : 1;
        teams = static_cast<index_t>(min(max(wanted & -unit, unit), shape.rows()));
    }

    CK_TILE_HOST tile_launch blocks() const {
        return {long_index_t{parts} * integer_divide_ceil(teams, teams_of_block),
                teams_of_block * team.threads};
    }

    /// The workspace has the teams' sums, and then the partial results of the rows that are split.
    CK_TILE_HOST std::size_t bytes_of_sums(index_t sums) const {
        return sizeof(float) * teams * sums * stride;
    }
    CK_TILE_HOST std::size_t bytes(index_t sums) const {
        const long_index_t slots = team.partials > 0 ? long_index_t{rows} * (team.partials + 1) : 0;
        return bytes_of_sums(sums) + slots * team_shape::bytes_of_partial;
    }

    /// A row that a team cannot hold would have its sums in memory, which takes far longer than to
    /// read the row twice.
    CK_TILE_HOST static bool should_split(const row_shape& shape, const row_kernel_facts& kernel) {
        return kernel.may_split && shape.n > row_tuning::most_threads * kernel.steps * kernel.width;
    }
};

/// nvcc would find the start of a row again for each of its pieces.
template <typename T>
CK_TILE_DEVICE T* pinned_start(const matrix_of_rows<T>& x, row_index at) {
    return pin_address(x.start_of(at));
}
template <typename T>
CK_TILE_DEVICE T* pinned_start(const one_row<T>& x, row_index) {
    return x.data;
}

template <typename Kernel, team_form Form>
struct summing_entry : row_kernel_traits<Kernel> {
    static_assert(Form.fit != piece_fit::whole,
                  "a kernel with column sums has neither kKeptBytes nor kOnlyReduces");

    template <typename... Matrices>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(index_t block, const Kernel& kernel,
                                                        const summing_plan& plan,
                                                        const Matrices&... matrices) const {
        constexpr index_t width = Form.width;
        using Team = row_team<Form>;
        team_place place = plan.place_of<Form>(block);
        const auto team = static_cast<index_t>(place.row), rows = plan.rows;
        const bool exists = place.exists && team < plan.teams;
        // The team keeps the columns that suit its first row.
        const index_t lead =
            Form.fit == piece_fit::aligned
                ? 0
                : leading_address(matrices.start_of(plan.index_of(team))...) % width;
        const auto team_at = [&](index_t row) CK_TILE_FORCE_INLINE {
            place.exists = exists && row < rows;
            place.row = place.exists ? row : 0;
            place.part = Form.has_more_steps ? place.part : 0;
            plan.enter<Form>(place, lead);
            return Team(plan.team, place);
        };
        float* const partials = plan.partials == nullptr || !exists
                                    ? nullptr
                                    : plan.partials + team * plan.stride * Kernel::kColumnSums;
        column_sums<Kernel::kColumnSums, Form> sums(team_at(team), partials, plan.stride);
        CK_TILE_NO_UNROLL
        for (index_t first = 0; first < rows; first += plan.teams) {
            const Team row = team_at(first + team);
            // A team waits for its row's reductions, and meanwhile its next row is on its way.
            if (const index_t next = first + team + plan.teams;
                exists && next < rows &&
                (place.thread == 0 || !target::has_bulk_prefetch ||
                 plan.team.threads < get_warp_size())) {
                row.prefetch(row_to_prefetch(matrices, plan.index_of(next))...);
                if constexpr (requires { kernel.prefetch(next); }) {
                    kernel.prefetch(next);
                }
            }
            kernel(row, sums, pinned_start(matrices, plan.index_of(row.number()))...);
        }
        sums.store();
    }
};

/// The teams that one launch adds up: every `step`-th, in slices of `each`.
struct team_slices {
    index_t step, each, count;
};

/// A block adds up one slice's partial sums of 32 columns, for one of the results. If there are
/// several slices, each total takes the place of its first team's sums. With FewTeams, each thread
/// has columns of its own.
template <typename W, index_t Count, bool FewTeams>
struct AddTeamsKernel {
    static constexpr index_t kBlockSize = 512, lanes = get_warp_size(),
                             columns = FewTeams ? 4 * kBlockSize : 32;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    using Warps = by::warp<kBlockSize / lanes>;
    using Layout = std::conditional_t<
        FewTeams, tile_layout<tile_dim<by::step<8>>, tile_dim<Warps, by::lane<lanes>, by::step<4>>>,
        tile_layout<tile_dim<by::step<4>, Warps, by::lane<lanes / 8>>,
                    tile_dim<by::lane<8>, by::step<4>>>>;

    CK_TILE_DEVICE void operator()(index_t block, const summing_plan& plan, team_slices slices,
                                   const array<W*, Count>& results) const {
        const index_t which = block % Count, slice = block / Count % slices.count;
        const index_t first = block / Count / slices.count * columns;
        W* result = nullptr;
        CK_TILE_UNROLL
        for (index_t i = 0; i < Count; ++i) {
            result = i == which ? results[i] : result;
        }
        if (result == nullptr) {
            return;
        }
        const index_t teams =
            min(integer_divide_ceil(plan.teams, slices.step) - slice * slices.each, slices.each);
        const auto n = static_cast<index_t>(plan.team.n);
        float* const partials = plan.partials + (slice * slices.each * Count + which) * plan.stride;
        auto sums = make_static_distributed_tensor<float>(Layout{});
        CK_TILE_NO_UNROLL
        for (index_t team = 0; team < teams; team += Layout::get_lengths()[number<0>{}]) {
            tile_elementwise_inout([](float& sum, float more) { sum += more; }, sums,
                                   load_tile(make_padded_window(partials, {teams, n},
                                                                plan.stride * Count * slices.step,
                                                                {team, first}, Layout{})));
        }
        const auto totals = reduce_tile<0>(sums, ReduceOp::Add{});
        if (slices.count > 1) {
            store_vector(totals, partials, first, n);
        } else {
            store_vector(cast_tile<W>(totals), result, first, n);
        }
    }

    CK_TILE_HOST static void launch(hipStream_t stream, const summing_plan& plan,
                                    const array<W*, Count>& results) {
        const auto add = [&](team_slices slices) {
            launch_tiles<AddTeamsKernel>(
                stream, integer_divide_ceil(plan.team.n, columns) * Count * slices.count, plan,
                slices, results);
        };
        constexpr index_t each = row_tuning::teams_of_slice;
        const index_t count = max(integer_divide_ceil(plan.teams, each), 1);
        add({1, each, count});
        if (count > 1) {
            add({each, count, 1});
        }
    }
};

} // namespace detail

/// The workspace that launch_column_sums needs for this shape on the current device.
template <typename Kernel>
CK_TILE_HOST std::size_t column_sums_bytes(const row_shape& shape) {
    shape.validate(argument_checker("launch_column_sums"));
    // It covers each form, so that it does not depend on the rows' alignment.
    std::size_t most = 0;
    for (const std::uintptr_t address : {16, 1}) {
        const auto measure = [&](auto, const detail::row_kernel_facts& facts) {
            const bool splits = detail::summing_plan::should_split(shape, facts);
            most = max(most, detail::summing_plan(shape, facts, splits).bytes(Kernel::kColumnSums));
        };
        detail::with_form<Kernel>({shape}, measure,
                                  row_matrix<char>{reinterpret_cast<char*>(address), 0, 0});
    }
    return most;
}

/// Runs kernel(row, sums, pointers...) for each row, and stores each of its sums to n elements of
/// `results`, unless that one is null. The same arguments give the same bits on one device. If any
/// result is wanted, the workspace has column_sums_bytes and is aligned to 16 bytes, or the call
/// throws std::invalid_argument.
template <typename Kernel, typename W, typename... Matrices>
CK_TILE_HOST void launch_column_sums(hipStream_t stream, const row_shape& shape,
                                     const Kernel& kernel,
                                     const array<W*, Kernel::kColumnSums>& results,
                                     device_workspace workspace, const Matrices&... matrices) {
    constexpr index_t count = Kernel::kColumnSums;
    const std::size_t bytes = column_sums_bytes<Kernel>(shape);
    bool is_wanted = false;
    for (W* const result : results) {
        is_wanted |= result != nullptr;
    }
    argument_checker("launch_column_sums")
        .require(!is_wanted || bytes == 0 ||
                     (workspace.data != nullptr && workspace.bytes >= bytes &&
                      reinterpret_cast<std::uintptr_t>(workspace.data) % 16 == 0),
                 "the workspace must have column_sums_bytes, and be aligned to 16 bytes");
    if (shape.n == 0) {
        return;
    }
    const auto run = [&]<detail::team_form Form>(detail::form_constant<Form>,
                                                 const detail::row_kernel_facts& facts) {
        const bool splits = is_wanted && detail::summing_plan::should_split(shape, facts);
        detail::summing_plan plan(shape, facts, splits);
        const auto start = [&] {
            launch_tiles<detail::summing_entry<Kernel, Form>>(
                stream, plan.blocks(), kernel, plan, detail::for_kernel(shape, matrices)...);
        };
        if (splits) {
            plan.team.workspace =
                static_cast<std::byte*>(workspace.data) + plan.bytes_of_sums(count);
            start();
            plan.team.pass = detail::row_pass::resume;
        }
        plan.partials = is_wanted ? static_cast<float*>(workspace.data) : nullptr;
        start();
        if (is_wanted && plan.teams <= detail::row_tuning::few_teams) {
            detail::AddTeamsKernel<W, count, true>::launch(stream, plan, results);
        } else if (is_wanted) {
            detail::AddTeamsKernel<W, count, false>::launch(stream, plan, results);
        }
    };
    detail::with_form<Kernel>({shape}, run, shape.resolved(matrices)...);
}

} // namespace ck_tile
