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

} // namespace row_tuning

/// A row_plan with fewer teams than rows.
struct summing_plan : row_plan {
    index_t teams;
    long_index_t stride;
    float* partials = nullptr; ///< For each team, a row of `stride` floats for each sum.

    CK_TILE_HOST summing_plan(const row_shape& shape, const row_kernel_facts& kernel)
        : row_plan({shape}, kernel), teams(count_teams(shape, kernel)),
          stride(integer_least_multiple(shape.n, row_vector_size)) {}

    CK_TILE_HOST tile_launch blocks() const {
        return {integer_divide_ceil(teams, teams_of_block), teams_of_block * team.threads};
    }

    /// It does not depend on the rows' alignment, so neither does the workspace. If it is a
    /// multiple of a vector, all of a team's rows are misaligned alike.
    CK_TILE_HOST static index_t count_teams(const row_shape& shape, row_kernel_facts kernel) {
        using namespace row_tuning;
        kernel.is_shifted = false;
        const long_index_t units = kernel.units, threads = row_plan({shape}, kernel).team.threads;
        const long_index_t teams = min(shape.rows(), units * max(resident_threads / threads, 1),
                                       max(shape.rows() / rows_of_team, units));
        const bool is_ragged =
            shape.n % kernel.width != 0 && kernel.width < teams && teams < shape.rows();
        return static_cast<index_t>(is_ragged ? teams & -kernel.width : teams);
    }
    CK_TILE_HOST static std::size_t bytes(const row_shape& shape, const row_kernel_facts& kernel,
                                          index_t sums) {
        return sizeof(float) * count_teams(shape, kernel) * sums *
               integer_least_multiple(shape.n, row_vector_size);
    }
};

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
        const team_shape shape{plan.team.threads, 1, plan.team.steps};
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
            place.part = 0;
            plan.enter<Form>(place, lead);
            return Team(shape, place);
        };
        float* const partials = plan.partials == nullptr || !exists
                                    ? nullptr
                                    : plan.partials + team * plan.stride * Kernel::kColumnSums;
        column_sums<Kernel::kColumnSums, Form> sums(team_at(team), partials, plan.stride);
        CK_TILE_NO_UNROLL
        for (index_t first = 0; first < rows; first += plan.teams) {
            const Team row = team_at(first + team);
            // A team waits for its row's reductions, and meanwhile its next row is on its way.
            if (const index_t next = first + team + plan.teams; exists && next < rows) {
                (prefetch_row(row, matrices, plan.index_of(next)), ...);
                if constexpr (requires { kernel.prefetch(next); }) {
                    kernel.prefetch(next);
                }
            }
            kernel(row, sums, matrices.start_of(plan.index_of(row.number()))...);
        }
        sums.store();
    }
};

/// A block adds up all teams' partial sums of 32 columns, for one of the results.
template <typename W, index_t Count>
struct AddTeamsKernel {
    static constexpr index_t kBlockSize = 512, lanes = get_warp_size(), columns = 32;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    using Layout =
        tile_layout<tile_dim<by::step<4>, by::warp<kBlockSize / lanes>, by::lane<lanes / 8>>,
                    tile_dim<by::lane<8>, by::step<4>>>;

    CK_TILE_DEVICE void operator()(index_t block, const summing_plan& plan,
                                   const array<W*, Count>& results) const {
        const index_t which = block % Count, first = block / Count * columns;
        W* result = nullptr;
        CK_TILE_UNROLL
        for (index_t i = 0; i < Count; ++i) {
            result = i == which ? results[i] : result;
        }
        if (result == nullptr) {
            return;
        }
        const index_t teams = plan.teams, n = static_cast<index_t>(plan.team.n);
        auto sums = make_static_distributed_tensor<float>(Layout{});
        CK_TILE_NO_UNROLL
        for (index_t team = 0; team < teams; team += Layout::get_lengths()[number<0>{}]) {
            const float* const partials = plan.partials + which * plan.stride;
            tile_elementwise_inout(
                [](float& sum, float more) { sum += more; }, sums,
                load_tile(make_padded_window(partials, {teams, n}, plan.stride * Count,
                                             {team, first}, Layout{})));
        }
        store_vector(cast_tile<W>(reduce_tile<0>(sums, ReduceOp::Add{})), result, first, n);
    }
};

} // namespace detail

/// The workspace that launch_column_sums needs for this shape on the current device.
template <typename Kernel>
CK_TILE_HOST std::size_t column_sums_bytes(const row_shape& shape) {
    shape.validate(argument_checker("launch_column_sums"));
    detail::row_kernel_facts facts = detail::row_kernel_traits<Kernel>::facts();
    facts.units = multiprocessor_count();
    return detail::summing_plan::bytes(shape, facts, Kernel::kColumnSums);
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
        detail::summing_plan plan(shape, facts);
        plan.partials = is_wanted ? static_cast<float*>(workspace.data) : nullptr;
        launch_tiles<detail::summing_entry<Kernel, Form>>(stream, plan.blocks(), kernel, plan,
                                                          detail::for_kernel(shape, matrices)...);
        if (is_wanted) {
            using Add = detail::AddTeamsKernel<W, count>;
            launch_tiles<Add>(stream, integer_divide_ceil(shape.n, Add::columns) * count, plan,
                              results);
        }
    };
    detail::with_form<Kernel>({shape}, run, shape.resolved(matrices)...);
}

} // namespace ck_tile
