// The compile errors for common mistakes. Each rule is a class, so that every compiler prints the
// offending numbers or types, as its template arguments, next to the sentence.
//
// core.hpp and host.hpp include this header first: g++ and clang begin an error with a line for
// each header on the way to it.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"

#include <type_traits>

namespace ck_tile::detail {

/// Apply a rule with `static_assert(check_x<...>::checked)`.
struct rule {
    static constexpr bool checked = true;
};

template <index_t Index, index_t Size>
struct check_index : rule {
    static_assert(0 <= Index && Index < Size,
                  "index out of range: Index must be from 0 to Size - 1");
};

/// The index, or 0 after that error, which keeps further errors away.
template <index_t Index, index_t Size>
struct valid_index {
    static_assert(check_index<Index, Size>::checked);
    static constexpr index_t value = 0 <= Index && Index < Size ? Index : 0;
};

enum class encoding_fault {
    none,
    too_many_factors,
    list_sizes,
    length,
    too_large,
    no_such_factor,
    y_names_r,
    claimed_twice,
    unclaimed,
};

/// Major 0 is the R list and major k is dimension k - 1; the minor is a position in that list.
template <encoding_fault Fault, index_t Major, index_t Minor>
struct check_factor : rule {
    using is = encoding_fault;
    static_assert(Fault != is::length, "the factor (Major, Minor) needs a length of at least 1");
    static_assert(Fault != is::too_large, "the factor (Major, Minor) takes an index past 2^31 - 1");
    static_assert(Fault != is::no_such_factor, "the encoding has no factor (Major, Minor)");
    static_assert(Fault != is::y_names_r, "a Y cannot own the replication factor (Major, Minor)");
    static_assert(Fault != is::claimed_twice, "the factor (Major, Minor) has two owners");
    static_assert(Fault != is::unclaimed, "no P or Y owns the factor (Major, Minor)");
};

template <index_t Majors, index_t Minors>
struct check_list_sizes : rule {
    static_assert(Majors == Minors, "each list of majors needs a list of as many minors");
};

template <index_t Factors, index_t Limit>
struct check_factor_count : rule {
    static_assert(Factors <= Limit, "the encoding has more factors than the limit");
};

template <index_t Partitions>
struct check_partitions : rule {
    static_assert(Partitions == 1 || Partitions == 2,
                  "a distribution has one partition index (lane) or two (warp, lane)");
};

template <index_t Lanes, index_t WarpSize>
struct check_lanes : rule {
    static_assert(Lanes <= WarpSize,
                  "the distribution has more lanes than a warp: on NVIDIA, compile a kernel "
                  "written for 64 lanes with -DCK_TILE_WARP_SIZE=64");
};

template <index_t Lengths, index_t Strides>
struct check_strides : rule {
    static_assert(Lengths == Strides, "a descriptor needs one stride per length");
};

/// Surplus lengths are let through, because CK Tile's norms pass two for a view of one dimension.
template <index_t WindowDims, index_t ViewDims>
struct check_window_lengths : rule {
    static_assert(WindowDims >= ViewDims, "a window needs one length per dimension of its view");
};

template <index_t DistributionDims, index_t ViewDims>
struct check_dimensions : rule {
    static_assert(DistributionDims == ViewDims,
                  "the distribution and the view must have the same number of dimensions");
};

template <bool Loadable, typename Window>
struct check_loadable : rule {
    static_assert(Loadable,
                  "cannot load from a window with no distribution: pass one to make_tile_window");
};

template <typename Source, typename Destination>
struct check_element_type : rule {
    static_assert(std::is_same_v<Source, Destination>,
                  "source and destination must have the same element type: use cast_tile");
};

template <typename Source, typename Destination>
struct check_distribution : rule {
    static_assert(std::is_same_v<Source, Destination>,
                  "source and destination must have the same distribution");
};

template <index_t First, index_t Other>
struct check_elements_per_thread : rule {
    static_assert(First == Other,
                  "the tiles of an elementwise call must hold as many elements per thread");
};

template <bool Same, typename First, typename Other>
struct check_elementwise_owners : rule {
    static_assert(Same, "the tiles of an elementwise call must give each thread the same elements: "
                        "load both with one distribution, or exchange one through LDS");
};

template <bool Same, index_t SweptDim, index_t Dim, typename Swept, typename Indexed>
struct check_sweep_owners : rule {
    static_assert(Same, "an index from a sweep over SweptDim of one tile means another element in "
                        "Dim of this one: the threads hold different elements of the two");
};

template <bool Inside, typename Index, typename Spans>
struct check_tile_index : rule {
    static_assert(Inside, "index out of range: a tile's Index needs a digit below each length of "
                          "its Spans, as sweep_tile gives");
};

/// Elements go from one tile or window to another. Code under `if constexpr` on `holds` adds no
/// further errors: unlike a rule that fails, this class stays valid for clang.
template <typename FromType, typename FromEncoding, typename ToType, typename ToEncoding,
          index_t ViewDims = FromEncoding::NDimX>
struct check_transfer {
    static_assert(check_dimensions<FromEncoding::NDimX, ViewDims>::checked &&
                  check_element_type<FromType, ToType>::checked &&
                  check_distribution<FromEncoding, ToEncoding>::checked);
    static constexpr bool holds = FromEncoding::NDimX == ViewDims &&
                                  std::is_same_v<FromType, ToType> &&
                                  std::is_same_v<FromEncoding, ToEncoding>;
};

} // namespace ck_tile::detail
