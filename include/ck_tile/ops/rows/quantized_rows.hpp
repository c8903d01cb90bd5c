// Where a row operator puts its results if it quantises them, and the checks of that.
#pragma once

#include "ck_tile/host/launch_rows.hpp"

namespace ck_tile {

/// Each value becomes code * scale, where the code is an 8-bit float or int8. A scale brings the
/// largest magnitude of its row or group to the type's largest code.
template <typename Q>
struct quantized_rows {
    row_matrix<Q> codes;
    /// Receives a dense matrix with a row of scales for each row, counted through all batches.
    float* scales = nullptr;
    /// The neighbouring elements that share a scale: 0 for the whole row, or 8, 16, ..., 256.
    index_t group_size = 0;
    /// Optional. n factors, by which the columns are multiplied first.
    const float* smoothing = nullptr;
};

namespace rows_impl {

/// Stands for the Q of an operator that does not quantise.
struct unquantized {};

template <typename Q>
inline constexpr bool quantizes = !std::is_same_v<Q, unquantized>;

/// What a kernel needs of a quantized_rows, beside its row of codes.
struct quantizer {
    float* scales;
    const float* smoothing;
    index_t group_lanes; ///< The threads that hold a group, or 0.
    index_t group_bits, groups;
};

/// A quantized_rows whose sizes have been checked.
template <typename Q>
class checked_codes {
    static_assert(is_any_of<Q, std::int8_t, fp8_ocp_t, bf8_ocp_t, fp8_fnuz_t, bf8_fnuz_t>::value,
                  "rows are quantised to int8 or to an 8-bit float");

  public:
    CK_TILE_HOST checked_codes(const argument_checker& check, const row_shape& shape,
                               const quantized_rows<Q>& given)
        : shape_(shape), given_(given) {
        shape.validate(check);
        const index_t size = given.group_size;
        check.require(size == 0 || (size >= 8 && 256 % size == 0),
                      "group_size must be 0, or a power of two from 8 to 256");
        check.require(shape.n > 0 || size != 0 || shape.rows() == 0,
                      "a row of no elements has no scale");
    }

    CK_TILE_HOST tensor_argument codes() const {
        return writes("codes", shape_.tensor(given_.codes));
    }
    CK_TILE_HOST tensor_argument scales() const {
        return writes("scales", dense_tensor(given_.scales, shape_.rows() * groups()));
    }
    CK_TILE_HOST tensor_argument smoothing() const {
        return reads("smoothing", dense_tensor(given_.smoothing, shape_.n)).optional();
    }

    CK_TILE_HOST row_matrix<Q> matrix() const { return given_.codes; }
    CK_TILE_HOST quantizer for_kernel() const {
        return {given_.scales, given_.smoothing, given_.group_size / row_vector_size,
                integer_log2_floor(max(given_.group_size, 1)), groups()};
    }
    /// `may_cut` says whether the rest of the kernel allows that.
    CK_TILE_HOST row_launch launch(bool may_cut) const {
        // Two threads keep a group of one vector at its columns.
        return {shape_, may_cut && given_.group_size != 0,
                given_.group_size == 0 ? 1 : max(given_.group_size / row_vector_size, 2),
                misalignment<4>(given_.smoothing) == 0};
    }

  private:
    CK_TILE_HOST index_t groups() const {
        return given_.group_size == 0
                   ? 1
                   : static_cast<index_t>(integer_divide_ceil(shape_.n, given_.group_size));
    }

    row_shape shape_;
    quantized_rows<Q> given_;
};

/// The same members, for an operator that does not quantise.
template <>
class checked_codes<unquantized> {
  public:
    CK_TILE_HOST checked_codes(const argument_checker&, const row_shape& shape,
                               const quantized_rows<unquantized>&)
        : shape_(shape) {}

    CK_TILE_HOST static tensor_argument codes() {
        return reads("", strided_tensor(matrix().data)).optional();
    }
    CK_TILE_HOST static tensor_argument scales() { return codes(); }
    CK_TILE_HOST static tensor_argument smoothing() { return codes(); }
    CK_TILE_HOST static row_matrix<std::int8_t> matrix() { return {}; }
    CK_TILE_HOST static quantizer for_kernel() { return {}; }
    CK_TILE_HOST row_launch launch(bool may_cut) const { return {shape_, may_cut}; }

  private:
    row_shape shape_;
};

} // namespace rows_impl
} // namespace ck_tile
