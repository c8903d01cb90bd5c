// Encodings made from other encodings. Existing kernels call the two makers under `detail`.
#pragma once

#include "ck_tile/core/layout/distribution.hpp"

namespace ck_tile::detail {

/// The Values whose flags are set.
template <typename Flags, typename Values>
struct filtered;
template <index_t... Flags, index_t... Values>
struct filtered<sequence<Flags...>, sequence<Values...>>
    : sequence_merge<std::conditional_t<Flags != 0, sequence<Values>, sequence<>>...> {};

/// Each minor, moved past the factors that Counts gives for its major.
template <typename Counts, index_t... Majors, index_t... Minors>
CK_TILE_HOST_DEVICE constexpr auto shift_minors(sequence<Majors...>, sequence<Minors...>) {
    return sequence<(Minors + Counts::at(Majors))...>{};
}
template <typename Counts, typename... Majors, typename... Minors>
CK_TILE_HOST_DEVICE constexpr auto shift_minors(tuple<Majors...>, tuple<Minors...>) {
    return tuple<decltype(shift_minors<Counts>(Majors{}, Minors{}))...>{};
}

template <typename Outer, typename Inner, typename = typename Outer::HsLengthss,
          typename = typename Inner::HsLengthss>
struct embedded;
template <typename Outer, typename Inner, typename... OuterHs, typename... InnerHs>
struct embedded<Outer, Inner, tuple<OuterHs...>, tuple<InnerHs...>> {
    using counts = sequence<Outer::NDimR, OuterHs::size()...>;
    template <typename A, typename B>
    using both = decltype(container_concat(A{}, B{}));
    template <typename Majors, typename Minors>
    using shifted = decltype(shift_minors<counts>(Majors{}, Minors{}));

    using type = tile_distribution_encoding<
        both<typename Outer::RsLengths, typename Inner::RsLengths>,
        tuple<both<OuterHs, InnerHs>...>,
        both<typename Outer::Ps2RHssMajor, typename Inner::Ps2RHssMajor>,
        both<typename Outer::Ps2RHssMinor,
             shifted<typename Inner::Ps2RHssMajor, typename Inner::Ps2RHssMinor>>,
        both<typename Outer::Ys2RHsMajor, typename Inner::Ys2RHsMajor>,
        both<typename Outer::Ys2RHsMinor,
             shifted<typename Inner::Ys2RHsMajor, typename Inner::Ys2RHsMinor>>>;
};

/// Replaces each element of Outer's tile with a tile of Inner: a grid of warps and a warp's layout
/// give a block's. Every list is Outer's followed by Inner's.
template <typename Outer, typename Inner>
CK_TILE_HOST_DEVICE constexpr auto make_embed_tile_distribution_encoding(Outer, Inner) {
    static_assert(Outer::NDimX == Inner::NDimX,
                  "an encoding can be embedded only in one with as many dimensions");
    if constexpr (Outer::NDimX == Inner::NDimX) {
        return typename embedded<Outer, Inner>::type{};
    }
}

/// What becomes of each factor when the dimensions in the mask are removed.
struct reduction {
    distribution_table table;
    unsigned removed;

    CK_TILE_HOST_DEVICE constexpr bool keeps(index_t major) const {
        return major > 0 && (removed >> (major - 1) & 1) == 0;
    }
    CK_TILE_HOST_DEVICE constexpr bool replicates(index_t position) const {
        return !keeps(table.factors[position].dim + 1) && table.factors[position].y < 0;
    }
    CK_TILE_HOST_DEVICE constexpr index_t new_major(index_t major) const {
        index_t kept = 0;
        for (index_t m = 1; m <= major; ++m) {
            kept += keeps(m);
        }
        return keeps(major) ? kept : 0;
    }
    CK_TILE_HOST_DEVICE constexpr index_t new_minor(index_t major, index_t minor) const {
        index_t before = 0;
        for (index_t i = table.find(major, minor) - 1; i >= 0; --i) {
            before += replicates(i);
        }
        return keeps(major) ? minor : before;
    }
};

template <typename Encoding, unsigned Removed>
inline constexpr reduction reduction_of{table_of<Encoding>, Removed};

/// A list of factors after the reduction.
template <typename Encoding, unsigned Removed, typename Majors, typename Minors>
struct renamed;
template <typename Encoding, unsigned Removed, index_t... Majors, index_t... Minors>
struct renamed<Encoding, Removed, sequence<Majors...>, sequence<Minors...>> {
    using majors = sequence<reduction_of<Encoding, Removed>.new_major(Majors)...>;
    using minors = sequence<reduction_of<Encoding, Removed>.new_minor(Majors, Minors)...>;
};

template <typename Encoding, unsigned Removed, typename... PMajors, typename... PMinors,
          index_t... Factors, index_t... Dims>
CK_TILE_HOST_DEVICE constexpr auto reduce_encoding(tuple<PMajors...>, tuple<PMinors...>,
                                                   sequence<Factors...>, sequence<Dims...>) {
    using rs = filtered<sequence<reduction_of<Encoding, Removed>.replicates(Factors)...>,
                        sequence<table_of<Encoding>.factors[Factors].length...>>;
    using dims = filtered<sequence<(~Removed >> Dims & 1)...>, sequence<Dims...>>;
    // A Y that is removed gets major 0.
    using ys =
        renamed<Encoding, Removed, typename Encoding::Ys2RHsMajor, typename Encoding::Ys2RHsMinor>;
    return tile_distribution_encoding<
        typename rs::type, decltype(pick(typename Encoding::HsLengthss{}, typename dims::type{})),
        tuple<typename renamed<Encoding, Removed, PMajors, PMinors>::majors...>,
        tuple<typename renamed<Encoding, Removed, PMajors, PMinors>::minors...>,
        typename filtered<typename ys::majors, typename ys::majors>::type,
        typename filtered<typename ys::majors, typename ys::minors>::type>{};
}

/// Removes the listed dimensions and their Ys. Their other factors are appended to the Rs.
template <typename Encoding, index_t... Dims>
CK_TILE_HOST_DEVICE constexpr auto make_reduce_tile_distribution_encoding(Encoding,
                                                                          sequence<Dims...>) {
    static_assert(((0 <= Dims && Dims < Encoding::NDimX) && ...),
                  "the encoding lacks a dimension that is to be reduced");
    static_assert(check_encoding<Encoding>::checked);
    return reduce_encoding<Encoding, ((1u << Dims) | ... | 0u)>(
        typename Encoding::Ps2RHssMajor{}, typename Encoding::Ps2RHssMinor{},
        iota<table_of<Encoding>.count>{}, iota<Encoding::NDimX>{});
}

} // namespace ck_tile::detail
