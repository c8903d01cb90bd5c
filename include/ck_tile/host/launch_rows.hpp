// Launching a kernel that is written for one row.
//
// The kernel is a struct with `operator()(row, pointers...) const`, where `row` is a row_team, and
// each pointer is the start of that row in one of the launch's matrices. It may have:
//
//   kSteps      The vectors of a tensor that a thread holds. The default is 4.
//   kMinBlocks  The blocks of 512 threads that must fit on a multiprocessor. The default is 1.
#pragma once

#include "ck_tile/block/rows/row_team.hpp"
#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/host/launch_tiles.hpp"

namespace ck_tile {

/// Row i of batch b starts at data + b * batch_stride + i * stride, and -1 stands for the dense
/// stride. A null matrix gives null rows.
template <typename T>
struct row_matrix {
    T* data = nullptr;
    long_index_t stride = -1, batch_stride = -1;
};

/// Returns the matrix that has the same row throughout, such as a norm's weights.
template <typename T>
CK_TILE_HOST row_matrix<T> in_each_row(T* data) {
    return {data, 0, 0};
}

/// `batch` matrices of m rows of n elements.
struct row_shape {
    static constexpr long_index_t kMostRows = 2'000'000'000, kMostColumns = 1 << 30;
    long_index_t m = 0, n = 0, batch = 1;

    CK_TILE_HOST long_index_t rows() const { return m * batch; }

    /// Throws through `check` for a length that is negative or past the limits.
    CK_TILE_HOST void validate(const argument_checker& check) const {
        check.length("m", m);
        check.length("n", n);
        check.length("batch", batch);
        check.require(max(1.0 * m * batch, 1.0 * m, 1.0 * batch) <= kMostRows && n <= kMostColumns,
                      "there may be at most 2000000000 rows in all, of at most 2^30 elements");
    }
    /// Returns the matrix with its -1s filled in. A stride that is never taken becomes 0.
    template <typename T>
    CK_TILE_HOST row_matrix<T> resolved(const row_matrix<T>& x) const {
        const long_index_t stride = x.stride == -1 ? n : x.stride;
        return {x.data, m > 1 ? stride : 0,
                batch <= 1             ? 0
                : x.batch_stride == -1 ? dense_stride(m, stride)
                                       : x.batch_stride};
    }
    /// For an argument_checker.
    template <typename T>
    CK_TILE_HOST strided_tensor tensor(const row_matrix<T>& x) const {
        const row_matrix<T> whole = resolved(x);
        return strided_tensor(x.data, {{batch, whole.batch_stride}, {m, whole.stride}, {n, 1}});
    }
};

/// A shape, and what the kernel allows or needs.
struct row_launch {
    row_shape shape;
    /// Whether a long row may be cut among teams, because the kernel reduces no whole row.
    bool may_cut = false;
    /// A power of two up to 32. So many neighbouring lanes then have neighbouring pieces.
    index_t least_threads = 1;
    /// False if the kernel makes pointers of its own to rows that may not start at 16 bytes.
    bool has_aligned_pointers = true;
};

namespace detail {

/// How rows are dealt out. None of these numbers has been timed yet.
struct row_plan {
    static constexpr index_t most_threads = 512;
    /// The block of teams that are at most a warp.
    static constexpr index_t shared_block = 128;
    /// Four vectors are two whole sectors.
    static constexpr index_t fewest_threads = 4;
    /// A piece of a row that is cut has so many threads.
    static constexpr index_t threads_of_part = 128;
    /// With fewer threads for each multiprocessor, rows get more of them, and fewer steps.
    static constexpr index_t busy_threads = 512;

    fast_divisor threads, parts, m;
    index_t steps, n;
    index_t teams_of_block;
    long_index_t teams;

    CK_TILE_HOST row_plan(const row_launch& launch, index_t held_steps)
        : m(static_cast<index_t>(max(launch.shape.m, 1))), n(static_cast<index_t>(launch.shape.n)) {
        constexpr index_t lanes = get_warp_size();
        const long_index_t rows = launch.shape.rows();
        const index_t vectors = max(integer_divide_ceil(n, row_vector_size), 1);
        const long_index_t busy = long_index_t{busy_threads} * multiprocessor_count();
        const auto aim = static_cast<index_t>(clamp(rows * vectors / busy, 1, held_steps));
        const index_t most = launch.may_cut ? threads_of_part : most_threads;
        const index_t wanted = clamp(integer_divide_ceil(vectors, aim),
                                     max(min(vectors, fewest_threads), launch.least_threads), most);
        index_t count = integer_least_multiple(wanted, lanes);
        while (count / 2 >= wanted) {
            count /= 2;
        }
        steps = integer_divide_ceil(vectors, count);
        steps = launch.may_cut ? min(steps, aim) : steps;
        threads = fast_divisor(count);
        parts = fast_divisor(integer_divide_ceil(vectors, count * steps));
        teams_of_block = count > lanes ? 1 : shared_block / count;
        teams = rows * parts;
    }

