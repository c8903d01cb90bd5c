// One thread's share of a tile, in registers.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/container/static_loops.hpp"
#include "ck_tile/core/container/thread_buffer.hpp"
#include "ck_tile/core/layout/distribution.hpp"

namespace ck_tile {
namespace detail {

/// A box of the Y space, whose elements are numbered in row-major order.
template <typename Ys, typename Origins, typename Lengths,
          typename Members = iota<product(Lengths{})>>
struct y_box;
template <typename Ys, typename Origins, typename Lengths, index_t... Members>
struct y_box<Ys, Origins, Lengths, sequence<Members...>> {
    static constexpr index_t size = sizeof...(Members);

    CK_TILE_HOST_DEVICE static constexpr bool fits() {
        bool inside = Origins::size() == Ys::size() && Lengths::size() == Ys::size();
        for (index_t y = 0; inside && y < Ys::size(); ++y) {
            inside = Origins::at(y) >= 0 && Origins::at(y) + Lengths::at(y) <= Ys::at(y);
        }
        return inside;
    }
    CK_TILE_HOST_DEVICE static constexpr index_t slot_of(index_t member) {
        static_assert(fits(),
                      "a Y slice needs an origin and a length for each Y, within its range");
        index_t slot = 0;
        for (index_t y = 0; y < Lengths::size(); ++y) {
            slot = slot * Ys::at(y) + Origins::at(y) +
                   digit<Lengths, iota<Lengths::size()>>(member, y);
        }
        return slot;
    }

    template <typename T>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr auto get(const T* slots) {
        thread_buffer<T, size> part;
        CK_TILE_FOR_EACH(part.data[Members] = slots[number<slot_of(Members)>::value]);
        return part;
    }
    template <typename T, typename Buffer>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr void set(T* slots,
                                                                       const Buffer& part) {
        static_assert(Buffer::size() == size,
                      "the buffer must have as many elements as the Y slice");
        CK_TILE_FOR_EACH(slots[number<slot_of(Members)>::value] = part[number<Members>{}]);
    }
};

} // namespace detail

/// The calling thread's (lane) or (warp, lane).
template <typename Encoding>
CK_TILE_DEVICE multi_index<Encoding::NDimP> get_partition_index(tile_distribution<Encoding>) {
    static_assert(detail::check_lanes_of<Encoding>::checked);
    if constexpr (Encoding::NDimP == 1) {
        return {get_lane_id()};
    } else {
        return {get_warp_id(), get_lane_id()};
    }
}

namespace detail {
using ck_tile::get_partition_index;
} // namespace detail

template <typename T, typename Distribution>
struct static_distributed_tensor {
    using DataType = remove_cvref_t<T>;
    using StaticTileDistribution = remove_cvref_t<Distribution>;

  private:
    using encoding = typename StaticTileDistribution::DstrEncode;
    static constexpr index_t size = detail::table_of<encoding>.buffer_size;

  public:
    static constexpr index_t kThreadElementSpaceSize = size;

    thread_buffer<DataType, size> thread_buf_;

    /// Says what is wrong when tiles of different kinds are assigned.
    template <typename U, typename Other>
    CK_TILE_HOST_DEVICE constexpr static_distributed_tensor&
    operator=(const static_distributed_tensor<U, Other>& other) {
        if constexpr (detail::check_transfer<remove_cvref_t<U>, typename Other::DstrEncode,
                                             DataType, encoding>::holds) {
            thread_buf_ = other.get_thread_buffer();
        }
        return *this;
    }

    CK_TILE_HOST_DEVICE static constexpr StaticTileDistribution get_tile_distribution() {
        return {};
    }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension() { return encoding::NDimX; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_thread_buffer_size() { return size; }
    CK_TILE_HOST_DEVICE static constexpr auto get_lengths() {
        return StaticTileDistribution::get_lengths();
    }
    CK_TILE_HOST_DEVICE static constexpr auto get_distributed_spans() {
        return StaticTileDistribution::get_distributed_spans();
    }

    CK_TILE_HOST_DEVICE constexpr const auto& get_thread_buffer() const {
        CK_TILE_DETAIL_CHECK(expose_registers(&thread_buf_, size, sizeof(DataType)));
        return thread_buf_;
    }
    CK_TILE_HOST_DEVICE constexpr auto& get_thread_buffer() {
        CK_TILE_DETAIL_CHECK(expose_registers(&thread_buf_, size, sizeof(DataType)));
        return thread_buf_;
    }

    /// A box of the Y space, given as two sequences, as a row-major thread_buffer.
    template <typename Origins, typename Lengths>
    CK_TILE_HOST_DEVICE constexpr auto get_y_sliced_thread_data(Origins, Lengths) const {
        return detail::y_box<detail::y_lengths_of<encoding>, Origins, Lengths>::get(
            get_thread_buffer().data);
    }
    template <typename Origins, typename Lengths, typename Buffer>
    CK_TILE_HOST_DEVICE constexpr void set_y_sliced_thread_data(Origins, Lengths,
                                                                const Buffer& part) {
        detail::y_box<detail::y_lengths_of<encoding>, Origins, Lengths>::set(thread_buf_.data,
                                                                             part);
    }

    /// The index is a tuple with one tile_distributed_index per dimension.
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr const DataType&
    operator[](detail::tile_slot<encoding> slot) const {
        CK_TILE_DETAIL_CHECK(use_registers(thread_buf_.data + slot.value, 1, sizeof(DataType)));
        return thread_buf_.data[slot.value];
    }
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr DataType&
    operator()(detail::tile_slot<encoding> slot) {
        CK_TILE_DETAIL_CHECK(use_registers(thread_buf_.data + slot.value, 1, sizeof(DataType)));
        return thread_buf_.data[slot.value];
    }
};

/// Returns a tile of T with this distribution, whose elements are zero.
template <typename T, typename Distribution>
CK_TILE_HOST_DEVICE constexpr auto make_static_distributed_tensor(Distribution) {
    return static_distributed_tensor<remove_cvref_t<T>, Distribution>{};
}

/// Returns a tile with this distribution, in which the calling thread holds the values of `buffer`.
template <typename T, typename Distribution, typename Buffer>
CK_TILE_HOST_DEVICE constexpr auto make_static_distributed_tensor(Distribution,
                                                                  const Buffer& buffer) {
    return static_distributed_tensor<remove_cvref_t<T>, Distribution>{buffer};
}

/// Stands for a tile that is absent.
struct null_tensor {};

namespace detail {

template <typename T>
inline constexpr bool is_tile = false;
template <typename T, typename Distribution>
inline constexpr bool is_tile<static_distributed_tensor<T, Distribution>> = true;

template <typename T>
concept tile = is_tile<remove_cvref_t<T>>;

template <typename Tile>
using encoding_of = typename remove_cvref_t<Tile>::StaticTileDistribution::DstrEncode;

template <typename Encoding, index_t Slot, index_t... Dims>
CK_TILE_HOST_DEVICE constexpr auto element_part(sequence<Dims...>) {
    return sequence<table_of<Encoding>.x_of_slot(Slot, Dims)...>{};
}

} // namespace detail

/// Returns the position in the tile of the calling thread's element that a sweep's index names.
template <typename Encoding, typename Index>
CK_TILE_DEVICE constexpr auto
get_x_indices_from_distributed_indices(tile_distribution<Encoding> distribution, Index) {
    return distribution.calculate_index() +
           detail::element_part<Encoding, detail::tile_slot<Encoding>(Index{}).value>(
               detail::iota<Encoding::NDimX>{});
}

} // namespace ck_tile
