// Which thread holds which element of a tile:
// x = thread part (from the partition index, at run time) + element part (from the buffer slot).
#pragma once

#include "ck_tile/core/container/container_helper.hpp"
#include "ck_tile/core/layout/adaptor.hpp"
#include "ck_tile/core/layout/descriptor.hpp"
#include "ck_tile/core/layout/ownership.hpp"

namespace ck_tile {
namespace detail {

/// Defined in core/compat/replica_tables.hpp.
template <typename Encoding>
struct replica_tables;

} // namespace detail

/// Rs: replication factors. Hss: each tile dimension's factors, most significant first. A factor is
/// named by (major, minor): major 0 is Rs and major k is Hss[k - 1]. Ps list the factors that each
/// partition index, (lane) or (warp, lane), splits into; Ys those that a thread iterates over.
template <typename Rs, typename Hss, typename PsMajor, typename PsMinor, typename YsMajor,
          typename YsMinor>
struct tile_distribution_encoding {
    using RsLengths = remove_cvref_t<Rs>;
    using HsLengthss = remove_cvref_t<Hss>;
    using Ps2RHssMajor = remove_cvref_t<PsMajor>;
    using Ps2RHssMinor = remove_cvref_t<PsMinor>;
    using Ys2RHsMajor = remove_cvref_t<YsMajor>;
    using Ys2RHsMinor = remove_cvref_t<YsMinor>;

    static constexpr index_t NDimX = HsLengthss::size();
    static constexpr index_t NDimP = Ps2RHssMajor::size();
    static constexpr index_t NDimY = Ys2RHsMajor::size();
    static constexpr index_t NDimR = RsLengths::size();

    // For CK Tile's operators.
    static constexpr RsLengths rs_lengths_{};
    static constexpr HsLengthss hs_lengthss_{};
    static constexpr Ps2RHssMajor ps_to_rhss_major_{};
    static constexpr Ps2RHssMinor ps_to_rhss_minor_{};
    static constexpr Ys2RHsMajor ys_to_rhs_major_{};
    static constexpr Ys2RHsMinor ys_to_rhs_minor_{};
    using detail = ck_tile::detail::replica_tables<tile_distribution_encoding>;
};

/// The lengths of one dimension's Y factors, in H order.
template <index_t... Lengths>
struct tile_distributed_span {
    using Impl = sequence<Lengths...>;
    static constexpr Impl impl_{};
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return true; }
};

/// One digit for each of those factors.
template <index_t... Digits>
struct tile_distributed_index {
    using Impl = sequence<Digits...>;
    static constexpr Impl impl_{};
    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return true; }
};

