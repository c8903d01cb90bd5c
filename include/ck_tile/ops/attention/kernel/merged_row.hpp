// Merging partial results by their LSEs: L = log(sum(exp(L_i))) and O = sum(exp(L_i - L) * O_i).
#pragma once

#include "ck_tile/ops/attention/kernel/sequences.hpp"

namespace ck_tile::attention_impl {

/// One row of each of `count` parts.
template <typename P>
struct row_parts {
    const P* values;
    const float* lses;
    long_index_t value_stride, lse_stride;
    index_t count;
};

/// Each 8 columns of a row go to `ways` neighbouring lanes, which take its parts in turn.
class merge_threads {
  public:
    static constexpr index_t kBlockSize = 128, kColumns = 8;
    /// The parts whose loads a thread has under way at a time.
    static constexpr index_t kPartsInFlight = 4;

    struct place {
        index_t row, column, way;
    };

    /// A row has about `parts` parts.
    CK_TILE_HOST merge_threads(index_t columns, long_index_t parts) {
        while (ways_ < 32 && ways_ * kPartsInFlight < parts) {
            ways_ *= 2;
        }
        per_row_ = fast_divisor(columns / kColumns * ways_);
    }

    CK_TILE_HOST_DEVICE index_t ways() const { return ways_; }
    /// Returns the blocks for this many rows, and the most rows whose threads have a number.
    CK_TILE_HOST index_t blocks(index_t rows) const {
        return integer_divide_ceil(rows * per_row_, kBlockSize);
    }
    CK_TILE_HOST index_t most_rows() const { return (INT32_MAX - kBlockSize) / per_row_; }

    /// The last block's threads may get rows that do not exist.
    CK_TILE_DEVICE place of(index_t block) const {
        const index_t thread = block * kBlockSize + get_thread_id();
        const index_t row = per_row_.divide(thread), rest = thread - row * per_row_;
        return {row, (rest >> integer_log2_floor(ways_)) * kColumns, rest & (ways_ - 1)};
    }

  private:
    index_t ways_ = 1;
    fast_divisor per_row_;
};

/// A thread's columns of one row. The order of its sums is fixed, so results repeat exactly.
class merged_row {
    static constexpr index_t columns = merge_threads::kColumns;

  public:
    CK_TILE_DEVICE merged_row(merge_threads::place own, index_t ways) : own_(own), ways_(ways) {}

    template <typename P>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add(const row_parts<P>& parts) {
        constexpr index_t flight = merge_threads::kPartsInFlight, width = 16 / sizeof(P);
        CK_TILE_NO_UNROLL
        for (index_t first = own_.way; first < parts.count; first += flight * ways_) {
            float lses[flight];
            packed_vector<P> values[flight][columns / width] = {};
            CK_TILE_UNROLL
            for (index_t i = 0; i < flight; ++i) {
                lses[i] = -numeric<float>::infinity();
                if (const index_t part = first + i * ways_; part < parts.count) {
                    lses[i] = element_of(parts.lses, part * parts.lse_stride);
                    const ragged_run<const P> run(
                        parts.values + part * parts.value_stride + own_.column, columns);
                    CK_TILE_UNROLL
                    for (index_t j = 0; j < columns / width; ++j) {
                        values[i][j] = run.load_aligned(j * width);
                    }
                }
            }
            pin_loaded(lses, values);
            CK_TILE_UNROLL
            for (index_t i = 0; i < flight; ++i) {
                if (lses[i] != -numeric<float>::infinity()) {
                    raise_peak(max(peak_, lses[i]));
                    const float weight = weight_of(lses[i]);
                    total_ += weight;
                    CK_TILE_UNROLL
                    for (index_t j = 0; j < columns; ++j) {
                        sums_[j] += weight * values[i][j / width].floats()[j % width];
                    }
                }
            }
        }
    }

    /// All lanes of the warp make this call. It writes nothing if `row` is null, and no LSE if
    /// `lse` is.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(T* row, float* lse) {
        const lane_group lanes(ways_);
        raise_peak(lanes.fold(peak_, [](float a, float b) { return max(a, b); }));
        total_ = lanes.sum(total_);
        const float factor = total_ == 0 ? 0 : 1 / total_;
        constexpr index_t width = 16 / sizeof(T);
        thread_buffer<float, width> results[columns / width];
        CK_TILE_UNROLL
        for (index_t j = 0; j < columns; ++j) {
            results[j / width][j % width] = factor * lanes.sum(sums_[j]);
        }
        if (row == nullptr || own_.way != 0) {
            return;
        }
        CK_TILE_UNROLL
        for (index_t j = 0; j < columns / width; ++j) {
            ragged_run<T>(row + own_.column, columns)
                .store_aligned(j * width, packed_vector<T>::from_floats(results[j]));
        }
        if (lse != nullptr && own_.column == 0) {
            ragged_run<float>(lse, 1).set(0, peak_ + __builtin_logf(total_));
        }
    }

  private:
    CK_TILE_DEVICE float weight_of(float lse) const {
        constexpr float log2_of_e = 1.44269504F;
        return fast_exp2((lse - peak_) * log2_of_e);
    }
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void raise_peak(float peak) {
        const float old = peak_;
        peak_ = peak;
        const float shrink = weight_of(old);
        total_ *= shrink;
        CK_TILE_UNROLL
        for (float& sum : sums_) {
            sum *= shrink;
        }
    }

    merge_threads::place own_;
    index_t ways_;
    /// It starts finite, so that the difference of two peaks is never NaN.
    float peak_ = numeric<float>::lowest();
    float total_ = 0, sums_[columns] = {};
};

} // namespace ck_tile::attention_impl
