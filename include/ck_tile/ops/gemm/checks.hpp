// Checks a GEMM's arguments, and turns them into what its kernels see.
#pragma once

#include "ck_tile/ops/gemm/arguments.hpp"
#include "ck_tile/ops/gemm/job.hpp"

namespace ck_tile::gemm_impl {

inline constexpr argument_checker gemm_check("gemm");

/// Leaves room for a tile past the edge within 32 bits.
CK_TILE_HOST index_t gemm_length(const char* name, long_index_t length) {
    gemm_check.require(0 <= length && length <= 2'000'000'000, name, " must be 0 to 2000000000");
    return static_cast<index_t>(length);
}

/// Checks the strides, and fills in those that are -1. `transposed` comes back true if the matrix
/// is column-major.
template <typename T>
CK_TILE_HOST global_matrix<T> checked_matrix(const char* name, const gemm_matrix<T>& given,
                                             index_t rows, index_t columns, index_t batch) {
    const bool transposed = given.layout == matrix_layout::column_major;
    const index_t lines = transposed ? columns : rows, width = transposed ? rows : columns;
    const bool has_lines = lines > 1 && width > 0 && batch > 0;
    const bool has_batches = lines > 0 && width > 0 && batch > 1;
    const long_index_t stride = given.stride == -1 || !has_lines ? width : given.stride;
    gemm_check.require(stride >= width, name,
                       transposed ? ".stride must be -1 or at least the number of rows"
                                  : ".stride must be -1 or at least the number of columns");
    gemm_check.require(given.batch_stride >= -1 || !has_batches, name,
                       ".batch_stride must be at least -1");
    // Dense batches of a single line are still one stride apart.
    const long_index_t dense = dense_stride(lines, max(given.stride, width));
    // A stride that is never taken must not spoil the alignment.
    return {given.data,
            lines,
            width,
            has_lines ? stride : integer_least_multiple(stride, 16),
            transposed,
            batch,
            !has_batches               ? 0
            : given.batch_stride == -1 ? dense
                                       : given.batch_stride};
}

template <typename T>
CK_TILE_HOST strided_tensor tensor_of(const global_matrix<T>& x) {
    return strided_tensor(x.data, {{x.batches, x.batch_stride}, {x.lines, x.stride}, {x.width, 1}});
}

/// The longest k over which no sum of int8 products can leave int32.
inline constexpr index_t longest_int8_sum = INT32_MAX / (128 * 128);

/// Its constructor throws for a bad argument.
template <typename Args>
class checked_gemm {
    using Form = form_of<Args>;
    using T = typename Form::Element;
    using C = typename Form::Output;

  public:
    gemm_task<T, C> whole;
    gemm_extras<C> extras{};

    CK_TILE_HOST checked_gemm(const Args& args, device_workspace workspace)
        : m_(gemm_length("m", args.m)), n_(gemm_length("n", args.n)), k_(gemm_length("k", args.k)),
          batch_(gemm_length("batch", args.batch)), workspace_(workspace) {
        check_sizes(args);
        const auto a = checked_matrix("a", args.a, a_rows_, k_, batches_without(group_cut::n));
        auto b =
            checked_matrix("b", args.b, k_, Form::has_int4 ? 0 : n_, batches_without(group_cut::m));
        c_ = checked_matrix("c", args.c, m_, n_ / Form::sides, batches_without(group_cut::k));
        gemm_check.require(
            Form::is_symmetric || !c_.transposed,
            "c must be row-major with block scales, a gate, groups, gathered rows or int4 weights");
        gemm_check.tensors({reads("a", tensor_of(a)), reads("b", tensor_of(b)),
                            writes("c", tensor_of(c_)), writes(workspace)});
        check_inputs(args);

        b.transposed = !b.transposed;
        auto c = c_;
        const bool swaps = std::exchange(c.transposed, false);
        if (swaps) {
            std::swap(extras.of_rows, extras.of_columns);
        }
        whole = {
            {swaps ? b : a, swaps ? a : b, swaps ? n_ : m_, swaps ? m_ : n_, k_, batch_}, c, swaps};
        whole.job.second_half = Form::has_gate ? n_ / 2 : 0;
        whole.job.has_int4 = Form::has_int4;
    }

  private:
    CK_TILE_HOST void check_sizes(const Args& args) {
        gemm_check.length("split_k", args.split_k);
        gemm_check.require(reinterpret_cast<std::uintptr_t>(workspace_.data) % 16 == 0,
                           "workspace is not aligned to 16 bytes");
        gemm_check.require(args.split_k <= 1 || !(Form::has_gate || Form::has_groups),
                           "split_k must be 0 or 1 with a gate or groups");
        gemm_check.require(
            !std::is_integral_v<T> || Form::has_block_scales || k_ <= longest_int8_sum,
            "k is limited to 131071 for int8 without block scales, as its sums are int32");
        if constexpr (Form::has_groups) {
            extras.groups = args.options;
            gemm_check.require(
                extras.groups.cut == group_cut::m || !(Form::has_block_scales || Form::has_gate ||
                                                       Form::has_gather || Form::has_int4),
                "groups must cut m with block scales, a gate, gathered rows or int4 weights");
        }
        if constexpr (Form::has_gate) {
            extras.gate = args.options;
            gemm_check.require(n_ % 2 == 0, "n must be even with a gate");
            gemm_check.require(
                n_ % 256 == 0 || !(Form::has_block_scales || Form::has_int4),
                "n must be a multiple of 256 for a gate with block scales or int4 weights");
        }
        if constexpr (Form::has_gather) {
            extras.gather = args.options;
            a_rows_ = gemm_length("source_rows", extras.gather.source_rows);
            gemm_check.require(
                args.a.layout == matrix_layout::row_major && (Form::has_groups || batch_ <= 1),
                "gathered rows need a row-major a, and either groups or a batch of 1");
        }
    }

    /// Whatever is read beside A and B.
    CK_TILE_HOST void check_inputs(const Args& args) {
        const auto check_input = [&](const char* name, const auto* data, long_index_t count) {
            check_read(reads(name, dense_tensor(data, count)).optional());
        };
        if constexpr (requires { args.epilogue.inputs(gemm_sizes{}, check_input); }) {
            args.epilogue.inputs(gemm_sizes{batch_, m_, n_}, check_input);
        }
        if constexpr (Form::has_groups) {
            check_read(reads("ends", dense_tensor(extras.groups.ends, batch_)));
        }
        if constexpr (Form::has_gather) {
            check_read(reads("rows", dense_tensor(extras.gather.rows, m_)));
        }
        if constexpr (Form::has_scales) {
            const gemm_scales& scales = args.options;
            extras.of_rows =
                checked_scale("scales.a", scales.a, scale_per::row, a_rows_, group_cut::m);
            extras.of_columns =
                checked_scale("scales.b", scales.b, scale_per::column, n_, group_cut::n);
        }
        if constexpr (Form::has_block_scales) {
            check_block_scales(args.options);
        }
        if constexpr (Form::has_alpha_beta) {
            check_alpha_beta(args.options);
        }
        if constexpr (Form::has_int4) {
            gemm_check.require(args.b.data == nullptr, "b must be left empty with int4 weights");
            check_weights(args.options);
        }
    }

    /// `line` is what the scale may go by, and `length` is the cut that runs along those lines.
    CK_TILE_HOST scale_array checked_scale(const char* name, const gemm_scale& given,
                                           scale_per line, index_t lines, group_cut length) const {
        const bool by_line = given.per == line;
        gemm_check.require(by_line || given.per == scale_per::tensor, name,
                           line == scale_per::row ? " must be per tensor or per row"
                                                  : " must be per tensor or per column");
        const index_t count = by_line ? lines : 1;
        // The matrix that is cut has one set of scales, unless each group is given a single one.
        const bool is_cut = Form::has_groups && extras.groups.cut == length;
        gemm_check.require(!(is_cut && by_line && given.batch_stride > 0), name,
                           " runs along the length that is cut, so it has no batch_stride");
        const index_t batches = is_cut && given.batch_stride <= 0 ? min(batch_, 1) : batch_;
        const long_index_t batch_stride = batches <= 1               ? 0
                                          : given.batch_stride == -1 ? count
                                                                     : given.batch_stride;
        check_read(reads(name, strided_tensor(given.data, {{batches, batch_stride}, {count, 1}}))
                       .optional());
        return {given.data, count, 1, by_line ? 1 : 0, 0, batch_stride};
    }

    CK_TILE_HOST void check_block_scales(const gemm_block_scales& given) {
        const index_t blocks = integer_divide_ceil(k_, gemm_block_scales::kBlock);
        const index_t across = integer_divide_ceil(n_, gemm_block_scales::kBlock);
        const auto checked = [&](const char* name, const global_matrix<const float>& x,
                                 index_t lines, bool runs_along_k) {
            check_read(reads(name, tensor_of(x)));
            return scale_array{x.data,
                               lines,
                               blocks,
                               runs_along_k ? x.stride : 1,
                               runs_along_k ? 1 : x.stride,
                               x.batch_stride};
        };
        const auto a = checked_matrix("block_scales.a", given.a, a_rows_, blocks,
                                      batches_without(group_cut::n));
        const auto b = checked_matrix("block_scales.b", given.b, blocks, across, batch_);
        extras.of_rows = checked("block_scales.a", a, a_rows_, !a.transposed);
        extras.of_columns = checked("block_scales.b", b, across, b.transposed);
    }

    CK_TILE_HOST void check_alpha_beta(const gemm_alpha_beta<C>& given) {
        extras.alpha = given.alpha;
        extras.beta = given.beta;
        if (given.beta != 0) {
            extras.residual = checked_matrix("residual", given.residual, m_, n_, c_.batches);
            gemm_check.require(extras.residual.transposed == c_.transposed,
                               "residual must have the layout of c");
            check_read(reads("residual", tensor_of(extras.residual)).in_place());
            extras.residual.transposed = false;
        }
    }

    CK_TILE_HOST void check_weights(const int4_weights& given) {
        const int4_layout& layout = given.layout;
        layout.validate(gemm_check);
        gemm_check.require(layout.type == scale_type_of<T>,
                           "the int4 weights' scales must have the type of a");
        gemm_check.require(layout.k == k_ && layout.n == n_,
                           "the int4 weights were packed for another k or n");
        gemm_check.require(
            layout.batch == batch_ || (layout.batch == 1 && !Form::has_groups),
            "the int4 weights must have a matrix for each batch or group, or one for all batches");
        gemm_check.require(reinterpret_cast<std::uintptr_t>(given.packed) % 16 == 0,
                           "the int4 weights are not aligned to 16 bytes");
        check_read(reads("int4_weights.packed",
                         strided_tensor(static_cast<const char*>(given.packed),
                                        {{static_cast<long_index_t>(layout.bytes()), 1}})));
        extras.weights = given;
    }

    CK_TILE_HOST void check_read(const tensor_argument& input) const {
        gemm_check.tensors({writes("c", tensor_of(c_)).in_place(), writes(workspace_), input});
    }

    /// The batches of the matrix that lacks this length. With groups, only that one has several.
    CK_TILE_HOST index_t batches_without(group_cut lacked) const {
        return Form::has_groups && extras.groups.cut != lacked ? min(batch_, 1) : batch_;
    }

    index_t m_, n_, k_, batch_, a_rows_ = m_;
    device_workspace workspace_;
    global_matrix<C> c_; ///< As the user sees it.
};

} // namespace ck_tile::gemm_impl
