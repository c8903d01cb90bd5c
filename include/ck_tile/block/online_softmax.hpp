// The softmax of rows that arrive a tile of columns at a time, as attention's scores do.
#pragma once

#include "ck_tile/block/reduce/reduce_tile.hpp"
#include "ck_tile/block/tile_vectors.hpp"

namespace ck_tile {

/// Scores is a tile of floats whose rows each lie in one warp. All lanes make each call.
///
///     online_softmax<Scores> softmax(scale);
///     for (...) {
///         softmax.weigh(scores);     // scores become weights
///         softmax.rescale(out);      // what was summed so far follows them
///         Gemm{}(out, cast_tile<bf16_t>(scores), values);
///     }
///     map_rows(out, multiplies{}, softmax.totals().factors);
///
/// A weight is exp(scale * (score - peak)), where `peak` is an earlier score of the row. The peak
/// moves only when a weight would pass 2^8, which fp16 still holds. So most tiles need neither the
/// rows' maxima nor a rescaling, which are a third of the instructions.
template <detail::tile Scores>
class online_softmax {
  public:
    using Rows = per_row<float, Scores>;
    static_assert(
        !detail::warp_stage<Rows>::is_needed,
        "each row of an online_softmax lies in one warp: give its block GEMM an NWarp of 1");

    struct row_totals {
        Rows factors; ///< 1 over the sum of a row's weights, or 0 if all are 0.
        Rows sums, peaks;
        float scale;

        /// Returns each row's log(sum(exp(scale * score))). It is minus infinity for no weight.
        CK_TILE_DEVICE Rows log_sum_exp() const {
            return tile_elementwise_in(
                [&](float sum, float peak) { return peak * scale + __builtin_logf(sum); }, sums,
                peaks);
        }
    };

    /// `scale` is positive.
    CK_TILE_DEVICE explicit online_softmax(float scale) : scale_(scale) {
        set_tile(peaks_, -numeric<float>::infinity());
        set_tile(limits_, -1.0F);
    }

    /// Replaces the scores by their weights. A score of minus infinity gets 0.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void weigh(Scores& scores,
                                                   detail::call_site site = detail::here()) {
        const float factor = scale_ * log2_of_e;
        auto offsets = tile_elementwise_in([&](float peak) { return peak * factor; }, peaks_);
        Rows greatest = make_per_row(scores, -0.0F);
        take_greatest(greatest, scores, greater_bits{});
        has_moved_ = warp_any(passes_limit(greatest), site);
        if (has_moved_) {
            move_peaks(scores, maxima_of(scores, greatest, site), offsets, site);
        }
        map_rows(
            scores,
            [&](float score, float offset) {
                return fast_exp2(__builtin_fmaf(score, factor, -offset));
            },
            offsets);
        block_tile_reduce(sums_, scores, sequence<1>{}, ReduceOp::Add{});
    }

    /// Call it once after each `weigh`, for a tile that holds sums over the earlier weights.
    template <detail::tile Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void rescale(Tile& sums) const {
        if (has_moved_) {
            map_rows(sums, multiplies{}, shrinks_);
        }
    }

    /// Returns the totals of the weights so far.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE row_totals
    totals(detail::call_site site = detail::here()) const {
        Rows sums = sums_;
        join_partials(sums, ReduceOp::Add{}, {}, site);
        return {tile_elementwise_in([](float sum) { return sum == 0 ? 0 : fast_rcp(sum); }, sums),
                sums, peaks_, scale_};
    }

  private:
    static constexpr float log2_of_e = 1.44269504F;
    /// In powers of two: the largest weight, and the largest offset whose rounding does not matter.
    static constexpr float headroom = 8, largest_offset = 1024;

    /// Four scores meet each other first, which shortens the chain of dependent instructions.
    template <typename Greater>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void take_greatest(Rows& rows, const Scores& scores,
                                                                  const Greater& greater) {
        if constexpr (Scores::get_thread_buffer_size() / Rows::get_thread_buffer_size() % 4 == 0) {
            detail::reduce_in_thread<4>(
                rows, scores, sequence<1>{}, [&](float row, float a, float b, float c, float d) {
                    return greater(row, greater(a, greater(b, greater(c, d))));
                });
        } else {
            block_tile_reduce(rows, scores, sequence<1>{}, greater);
        }
    }

    /// Floats order as their bits do if one of them is not negative, and both chip families take
    /// the greatest of three integers in one instruction. -0 is the least.
    struct greater_bits {
        CK_TILE_DEVICE float operator()(float a, float b) const {
            return bit_cast<float>(max(bit_cast<index_t>(a), bit_cast<index_t>(b)));
        }
    };

    /// A negative limit is always passed.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool passes_limit(const Rows& greatest) const {
        bool passes = false;
        tile_elementwise_inout(
            [&](float score, float limit) { passes |= greater_bits{}(score, 0) > limit; }, greatest,
            limits_);
        return passes;
    }

    /// Returns each row's maximum. It is what greater_bits has found, unless that is negative.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Rows maxima_of(const Scores& scores, Rows greatest,
                                                              detail::call_site site) {
        join_partials(greatest, greater_bits{}, {}, site);
        bool is_negative = false;
        tile_elementwise_inout([&](float score) { is_negative |= bit_cast<index_t>(score) < 0; },
                               greatest);
        if (warp_any(is_negative, site)) {
            set_tile(greatest, -numeric<float>::infinity());
            take_greatest(greatest, scores, ReduceOp::FastMax{});
            join_partials(greatest, ReduceOp::FastMax{}, {}, site);
        }
        return greatest;
    }

    /// Makes each peak the greatest score of its row so far.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void move_peaks(Scores& scores, const Rows& maxima,
                                                        Rows& offsets, detail::call_site site) {
        const float factor = scale_ * log2_of_e;
        // A peak that is too large to round as an offset is subtracted from the scores first.
        Rows subtracted;
        bool subtracts = false;
        tile_elementwise_inout(
            [&](float maximum, float& peak, float& shrink, float& sum, float& limit, float& offset,
                float& first) {
                maximum = max(maximum, peak);
                const float base = maximum == -numeric<float>::infinity() ? 0 : maximum;
                const bool is_large = __builtin_fabsf(base * factor) > largest_offset;
                shrink = fast_exp2((peak - base) * factor);
                sum *= shrink;
                peak = maximum;
                limit = is_large ? -1 : maximum + headroom * fast_rcp(factor);
                offset = is_large ? 0 : base * factor;
                first = is_large ? base : 0;
                subtracts |= is_large;
            },
            maxima, peaks_, shrinks_, sums_, limits_, offsets, subtracted);
        if (warp_any(subtracts, site)) {
            map_rows(scores, [](float score, float base) { return score - base; }, subtracted);
        }
    }

    float scale_;
    Rows peaks_, limits_;
    Rows sums_{}; ///< Each lane's own part.
    Rows shrinks_{};
    bool has_moved_ = false;
};

} // namespace ck_tile