    CK_TILE_HOST tile_launch blocks() const {
        return {integer_divide_ceil(teams, teams_of_block), teams_of_block * threads};
    }

    CK_TILE_DEVICE index_t team_of(index_t block) const {
        return block * teams_of_block + threads.divide(get_thread_id());
    }
    /// For a number that counts the parts of all rows.
    CK_TILE_DEVICE team_place place_of(index_t number, bool exists) const {
        number = exists ? number : 0;
        const index_t row = parts.divide(number), share = steps * threads * row_vector_size;
        const index_t begin = (number - row * parts) * share;
        return {row,     get_thread_id() - threads.divide(get_thread_id()) * threads,
                threads, steps,
                begin,   exists ? min(begin + share, n) : 0};
    }
    template <typename T>
    CK_TILE_DEVICE T* start_of(const row_matrix<T>& x, index_t row) const {
        const index_t batch = m.divide(row);
        return x.data == nullptr ? nullptr
                                 : x.data + (batch * x.batch_stride + (row - batch * m) * x.stride);
    }
};

template <typename Kernel>
struct row_kernel_traits {
    static constexpr index_t kBlockSize = row_plan::most_threads;
    static constexpr index_t kMinBlocks = min_blocks_of_kernel<Kernel>(1);
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t steps = [] {
        if constexpr (requires { Kernel::kSteps; }) {
            return Kernel::kSteps;
        } else {
            return 4;
        }
    }();
};

template <typename Kernel, bool Aligned>
struct row_entry : row_kernel_traits<Kernel> {
    template <typename... Ts>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(index_t block, const Kernel& kernel,
                                                        const row_plan& plan,
                                                        const row_matrix<Ts>&... matrices) const {
        const index_t team = plan.team_of(block);
        const row_team<row_entry::steps, Aligned> row(plan.place_of(team, team < plan.teams));
        kernel(row, plan.start_of(matrices, row.number())...);
    }
};

/// Whether every row of every matrix is whole, aligned vectors.
template <typename... Ts>
CK_TILE_HOST bool has_whole_vectors(const row_launch& launch, const row_matrix<Ts>&... matrices) {
    const auto is_aligned = []<typename T>(const row_matrix<T>& x) {
        constexpr index_t each = row_vector<remove_cv_t<T>>::kAlignment;
        return x.data == nullptr ||
               (misalignment<each>(x.data) == 0 && (x.stride | x.batch_stride) % each == 0);
    };
    return launch.has_aligned_pointers && launch.shape.n % row_vector_size == 0 &&
           (is_aligned(matrices) && ...);
}

CK_TILE_HOST void validate(const row_launch& launch) {
    constexpr argument_checker check("launch_rows");
    launch.shape.validate(check);
    check.require(launch.least_threads >= 1 && 32 % launch.least_threads == 0,
                  "least_threads must be a power of two up to 32");
    check.require(1.0 * launch.shape.rows() * launch.shape.n <= max_tensor_bytes,
                  "there may be at most 2^40 elements");
}

} // namespace detail

/// Runs kernel(row, pointers...) for each row, and does not wait. It compiles the kernel twice: for
/// rows of whole, aligned vectors, and for any. Rows of no elements run nothing. It throws
/// std::invalid_argument for a shape past the limits.
template <typename Kernel, typename... Ts>
CK_TILE_HOST void launch_rows(hipStream_t stream, const row_launch& launch, const Kernel& kernel,
                              const row_matrix<Ts>&... matrices) {
    detail::validate(launch);
    const row_shape& shape = launch.shape;
    if (shape.rows() == 0 || shape.n == 0) {
        return;
    }
    const detail::row_plan plan(launch, detail::row_kernel_traits<Kernel>::steps);
    if (plan.teams > row_shape::kMostRows) {
        throw std::length_error(
            "launch_rows: the rows would be cut into more than 2000000000 parts");
    }
    if (detail::has_whole_vectors(launch, shape.resolved(matrices)...)) {
        launch_tiles<detail::row_entry<Kernel, true>>(stream, plan.blocks(), kernel, plan,
                                                      shape.resolved(matrices)...);
    } else {
        launch_tiles<detail::row_entry<Kernel, false>>(stream, plan.blocks(), kernel, plan,
                                                       shape.resolved(matrices)...);
    }
}

} // namespace ck_tile