namespace detail {

// The span of a dimension of an Encoding, and an index from a sweep over it. They remember where
// they come from, so that another tile can find the same element, or say that it has none.
template <typename Encoding, index_t Dim, index_t... Lengths>
struct owned_span : tile_distributed_span<Lengths...> {};
template <typename Encoding, index_t Dim, index_t... Digits>
struct owned_index : tile_distributed_index<Digits...> {};

template <typename Lists>
struct flattened;
template <typename... Lists>
struct flattened<tuple<Lists...>> {
    static constexpr index_list entries = to_list(typename sequence_merge<Lists...>::type{});
    static constexpr index_list counts = to_list(sequence<Lists::size()...>{});
};

template <typename Encoding>
inline constexpr flat_encoding flat_of{to_list(typename Encoding::RsLengths{}),
                                       flattened<typename Encoding::HsLengthss>::entries,
                                       flattened<typename Encoding::HsLengthss>::counts,
                                       flattened<typename Encoding::Ps2RHssMajor>::entries,
                                       flattened<typename Encoding::Ps2RHssMajor>::counts,
                                       flattened<typename Encoding::Ps2RHssMinor>::entries,
                                       flattened<typename Encoding::Ps2RHssMinor>::counts,
                                       to_list(typename Encoding::Ys2RHsMajor{}),
                                       to_list(typename Encoding::Ys2RHsMinor{})};

template <typename Encoding>
inline constexpr distribution_table table_of{flat_of<Encoding>};

template <typename Encoding, encoding_fault Fault = table_of<Encoding>.fault,
          index_t A = table_of<Encoding>.fault_major, index_t B = table_of<Encoding>.fault_minor>
using check_encoding = std::conditional_t<
    Fault == encoding_fault::list_sizes, check_list_sizes<A, B>,
    std::conditional_t<Fault == encoding_fault::too_many_factors,
                       check_factor_count<A, max_factors>, check_factor<Fault, A, B>>>;

template <typename Encoding>
using check_lanes_of =
    check_lanes<table_of<Encoding>.p_lengths.at[Encoding::NDimP - 1], CK_TILE_WARP_SIZE>;

template <typename Encoding, index_t... Ys>
CK_TILE_HOST_DEVICE constexpr auto y_lengths(sequence<Ys...>) {
    return sequence<table_of<Encoding>.factors[table_of<Encoding>.y_factors.at[Ys]].length...>{};
}
template <typename Encoding>
using y_lengths_of = decltype(y_lengths<Encoding>(iota<Encoding::NDimY>{}));

template <typename Encoding, index_t... Dims>
CK_TILE_HOST_DEVICE constexpr auto x_lengths(sequence<Dims...>) {
    return sequence<table_of<Encoding>.x_lengths.at[Dims]...>{};
}
template <typename Encoding>
using lengths_of = decltype(x_lengths<Encoding>(iota<Encoding::NDimX>{}));

template <typename A, index_t ADim, typename B, index_t BDim>
inline constexpr bool shares_starts = same_starts(table_of<A>, ADim, table_of<B>, BDim);

/// Stays negative in a sum over all dimensions.
inline constexpr index_t no_slot = INT32_MIN / max_factors;

template <typename Encoding, index_t Dim, typename Ks = iota<table_of<Encoding>.span(Dim).size>>
struct span_of;
template <typename Encoding, index_t Dim, index_t... Ks>
struct span_of<Encoding, Dim, sequence<Ks...>> {
    static constexpr index_list lengths = table_of<Encoding>.span(Dim);
    static constexpr index_list steps = table_of<Encoding>.span(Dim, true);
    using type = owned_span<Encoding, Dim, lengths.at[Ks]...>;
    using plain_type = tile_distributed_span<lengths.at[Ks]...>;
    template <index_t... Digits>
    using index = owned_index<Encoding, Dim, Digits...>;

