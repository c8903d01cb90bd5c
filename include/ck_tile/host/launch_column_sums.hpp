// Launching a row kernel that also sums down the columns, as the gradient of a norm's weights does.
//
// The kernel has kColumnSums, and `operator()(row, sums, pointers...)`, where `sums` is a
// column_sums. Each team takes many rows, and a second kernel adds up the teams in a fixed order.
#pragma once

#include "ck_tile/block/reduce/reduce_tile.hpp"
#include "ck_tile/block/rows/column_sums.hpp"
#include "ck_tile/block/tile_vectors.hpp"
#include "ck_tile/host/launch_rows.hpp"

namespace ck_tile {
namespace detail {

/// A row_plan with fewer teams than rows. None of these numbers has been timed yet.
struct summing_plan : row_plan {
    /// The threads that a multiprocessor is taken to run at once.
    static constexpr index_t resident_threads = 1024;
    /// With so many rows for each team, the partial sums add little to the traffic. But a small job
    /// still gets a team for each multiprocessor.
    static constexpr index_t rows_of_team = 16;

    long_index_t rows, stride;
    float* partials = nullptr; ///< For each team, a row of `stride` floats for each sum.

    CK_TILE_HOST summing_plan(const row_shape& shape, index_t held_steps)
        : row_plan({shape}, held_steps), rows(shape.rows()),
          stride(integer_least_multiple(shape.n, row_vector_size)) {
        const long_index_t units = multiprocessor_count();
        teams = min(rows, units * (resident_threads / threads), max(rows / rows_of_team, units));
    }
    CK_TILE_HOST std::size_t bytes(index_t sums) const {
        return sizeof(float) * teams * sums * stride;
    }
};

template <typename Kernel, bool Aligned>
struct summing_entry : row_kernel_traits<Kernel> {
    template <typename... Ts>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(index_t block, const Kernel& kernel,
                                                        const summing_plan& plan,
                                                        const row_matrix<Ts>&... matrices) const {
        using Team = row_team<summing_entry::steps, Aligned>;
        const index_t team = plan.team_of(block);
        const bool exists = team < plan.teams;
        float* const partials = plan.partials == nullptr || !exists
                                    ? nullptr
                                    : plan.partials + team * plan.stride * Kernel::kColumnSums;
        column_sums<Kernel::kColumnSums, summing_entry::steps, Aligned> sums(
            Team(plan.place_of(team, exists)), partials, plan.stride);
        const auto rows = static_cast<index_t>(plan.rows), teams = static_cast<index_t>(plan.teams);
        CK_TILE_NO_UNROLL
        for (index_t first = 0; first < rows; first += teams) {
            const Team row(plan.place_of(first + team, exists && first + team < rows));
            // A team waits for its row's reductions, and meanwhile its next row is on its way.
            if (const index_t next = first + team + teams; exists && next < rows) {
                (prefetch_row(row, plan.start_of(matrices, next), matrices), ...);
            }
            kernel(row, sums, plan.start_of(matrices, row.number())...);
        }
        sums.store();
    }

    template <typename Team, typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    prefetch_row([[maybe_unused]] const Team& team, T* row,
                 [[maybe_unused]] const row_matrix<T>& matrix) {
        if (std::is_const_v<T> && !target::has_buffer_loads && row != nullptr &&
            (matrix.stride | matrix.batch_stride) != 0) {
            team.for_each([&]<typename Piece>(const Piece& at) CK_TILE_FORCE_INLINE {
                if (Piece::kIsHeld && at.has()) {
                    prefetch_global(row + at.column);
                }
            });
        }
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
        const auto teams = static_cast<index_t>(plan.teams);
        auto sums = make_static_distributed_tensor<float>(Layout{});
        CK_TILE_NO_UNROLL
        for (index_t team = 0; team < teams; team += Layout::get_lengths()[number<0>{}]) {
            const float* const partials = plan.partials + which * plan.stride;
            tile_elementwise_inout(
                [](float& sum, float more) { sum += more; }, sums,
                load_tile(make_padded_window(partials, {teams, plan.n}, plan.stride * Count,
                                             {team, first}, Layout{})));
        }
        store_vector(cast_tile<W>(reduce_tile<0>(sums, ReduceOp::Add{})), result, first, plan.n);
    }
};

} // namespace detail

/// The workspace that launch_column_sums needs for this shape on the current device.
template <typename Kernel>
CK_TILE_HOST std::size_t column_sums_bytes(const row_shape& shape) {
    detail::validate({shape});
    return detail::summing_plan(shape, detail::row_kernel_traits<Kernel>::steps)
        .bytes(Kernel::kColumnSums);
}

/// Runs kernel(row, sums, pointers...) for each row, and stores each of its sums to n elements of
/// `results`, unless that one is null. The same arguments give the same bits on one device. If any
/// result is wanted, the workspace has column_sums_bytes and is aligned to 16 bytes, or the call
/// throws std::invalid_argument.
template <typename Kernel, typename W, typename... Ts>
CK_TILE_HOST void
launch_column_sums(hipStream_t stream, const row_shape& shape, const Kernel& kernel,
                   const array<W*, Kernel::kColumnSums>& results, device_workspace workspace,
                   const row_matrix<Ts>&... matrices) {
    constexpr index_t count = Kernel::kColumnSums;
    detail::validate({shape});
    detail::summing_plan plan(shape, detail::row_kernel_traits<Kernel>::steps);
    bool is_wanted = false;
    for (W* const result : results) {
        is_wanted |= result != nullptr;
    }
    if (is_wanted && plan.bytes(count) > 0) {
        argument_checker("launch_column_sums")
            .require(workspace.data != nullptr && workspace.bytes >= plan.bytes(count) &&
                         reinterpret_cast<std::uintptr_t>(workspace.data) % 16 == 0,
                     "the workspace must have column_sums_bytes, and be aligned to 16 bytes");
        plan.partials = static_cast<float*>(workspace.data);
    }
    if (shape.n == 0) {
        return;
    }
    if (detail::has_whole_vectors({shape}, shape.resolved(matrices)...)) {
        launch_tiles<detail::summing_entry<Kernel, true>>(stream, plan.blocks(), kernel, plan,
                                                          shape.resolved(matrices)...);
    } else {
        launch_tiles<detail::summing_entry<Kernel, false>>(stream, plan.blocks(), kernel, plan,
                                                           shape.resolved(matrices)...);
    }
    if (is_wanted) {
        using Add = detail::AddTeamsKernel<W, count>;
        launch_tiles<Add>(stream, integer_divide_ceil(shape.n, Add::columns) * count, plan,
                          results);
    }
}

} // namespace ck_tile
