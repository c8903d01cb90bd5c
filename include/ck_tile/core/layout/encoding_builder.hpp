// A readable way to write an encoding: each factor names its owner where it stands.
//
//     tile_encoding<tile_dim<by::step<2>, by::warp<4>, by::lane<8>>,  // 64 rows
//                   tile_dim<by::lane<8>, by::step<4>>>               // 32 columns
//
// Within an owner, the factor written last is fastest.
#pragma once

#include "ck_tile/core/layout/distribution.hpp"

namespace ck_tile {
namespace detail {

enum class owner { warp, lane, step };

template <owner Owner, index_t Length>
struct owned_factor {
    static constexpr owner held_by = Owner;
    static constexpr index_t length = Length;
};

} // namespace detail

namespace by {
/// Spread over the warps of the block.
template <index_t Length>
using warp = detail::owned_factor<detail::owner::warp, Length>;
/// Spread over the lanes of a warp.
template <index_t Length>
using lane = detail::owned_factor<detail::owner::lane, Length>;
/// Held by one thread. As a dimension's last factor, it is the vector.
template <index_t Length>
using step = detail::owned_factor<detail::owner::step, Length>;
} // namespace by

/// One dimension of a tile, as factors from the most significant down.
template <typename... Factors>
struct tile_dim {};

/// Warps or lanes that hold the same elements. If present, it is written first.
template <typename... Factors>
struct tile_replicas {};

namespace detail {

template <owner Owner, index_t Major, typename List, typename Minors = void>
struct owned_in;
template <owner Owner, index_t Major, template <typename...> class List, typename... Fs>
struct owned_in<Owner, Major, List<Fs...>, void>
    : owned_in<Owner, Major, List<Fs...>, iota<sizeof...(Fs)>> {};
template <owner Owner, index_t Major, template <typename...> class List, typename... Fs,
          index_t... Minors>
struct owned_in<Owner, Major, List<Fs...>, sequence<Minors...>> {
    using lengths = sequence<Fs::length...>;
    using minors = typename sequence_merge<
        std::conditional_t<Fs::held_by == Owner, sequence<Minors>, sequence<>>...>::type;
    using majors = uniform_sequence_gen_t<minors::size(), Major>;
};

template <typename Majors, typename... Lists>
struct numbered_lists;
template <index_t... Majors, typename... Lists>
struct numbered_lists<sequence<Majors...>, Lists...> {
    template <owner Owner>
    using majors =
        typename sequence_merge<typename owned_in<Owner, Majors, Lists>::majors...>::type;
    template <owner Owner>
    using minors =
        typename sequence_merge<typename owned_in<Owner, Majors, Lists>::minors...>::type;
};

template <typename... Dims>
struct build_encoding : build_encoding<tile_replicas<>, Dims...> {};
template <typename... Rs, typename... Dims>
struct build_encoding<tile_replicas<Rs...>, Dims...> {
    using lists = numbered_lists<iota<sizeof...(Dims) + 1>, tile_replicas<Rs...>, Dims...>;
    template <owner Owner>
    using majors = typename lists::template majors<Owner>;
    template <owner Owner>
    using minors = typename lists::template minors<Owner>;
    template <typename Warp, typename Lane>
    using partitions = std::conditional_t<Warp::size() == 0, tuple<Lane>, tuple<Warp, Lane>>;

    using type =
        tile_distribution_encoding<sequence<Rs::length...>,
                                   tuple<typename owned_in<owner::step, 0, Dims>::lengths...>,
                                   partitions<majors<owner::warp>, majors<owner::lane>>,
                                   partitions<minors<owner::warp>, minors<owner::lane>>,
                                   majors<owner::step>, minors<owner::step>>;
};

} // namespace detail

/// The tile_distribution_encoding of these dimensions. Without a warp factor it has one partition
/// index, so every warp holds the whole tile.
template <typename... Dims>
using tile_encoding = typename detail::build_encoding<Dims...>::type;

/// The distribution with that encoding.
template <typename... Dims>
using tile_layout = tile_distribution<tile_encoding<Dims...>>;

} // namespace ck_tile
