// A buffer seen through a descriptor.
#pragma once

#include "ck_tile/core/container/thread_buffer.hpp"
#include "ck_tile/core/layout/coordinate.hpp"
#include "ck_tile/core/layout/transforms.hpp"
#include "ck_tile/core/tensor/buffer_view.hpp"
#include "ck_tile/core/tensor/reach.hpp"

namespace ck_tile {

/// A pointer with a descriptor. It owns no memory, and is cheap to copy. Op is what update_tile
/// does to it, and Bounds says how its edges are guarded.
template <typename BufferView, typename Descriptor,
          memory_operation_enum Op = memory_operation_enum::set,
          bounds_check Bounds = bounds_check::standard>
struct tensor_view {
    using buffer_view = BufferView;
    /// Const if the view is read-only. The DataType of a window or a tile never is.
    using DataType = typename BufferView::type;
    using TensorDesc = Descriptor;
    using TensorIndex = multi_index<Descriptor::get_num_of_dimension()>;
    using TensorCoord = detail::tensor_coordinate<Descriptor::get_num_of_dimension(),
                                                  typename Descriptor::offset_type>;
    static constexpr memory_operation_enum DstInMemOp = Op;
    static constexpr bounds_check bounds = Bounds;

    static_assert(sizeof(typename BufferView::offset_type) >=
                      sizeof(typename Descriptor::offset_type),
                  "a descriptor with 64-bit offsets needs a buffer with a 64-bit size");

    BufferView buf_;
    Descriptor desc_;

    CK_TILE_HOST_DEVICE static constexpr index_t get_num_of_dimension() {
        return Descriptor::get_num_of_dimension();
    }
    CK_TILE_HOST_DEVICE constexpr const Descriptor& get_tensor_descriptor() const { return desc_; }
    CK_TILE_HOST_DEVICE constexpr const BufferView& get_buffer_view() const { return buf_; }
    CK_TILE_HOST_DEVICE constexpr BufferView& get_buffer_view() { return buf_; }
    CK_TILE_HOST_DEVICE void init_raw() {}

    // V is a vector or thread_buffer of DataType. It lies at the coordinate's offset plus `shift`,
    // and has the coordinate's pad validity.
    template <typename V, bool CheckPads = true>
    CK_TILE_DEVICE remove_cvref_t<V>
    get_vectorized_elements(const TensorCoord& at, long_index_t shift = 0,
                            bool_constant<CheckPads> = {},
                            [[maybe_unused]] detail::call_site site = detail::here()) const {
        require_reach(at, shift);
        words_of<V> words;
        CK_TILE_UNROLL
        for (index_t i = 0; i < num_words<V>; ++i) {
            const bool valid = at.found.valid || skips_pads<CheckPads>;
            CK_TILE_DETAIL_OBSERVE(observe_word(access_kind::load, site, *this, at.index, shift,
                                                skips_pads<CheckPads>, i * width<V>, words[i]));
            words[i] = buf_.template load<width<V>, Bounds>(address_of<V>(at, shift, i), valid,
                                                            [=](index_t) { return valid; });
        }
        return bit_cast<remove_cvref_t<V>>(words);
    }
    template <typename V, bool CheckPads>
    CK_TILE_DEVICE remove_cvref_t<V>
    get_vectorized_elements(const TensorCoord& at, bool_constant<CheckPads> pads,
                            detail::call_site site = detail::here()) const {
        return get_vectorized_elements<V>(at, 0, pads, site);
    }

#define CK_TILE_DETAIL_WRITER(NAME, OP)                                                            \
    template <typename V, bool CheckPads = true>                                                   \
    CK_TILE_DEVICE void NAME(const TensorCoord& at, long_index_t shift, const V& value,            \
                             bool_constant<CheckPads> = {},                                        \
                             detail::call_site site = detail::here()) const {                      \
        combine<OP, CheckPads>(at, shift, value, site);                                            \
    }                                                                                              \
    template <typename V, bool CheckPads = true>                                                   \
    CK_TILE_DEVICE void NAME(const TensorCoord& at, const V& value, bool_constant<CheckPads> = {}, \
                             detail::call_site site = detail::here()) const {                      \
        combine<OP, CheckPads>(at, 0, value, site);                                                \
    }
    CK_TILE_DETAIL_WRITER(set_vectorized_elements, memory_operation_enum::set)
    CK_TILE_DETAIL_WRITER(update_vectorized_elements, Op)
#undef CK_TILE_DETAIL_WRITER

