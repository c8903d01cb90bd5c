// The three stages of a tile's reduction: within each thread, across lanes and across warps.
#pragma once

#include "ck_tile/block/reduce/engine.hpp"
#include "ck_tile/block/reduce/reduce_plan.hpp"
#include "ck_tile/core/algorithm/reduce_op.hpp"

namespace ck_tile::detail {

/// A number in the accumulator's type. An accumulator that is no number takes it as it is.
template <typename Acc, typename X>
CK_TILE_DEVICE auto to_accumulator(const X& x) {
    if constexpr (any_float<Acc> || std::is_integral_v<Acc>) {
        return type_convert<Acc>(x);
    } else {
        return x;
    }
}

template <typename Acc, typename Init>
CK_TILE_DEVICE void fill_accumulator(Acc& acc, const Init& init) {
    constexpr index_t slots = Acc::get_thread_buffer_size();
    CK_TILE_UNROLL
    for (index_t i = 0; i < slots; ++i) {
        acc.thread_buf_.data[i] = to_accumulator<typename Acc::DataType>(init);
    }
}

/// Each call of the function takes one of a thread's accumulators and as many elements as Pack has.
template <typename Encoding, unsigned Removed, index_t PerSlot, typename Pack>
struct thread_reduction;
template <typename Encoding, unsigned Removed, index_t PerSlot, index_t... Pack>
struct thread_reduction<Encoding, Removed, PerSlot, sequence<Pack...>> {
    template <index_t Element>
    static constexpr index_t slot =
        reduced_slot(reduction_of<Encoding, Removed>, Element / PerSlot, Element % PerSlot);

    template <index_t First, typename Acc, typename X, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void call(Acc* acc, const X* x, const F& f) {
        Acc& into = acc[First / PerSlot];
        into = static_cast<Acc>(f(into, to_accumulator<Acc>(x[slot<First + Pack>])...));
    }
    template <typename Acc, typename X, typename F, index_t... Calls>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void run(Acc* acc, const X* x, const F& f,
                                                        sequence<Calls...>) {
        CK_TILE_FOR_EACH(call<Calls * sizeof...(Pack)>(acc, x, f));
    }
};

template <index_t Pack, typename Acc, typename In, index_t... Dims, typename F>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void reduce_in_thread(Acc& acc, const In& in, sequence<Dims...>,
                                                          const F& f) {
    using reduced = reduced_distribution<In, sequence<Dims...>>;
    static_assert(check_accumulator<typename Acc::StaticTileDistribution, reduced>::checked);
    constexpr index_t size = In::get_thread_buffer_size();
    constexpr index_t per_slot = size / table_of<typename reduced::DstrEncode>.buffer_size;
    static_assert(Pack > 0 && per_slot % Pack == 0,
                  "the pack must divide the number of elements that a thread holds of a row");
    thread_reduction<encoding_of<In>, ((1U << Dims) | ... | 0U), per_slot, iota<Pack>>::run(
        acc.get_thread_buffer().data, in.get_thread_buffer().data, f, iota<size / Pack>{});
}

/// Combines the lanes that differ only in one digit.
template <std::uint32_t Step, std::uint32_t Length, bool AllLanes, bool Broadcast, typename T,
          typename F>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void reduce_digit(T& value, const F& f, call_site site) {
    if constexpr (is_power_of_two_integer(Step * Length)) {
        value = butterfly<AllLanes, Step>(
            value, Step * Length, [&](T a, T b) { return combine_partials(f, a, b); }, site);
    } else {
        const auto lane = static_cast<std::uint32_t>(get_lane_id());
        const std::uint32_t digit = lane / Step % Length;
        CK_TILE_UNROLL
        for (std::uint32_t distance = 1; distance < Length; distance *= 2) {
            const T other = warp_shuffle(value, lane + distance * Step, site);
            if (digit + distance < Length) {
                value = combine_partials(f, value, other);
            }
        }
        if constexpr (Broadcast) {
            value = warp_shuffle(value, lane - digit * Step, site);
        }
    }
}

template <bool AllLanes, bool Broadcast, index_t... Steps, index_t... Lengths, typename T,
          typename F>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
reduce_digits(digits<sequence<Steps...>, sequence<Lengths...>>, [[maybe_unused]] T& value,
              [[maybe_unused]] const F& f, [[maybe_unused]] call_site site) {
    (reduce_digit<Steps, Lengths, AllLanes, Broadcast>(value, f, site), ...);
}

/// Joins the partial results in the lanes of each warp. With AllLanes, the whole warp calls it.
template <bool AllLanes, bool Broadcast, typename Acc, typename F>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void reduce_across_lanes(Acc& acc, const F& f, call_site site) {
    using distribution = typename Acc::StaticTileDistribution;
    using lanes = shared_by<distribution, false>;
    static_assert(check_lanes_of<encoding_of<Acc>>::checked);
    if constexpr (!lanes::repeats && lanes::partials::count > 1) {
        static_assert(
            check_whole_rows<lanes_of<distribution>.leading_step, CK_TILE_WARP_SIZE>::checked);
    }
    auto& values = acc.get_thread_buffer().data;
    constexpr index_t slots = Acc::get_thread_buffer_size();
    CK_TILE_UNROLL
    for (index_t i = 0; i < slots; ++i) {
        reduce_digits<AllLanes, Broadcast>(typename lanes::partials{}, values[i], f, site);
        // Spare lanes took in what lies past the row, but count as replicas from here on.
        if constexpr (Broadcast && lanes::repeats && lanes::members < CK_TILE_WARP_SIZE) {
            values[i] = warp_shuffle(values[i], get_lane_id() % lanes::members, site);
        }
    }
}

/// Joins the partial results of a block's warps, once each warp has joined its lanes.
template <typename Acc>
class warp_stage {
    using T = typename Acc::DataType;
    using warps = shared_by<typename Acc::StaticTileDistribution, true>;
    using partials = typename warps::partials;
    using rows = typename shared_by<typename Acc::StaticTileDistribution, false>::rows;
    static constexpr index_t slots = Acc::get_thread_buffer_size();