    /// The part of the buffer slot that an index of this span contributes.
    CK_TILE_HOST_DEVICE static constexpr index_t slot_of(decltype(Ks)... digits) {
        return ((0 <= digits && digits < number<lengths.at[Ks]>::value) && ...)
                   ? ((digits * number<steps.at[Ks]>::value) + ... + 0)
                   : no_slot;
    }
};

/// What an Index of any kind contributes to a slot. A sweep asks for each of its elements, and
/// variables are cheaper to instantiate than functions.
template <typename Encoding, index_t Dim, typename Index>
inline constexpr index_t slot_part = no_slot;
template <typename Encoding, index_t Dim, typename Index>
inline constexpr index_t slot_part<Encoding, Dim, const Index> = slot_part<Encoding, Dim, Index>;
template <typename Encoding, index_t Dim, typename Index>
inline constexpr index_t slot_part<Encoding, Dim, Index&> = slot_part<Encoding, Dim, Index>;
template <typename Encoding, index_t Dim, index_t... Digits>
    requires(sizeof...(Digits) == span_of<Encoding, Dim>::lengths.size)
inline constexpr index_t slot_part<Encoding, Dim, tile_distributed_index<Digits...>> =
    span_of<Encoding, Dim>::slot_of(Digits...);

/// The part for the element that contributes `own` in a dimension of the encoding From.
template <typename Encoding, index_t Dim, typename From, index_t FromDim>
consteval index_t same_element(index_t own) {
    if constexpr (std::is_same_v<Encoding, From> && Dim == FromDim) {
        return own;
    } else {
        static_assert(check_sweep_owners<shares_starts<From, FromDim, Encoding, Dim>, FromDim, Dim,
                                         From, Encoding>::checked);
        const index_t x = table_of<From>.x_of_slot(own, FromDim);
        const index_t slot = table_of<Encoding>.slot_of_x(x, Dim);
        const bool is_held = table_of<Encoding>.x_of_slot(slot, Dim) == x;
        return is_held || !shares_starts<From, FromDim, Encoding, Dim> ? slot : no_slot;
    }
}
template <typename Encoding, index_t Dim, typename From, index_t FromDim, index_t... Digits>
inline constexpr index_t slot_part<Encoding, Dim, owned_index<From, FromDim, Digits...>> =
    same_element<Encoding, Dim, From, FromDim>(span_of<From, FromDim>::slot_of(Digits...));

/// Adds one factor's share of the thread part.
template <index_t Dim, index_t P, index_t Step, index_t Length, index_t Weight, bool Leading>
CK_TILE_HOST_DEVICE constexpr void add_thread_part([[maybe_unused]] const index_t* ps,
                                                   [[maybe_unused]] index_t* xs) {
    if constexpr (Dim >= 0 && P >= 0) {
        const auto quotient = static_cast<std::uint32_t>(ps[P]) / Step;
        xs[Dim] += static_cast<index_t>(Leading ? quotient : quotient % Length) * Weight;
    }
}

/// The index map from (Ps, Ys) to Xs.
template <typename Distribution, typename Encoding = typename Distribution::DstrEncode,
          typename Ps = iota<Encoding::NDimP>, typename Ys = iota<Encoding::NDimY>>
struct ps_ys_to_xs;
template <typename Distribution, typename Encoding, index_t... Ps, index_t... Ys>
struct ps_ys_to_xs<Distribution, Encoding, sequence<Ps...>, sequence<Ys...>> {
    static constexpr index_t num_lower = Encoding::NDimX;
    static constexpr index_t num_upper = sizeof...(Ps) + sizeof...(Ys);
    static constexpr bool is_static = true;

    template <index_t Y>
    static constexpr factor y = table_of<Encoding>.factors[table_of<Encoding>.y_factors.at[Y]];

    CK_TILE_HOST_DEVICE static constexpr auto get_upper_lengths() {
        return tuple<number<table_of<Encoding>.p_lengths.at[Ps]>..., number<y<Ys>.length>...>{};
    }
    CK_TILE_HOST_DEVICE static constexpr bool lower(const index_t* up, index_t* low) {
        const auto first = Distribution::calculate_index(multi_index<sizeof...(Ps)>(up[Ps]...));
        for (index_t dim = 0; dim < num_lower; ++dim) {
            low[dim] = first[dim];
        }
        ((low[number<y<Ys>.dim>::value] += up[sizeof...(Ps) + Ys] * number<y<Ys>.weight>::value),
         ...);
        return true;
    }
};

} // namespace detail

template <typename Encoding>
struct tile_distribution {
    using DstrEncode = Encoding;
    static constexpr index_t NDimX = Encoding::NDimX;
    static constexpr index_t NDimY = Encoding::NDimY;
    static constexpr index_t NDimP = Encoding::NDimP;
    static constexpr index_t NDimR = Encoding::NDimR;

    static_assert(detail::check_partitions<NDimP>::checked);
    static_assert(detail::check_encoding<Encoding>::checked);

