// Making layouts, asking about their shapes, and deriving one from another.
#pragma once

#include "ck/tensor_description/tensor_descriptor.hpp"
#include "ck/wrapper/detail/slice.hpp"

namespace ck::wrapper {

using ck::make_tuple;

/// `strides` is nested as `shape` is. Offsets have 64 bits if a length or stride does.
template <typename Shape, typename Strides>
CK_TILE_HOST_DEVICE constexpr auto make_layout(Shape shape, Strides strides) {
    static_assert(detail::is_tuple<Shape>, "the shape of a layout must be a tuple");
    static_assert(detail::leaf_count<Shape> == detail::leaf_count<Strides> &&
                      (detail::depth_of<Strides> == 1 ||
                       std::is_same_v<typename detail::nesting<Shape>::type,
                                      typename detail::nesting<Strides>::type>),
                  "a layout needs one stride per length, flat or nested as the shape is");
    const auto lengths = UnrollNestedTuple(shape);
    static_for<0, detail::leaf_count<Shape>, 1>{}([&](auto i) {
        CK_DETAIL_REQUIRE(detail::as_index(lengths[i]) >= Number<0>{},
                          "a length must not be negative");
    });
    const auto descriptor =
        ck_tile::make_naive_tensor_descriptor(lengths, UnrollNestedTuple(strides));
    if constexpr (!detail::core::is_wide<Tuple<Shape, Strides>>) {
        CK_DETAIL_REQUIRE(descriptor.get_element_space_size() <= ck_tile::long_number<1LL << 31>{},
                          "32-bit offsets are limited to 2^31 elements: pass long_index_t lengths");
    }
    return detail::layout_parts::join(shape, descriptor);
}

/// Dense and column-major: the first leaf has stride 1.
template <typename Shape>
CK_TILE_HOST_DEVICE constexpr auto make_layout(Shape shape) {
    const auto lengths = UnrollNestedTuple(shape);
    return make_layout(shape, detail::tabulate<detail::leaf_count<Shape>>([&](auto i) {
                           return detail::as_wide_as<Shape>(detail::core::long_product(
                               lengths, detail::iota<decltype(i)::value>{}));
                       }));
}

template <typename Shape, typename Descriptor>
CK_TILE_HOST_DEVICE constexpr const Shape& shape(const Layout<Shape, Descriptor>& layout) {
    return detail::layout_parts::shape(layout);
}

namespace detail {

/// A layout or a tensor.
template <typename X>
concept has_shape = !is_tuple<X> && requires(const X& x) { shape(x); };
template <typename X>
concept measurable = has_shape<X> || is_tuple<X> || is_constant<X> || std::is_integral_v<X>;

template <index_t... Path, typename X>
CK_TILE_HOST_DEVICE constexpr auto shape_at(const X& x) {
    if constexpr (has_shape<X>) {
        return detail::mode_at(shape(x), Sequence<Path...>{});
    } else {
        return detail::mode_at(x, Sequence<Path...>{});
    }
}
template <typename X, index_t... Path>
using shape_t = decltype(detail::shape_at<Path...>(std::declval<const X&>()));

} // namespace detail

/// The product of the leaves under a path of modes, in a layout, tensor, tuple or integer. If they
/// are Numbers, so is the result, and `x` is not read.
template <index_t... Path, typename X>
    requires(detail::measurable<X> && !detail::all_constant<X>)
CK_TILE_HOST_DEVICE constexpr auto size([[maybe_unused]] const X& x) {
    if constexpr (detail::all_constant<detail::shape_t<X, Path...>>) {
        return detail::volume(detail::shape_t<X, Path...>{});
    } else {
        return detail::volume(detail::shape_at<Path...>(x));
    }
}
// By value, because nvcc cannot bind a reference to a global constant in a kernel.
template <index_t... Path, typename X>
    requires(detail::measurable<X> && detail::all_constant<X>)
CK_TILE_HOST_DEVICE constexpr auto size(X) {
    return detail::volume(detail::shape_t<X, Path...>{});
}

/// The number of modes. An integer has 1.
template <index_t... Path, detail::measurable X>
CK_TILE_HOST_DEVICE constexpr index_t rank(const X&) {
    return detail::rank_of<detail::shape_t<X, Path...>>;
}

/// The levels of nesting. An integer has 0.
template <index_t... Path, detail::measurable X>
CK_TILE_HOST_DEVICE constexpr index_t depth(const X&) {
    return detail::depth_of<detail::shape_t<X, Path...>>;
}

template <index_t I, index_t... Path, typename... Ts>
CK_TILE_HOST_DEVICE constexpr auto get(const Tuple<Ts...>& tuple) {
    return detail::mode_at(tuple, Sequence<I, Path...>{});
}

/// The layout of one mode, with the others at 0. A leaf gives a layout of rank 1.
template <index_t I, index_t... Path, typename Shape, typename Descriptor>
CK_TILE_HOST_DEVICE constexpr auto get(const Layout<Shape, Descriptor>& layout) {
    const auto mode = detail::as_index_tuple(detail::shape_at<I>(layout));
    const auto transforms = detail::tabulate<Shape::size()>([&](auto m) {
        const auto lengths = UnrollNestedTuple(shape(layout)[m]);
        return detail::tabulate<decltype(lengths)::size()>([&]([[maybe_unused]] auto k) {
            if constexpr (decltype(m)::value == I) {
                return make_pass_through_transform(lengths[k]);
            } else {
                return ck_tile::make_freeze_transform(Number<0>{});
            }
        });
    });
    const auto part = detail::layout_parts::join(
        mode, detail::apply_in_order(detail::layout_parts::descriptor(layout),
                                     UnrollNestedTuple(transforms)));
    if constexpr (sizeof...(Path) == 0) {
        return part;
    } else {
        return wrapper::get<Path...>(part);
    }
}

/// Rounds each mode up to a multiple of its tile length. `copy` reads zeros from the padding and
/// does not write to it.
template <typename Shape, typename Descriptor, typename TileLengths>
CK_TILE_HOST_DEVICE constexpr auto pad(Layout<Shape, Descriptor> layout, TileLengths tile_lengths) {
    static_assert(detail::depth_of<TileLengths> == 1 &&
                      detail::rank_of<TileLengths> == Shape::size(),
                  "pad needs a flat tuple with one tile length per mode");
    const auto lengths = detail::mode_lengths(shape(layout));
    const auto pads = detail::tabulate<Shape::size()>([&](auto i) {
        const auto tile = detail::as_index(tile_lengths[i]);
        CK_DETAIL_REQUIRE(tile > Number<0>{}, "pad needs positive tile lengths");
        return ck_tile::make_right_pad_transform(lengths[i], (tile - lengths[i] % tile) % tile);
    });
    const auto padded = detail::apply_in_order(detail::merge_modes(layout), pads);
    return detail::layout_parts::join(padded.get_lengths(), padded);
}

/// Splits mode I row-major into `new_lengths`. NewPositions has each old mode's new place as a
/// Number, and for mode I a tuple of them. The result is flat.
template <index_t I, typename Shape, typename Descriptor, typename NewLengths,
          typename NewPositions>
CK_TILE_HOST_DEVICE constexpr auto unmerge(Layout<Shape, Descriptor> layout, NewLengths new_lengths,
                                           NewPositions) {
    constexpr index_t modes = Shape::size();
    static_assert(detail::all_constant<NewPositions> && detail::rank_of<NewPositions> == modes,
                  "unmerge needs a Number per mode as its new position, and a tuple for mode I");
    CK_DETAIL_REQUIRE(detail::volume(new_lengths) == wrapper::size<I>(layout),
                      "the new lengths of unmerge must multiply to the length of the mode");
    const auto lengths = detail::mode_lengths(shape(layout));
    const auto transforms = detail::tabulate<modes>([&](auto m) {
        if constexpr (decltype(m)::value == I) {
            return ck_tile::make_unmerge_transform(new_lengths);
        } else {
            return make_pass_through_transform(lengths[m]);
        }
    });
    const auto split = ck_tile::transform_tensor_descriptor(
        detail::merge_modes(layout), transforms,
        detail::tabulate<modes>([](auto m) { return Sequence<decltype(m)::value>{}; }),
        detail::tabulate<modes>(
            [](auto m) { return ck_tile::to_sequence(UnrollNestedTuple(NewPositions{}[m])); }));
    return detail::layout_parts::join(split.get_lengths(), split);
}

} // namespace ck::wrapper

// Lets argument-dependent lookup find these for a tuple.
namespace ck_tile::detail {
using ck::wrapper::depth;
using ck::wrapper::rank;
using ck::wrapper::size;
} // namespace ck_tile::detail
