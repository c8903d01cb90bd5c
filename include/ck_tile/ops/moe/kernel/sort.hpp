// The stable sort of the tokens' choices by expert.
#pragma once

#include "ck_tile/block/reduce/group_reduce.hpp"
#include "ck_tile/ops/moe/arguments.hpp"

namespace ck_tile::moe_impl {

/// A block takes one expert, and reads all ids twice: to count those that come before its own, and
/// to place its own. So there is one launch, and neither a workspace nor an atomic. A last block
/// takes the choices that are dropped. Each warp has one stretch of the ids.
struct SortKernel {
    static constexpr index_t kBlockSize = 512, lanes = get_warp_size(), warps = kBlockSize / lanes;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;
    static constexpr index_t vector = 4;

    struct Args {
        const index_t* ids;
        index_t *ends, *rows, *places;
        index_t count, experts;
        index_t stretch; ///< A multiple of a warp's vectors.
        fast_divisor k;
    };

    CK_TILE_DEVICE void operator()(index_t expert, const Args& args) const {
        __shared__ index_t counts[2 * warps];
        const lds_run<index_t> of_warps(counts, 2 * warps);
        const lane_group warp(lanes);

        index_t before = 0, own = 0;
        for_each_vector(args, [&](index_t, const thread_buffer<index_t, vector>& keys) {
            for (const index_t key : keys) {
                before += key < expert ? 1 : 0;
                own += key == expert ? 1 : 0;
            }
        });
        before = warp.sum(before);
        own = warp.sum(own);
        if (get_lane_id() == 0) {
            of_warps.set(2 * get_warp_id(), before);
            of_warps.set(2 * get_warp_id() + 1, own);
        }
        block_sync_lds();
        index_t next = 0, end = 0;
        for (index_t other = 0; other < warps; ++other) {
            const index_t theirs = of_warps.get(2 * other + 1);
            next += of_warps.get(2 * other) + (other < get_warp_id() ? theirs : 0);
            end += of_warps.get(2 * other) + theirs;
        }
        const bool is_dropped = expert == args.experts;
        if (get_thread_id() == 0 && !is_dropped) {
            ragged_run<index_t>(args.ends, args.experts).set(expert, end);
        }
        if (own == 0) {
            return;
        }

        const ragged_run<index_t> rows(args.rows, args.count), places(args.places, args.count);
        for_each_vector(args, [&](index_t first, const thread_buffer<index_t, vector>& keys) {
            index_t found = 0;
            for (const index_t key : keys) {
                found += key == expert ? 1 : 0;
            }
            index_t place = next + warp.running_sum(found) - found;
            next += warp.sum(found);
            CK_TILE_UNROLL
            for (index_t i = 0; i < vector; ++i) {
                if (keys[i] == expert) {
                    rows.set(place, is_dropped ? -1 : args.k.divide(first + i));
                    places.set(first + i, is_dropped ? -1 : place);
                    ++place;
                }
            }
        });
    }

  private:
    /// Calls f(first, keys) for each of the lane's vectors of its warp's stretch, equally often in
    /// all lanes. A dropped choice has the key `experts`, and a place past the last a greater one.
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void for_each_vector(const Args& args, const F& f) {
        const ragged_run<const index_t> ids(args.ids, args.count);
        const index_t begin = get_warp_id() * args.stretch,
                      end = min(begin + args.stretch, args.count);
        CK_TILE_NO_UNROLL
        for (index_t at = begin; at < end; at += lanes * vector) {
            const index_t first = at + get_lane_id() * vector;
            auto keys = ids.load(first).elements();
            CK_TILE_UNROLL
            for (index_t i = 0; i < vector; ++i) {
                keys[i] = first + i >= end ? INT32_MAX
                          : keys[i] < 0    ? args.experts
                                           : min(keys[i], args.experts);
            }
            f(first, keys);
        }
    }
};

} // namespace ck_tile::moe_impl