    CK_TILE_HOST_DEVICE static constexpr bool is_static() { return true; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension_x() { return NDimX; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension_y() { return NDimY; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension_p() { return NDimP; }
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension_r() { return NDimR; }
    CK_TILE_HOST_DEVICE static constexpr Encoding get_static_tile_distribution_encoding() {
        return {};
    }
    CK_TILE_HOST_DEVICE static constexpr auto get_lengths() {
        return lengths(detail::iota<NDimX>{});
    }
    CK_TILE_HOST_DEVICE static constexpr auto get_distributed_spans() {
        return spans(detail::iota<NDimX>{});
    }

    /// From a Y index to its buffer slot.
    CK_TILE_HOST_DEVICE static constexpr auto get_ys_to_d_descriptor() {
        return make_naive_tensor_descriptor_packed(detail::y_lengths_of<Encoding>{});
    }
    /// From a partition index followed by a Y index to the X index.
    CK_TILE_HOST_DEVICE static constexpr auto get_ps_ys_to_xs_adaptor() {
        return detail::tensor_adaptor<detail::ps_ys_to_xs<tile_distribution>>{};
    }

    /// The X index of a thread's first element.
    CK_TILE_HOST_DEVICE static constexpr multi_index<NDimX>
    calculate_index(const multi_index<NDimP>& partition_index) {
        return thread_part(partition_index, detail::iota<detail::table_of<Encoding>.count>{});
    }
    /// The same for the calling thread.
    template <typename Self = tile_distribution>
    CK_TILE_DEVICE static multi_index<NDimX> calculate_index() {
        // Here too, so that g++'s short backtrace still reaches the caller's line.
        static_assert(detail::check_lanes_of<typename Self::DstrEncode>::checked);
        return calculate_index(get_partition_index(Self{}));
    }

    /// A thread's digit in each of the replication factors.
    CK_TILE_HOST_DEVICE static constexpr multi_index<NDimR>
    calculate_rs_index_from_ps_index(const multi_index<NDimP>& partition_index) {
        return Encoding::detail::digits(partition_index);
    }

  private:
    template <index_t... Dims>
    CK_TILE_HOST_DEVICE static constexpr auto lengths(sequence<Dims...>) {
        return tuple<number<detail::table_of<Encoding>.x_lengths.at[Dims]>...>{};
    }
    template <index_t... Dims>
    CK_TILE_HOST_DEVICE static constexpr auto spans(sequence<Dims...>) {
        return tuple<typename detail::span_of<Encoding, Dims>::type...>{};
    }
    template <index_t I>
    static constexpr detail::factor factor = detail::table_of<Encoding>.factors[I];
    template <index_t... Is>
    CK_TILE_HOST_DEVICE static constexpr multi_index<NDimX>
    thread_part([[maybe_unused]] const multi_index<NDimP>& ps, sequence<Is...>) {
        multi_index<NDimX> xs;
        (detail::add_thread_part<factor<Is>.dim, factor<Is>.p, factor<Is>.step, factor<Is>.length,
                                 factor<Is>.weight, factor<Is>.leading>(ps.data, xs.data),
         ...);
        return xs;
    }
};

template <typename Encoding>
CK_TILE_HOST_DEVICE constexpr auto make_static_tile_distribution(Encoding) {
    return tile_distribution<Encoding>{};
}

namespace detail {

/// The buffer slot of a tile's Index, or a negative number if the tile has no such element.
template <typename Encoding, typename Index, typename Dims>
inline constexpr index_t slot_or_none = -1;
template <typename Encoding, typename... Indices, index_t... Dims>
    requires(sizeof...(Indices) == sizeof...(Dims))
inline constexpr index_t slot_or_none<Encoding, tuple<Indices...>, sequence<Dims...>> =
    (slot_part<Encoding, Dims, Indices> + ... + 0);

/// Says what is wrong with such an Index.
template <typename Encoding, typename Index, typename Dims>
struct bad_index {
    static_assert(dependent_false<Index>,
                  "a tile's index is a tuple with one tile_distributed_index per dimension");
    static constexpr index_t slot = 0;
};
template <typename Encoding, typename... Indices, index_t... Dims>
    requires(sizeof...(Indices) == sizeof...(Dims))
struct bad_index<Encoding, tuple<Indices...>, sequence<Dims...>> {
    static_assert(
        check_tile_index<false, tuple<Indices...>,
                         tuple<typename span_of<Encoding, Dims>::plain_type...>>::checked);
    static constexpr index_t slot = 0;
};

/// An index into a tile, as its buffer slot. The conversion is all that is instantiated for each
/// element, whichever tiles and operators take it.
template <typename Encoding>
struct tile_slot {
    using Dims = iota<Encoding::NDimX>;
    index_t value;

    template <typename Index>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr tile_slot(Index)
        : value(slot_or_none<Encoding, Index, Dims>) {
        if constexpr (slot_or_none<Encoding, Index, Dims> < 0) {
            value = bad_index<Encoding, Index, Dims>::slot;
        }
    }
};

} // namespace detail
} // namespace ck_tile
