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

/// Each 4 columns of a row go to `ways` lanes of a warp, which take its parts in turn. Neighbouring
/// lanes have neighbouring columns.
class merge_threads {
  public:
    static constexpr index_t kBlockSize = 128, kColumns = 4;
    /// The parts whose loads a thread has under way at a time.
    static constexpr index_t kPartsInFlight = 10;

    struct place {
        index_t row, column, way, ways;
    };

    /// A row has about `parts` parts.
    CK_TILE_HOST merge_threads(index_t columns, long_index_t parts) : per_row_(columns / kColumns) {
        while (log_ways_ < 3 && kPartsInFlight << log_ways_ < parts) {
            ++log_ways_;
        }
    }

    /// Returns the blocks for this many rows, and the most rows whose threads have a number.
    CK_TILE_HOST index_t blocks(index_t rows) const {
        return integer_divide_ceil(rows * per_row_ << log_ways_, kBlockSize);
    }
    CK_TILE_HOST index_t most_rows() const {
        return (INT32_MAX - kBlockSize) / (per_row_ << log_ways_);
    }

    /// The last block's threads may get rows that do not exist.
    CK_TILE_DEVICE place of(index_t block) const {
        constexpr index_t log_lanes = integer_log2_floor(get_warp_size());
        const index_t thread = block * kBlockSize + get_thread_id(),
                      log_width = log_lanes - log_ways_;
        const index_t quad = (thread >> log_lanes << log_width) + (thread & ((1 << log_width) - 1));
        const index_t row = per_row_.divide(quad);
        return {row, (quad - row * per_row_) * kColumns, get_lane_id() >> log_width,
                1 << log_ways_};
    }

  private:
    fast_divisor per_row_;
    index_t log_ways_ = 0;
};

/// A thread's columns of one row. The order of its sums is fixed, so results repeat exactly.
class merged_row {
    static constexpr index_t columns = merge_threads::kColumns;

  public:
    CK_TILE_DEVICE explicit merged_row(merge_threads::place own) : own_(own) {}

    template <typename P>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void add(const row_parts<P>& parts) {
        constexpr index_t flight = merge_threads::kPartsInFlight;
        constexpr float empty = -numeric<float>::infinity();
        CK_TILE_NO_UNROLL
        for (index_t first = own_.way; first < parts.count; first += flight * own_.ways) {
            // In place of a part that is not there, the first is loaded again, with no branch.
            float lses[flight];
            packed_vector<P, columns> values[flight];
            CK_TILE_UNROLL
            for (index_t i = 0; i < flight; ++i) {
                const index_t part =
                    first + i * own_.ways < parts.count ? first + i * own_.ways : first;
                lses[i] = load_element(parts.lses, part * parts.lse_stride);
                values[i] = ragged_run<const P>(
                                parts.values + own_.column + part * parts.value_stride, columns)
                                .template load_aligned<columns>(0);
            }
            pin_loaded(lses, values);
            float peak = sums_.peak;
            CK_TILE_UNROLL
            for (index_t i = 0; i < flight; ++i) {
                lses[i] = first + i * own_.ways < parts.count ? lses[i] : empty;
                peak = max(peak, lses[i]);
            }
            sums_ = sums_.at(peak);
            CK_TILE_UNROLL
            for (index_t i = 0; i < flight; ++i) {
                const float weight = weight_of(lses[i], peak);
                const auto floats = values[i].floats();
                sums_.total += weight;
                CK_TILE_UNROLL
                for (index_t j = 0; j < columns; ++j) {
                    sums_.values[j] += lses[i] == empty ? 0 : weight * floats[j];
                }
            }
        }
    }

    /// All lanes of the warp make this call. It writes nothing if `row` is null, and no LSE if
    /// `lse` is.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(T* row, float* lse) {
        sync_warp();
        CK_TILE_NO_UNROLL
        for (index_t ways = own_.ways, distance = get_warp_size() / 2; ways > 1;
             ways /= 2, distance /= 2) {
            const weighted_sums other = warp_shuffle(sums_, get_lane_id() ^ distance);
            const float peak = max(sums_.peak, other.peak);
            sums_ = sums_.at(peak).plus(other.at(peak));
        }
        if (row == nullptr || own_.way != 0) {
            return;
        }
        const float factor = sums_.total == 0 ? 0 : fast_rcp(sums_.total);
        CK_TILE_UNROLL
        for (float& value : sums_.values) {
            value *= factor;
        }
        ragged_run<T>(row + own_.column, columns)
            .store_aligned(0, packed_vector<T, columns>::from_floats(sums_.values));
        if (lse != nullptr && own_.column == 0) {
            ragged_run<float>(lse, 1).set(0, sums_.peak + __builtin_logf(sums_.total));
        }
    }

  private:
    CK_TILE_DEVICE static float weight_of(float lse, float peak) {
        constexpr float log2_of_e = 1.44269504F;
        return fast_exp2((lse - peak) * log2_of_e);
    }

    /// The sums of some parts' weights and weighted values, where an LSE of `peak` weighs 1.
    struct weighted_sums {
        float peak, total;
        thread_buffer<float, columns> values;

        CK_TILE_DEVICE weighted_sums at(float higher) const {
            const float shrink = weight_of(peak, higher);
            return {
                higher,
                total * shrink,
                {values[0] * shrink, values[1] * shrink, values[2] * shrink, values[3] * shrink}};
        }
        CK_TILE_DEVICE weighted_sums plus(const weighted_sums& other) const {
            return {peak,
                    total + other.total,
                    {values[0] + other.values[0], values[1] + other.values[1],
                     values[2] + other.values[2], values[3] + other.values[3]}};
        }
    };

    merge_threads::place own_;
    /// The peak starts finite, so that the difference of two is never NaN.
    weighted_sums sums_{numeric<float>::lowest(), 0, {}};
};

} // namespace ck_tile::attention_impl
