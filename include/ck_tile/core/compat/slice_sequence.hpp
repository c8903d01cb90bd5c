// Cutting a box of lengths into equal slices of a given number of elements.
#pragma once

#include "ck_tile/core/container/container_helper.hpp"
#include "ck_tile/core/numeric/math.hpp"

namespace ck_tile {
namespace detail {

template <index_t Size, index_t Unused, typename Lengths>
struct check_slice_size : rule {
    static_assert(Size > 0 && Unused == 1, "Lengths cannot be cut into slices of Size elements: no "
                                           "dimension takes the factor Unused");
};

template <bool FromLast, typename Lengths, index_t Size, typename Mask,
          typename Dims = iota<Lengths::size()>>
struct sliced_box;
template <bool FromLast, typename Lengths, index_t Size, typename Mask, index_t... Dims>
struct sliced_box<FromLast, Lengths, Size, Mask, sequence<Dims...>> {
    static_assert(Mask::size() == Lengths::size(), "a slice's mask needs one entry per length");
    static constexpr index_t rank = sizeof...(Dims);

    struct cut {
        index_t lengths[rank] = {};
        index_t unused = Size, split = -1;
    };
    CK_TILE_HOST_DEVICE static constexpr cut make_cut() {
        cut c;
        for (index_t i = 0; i < rank; ++i) {
            const index_t d = FromLast ? rank - 1 - i : i;
            c.lengths[d] = Mask::at(d) != 0 ? gcd(Lengths::at(d), c.unused) : Lengths::at(d);
            c.unused /= Mask::at(d) != 0 ? c.lengths[d] : 1;
            if (c.split < 0 &&
                ((c.unused == 1 && c.lengths[d] != Lengths::at(d)) || i == rank - 1)) {
                c.split = d;
            }
        }
        return c;
    }
    static constexpr cut found = make_cut();
    static_assert(check_slice_size<Size, found.unused, Lengths>::checked);

    using type = tuple<sequence<found.lengths[Dims]...>,
                       sequence<(Lengths::at(Dims) / found.lengths[Dims])...>, number<found.split>>;
};

} // namespace detail

/// Cuts a box into slices of Size elements. From the last dimension to the first, each takes the
/// greatest common divisor of its length and what remains of Size. One whose mask is 0 stays whole
/// and takes nothing. Returns a slice's lengths, the number of slices along each dimension, and the
/// first dimension on the way that is split once Size is used up, or else the last on the way.
///
///     sequence<3, 8, 2> and number<8> give sequence<1, 4, 2>, sequence<3, 2, 1> and number<1>.
template <typename Lengths, index_t Size,
          typename Mask = uniform_sequence_gen_t<Lengths::size(), 1>>
CK_TILE_HOST_DEVICE constexpr auto reverse_slice_sequence(Lengths, number<Size>, Mask = {}) {
    return typename detail::sliced_box<true, Lengths, Size, Mask>::type{};
}

/// Does the same from the first dimension to the last.
template <typename Lengths, index_t Size,
          typename Mask = uniform_sequence_gen_t<Lengths::size(), 1>>
CK_TILE_HOST_DEVICE constexpr auto slice_sequence(Lengths, number<Size>, Mask = {}) {
    return typename detail::sliced_box<false, Lengths, Size, Mask>::type{};
}

} // namespace ck_tile
