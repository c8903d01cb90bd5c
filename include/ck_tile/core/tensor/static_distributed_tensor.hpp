// One thread's share of a tile, in registers.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/container/thread_buffer.hpp"
#include "ck_tile/core/layout/distribution.hpp"

namespace ck_tile {
namespace detail {

template <index_t Lanes, index_t WarpSize>
struct check_lanes {
    static_assert(
        Lanes <= WarpSize,
        "the distribution has more lanes than a warp: on NVIDIA, compile a kernel written "
        "for 64 lanes with -DCK_TILE_WARP_SIZE=64");
    static constexpr bool passed = true;
};

} // namespace detail

/// The calling thread's (lane) or (warp, lane).
template <typename Encoding>
CK_TILE_DEVICE multi_index<Encoding::NDimP> get_partition_index(tile_distribution<Encoding>) {
    static_assert(detail::check_lanes<detail::table_of<Encoding>.p_lengths.at[Encoding::NDimP - 1],
                                      CK_TILE_WARP_SIZE>::passed);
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
    thread_buffer<DataType, size> thread_buf_;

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

    CK_TILE_HOST_DEVICE constexpr const auto& get_thread_buffer() const { return thread_buf_; }
    CK_TILE_HOST_DEVICE constexpr auto& get_thread_buffer() { return thread_buf_; }

    /// `Index` is a tuple with one tile_distributed_index per dimension.
    template <typename Index>
    CK_TILE_HOST_DEVICE constexpr const DataType& operator[](Index) const {
        return thread_buf_.data[detail::slot_of_index<encoding, Index>::value];
    }
    template <typename Index>
    CK_TILE_HOST_DEVICE constexpr DataType& operator()(Index) {
        return thread_buf_.data[detail::slot_of_index<encoding, Index>::value];
    }
};

template <typename T, typename Distribution>
CK_TILE_HOST_DEVICE constexpr auto make_static_distributed_tensor(Distribution) {
    return static_distributed_tensor<remove_cvref_t<T>, Distribution>{};
}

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

/// An element's position in the tile.
template <typename Encoding, typename Index>
CK_TILE_DEVICE constexpr auto
get_x_indices_from_distributed_indices(tile_distribution<Encoding> distribution, Index) {
    return distribution.calculate_index() +
           detail::element_part<Encoding, detail::slot_of_index<Encoding, Index>::value>(
               detail::iota<Encoding::NDimX>{});
}

} // namespace ck_tile