  public:
    /// Whether several warps hold partial results of one element.
    static constexpr bool is_needed = partials::count > 1;
    /// An element for each buffer slot, warp and row that the warp's lanes hold at once.
    static constexpr index_t lds_elements = slots * warps::members * rows::count;

    /// With InCluster it also joins the blocks of the cluster. All their threads call it.
    template <bool InCluster, typename Group = within_block<>, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void run(Acc& acc, void* lds, const F& f,
                                                        call_site site) {
        constexpr index_t threads = warps::members * CK_TILE_WARP_SIZE;
        if (Group::size() < threads || (Group::size() > threads && !warps::repeats)) {
            stop("a reduction across warps needs a block that has the distribution's warps");
        }
        const partial_exchange<T> exchange(lds, lds_elements, site);
        const auto lane = static_cast<std::uint32_t>(get_lane_id());
        const auto warp = static_cast<std::uint32_t>(get_warp_id());
        const std::uint32_t row = rows::rank(lane);
        const auto place = [&](index_t slot, std::uint32_t of_warp) {
            return static_cast<index_t>((slot * warps::members + of_warp) * rows::count + row);
        };
        auto& values = acc.get_thread_buffer().data;
        if (lane == rows::part(row) && warp < warps::members) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < slots; ++i) {
                exchange.put(place(i, warp), values[i]);
            }
        }

        // Every warp joins them in the same order, so the replicas agree in every bit.
        const std::uint32_t first = warp % warps::members - partials::part(partials::rank(warp));
        const auto take_block = [&](bool is_first, auto read) CK_TILE_FORCE_INLINE {
            CK_TILE_UNROLL
            for (index_t i = 0; i < slots; ++i) {
                CK_TILE_UNROLL
                for (std::uint32_t k = 0; k < partials::count; ++k) {
                    const T other = read(place(i, first + partials::part(k)));
                    values[i] = is_first && k == 0 ? other : combine_partials(f, values[i], other);
                }
            }
        };
        if constexpr (InCluster) {
            exchange.template in_cluster<false>([&](auto read) CK_TILE_FORCE_INLINE {
                CK_TILE_NO_UNROLL
                for (index_t rank = 0, blocks = get_cluster_size(); rank < blocks; ++rank) {
                    take_block(rank == 0, [&](index_t slot) { return read(slot, rank); });
                }
            });
        } else {
            exchange.template in_block<Group>([&](auto read)
                                                  CK_TILE_FORCE_INLINE { take_block(true, read); });
        }
    }
};

} // namespace ck_tile::detail