  private:
    using offset_type = typename BufferView::offset_type;
    template <typename V>
    static constexpr index_t width = detail::widest_access(sizeof(V)) / sizeof(DataType);
    template <typename V>
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be one element
    static constexpr index_t num_words = sizeof(V) / sizeof(DataType) / width<V>;
    template <typename V>
    using words_of = array<detail::word<width<V> * sizeof(DataType)>, num_words<V>>;

    template <bool CheckPads>
    static constexpr bool skips_pads =
        !CheckPads && BufferView::get_address_space() == address_space_enum::global;
    template <typename V>
    CK_TILE_DEVICE static detail::address<offset_type> address_of(const TensorCoord& at,
                                                                  long_index_t shift, index_t i) {
        static_assert(
            std::is_same_v<remove_cvref_t<V>, remove_cv_t<DataType>> || requires(V v) {
                requires std::is_same_v<remove_cvref_t<decltype(v[0])>, remove_cv_t<DataType>>;
            }, "the vector must hold the view's element type");
        static_assert(is_power_of_two_integer(vector_traits<remove_cvref_t<V>>::vector_size),
                      "an ext_vector_t of this length has padding: use a thread_buffer");
        return {detail::wrapping_add<offset_type>(at.get_offset(), static_cast<offset_type>(shift)),
                i * width<V>};
    }
    CK_TILE_DEVICE void require_reach(const TensorCoord& at, long_index_t shift) const {
        using one_element = uniform_sequence_gen_t<get_num_of_dimension(), 1>;
        detail::reach_check<tensor_view, one_element>::require(*this, at.index, shift);
    }
    template <memory_operation_enum With, bool CheckPads, typename V>
    CK_TILE_DEVICE void combine(const TensorCoord& at, long_index_t shift, const V& value,
                                [[maybe_unused]] detail::call_site site) const {
        require_reach(at, shift);
        const auto words = bit_cast<words_of<V>>(value);
        CK_TILE_UNROLL
        for (index_t i = 0; i < num_words<V>; ++i) {
            const bool valid = at.found.valid || skips_pads<CheckPads>;
            CK_TILE_DETAIL_OBSERVE(observe_word(kind_of(With), site, *this, at.index, shift,
                                                skips_pads<CheckPads>, i * width<V>, words[i]));
            buf_.template update<With, Bounds>(words[i], address_of<V>(at, shift, i), valid,
                                               [=](index_t) { return valid; });
        }
    }
};

/// Stands for a tensor that is absent.
struct null_tensor_view {};

/// Returns a view of the buffer through the descriptor. The buffer's size, and not the
/// descriptor's, sets the range check.
template <memory_operation_enum Op = memory_operation_enum::set, address_space_enum Space,
          typename T, typename Offset, amd_buffer_coherence_enum Coherence, typename Descriptor>
CK_TILE_HOST_DEVICE constexpr auto make_tensor_view(buffer_view<Space, T, Offset, Coherence> buffer,
                                                    Descriptor descriptor) {
    if constexpr (Space == address_space_enum::global && !detail::is_wide<Offset>) {
        // An index that a pad lets pass is not checked again.
        const detail::offset_band band = buffer.addressable();
        if (descriptor.first() < band.center - band.radius ||
            descriptor.first() + descriptor.space() > band.center + band.radius) {
            detail::stop("the descriptor reaches so far outside its buffer that 32 bits would "
                         "wrap: pass a long_index_t size");
        }
    }
    return tensor_view<decltype(buffer), Descriptor, Op>{buffer, descriptor};
}

/// Returns a view in which an index names the element at `data` plus the descriptor's offset. A
/// global view drops accesses below the descriptor's lowest offset or above its highest.
template <address_space_enum Space = address_space_enum::generic,
          memory_operation_enum Op = memory_operation_enum::set,
          amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default,
          typename T, typename Descriptor>
CK_TILE_HOST_DEVICE CK_TILE_DETAIL_THIN constexpr auto make_tensor_view(T* data,
                                                                        Descriptor descriptor) {
    using buffer = buffer_view<Space, T, typename Descriptor::offset_type, Coherence>;
    return tensor_view<buffer, Descriptor, Op>{buffer(data, descriptor.space(), descriptor.first()),
                                               descriptor};
}

/// The same with a cache hint, and with `set` as the operation.
template <address_space_enum Space, amd_buffer_coherence_enum Coherence, typename T,
          typename Descriptor>
CK_TILE_HOST_DEVICE constexpr auto make_tensor_view(T* data, Descriptor descriptor) {
    return make_tensor_view<Space, memory_operation_enum::set, Coherence>(data, descriptor);
}

/// Returns a view with these lengths and strides, which count elements. Passing number<V> and
/// number<1> promises that V neighbours along the last dimension can move as one vector. Offsets
/// have 64 bits if a length or stride is a long_index_t.
template <address_space_enum Space = address_space_enum::generic,
          memory_operation_enum Op = memory_operation_enum::set,
          amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default,
          typename T, typename Lengths, typename Strides, index_t Vector = -1,
          index_t VectorStride = -1>
CK_TILE_HOST_DEVICE constexpr auto make_naive_tensor_view(T* data, Lengths lengths, Strides strides,
                                                          number<Vector> vector = {},
                                                          number<VectorStride> vector_stride = {}) {
    return make_tensor_view<Space, Op, Coherence>(
        data, make_naive_tensor_descriptor(lengths, strides, vector, vector_stride));
}

/// Returns a row-major view with no gaps. Passing number<V> promises that each row consists of
/// whole vectors of V elements.
template <address_space_enum Space = address_space_enum::generic,
          amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default,
          typename T, typename Lengths, index_t Vector = -1>
CK_TILE_HOST_DEVICE constexpr auto make_naive_tensor_view_packed(T* data, Lengths lengths,
                                                                 number<Vector> vector = {}) {
    return make_tensor_view<Space, memory_operation_enum::set, Coherence>(
        data, make_naive_tensor_descriptor_packed(lengths, vector));
}

/// Returns a view of the same memory under new dimensions, as transform_tensor_descriptor makes
/// them. It keeps the view's operation and its bounds_check.
template <typename View, typename Transforms, typename LowerIds, typename UpperIds>
CK_TILE_HOST_DEVICE constexpr auto transform_tensor_view(const View& view,
                                                         const Transforms& transforms,
                                                         LowerIds lower, UpperIds upper) {
    auto descriptor = transform_tensor_descriptor(view.desc_, transforms, lower, upper);
    return tensor_view<typename View::buffer_view, decltype(descriptor), View::DstInMemOp,
                       View::bounds>{view.buf_, descriptor};
}

/// Returns the same view, with its edges guarded as Bounds says.
template <bounds_check Bounds, typename View>
CK_TILE_HOST_DEVICE constexpr auto with_bounds_check(const View& view) {
    return tensor_view<typename View::buffer_view, typename View::TensorDesc, View::DstInMemOp,
                       Bounds>{view.buf_, view.desc_};
}

namespace detail {

template <bool Pad, typename Length, typename Tile>
CK_TILE_HOST_DEVICE constexpr auto pad_to_tile(Length length, [[maybe_unused]] Tile tile) {
    if constexpr (Pad && is_constant<Tile> && !is_constant<Length>) {
        return make_right_pad_transform(length, remainder(wrapping_sub(0, length), tile));
    } else if constexpr (Pad) {
        return make_right_pad_transform(length, (tile - length % tile) % tile);
    } else {
        return make_pass_through_transform(length);
    }
}

template <typename View, typename Tile, index_t... Pads, index_t... Dims>
CK_TILE_HOST_DEVICE constexpr auto pad_view(const View& view, const Tile& tile, sequence<Pads...>,
                                            sequence<Dims...>) {
    const auto lengths = view.desc_.get_lengths();
    using ids = tuple<sequence<Dims>...>;
    return transform_tensor_view(view,
                                 ck_tile::make_tuple(pad_to_tile<(Pads != 0)>(
                                     lengths[number<Dims>{}], as_index(tile[number<Dims>{}]))...),
                                 ids{}, ids{});
}

} // namespace detail

/// Pads each flagged dimension up to a multiple of its tile length. Every index outside the true
/// length, on either side, then reads as zero and is never written.
template <typename View, typename TileLengths, typename Flags>
CK_TILE_HOST_DEVICE constexpr auto pad_tensor_view(const View& view, TileLengths tile_lengths,
                                                   Flags flags) {
    static_assert(Flags::size() == View::get_num_of_dimension() &&
                      TileLengths::size() == Flags::size(),
                  "pad_tensor_view needs one tile length and one flag per dimension");
    return detail::pad_view(view, tile_lengths, flags, detail::iota<Flags::size()>{});
}

} // namespace ck_tile
