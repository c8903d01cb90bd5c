// Indices and most offsets have 32 bits, so a position far enough outside a view would wrap round
// into it. These checks refuse such a position.
//
// A GPU checks a window where it is placed or moved, if its view would drop what lies outside. The
// emulator also checks every access to every view.
#pragma once

#include "ck_tile/core/layout/descriptor.hpp"
#include "ck_tile/core/utility/memory_kinds.hpp"

namespace ck_tile::detail {

/// True on the emulator, where a check's cost does not matter.
inline constexpr bool checks_every_access = !CK_TILE_DETAIL_DEVICE_PASS;

/// Whether a move is checked however short it is. AMD's loops have no other range check in
/// software, so there it would be their only cost.
template <typename View>
inline constexpr bool checks_short_moves =
    checks_every_access || (CK_TILE_BACKEND_NVIDIA && !is_trusted<View::bounds> &&
                            View::buffer_view::get_address_space() == address_space_enum::global);

/// Whether some stage of a descriptor has a pad.
template <typename Descriptor, typename Dims = iota<Descriptor::get_num_of_dimension()>>
inline constexpr bool has_pads = false;
template <typename Lower, typename Stage, index_t... Dims>
inline constexpr bool has_pads<transformed_descriptor<Lower, Stage>, sequence<Dims...>> =
    (has_pads<Lower> || ... || transformed_descriptor<Lower, Stage>::facts.data[Dims].is_guarded);

/// It takes thousands of such steps to go 2 GiB past a view.
CK_TILE_HOST_DEVICE constexpr bool is_short(index_t step) {
    constexpr index_t limit = 1 << 14;
    return -limit <= step && step <= limit;
}

/// Returns index + step, and refuses a sum that wraps.
template <bool ChecksShortMoves>
CK_TILE_HOST_DEVICE constexpr index_t moved_index(index_t index, index_t step) {
    const index_t sum = wrapping_add(index, step);
    if ((ChecksShortMoves || !is_short(step)) && (sum < index) != (step < 0)) {
        stop("a move takes the origin of a window past 32 bits");
    }
    return sum;
}

/// The checks for a box of Lengths in a View.
template <typename View, typename Lengths, typename Dims = iota<View::get_num_of_dimension()>>
class reach_check;
template <typename View, typename Lengths, index_t... Dims>
class reach_check<View, Lengths, sequence<Dims...>> {
    using Descriptor = typename View::TensorDesc;
    using Buffer = typename View::buffer_view;
    using Index = multi_index<sizeof...(Dims)>;

  public:
    /// Stops if the offsets of the box at `origin`, with `shift` added, could wrap.
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr void
    require([[maybe_unused]] const View& view, [[maybe_unused]] Index origin,
            [[maybe_unused]] long_index_t shift = 0) {
        if constexpr (applies) {
            if (Descriptor::only_pads && (is_guarded<Dims> && ...) && shift == 0) {
                return;
            }
            const index_range box[] = {
                index_range{origin.data[Dims],
                            long_index_t{origin.data[Dims]} + Lengths::template at<Dims>() - 1}...,
                index_range{}};
            const offset_band band = view.buf_.addressable();
            if (!view.desc_.stays_in(box, {wrapping_sub(band.center, shift), band.radius})) {
                stop("a position lies so far outside its view that 32 bits would wrap: pad the "
                     "view, or stay within 2 GiB of it");
            }
        }
    }

    /// The same after a move by `step`.
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr void
    require_moved(const View& view, Index origin, [[maybe_unused]] Index step) {
        if (!((step.data[Dims] == 0 || is_guarded<Dims> ||
               (!checks_short_moves<View> && has_unit_stride<Dims> && is_short(step.data[Dims]))) &&
              ...)) {
            require(view, origin);
        }
    }

  private:
    /// A box of the wrong rank has an error of its own.
    static constexpr bool applies =
        !is_trusted<View::bounds> && Lengths::size() == sizeof...(Dims) &&
        (Buffer::get_address_space() == address_space_enum::global || checks_every_access ||
         (!Descriptor::only_pads && has_pads<Descriptor>)) &&
        !(Descriptor::only_pads && is_wide<typename Buffer::offset_type>);

    template <index_t Dim>
    static constexpr bool is_guarded =
        Descriptor::only_pads && Descriptor::facts.data[Dim].is_guarded;
    template <index_t Dim>
    static constexpr bool has_unit_stride =
        Descriptor::only_pads && Descriptor::facts.data[Dim].vector_length > 1;
};

} // namespace ck_tile::detail
