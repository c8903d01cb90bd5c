// Reducing one value per thread over a group whose size is known only at run time.
//
// The `reduce` members take a reduction object, whose results are a T of 4, 8 or 16 bytes:
//   identity()             gives the result of no elements;
//   merge(a, b)            joins two results, and is associative and commutative;
//   across(value, lanes)   is optional, and joins a lane_group faster than a merge for each step.
#pragma once

#include "ck_tile/block/reduce/engine.hpp"

namespace ck_tile {

/// Each `size` neighbouring lanes of a warp, where `size` is a power of two up to the warp size.
/// All lanes of the warp make each call, unless the size is 1.
class lane_group {
  public:
    CK_TILE_DEVICE explicit lane_group(index_t size, detail::call_site site = detail::here())
        : size_(size), site_(site) {
        if (detail::checks_every_access &&
            (size < 1 || size > get_warp_size() || !is_power_of_two_integer(size))) {
            detail::stop("the size of a lane_group must be a power of two up to the warp size");
        }
    }

    CK_TILE_DEVICE index_t size() const { return size_; }

    /// Returns the value of the group's first lane.
    template <typename T>
    CK_TILE_DEVICE T first(T value) const {
        return detail::across_lanes(value, [&](std::uint32_t word) {
            return detail::arch::shuffle_all(word, get_lane_id() & -size_, site_);
        });
    }
    /// Gives each lane the merge of its group's values. merge(a, b) is commutative.
    template <typename T, typename Merge>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE T fold(T value, const Merge& merge) const {
        return detail::butterfly<true, 1>(value, size_, merge, site_);
    }
    /// Gives each lane the sum of its group's values.
    template <typename T>
    CK_TILE_DEVICE T sum(T value) const {
        return fold(value, plus<T>{});
    }
    /// Gives each lane the sum of its own value and those of its group's earlier lanes.
    template <typename T>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE T running_sum(T value) const {
        const index_t lane = get_lane_id();
        CK_TILE_UNROLL
        for (index_t bit = 0; bit < 6; ++bit) {
            if (const index_t distance = 1 << bit; distance < size_) {
                const T earlier = detail::across_lanes(value, [&](std::uint32_t word) {
                    return detail::arch::shuffle_all(word, max(lane - distance, 0), site_);
                });
                value = (lane & (size_ - 1)) >= distance ? earlier + value : value;
            }
        }
        return value;
    }
    /// Gives each lane its group's result under a reduction object.
    template <typename T, typename Op>
    CK_TILE_DEVICE T reduce(T value, const Op& op) const {
        if constexpr (requires { op.across(value, *this); }) {
            return op.across(value, *this);
        } else {
            return fold(value, [&](T a, T b) { return op.merge(a, b); });
        }
    }

  private:
    index_t size_;
    detail::call_site site_;
};

/// Each `threads` consecutive threads, in each of the `blocks` of the launch's cluster. A GPU takes
/// the sizes on trust, and the emulator stops at those for which is_valid() does not hold.
struct thread_group {
    index_t threads;
    index_t blocks = 1;

    /// Returns whether the block has one dimension, `blocks` is 1 or the cluster's size, and the
    /// threads are whole warps that divide the block or, in one block, a smaller power of two.
    CK_TILE_DEVICE bool is_valid() const {
        constexpr index_t lanes = get_warp_size();
        return threads > 0 && (blocks == 1 || (blocks == get_cluster_size() && blocks <= 8)) &&
               blockDim.y * blockDim.z == 1 &&
               (threads < lanes ? lanes % threads == 0 && blocks == 1
                                : threads % lanes == 0 && get_block_size() % threads == 0);
    }

    /// Gives each thread its group's result under a reduction object. If a group is larger than a
    /// warp, all threads of the block must make the call. The order is fixed, so results repeat.
    template <typename T, typename Op>
    CK_TILE_DEVICE T reduce(T value, const Op& op, detail::call_site site = detail::here()) const {
        if constexpr (detail::checks_every_access) {
            require_valid();
        }
        constexpr index_t lanes = get_warp_size(), most_warps = 1024 / lanes;
        value = lane_group(min(threads, lanes), site).reduce(value, op);
        if (threads <= lanes && blocks == 1) {
            return value;
        }
        const detail::partial_exchange<T> exchange(
            detail::lds_for_partials<detail::word<sizeof(T)>, most_warps>(), most_warps, site);
        if (get_lane_id() == 0) {
            exchange.put(get_warp_id(), value);
        }

        // The blocks are counted up to a power of two, which spares a division.
        const index_t rank_bits = blocks > 4 ? 3 : blocks > 2 ? 2 : blocks - 1;
        const index_t warps = threads / lanes, count = warps << rank_bits;
        index_t first = 0;
        CK_TILE_NO_UNROLL
        while (first + warps <= get_warp_id()) {
            first += warps;
        }
        // Each `width` lanes share the group's partial results out among them.
        const index_t width = min(2 << (31 - __builtin_clz((count - 1) | 1)), lanes);
        const auto own_share = [&](auto read) {
            T part = op.identity();
            CK_TILE_NO_UNROLL
            for (index_t i = get_lane_id() & (width - 1); i < count; i += width) {
                part = op.merge(part, read(i));
            }
            return part;
        };
        if (target::has_clusters && blocks > 1) {
            exchange.template in_cluster<true>([&](auto read) {
                value = own_share([&](index_t i) {
                    const index_t rank = i & ((1 << rank_bits) - 1);
                    return rank < blocks ? read(first + (i >> rank_bits), rank) : op.identity();
                });
                value = lane_group(width, site).reduce(value, op);
            });
            return value;
        }
        exchange.in_block(
            [&](auto read) { value = own_share([&](index_t i) { return read(first + i); }); });
        return lane_group(width, site).reduce(value, op);
    }

    /// Stops the kernel unless is_valid() holds.
    CK_TILE_DEVICE void require_valid() const {
        if (!is_valid()) {
            detail::stop(
                "a reduction over groups needs a 1-D block, 1 block or all of the cluster's, "
                "and groups that are whole warps that divide the block or, in one block, "
                "a power of two below the warp size");
        }
    }
};

/// The reduction object for a value to start from and a function that merges two.
template <typename T, typename Merge>
struct simple_reduction {
    T start;
    Merge merge;
    CK_TILE_DEVICE T identity() const { return start; }
};

/// Gives each thread the merge of the values of its thread_group{threads, blocks}, and stops the
/// kernel if that group is not valid. T has 4, 8 or 16 bytes, and `merge` is commutative.
template <typename T, typename Merge>
CK_TILE_DEVICE T group_reduce(T value, T identity, Merge merge, index_t threads, index_t blocks = 1,
                              detail::call_site site = detail::here()) {
    const thread_group group{threads, blocks};
    group.require_valid();
    return group.reduce(value, simple_reduction<T, Merge>{identity, merge}, site);
}

} // namespace ck_tile
