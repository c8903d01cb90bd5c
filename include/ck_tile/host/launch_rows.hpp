// Launching a kernel that is written for one row.
//
// The kernel is a struct with `operator()(row, pointers...) const`, where `row` is a row_team, and
// each pointer is the start of that row in one of the launch's matrices. It may have:
//
//   kSteps        The vectors of a tensor that a thread holds. The default is 4.
//   kWidth        The elements of a vector: 8, the default, or 4, which suits floats.
//   kMinBlocks    The blocks of 512 threads that must fit on a multiprocessor. The default is 1.
//   kKeptBytes    If it passes over the row by `keep`, the bytes of an element that it keeps.
//   kPrefetches   True to have later rows brought into the L2 cache, where one instruction does it.
//   kAnyWidth     True if it names no width. Misaligned rows may then have pieces of one element.
//   kOnlyReduces  True if it reads each row once, by for_each_part, and writes none.
#pragma once

#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/host/rows/row_plan.hpp"

namespace ck_tile {
namespace detail {

template <typename Kernel>
struct row_kernel_traits {
    static constexpr index_t kBlockSize = row_tuning::most_threads;
    static constexpr index_t kMinBlocks = min_blocks_of_kernel<Kernel>(1);
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr row_kernel_facts facts() {
        row_kernel_facts found{4, row_vector_size};
        if constexpr (requires { Kernel::kSteps; }) {
            found.steps = Kernel::kSteps;
        }
        if constexpr (requires { Kernel::kWidth; }) {
            found.width = Kernel::kWidth;
        }
        if constexpr (requires { Kernel::kKeptBytes; }) {
            found.kept_bytes = Kernel::kKeptBytes;
        }
        if constexpr (requires { Kernel::kOnlyReduces; }) {
            found.only_reduces = Kernel::kOnlyReduces;
        }
        found.takes_elements = requires { requires Kernel::kAnyWidth; };
        found.sums_columns = requires { Kernel::kColumnSums; };
        found.may_split = requires { requires Kernel::kMaySplit; };
        return found;
    }
    CK_TILE_HOST_DEVICE static constexpr bool prefetches() {
        if constexpr (requires { Kernel::kPrefetches; }) {
            return Kernel::kPrefetches;
        }
        return false;
    }
    static_assert(facts().steps >= 1 && (facts().width == 4 || facts().width == 8),
                  "a row kernel's kSteps is at least 1, and its kWidth 4 or 8");
};

/// Pieces are aligned to the first matrix that is written, or else to the first that is read, since
/// a misaligned store costs more than a load. Returns that row's address in elements.
template <typename... Ts>
CK_TILE_HOST_DEVICE std::uintptr_t leading_address(Ts*... rows) {
    std::uintptr_t written = 0, read = 0;
    const auto consider = [&]<typename T>(T* row) {
        std::uintptr_t& found = std::is_const_v<T> ? read : written;
        found = found != 0 ? found : reinterpret_cast<std::uintptr_t>(row) / sizeof(T);
    };
    (consider(rows), ...);
    return written != 0 ? written : read;
}

/// Returns the row to prefetch of a matrix that is read and whose rows differ, or else null.
template <typename T>
CK_TILE_DEVICE const T* row_to_prefetch(const matrix_of_rows<const T>& x, row_index at) {
    return x.start_of(at);
}
template <typename Matrix>
CK_TILE_DEVICE const char* row_to_prefetch(const Matrix&, row_index) {
    return nullptr;
}

/// The bytes that such a prefetch asks for in each column.
template <typename T>
CK_TILE_HOST index_t bytes_read(const matrix_of_rows<const T>& x) {
    return x.data != nullptr ? sizeof(T) : 0;
}
template <typename Matrix>
CK_TILE_HOST index_t bytes_read(const Matrix&) {
    return 0;
}

template <typename Kernel, team_form Form>
struct row_entry : row_kernel_traits<Kernel> {
    template <typename... Matrices>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(index_t block, const Kernel& kernel,
                                                        const row_plan& plan,
                                                        const Matrices&... matrices) const {
        team_place place = plan.place_of<Form>(block);
        const row_index at = plan.index_of(place.row);
        plan.enter<Form>(place, Form.fit == piece_fit::aligned
                                    ? 0
                                    : leading_address(matrices.start_of(at)...) % (2 * Form.width));
        if (row_entry::prefetches() && target::has_bulk_prefetch && place.thread == 0 &&
            plan.ahead > 0 && place.row + plan.ahead < plan.rows) {
            const row_index later = plan.index_of(place.row + plan.ahead);
            row_team<Form>(plan.team, place).prefetch(row_to_prefetch(matrices, later)...);
        }
        place.row += plan.first_row;
        kernel(row_team<Form>(plan.team, place), matrices.start_of(at)...);
    }
};

/// Whether every row starts at a multiple of a vector's parts.
template <index_t Width, typename T>
CK_TILE_HOST bool has_aligned_rows(const row_matrix<T>& x) {
    constexpr index_t each = row_vector<remove_cv_t<T>, Width>::kAlignment;
    return x.data == nullptr ||
           (misalignment<each>(x.data) == 0 && (x.stride | x.batch_stride) % each == 0);
}

template <team_form Form>
struct form_constant {};

/// Calls launch(form_constant<form>{}, facts) with the form that suits the rows. Rows that are
/// aligned and short have the leanest. A kernel that works in parts has one for other aligned rows.
template <typename Kernel, typename Launch, typename... Ts>
CK_TILE_HOST void with_form(const row_launch& rows, const Launch& launch,
                            const row_matrix<Ts>&... matrices) {
    constexpr row_kernel_facts kernel = row_kernel_traits<Kernel>::facts();
    constexpr index_t width = kernel.width, steps = kernel.steps, kept = kernel.kept_bytes;
    constexpr bool has_parts = kept > 0 || kernel.only_reduces;
    row_kernel_facts facts = kernel;
    facts.units = multiprocessor_count();
    const long_index_t n = rows.shape.n;
    const bool start_aligned = (has_aligned_rows<width>(matrices) && ...);
    if (start_aligned && rows.has_aligned_pointers && n % width == 0 &&
        n <= row_shape::kMostColumns) {
        if constexpr (!kernel.only_reduces) {
            if (rows.may_cut || n <= row_tuning::most_threads * steps * width) {
                facts.kept_bytes = 0;
                return launch(
                    form_constant<team_form{width, steps, false, piece_fit::aligned, kept}>{},
                    facts);
            }
        }
        if constexpr (has_parts || kernel.takes_elements) {
            return launch(form_constant<team_form{width, steps, true, piece_fit::aligned, kept}>{},
                          facts);
        }
    }
    if constexpr (kernel.takes_elements) {
        using namespace row_tuning;
        constexpr team_form elements{1, element_steps, false, piece_fit::aligned, kept};
        const index_t longest =
            kernel.sums_columns ? most_summed_elements : most_threads * element_steps;
        if (rows.least_threads == 1 && n <= longest) {
            facts.width = 1;
            facts.steps = element_steps;
            facts.kept_bytes = 0;
            return launch(form_constant<elements>{}, facts);
        }
    }
    constexpr piece_fit fit = has_parts ? piece_fit::whole : piece_fit::masked;
    facts.fit = fit;
    facts.is_shifted = !start_aligned && rows.least_threads == 1 && n >= 2 * width;
    // What is left to such a kernel is mostly long, and would gain little from holding more.
    constexpr index_t held = kernel.takes_elements && !kernel.sums_columns ? min(steps, 2) : steps;
    facts.steps = held;
    launch(form_constant<team_form{width, held, true, fit, kept}>{}, facts);
}

CK_TILE_HOST void validate(const row_launch& launch) {
    constexpr argument_checker check("launch_rows");
    const row_shape& shape = launch.shape;
    // Only batches need a row's number in 32 bits.
    row_shape{shape.batch == 1 ? min(shape.m, 1) : shape.m, min(shape.n, 1), shape.batch}.validate(
        check);
    check.require(launch.least_threads >= 1 && 32 % launch.least_threads == 0,
                  "least_threads must be a power of two up to 32");
    check.require(1.0 * shape.rows() * max(shape.n, 1) <= max_tensor_bytes,
                  "there may be at most 2^40 elements");
}

/// Asks the device only about what rows of this length could use, since each question takes time.
template <typename Entry, typename Kernel, typename... Matrices>
CK_TILE_HOST void ask_device(row_kernel_facts& facts, const row_launch& launch) {
    using namespace row_tuning;
    const long_index_t columns = launch.shape.n + (facts.is_shifted ? facts.width : 0);
    const index_t held =
        facts.only_reduces ? reducing_threads * most_reducing_steps : most_threads * facts.steps;
    if (!launch.may_cut &&
        (columns > held * facts.width || columns * facts.kept_bytes > certain_lds_bytes)) {
        facts.lds_bytes = facts.kept_bytes > 0
                              ? available_dynamic_lds<Entry, Kernel, row_plan, Matrices...>(
                                    target::dynamic_lds_budget)
                              : 0;
        facts.cluster = max_cluster_size<Entry, Kernel, row_plan, Matrices...>(facts.lds_bytes);
    }
}

template <team_form Form, typename Kernel, typename... Matrices>
CK_TILE_HOST const char* launch_in_form(hipStream_t stream, const row_launch& launch,
                                        row_kernel_facts facts, long_index_t first_row,
                                        const Kernel& kernel, const Matrices&... matrices) {
    using Entry = row_entry<Kernel, Form>;
    const auto start = [&](const row_plan& plan) {
        launch_tiles<Entry>(stream, plan.blocks(Form.width * Form.kept_bytes), kernel, plan,
                            matrices...);
    };
    if constexpr (Form.has_more_steps) {
        ask_device<Entry, Kernel, Matrices...>(facts, launch);
    }
    facts.inputs = (0 + ... + (bytes_read(matrices) > 0 ? 1 : 0));
    row_plan plan(launch, facts);
    plan.first_row = first_row;
    if (row_kernel_traits<Kernel>::prefetches() && Form.width > 1 && !launch.may_cut) {
        plan.look_ahead(launch.shape.n * (0 + ... + bytes_read(matrices)));
    }
    start(plan);
    if (plan.team.pass == row_pass::only) {
        return plan.team.blocks > 1 ? "cluster" : "block";
    }
    start(plan.for_merge());
    if (!facts.only_reduces) {
        start(plan.for_finish(facts));
    }
    return "split";
}

} // namespace detail

/// Returns the workspace for a row_launch: `given`, or none if these rows cannot use one. It throws
/// through `check` if they can, and it is neither null nor fit for them.
CK_TILE_HOST device_workspace checked_row_workspace(const argument_checker& check,
                                                    const row_shape& shape,
                                                    device_workspace given) {
    const std::size_t useful = row_workspace_bytes(shape.rows(), shape.n);
    check.require(
        useful == 0 || given.data == nullptr ||
            (given.bytes >= useful && reinterpret_cast<std::uintptr_t>(given.data) % 16 == 0),
        "workspace must be null, or be aligned to 16 and hold row_workspace_bytes(m, n)");
    return useful > 0 ? given : device_workspace{};
}

/// Runs kernel(row, pointers...) for each row, and does not wait. It throws std::invalid_argument
/// for a shape past the limits. Returns what shared a row: "block", "cluster" or "split", or with
/// no rows "none".
template <typename Kernel, typename... Matrices>
CK_TILE_HOST const char* launch_rows(hipStream_t stream, row_launch launch, const Kernel& kernel,
                                     const Matrices&... matrices) {
    using namespace detail;
    validate(launch);
    const row_shape shape = launch.shape;
    launch.workspace =
        checked_row_workspace(argument_checker("launch_rows"), shape, launch.workspace);
    const char* method = "none";
    for (long_index_t first = 0; first < shape.rows(); first += row_shape::kMostRows) {
        launch.shape.m = min(shape.m - first, row_shape::kMostRows);
        const auto run = [&]<team_form Form>(form_constant<Form>, const row_kernel_facts& facts) {
            method = launch_in_form<Form>(stream, launch, facts, first, kernel,
                                          for_kernel(shape, matrices, first)...);
        };
        with_form<Kernel>(launch, run, shape.resolved(matrices)...);
    }
    return method;
}

} // namespace ck_tile
