// A descriptor is a pure function from an index to an offset and whether it is valid: a strided
// root under any number of transform stages. Offsets have 64 bits if a length or stride does.
//
// Public functions take lengths by value, here and for views and windows: nvcc cannot bind a
// reference to a kernel's `static constexpr` member.
#pragma once

#include "ck_tile/core/layout/index_range.hpp"
#include "ck_tile/core/layout/transform_stage.hpp"

namespace ck_tile {
namespace detail {

template <typename Offset>
struct location {
    Offset offset;
    bool valid;
};

/// The public members of a descriptor. Each kind of descriptor has
///   get_lengths();
///   locate(index)         the offset, and whether the index is valid;
///   first(), space()      the lowest offset of an element, and the count from there to the
///   highest; stays_in(box, band)   whether every valid index in a box of ranges is sure to have
///   its true
///                         offset in the band, with no index wrapping on the way;
///   only_pads             whether it is a strided root under nothing but pads.
template <typename Descriptor, index_t Dims>
struct descriptor_interface {
    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension() { return Dims; }
    CK_TILE_HOST_DEVICE static constexpr bool is_known_at_compile_time() {
        return Descriptor::is_static();
    }

    template <index_t I>
    CK_TILE_HOST_DEVICE constexpr auto get_length([[maybe_unused]] number<I> i) const {
        using length = remove_cvref_t<decltype(self().get_lengths()[i])>;
        if constexpr (is_constant<length>) {
            return length{};
        } else {
            return self().get_lengths()[i];
        }
    }

    /// The product of the lengths.
    CK_TILE_HOST_DEVICE constexpr auto get_element_size() const {
        return as_size(long_product(self().get_lengths(), iota<Dims>{}));
    }

    /// A long_index_t, or a constant if the lengths and strides are.
    CK_TILE_HOST_DEVICE constexpr auto get_element_space_size() const {
        using size = decltype(self().space());
        if constexpr (is_constant<size>) {
            return as_size(size{});
        } else {
            return self().space();
        }
    }

    template <typename Index = multi_index<Dims>>
    CK_TILE_HOST_DEVICE constexpr auto calculate_offset(Index index) const {
        static_assert(Index::size() == Dims, "the index needs one entry per dimension");
        return checked_locate(to_multi_index(index).data).offset;
    }

    /// locate(), for a descriptor whose size no view has checked.
    CK_TILE_HOST_DEVICE constexpr auto checked_locate(const index_t* index) const {
        if (!is_wide<typename Descriptor::offset_type> && self().space() > (1LL << 31)) {
            stop("32-bit offsets are limited to 2147483648 elements: pass long_index_t lengths");
        }
        return self().locate(index);
    }

  private:
    friend Descriptor;
    constexpr descriptor_interface() = default;

    CK_TILE_HOST_DEVICE constexpr const Descriptor& self() const {
        return static_cast<const Descriptor&>(*this);
    }
};

template <typename Lengths, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto has_elements([[maybe_unused]] const Lengths& lengths,
                                                sequence<Is...>) {
    return (bool_constant<true>{} && ... && (lengths[number<Is>{}] > number<0>{}));
}

/// A stride if it is negative, and else 0. The strides of an empty tensor count as positive, which
/// lets the compiler see that one that is also a length is never negative.
template <typename Stride, typename Bool>
CK_TILE_HOST_DEVICE constexpr auto backward_part(Stride stride, Bool has_elements) {
    if constexpr (is_constant<Stride>) {
        return long_number<(Stride::value < 0 ? Stride::value : 0)>{} * as_long(has_elements);
    } else {
        return as_long(has_elements && as_long(stride) < 0 ? stride : Stride{});
    }
}
/// |stride|, with the same exception.
template <typename Stride, typename Bool>
CK_TILE_HOST_DEVICE constexpr auto stride_size(Stride stride, [[maybe_unused]] Bool has_elements) {
    if constexpr (is_constant<Stride>) {
        return long_number<(Stride::value < 0 ? -Stride::value : Stride::value)>{};
    } else {
        using bits = std::conditional_t<is_wide<Stride>, std::uint64_t, std::uint32_t>;
        const auto size = static_cast<bits>(stride);
        return as_long(has_elements && as_long(stride) < 0 ? 0 - size : size);
    }
}

/// offset = base + the sum of index[i] * stride[i].
template <typename Offset, index_t LastVector, typename Lengths, typename Strides, typename Base,
          typename Space, typename Dims = iota<Lengths::size()>>
struct strided_descriptor;
template <typename Offset, index_t LastVector, typename Lengths, typename Strides, typename Base,
          typename Space, index_t... Dims>
struct strided_descriptor<Offset, LastVector, Lengths, Strides, Base, Space, sequence<Dims...>>
    : descriptor_interface<strided_descriptor<Offset, LastVector, Lengths, Strides, Base, Space>,
                           sizeof...(Dims)> {
    using offset_type = Offset;
    static constexpr array<dim_facts, sizeof...(Dims)> facts{
        dim_facts{Dims + 1 == sizeof...(Dims) ? LastVector : 1, 1}...};
    static constexpr bool only_pads = true;

    constexpr strided_descriptor() = default;
    CK_TILE_HOST_DEVICE constexpr strided_descriptor(Lengths lengths, Strides strides, Base base,
                                                     Space space)
        : lengths_(lengths), strides_(strides), base_(base), space_(space) {}

    CK_TILE_HOST_DEVICE static constexpr bool is_static() {
        return all_constant<Lengths> && all_constant<Strides> && is_constant<Base>;
    }
    CK_TILE_HOST_DEVICE constexpr Lengths get_lengths() const { return copy_of(lengths_); }
    CK_TILE_HOST_DEVICE constexpr Space space() const { return space_; }
    CK_TILE_HOST_DEVICE constexpr long_index_t first() const {
        [[maybe_unused]] const auto any = has_elements(lengths_, sequence<Dims...>{});
        return (as_long(base_) + ... +
                ((as_long(lengths_[number<Dims>{}]) - 1) *
                 backward_part(strides_[number<Dims>{}], any)));
    }

    CK_TILE_HOST_DEVICE constexpr location<Offset> locate(const index_t* index) const {
        auto offset = static_cast<Offset>(base_);
        ((offset = wrapping_mad<Offset>(offset, index[Dims],
                                        static_cast<Offset>(strides_[number<Dims>{}]))),
         ...);
        return {offset, true};
    }
    template <typename Band>
    CK_TILE_HOST_DEVICE constexpr bool stays_in(const index_range* box, Band band) const {
        // Floats cannot wrap, and take a GPU far fewer instructions than 64-bit products do. With
        // constant strides, integers fold better.
        using Number = std::conditional_t<all_constant<Strides>, long_index_t, float>;
        const Number strides[] = {static_cast<Number>(strides_[number<Dims>{}])..., 0};
        band.center = wrapping_sub<long_index_t>(band.center, as_long(base_));
        return is_in_band<sizeof...(Dims)>(box, strides, band);
    }

  private:
    Lengths lengths_;
    Strides strides_;
    Base base_{};
    Space space_{};
};

template <typename Descriptor>
inline constexpr bool is_strided = false;
template <typename Offset, index_t LastVector, typename... Parts>
inline constexpr bool is_strided<strided_descriptor<Offset, LastVector, Parts...>> = true;

template <typename Lower, typename Stage>
struct transformed_descriptor
    : descriptor_interface<transformed_descriptor<Lower, Stage>, Stage::num_upper> {
    using offset_type = typename Lower::offset_type;
    static constexpr auto facts = Stage::lift(Lower::facts);
    static constexpr bool only_pads = Lower::only_pads && Stage::only_pads;

    constexpr transformed_descriptor() = default;
    CK_TILE_HOST_DEVICE constexpr transformed_descriptor(Lower lower, Stage stage)
        : lower_(lower), stage_(stage) {}

    CK_TILE_HOST_DEVICE static constexpr bool is_static() {
        return Lower::is_static() && Stage::is_static;
    }
    CK_TILE_HOST_DEVICE constexpr auto get_lengths() const { return stage_.get_upper_lengths(); }
    CK_TILE_HOST_DEVICE constexpr auto space() const { return lower_.space(); }
    CK_TILE_HOST_DEVICE constexpr long_index_t first() const { return lower_.first(); }

    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr location<offset_type>
    locate(const index_t* index) const {
        index_t below[Stage::num_lower + 1] = {};
        const bool valid = stage_.lower(index, below);
        const location<offset_type> found = lower_.locate(below);
        return {found.offset, valid && found.valid};
    }
    template <typename Band>
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr bool stays_in(const index_range* box,
                                                                     Band band) const {
        index_range below[Stage::num_lower + 1] = {};
        return stage_.reach(box, below) && lower_.stays_in(below, band);
    }

  private:
    Lower lower_;
    Stage stage_;
};

template <typename... Given>
using offset_type_for = std::conditional_t<(is_wide<Given> || ...), long_index_t, index_t>;

/// 1 + the sum of (length - 1) * |stride|, or 0 for an empty tensor.
template <typename Lengths, typename Strides, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto strided_space(const Lengths& lengths, const Strides& strides,
                                                 sequence<Is...> dims) {
    const auto any = has_elements(lengths, dims);
    return (long_number<1>{} + ... +
            ((as_long(lengths[number<Is>{}]) - long_number<1>{}) *
             stride_size(strides[number<Is>{}], any))) *
           as_long(any);
}

template <typename Offset, index_t Vector, index_t VectorStride, typename Lengths, typename Strides,
          typename Base>
CK_TILE_HOST_DEVICE constexpr auto make_strided(const Lengths& given, const Strides& strides,
                                                Base base) {
    static_assert(check_strides<Lengths::size(), Strides::size()>::checked);
    auto lengths = as_indices(given);
    auto space = strided_space(lengths, strides, iota<Lengths::size()>{});
    return strided_descriptor<Offset, (Vector > 1 && VectorStride == 1 ? Vector : 1),
                              decltype(lengths), Strides, Base, decltype(space)>(lengths, strides,
                                                                                 base, space);
}

/// Row-major strides, in 64 bits.
template <typename Lengths, index_t... Is>
CK_TILE_HOST_DEVICE constexpr auto dense_strides(const Lengths& lengths, sequence<Is...>) {
    return ck_tile::make_tuple(long_product(lengths, positions_after<Is, sizeof...(Is)>{})...);
}

} // namespace detail

/// Vector and VectorStride are the caller's promise about the last dimension. Accesses use vectors
/// only if both are given and VectorStride is 1.
template <typename Lengths, typename Strides, index_t Vector = -1, index_t VectorStride = -1>
CK_TILE_HOST_DEVICE constexpr auto make_naive_tensor_descriptor(Lengths lengths, Strides strides,
                                                                number<Vector> = {},
                                                                number<VectorStride> = {}) {
    return detail::make_strided<detail::offset_type_for<Lengths, Strides>, Vector, VectorStride>(
        lengths, strides, number<0>{});
}

/// `offset` is added to every offset. It moves the element space, whose size stays the same.
template <typename Lengths, typename Strides, typename Offset, index_t Vector = -1,
          index_t VectorStride = -1>
CK_TILE_HOST_DEVICE constexpr auto
make_naive_tensor_descriptor_with_offset(Lengths lengths, Strides strides, Offset offset,
                                         number<Vector> = {}, number<VectorStride> = {}) {
    using offset_type = detail::offset_type_for<Lengths, Strides, Offset>;
    const auto descriptor =
        detail::make_strided<offset_type, Vector, VectorStride>(lengths, strides, offset);
    const detail::index_range offsets{descriptor.first(),
                                      descriptor.first() + descriptor.space() - 1};
    if (!detail::is_wide<offset_type> && descriptor.space() > 0 && !offsets.fits_index()) {
        detail::stop("the descriptor's offsets do not fit 32 bits: pass a long_index_t offset");
    }
    return descriptor;
}

template <typename Lengths, index_t Vector = -1>
CK_TILE_HOST_DEVICE constexpr auto make_naive_tensor_descriptor_packed(Lengths lengths,
                                                                       number<Vector> = {}) {
    return detail::make_strided<detail::offset_type_for<Lengths>, Vector, 1>(
        lengths, detail::dense_strides(lengths, detail::iota<Lengths::size()>{}), number<0>{});
}

/// Row-major, with each row starting at a multiple of `align` elements.
template <typename Lengths, typename Align>
CK_TILE_HOST_DEVICE constexpr auto make_naive_tensor_descriptor_aligned(Lengths lengths,
                                                                        Align align) {
    constexpr index_t last = Lengths::size() - 1;
    const auto pitch = integer_least_multiple(detail::as_long(lengths[number<last>{}]), align);
    const auto padded =
        concat_tuple(detail::pick(lengths, detail::iota<last>{}), ck_tile::make_tuple(pitch));
    return detail::make_strided<detail::offset_type_for<Lengths>, -1, -1>(
        lengths, detail::dense_strides(padded, detail::iota<last + 1>{}), number<0>{});
}

/// Transform k consumes the old dimensions LowerIds[k] and creates the new ones UpperIds[k].
template <typename Descriptor, typename Transforms, typename LowerIds, typename UpperIds>
CK_TILE_HOST_DEVICE constexpr auto transform_tensor_descriptor(const Descriptor& descriptor,
                                                               const Transforms& transforms,
                                                               LowerIds, UpperIds) {
    using stage = detail::transform_stage<Transforms, LowerIds, UpperIds>;
    static_assert(stage::num_lower == Descriptor::get_num_of_dimension(),
                  "the transforms must consume every dimension of the descriptor");
    return detail::transformed_descriptor<Descriptor, stage>(descriptor, stage{transforms});
}

} // namespace ck_tile
